//! The layouts of `scifi_geometry.bin`.
//!
//! The limits (mm) leave room for misalignment. They catch a damaged file, not a stale alignment.

use hadrix_event_model::SciFiChannel;

use super::nominal::{layer_tilt, layer_z};
use super::{LAYERS, MAT_CHANNELS, MAT_NUMBERS, SciFiBank, SciFiGeometry, SciFiMat, sipm_number};
use crate::bytes::{FileBytes, Reader, Words};
use crate::error::FormatError;

const LINKS: usize = SciFiGeometry::LINKS;
/// Stands for the first channel of a link that is not connected.
const UNCONNECTED: u32 = 14336;
/// The formats are numbered up to this. The odd ones list source IDs and links.
const LAST_FORMAT: u32 = 3;

/// How far a mat may lie from its layer's nominal z.
const MAX_DZ: f32 = 30.0;
/// How far a mat's tilt may differ from its layer's nominal one.
const MAX_TWIST: f32 = 0.02;
const SHIFT: [f32; 2] = [-2.0, 2.0];

/// What comes before the number of banks: each value, and what it counts.
pub(super) fn head() -> impl Iterator<Item = (u32, &'static str)> {
    let layers = SciFiChannel::LAYERS;
    let modules =
        (0..4 * layers).map(|quarter| (SciFiChannel::modules_in(quarter / 4), "the number of modules in a quarter"));
    [
        (layers / 4, "the number of stations"),
        (4, "the number of layers in a station"),
        (layers, "the number of layers"),
        (4, "the number of quarters in a layer"),
        (4 * layers, "the number of quarters"),
    ]
    .into_iter()
    .chain(modules)
    .chain([(4, "the number of mats in a module"), (1024, "the number of mats")])
}

impl SciFiGeometry {
    /// Parses and checks the content of a `scifi_geometry.bin`.
    ///
    /// The layout of 2019 is known, and formats 0 to 3 of Run 3, each with or without a shift for every channel.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, FormatError> {
        let mut reader = Reader::new(bytes);
        for (value, what) in head() {
            reader.integer(value..=value, what)?;
        }
        let count = reader.integer(1..=Self::MAX_BANKS as u32, "the number of banks")? as usize;
        // In 2019 a channel ID follows at once, and no channel ID is as small as a format number.
        let next = Reader { ..reader }.words(1, "the cabling")?.u32(0);
        let format = if next < 1 << 16 { reader.integer(0..=LAST_FORMAT, "the format number")? } else { 0 };
        let has_source_ids = format % 2 == 1;
        let mut links = vec![None; MAT_NUMBERS * SciFiChannel::SIPMS as usize];
        let banks =
            if has_source_ids { read_listed(&mut reader, count)? } else { read_consecutive(&mut reader, count)? };
        for (place, (offset, bank)) in banks.iter().enumerate() {
            for (link, sipm) in bank.links.iter().enumerate().filter_map(|(link, sipm)| Some((link, (*sipm)?))) {
                if let Some((other, _)) = links[sipm_number(sipm)].replace((place as u16, link as u8)) {
                    let cause = format!("banks {other} and {place} both read channel {:#X}", sipm.to_bits());
                    return Err(FormatError::Invalid { offset: *offset, cause });
                }
            }
        }

        reader.integer(SciFiChannel::MAT_NUMBERS..=SciFiChannel::MAT_NUMBERS, "the length of the mats' arrays")?;
        let arrays = reader.arrays(MAT_NUMBERS, "the mats")?;
        let firsts = (0..SciFiChannel::MAT_NUMBERS).filter_map(|number| SciFiChannel::new(number, 0));
        let mats = firsts.map(|first| read_mat(&arrays, first)).collect::<Result<Vec<_>, _>>()?;
        let shifts = if next < 1 << 16 && reader.left() > 0 { Some(read_shifts(&mut reader, &mats)?) } else { None };
        reader.finish()?;
        let banks = banks.into_iter().map(|(_, bank)| bank).collect();
        Ok(Self { mats, shifts, banks, has_source_ids, links, file: FileBytes(bytes.to_vec()) })
    }
}

fn first_channel(words: &Words, index: usize, bank: usize) -> Result<SciFiChannel, FormatError> {
    let bits = words.u32(index);
    let cause =
        || format!("bank {bank} has a link that starts at {bits:#X}, which is no photomultiplier's first channel");
    SciFiChannel::from_bits(bits).filter(|channel| channel.cell() == 0).ok_or_else(|| words.invalid(index, cause()))
}

