//! The header, the footer and the page lists.

use twox_hash::XxHash3_64;

use crate::root::blob::Blob;
use crate::root::cursor::Cursor;
use crate::storage::{Fault, Storage};
use crate::text::decode;

pub(super) struct Field {
    /// Its own index if it has none.
    pub parent: usize,
    pub role: u16,
    pub name: String,
    pub type_name: String,
    /// For an array.
    pub repeats: Option<u64>,
    /// Whether it is another view of other fields' streams.
    pub is_projected: bool,
    pub streams: Vec<usize>,
}

pub(super) struct Stream {
    pub code: u16,
    pub bits: u16,
    /// A field may be stored in several ways, of which each cluster has one.
    pub representation: u16,
    /// The values before this one are not stored.
    pub first: u64,
    pub range: [f64; 2],
}

pub(super) struct Page {
    pub count: u32,
    pub has_checksum: bool,
    pub at: u64,
    pub stored_len: u64,
}

pub(super) struct Cluster {
    pub entries: u64,
    /// For each stream, unless it is suppressed here.
    pub pages: Vec<Option<Vec<Page>>>,
}

#[derive(Default)]
pub(super) struct Description {
    pub fields: Vec<Field>,
    pub streams: Vec<Stream>,
    pub clusters: Vec<Cluster>,
    pub entries: u64,
}

/// Fuzzing would get no further than the checksums.
pub(super) fn matches(computed: u64, stored: u64) -> bool {
    computed == stored || cfg!(fuzzing)
}

/// The payload and the checksum.
fn envelope(storage: &Storage, blob: Blob, kind: u8) -> Result<(Vec<u8>, u64), Fault> {
    let bytes = blob.metadata(storage)?;
    match bytes.split_last_chunk().map(|(rest, &sum)| (rest, u64::from_le_bytes(sum))) {
        Some((rest @ [first, 0, _, _, _, _, _, _, payload @ ..], sum))
            if *first == kind && matches(XxHash3_64::oneshot(rest), sum) =>
        {
            Ok((payload.to_vec(), sum))
        }
        _ => Err(format!("it is damaged: the checksum of the record at byte {} does not match", blob.at)),
    }
}

/// The inside of a record frame or a list frame.
fn frame<'a>(from: &mut Cursor<'a>) -> Result<Cursor<'a>, Fault> {
    let size = from.le64()?.cast_signed().unsigned_abs() as usize;
    from.take(size.wrapping_sub(8)).map(Cursor::new)
}

fn list<'a, T>(
    from: &mut Cursor<'a>,
    mut item: impl FnMut(&mut Cursor<'a>) -> Result<T, Fault>,
) -> Result<Vec<T>, Fault> {
    let mut items = frame(from)?;
    (0..items.le32()?).map(|_| item(&mut frame(&mut items)?)).collect()
}

fn string(from: &mut Cursor<'_>) -> Result<String, Fault> {
    let len = from.le32()?;
    Ok(decode(from.take(len as usize)?).into_owned())
}

fn features(from: &mut Cursor<'_>) -> Result<(), Fault> {
    match from.le64()? {
        0 => Ok(()),
        flags => Err(format!("it needs features of a later RNTuple format (flags {flags:#x})")),
    }
}

/// The place and the length of some bytes.
fn locator(from: &mut Cursor<'_>) -> Result<(u64, u64), Fault> {
    const LARGE: i32 = 1;
    let len = match from.le32()?.cast_signed() {
        len @ 0.. => len as u64,
        head if head.wrapping_neg() >> 24 == LARGE => from.le64()?,
        _ => return Err("its pages are not in the file".to_owned()),
    };
    Ok((from.le64()?, len))
}

fn pages(from: &mut Cursor<'_>) -> Result<Option<Vec<Page>>, Fault> {
    let count = from.le32()?;
    let page = |_| {
        let (count, (at, stored_len)) = (from.le32()?.cast_signed(), locator(from)?);
        Ok(Page { count: count.unsigned_abs(), has_checksum: count < 0, at, stored_len })
    };
    let pages = (0..count).map(page).collect::<Result<_, Fault>>()?;
    Ok((from.le64()?.cast_signed() >= 0).then_some(pages))
}

