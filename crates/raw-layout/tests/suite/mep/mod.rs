//! Multi-event packets.

mod convert;
mod damage;
mod packets;
mod samples;

use hadrix_raw_layout::{BankType, Odin, OwnedBank, ReadError, mep};

type Event = Vec<OwnedBank>;

fn fragment(kind: u8, source_id: u16, payload: &[u8]) -> OwnedBank {
    OwnedBank { kind: BankType(kind), version: 3, source_id, payload: payload.to_vec() }
}

fn odin(event: u64) -> OwnedBank {
    Odin { run: 7, event, ..Odin::default() }.encode(7).unwrap()
}

/// An event with three sources, whose sizes depend on its number.
fn event(number: u64) -> Event {
    let payload = |len: u64| vec![number as u8 | 1; len as usize];
    vec![odin(number), fragment(63, 0x1001, &payload(number % 7)), fragment(64, 0x3802, &payload(30 + number % 5))]
}

fn write(events: &[Event], packing: usize) -> Vec<u8> {
    let mut writer = mep::Writer::new(Vec::new(), mep::WriteOptions::default().with_packing(packing));
    events.iter().for_each(|event| writer.write(event.iter().map(OwnedBank::as_bank)).unwrap());
    writer.finish().unwrap()
}

fn read(file: impl std::io::Read) -> Vec<Result<mep::Packet, ReadError>> {
    mep::Reader::new(file).map(|record| record?.unpack()).collect()
}

fn owned(event: mep::Event) -> Event {
    event.banks().map(OwnedBank::from).collect()
}

fn events_of(file: &[u8]) -> Vec<Event> {
    read(file).into_iter().flat_map(|packet| packet.unwrap().events()).map(owned).collect()
}

fn packings(file: &[u8]) -> Vec<usize> {
    read(file).into_iter().map(|packet| packet.unwrap().event_count()).collect()
}

/// The choices that the format leaves to an event builder. It writes packets independently of [`mep::Builder`].
#[derive(Clone, Copy, Debug, Default)]
struct Style {
    alignment_bits: u8,
    aligns_first_fragment: bool,
    /// Words of padding before each MFP and after the last.
    gap: usize,
    backwards: bool,
    first_event: u64,
}

fn pad(bytes: &mut Vec<u8>, to: usize) {
    bytes.resize(bytes.len().next_multiple_of(to), 0xEE);
}

impl Style {
    fn mfp(&self, fragments: &[&OwnedBank]) -> Vec<u8> {
        let mut out = [0x40CE, fragments.len() as u16, 0, 0].map(u16::to_le_bytes).concat();
        out.extend(self.first_event.to_le_bytes());
        out.extend(fragments[0].source_id.to_le_bytes());
        out.extend([self.alignment_bits, fragments[0].version]);
        out.extend(fragments.iter().map(|fragment| fragment.kind.0));
        pad(&mut out, 4);
        out.extend(fragments.iter().flat_map(|fragment| (fragment.payload.len() as u16).to_le_bytes()));
        pad(&mut out, 4);
        if self.aligns_first_fragment {
            pad(&mut out, 1 << self.alignment_bits);
        }
        for fragment in fragments {
            let mut payload = fragment.payload.clone();
            pad(&mut payload, 1 << self.alignment_bits);
            out.extend(payload);
        }
        let size = out.len() as u32;
        out[4..8].copy_from_slice(&size.to_le_bytes());
        out
    }

    fn packet(&self, events: &[Event]) -> Vec<u8> {
        let sources = events[0].len();
        let mut out = [0xCEFA, sources as u16, 0, 0].map(u16::to_le_bytes).concat();
        out.extend(events[0].iter().flat_map(|fragment| fragment.source_id.to_le_bytes()));
        pad(&mut out, 4);
        let offsets_at = out.len();
        out.resize(offsets_at + 4 * (sources + self.gap), 0xEE);
        let note_end = |out: &mut Vec<u8>, at: usize| {
            let words = (out.len() / 4) as u32;
            out[at..at + 4].copy_from_slice(&words.to_le_bytes());
        };
        for source in (0..sources).map(|i| if self.backwards { sources - 1 - i } else { i }) {
            note_end(&mut out, offsets_at + 4 * source);
            out.extend(self.mfp(&events.iter().map(|event| &event[source]).collect::<Vec<_>>()));
            pad(&mut out, 4);
            out.resize(out.len() + 4 * self.gap, 0xEE);
        }
        note_end(&mut out, 4);
        out
    }

    fn end_of_run() -> Vec<u8> {
        Self { first_event: u64::MAX, ..Self::default() }
            .packet(&[vec![fragment(16, 0, &[]), fragment(63, 0x1001, &[])]])
    }
}
