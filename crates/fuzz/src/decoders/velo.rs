//! Makes VELO banks that get past the decoder's checks.

use std::collections::BTreeMap;

use hadrix_detector::VeloGeometry;
use hadrix_raw_layout::{Bank, BankType, OwnedBank};

/// The types and versions that have a decoder.
pub const FORMATS: [(BankType, u8); 7] = [
    (BankType::VP, 2),
    (BankType::VP, 3),
    (BankType::VP, 4),
    (BankType::VP_RETINA_CLUSTER, 2),
    (BankType::VP_RETINA_CLUSTER, 3),
    (BankType::VP_RETINA_CLUSTER, 4),
    (BankType::VELO, 4),
];

/// Takes the banks' words as those of `format`. Each event gets a bank from every source that any of them has.
pub fn mend(events: &[&[Bank<'_>]], format: (BankType, u8)) -> Vec<Vec<OwnedBank>> {
    // The two highest bits of the column, which may not both be set, and a bit that is to be clear.
    let (column, clear) = match format {
        (BankType::VP_RETINA_CLUSTER, 2) => (22, 0),
        (BankType::VP_RETINA_CLUSTER, _) => (20, 0),
        (_, version) => (21, u32::from(version < 4) << 23),
    };
    let word = |bytes| {
        let word = u32::from_le_bytes(bytes) & !clear;
        word & !((word >> 1) & (1 << column))
    };
    let source = |bank: &Bank<'_>| bank.source_id % if format.1 < 4 { 208 } else { 104 };
    super::words_by_source(events, source, word).into_iter().map(|sources| encode(sources, format)).collect()
}

fn encode(sources: BTreeMap<u16, Vec<u32>>, (kind, version): (BankType, u8)) -> Vec<OwnedBank> {
    let bank = |(source_id, mut words): (u16, Vec<u32>)| {
        words.truncate(Bank::MAX_PAYLOAD / 4 - 1);
        let count = (version < 4).then_some(words.len() as u32);
        OwnedBank {
            kind,
            version,
            source_id,
            payload: count.into_iter().chain(words).flat_map(u32::to_le_bytes).collect(),
        }
    };
    sources.into_iter().map(bank).collect()
}

/// The sensor, column and row of each pixel that a few straight tracks from the origin cross.
fn pixels(velo: &VeloGeometry) -> impl Iterator<Item = [u32; 3]> {
    let directions = [[0.05, 0.02, 1.0], [0.051, 0.02, 1.0], [-0.1, 0.07, 1.0], [0.02, -0.12, -1.0]];
    directions.into_iter().flat_map(move |direction| {
        (0..velo.transforms().len()).filter_map(move |sensor| {
            let (from, along) = (velo.global_to_local(sensor, [0.0; 3]), velo.direction_to_local(sensor, direction));
            let pixel = velo.pixel_at(sensor, [0, 1].map(|axis| from[axis] - along[axis] * from[2] / along[2]))?;
            Some([sensor as u32, pixel.column(), pixel.row()])
        })
    })
}

/// An event of a few tracks in the words of `format`, in banks that are framed as in `version`.
pub fn straight_tracks(velo: &VeloGeometry, format: (BankType, u8), version: u8) -> Vec<OwnedBank> {
    let mut sources = BTreeMap::<_, Vec<u32>>::new();
    for [sensor, column, row] in pixels(velo) {
        let (source, second) = if format.1 < 4 { (sensor, 0) } else { (sensor / 2, sensor % 2) };
        sources.entry(source as u16).or_default().push(match format {
            (BankType::VP_RETINA_CLUSTER, 2) => column << 14 | row << 3,
            (BankType::VP_RETINA_CLUSTER, _) => second << 22 | column << 12 | row << 2,
            _ => second << 23 | (column / 2) << 14 | (row / 4) << 8 | 1 << (column % 2 * 4 + row % 4),
        });
    }
    encode(sources, (format.0, version))
}