/// Banks that each serve the photomultipliers from their first channel up to another bank's, with their offsets.
fn read_consecutive(reader: &mut Reader, count: usize) -> Result<Vec<(usize, SciFiBank)>, FormatError> {
    let words = reader.words(count, "the banks' first channels")?;
    let firsts = (0..count).map(|bank| first_channel(&words, bank, bank)).collect::<Result<Vec<_>, _>>()?;
    let bank = |(place, first): (usize, &SciFiChannel)| {
        let next = firsts.iter().filter(|&other| other > first).min();
        let links = std::array::from_fn(|link| {
            let sipm = SciFiChannel::from_bits(first.to_bits() + link as u32 * SciFiChannel::CELLS);
            sipm.filter(|sipm| next.is_none_or(|next| sipm < next))
        });
        (words.at(place), SciFiBank { source_id: place as u16, links })
    };
    Ok(firsts.iter().enumerate().map(bank).collect())
}

fn read_listed(reader: &mut Reader, count: usize) -> Result<Vec<(usize, SciFiBank)>, FormatError> {
    let sources = reader.words(count, "the source IDs")?;
    let sipms = reader.words(LINKS * count, "the links")?;
    let bank = |place: usize| {
        let source_id = sources.integer(place, 0..=u16::MAX.into(), || format!("the source ID of bank {place}"))?;
        if let Some(other) = (0..place).find(|&other| sources.u32(other) == source_id) {
            return Err(sources.invalid(place, format!("banks {other} and {place} both have source ID {source_id}")));
        }
        let mut links = [None; LINKS];
        for (link, index) in links.iter_mut().zip(LINKS * place..).filter(|&(_, index)| sipms.u32(index) != UNCONNECTED)
        {
            *link = Some(first_channel(&sipms, index, place)?);
        }
        Ok((sipms.at(LINKS * place), SciFiBank { source_id: source_id as u16, links }))
    };
    (0..count).map(bank).collect()
}

fn read_mat(arrays: &[Words; 13], first: SciFiChannel) -> Result<SciFiMat, FormatError> {
    let (number, layer) = (first.mat_number(), first.layer() as usize);
    let value = |array: usize, range, quantity: &str| {
        arrays[array].float(number as usize, range, || format!("the {quantity} of mat {number}"))
    };
    let signed = |is_positive: bool, [low, high]: [f32; 2]| if is_positive { [low, high] } else { [-high, -low] };
    let (z, tilt) = (layer_z(layer) as f32, layer_tilt(layer).tan() as f32);
    Ok(SciFiMat {
        number,
        centre: [
            value(0, signed(first.quarter() & 1 != 0, [0.0, 3500.0]), "x")?,
            value(1, signed(first.quarter() & 2 != 0, [-60.0, 300.0]), "y")?,
            value(2, [z - MAX_DZ, z + MAX_DZ], "z")?,
        ],
        axis: [
            value(3, signed(arrays[3].f32(number as usize) >= 0.0, [0.98, 1.001]), "axis in x")?,
            value(4, [-0.2, 0.2], "axis in y")?,
            value(5, [-0.05, 0.05], "axis in z")?,
        ],
        u_begin: value(6, [-70.0, -60.0], "first edge")?,
        half_pitch: value(7, [0.12, 0.13], "half pitch")?,
        die_gap: value(8, [0.0, 1.0], "gap between dies")?,
        sipm_pitch: value(9, [32.0, 34.0], "photomultiplier pitch")?,
        dxdy: value(10, [tilt - MAX_TWIST, tilt + MAX_TWIST], "tilt")?,
        dzdy: value(11, [-0.05, 0.05], "lean")?,
        length_y: value(12, signed(first.quarter() & 2 != 0, [1500.0, 3000.0]), "length")?,
    })
}

/// The shifts, with zeros for the mats that do not exist.
fn read_shifts(reader: &mut Reader, mats: &[SciFiMat]) -> Result<Vec<f32>, FormatError> {
    reader.words(2 * LAYERS, "the layers' means")?;
    let words = reader.words(MAT_NUMBERS * MAT_CHANNELS, "the channels' shifts")?;
    let mut shifts = vec![0.0; words.len()];
    for mat in mats {
        let first = mat.number as usize * MAT_CHANNELS;
        for (channel, shift) in shifts[first..][..MAT_CHANNELS].iter_mut().enumerate() {
            *shift = words
                .float(first + channel, SHIFT, || format!("the shift of channel {channel} of mat {}", mat.number))?;
        }
    }
    Ok(shifts)
}