impl Description {
    pub fn read(storage: &Storage, anchor: &[u8]) -> Result<Self, Fault> {
        let mut anchor = Cursor::new(anchor);
        let (_, end) = anchor.version()?;
        let members = anchor.take(end.unwrap_or(0).saturating_sub(6))?;
        let from = &mut Cursor::new(members);
        let epoch = from.u16()?;
        if epoch != 1 {
            return Err(format!("it is of RNTuple's epoch {epoch}; only 1, from ROOT 6.34 on, can be read"));
        } else if !matches(XxHash3_64::oneshot(members), anchor.u64()?) {
            return Err("it is damaged: the checksum of its anchor does not match".to_owned());
        }
        from.take(6)?;
        let mut blob = || Ok::<_, Fault>(Blob { at: from.u64()?, stored_len: from.u64()?, plain_len: from.u64()? });
        let ((header, checksum), (footer, _)) = (envelope(storage, blob()?, 1)?, envelope(storage, blob()?, 2)?);
        let belongs = |from: &mut Cursor<'_>| match matches(checksum, from.le64()?) {
            true => Ok(()),
            false => Err("it is damaged: its parts do not belong together".to_owned()),
        };

        let (header, footer, mut all) = (&mut Cursor::new(&header), &mut Cursor::new(&footer), Self::default());
        features(header)?;
        let (_name, _description, _writer) = (string(header)?, string(header)?, string(header)?);
        all.add_schema(header)?;
        features(footer)?;
        belongs(footer)?;
        let extension = &mut frame(footer)?;
        if !extension.rest().is_empty() {
            all.add_schema(extension)?;
        }
        list(footer, |group| {
            let (_first, _entries, _clusters) = (group.le64()?, group.le64()?, group.le32()?);
            let (plain_len, (at, stored_len)) = (group.le64()?, locator(group)?);
            let (page_list, _) = envelope(storage, Blob { at, stored_len, plain_len }, 3)?;
            let from = &mut Cursor::new(&page_list);
            belongs(from)?;
            all.add_clusters(from)
        })?;
        Ok(all)
    }

    fn add_schema(&mut self, from: &mut Cursor<'_>) -> Result<(), Fault> {
        self.fields.extend(list(from, |from| {
            let (_versions, parent, role, flags) = (from.le64()?, from.le32()? as usize, from.le16()?, from.le16()?);
            let (name, type_name, _alias, _description) = (string(from)?, string(from)?, string(from)?, string(from)?);
            let repeats = if flags & 1 != 0 { Some(from.le64()?) } else { None };
            Ok(Field { parent, role, name, type_name, repeats, is_projected: flags & 2 != 0, streams: Vec::new() })
        })?);
        let mut owners = list(from, |from| {
            let (code, bits, field, flags) = (from.le16()?, from.le16()?, from.le32()?, from.le16()?);
            let representation = from.le16()?;
            let first = if flags & 1 != 0 { from.le64()?.cast_signed().unsigned_abs() } else { 0 };
            let range = if flags & 2 != 0 { [from.le64()?, from.le64()?].map(f64::from_bits) } else { [0.0; 2] };
            self.streams.push(Stream { code, bits, representation, first, range });
            Ok((self.streams.len() - 1, field))
        })?;
        owners.extend(list(from, |alias| Ok((alias.le32()? as usize, alias.le32()?)))?);
        for (stream, field) in owners {
            let field = self.fields.get_mut(field as usize).filter(|_| stream < self.streams.len());
            field.ok_or("it is damaged: a column belongs to no field")?.streams.push(stream);
        }
        Ok(())
    }

    fn add_clusters(&mut self, from: &mut Cursor<'_>) -> Result<(), Fault> {
        let summaries = list(from, |summary| Ok((summary.le64()?, summary.le64()?)))?;
        let pages = list(from, |streams| (0..streams.le32()?).map(|_| pages(&mut frame(streams)?)).collect())?;
        if summaries.len() != pages.len() {
            return Err("it is damaged: a cluster has no pages".to_owned());
        }
        for ((first, entries), pages) in summaries.into_iter().zip(pages) {
            // The high byte has flags, of which none is defined yet.
            let end = first.checked_add(entries).filter(|_| first == self.entries && entries >> 56 == 0);
            self.entries = end.ok_or("its clusters do not follow each other")?;
            self.clusters.push(Cluster { entries, pages });
        }
        Ok(())
    }
}
