//! The VELO's kernels on the CPU, from banks to tracks. An input is a mode and a list of banks, which those of type
//! ODIN divide into events.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use hadrix_detector::{Geometry, VeloGeometry};
use hadrix_raw_layout::layout::Layout;
use hadrix_raw_layout::{Bank, BankType, OwnedBank};
use hadrix_reconstruction::{Error, Velo};
use hadrix_runtime::{Checks, Device};

use crate::banks;

/// The low bits of the mode choose the first of these.
const FORMATS: [(BankType, u8); 7] = [
    (BankType::VP, 2),
    (BankType::VP, 3),
    (BankType::VP, 4),
    (BankType::VP_RETINA_CLUSTER, 2),
    (BankType::VP_RETINA_CLUSTER, 3),
    (BankType::VP_RETINA_CLUSTER, 4),
    (BankType::VELO, 4),
];
/// The banks are tried in each format, with distinct sources, their count, and pixels that exist.
const MEND: u8 = 8;
/// Which layout the CPU takes without its newer instructions.
const SWAP: u8 = 16;
const MOST_EVENTS: usize = 4;

static GEOMETRY: LazyLock<Geometry> = LazyLock::new(Geometry::built_in);

thread_local! {
    /// With and without the newer instructions. Separate buffers let a sanitizer see their edges.
    static VELOS: [Velo; 2] = [false, true].map(|plain_instructions| {
        let checks = Checks { separate_buffers: true, block_threads: 1, plain_instructions };
        Velo::new(&Device::cpu(1).with_checks(checks), &GEOMETRY).unwrap()
    });
}

pub fn run(input: &[u8]) -> bool {
    let [mode, rest @ ..] = input else { return false };
    let banks = banks::parse(rest);
    let given = banks.split(|bank| bank.kind == BankType::ODIN).take(MOST_EVENTS);
    let events: Vec<Vec<OwnedBank>> = if mode & MEND == 0 {
        given.map(|banks| banks.iter().map(|&bank| bank.into()).collect()).collect()
    } else {
        let formats = FORMATS.into_iter().cycle().skip(usize::from(mode & 7)).take(FORMATS.len());
        formats.flat_map(|format| given.clone().map(move |banks| mend(banks, format))).collect()
    };
    let reconstruct = |velo: usize, layout| {
        let events = events.iter().map(|banks| banks.iter().map(OwnedBank::as_bank));
        match VELOS.with(|velos| velos[velo].reconstruct(layout, events)) {
            Err(Error::UnknownVersion { .. }) => None,
            found => Some(found.unwrap()),
        }
    };
    let swap = usize::from(mode & SWAP != 0);
    let Some((allen, mep)) = reconstruct(swap, Layout::Allen).zip(reconstruct(1 - swap, Layout::Mep)) else {
        return false;
    };
    assert_eq!(allen.faults, mep.faults);
    assert!(allen.hits == mep.hits && allen.tracks == mep.tracks, "the layouts or instruction sets disagree");
    for (event, fault) in allen.faults.iter().enumerate() {
        let hits = allen.hits.event(event).unwrap();
        assert!(fault.is_none() || allen.tracks.event(event).unwrap().is_empty());
        assert!((0..hits.id.len()).all(|i| hits.x[i].hypot(hits.y[i]) < 60.0 && (-300.0..760.0).contains(&hits.z[i])));
    }
    allen.faults.iter().all(Option::is_none) && !allen.tracks.event(0).unwrap().is_empty()
}

fn mend(banks: &[Bank<'_>], format: (BankType, u8)) -> Vec<OwnedBank> {
    // The two highest bits of the column, which may not both be set, and a bit that is to be clear.
    let (column, clear) = match format {
        (BankType::VP_RETINA_CLUSTER, 2) => (22, 0),
        (BankType::VP_RETINA_CLUSTER, _) => (20, 0),
        (_, version) => (21, u32::from(version < 4) << 23),
    };
    let word = |&bytes| {
        let word = u32::from_le_bytes(bytes) & !clear;
        word & !((word >> 1) & (1 << column))
    };
    let mut sources = BTreeMap::<_, Vec<u32>>::new();
    for bank in banks {
        let source = bank.source_id % if format.1 < 4 { 208 } else { 104 };
        sources.entry(source).or_default().extend(bank.payload.as_chunks().0.iter().map(word));
    }
    encode(sources, format)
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

pub fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for (mode, format) in (0..).zip(FORMATS) {
        let mut sources = BTreeMap::<_, Vec<u32>>::new();
        for [sensor, column, row] in pixels(GEOMETRY.velo()) {
            let (source, second) = if format.1 < 4 { (sensor, 0) } else { (sensor / 2, sensor % 2) };
            sources.entry(source as u16).or_default().push(match format {
                (BankType::VP_RETINA_CLUSTER, 2) => column << 14 | row << 3,
                (BankType::VP_RETINA_CLUSTER, _) => second << 22 | column << 12 | row << 2,
                _ => second << 23 | (column / 2) << 14 | (row / 4) << 8 | 1 << (column % 2 * 4 + row % 4),
            });
        }
        let event = banks::join(&encode(sources.clone(), format));
        let divider = banks::join(&banks::event(0)[..1]);
        seeds.push([&[mode][..], &event, &divider, &event].concat());
        // Without the counts, which mending adds.
        seeds.push([&[mode | MEND | SWAP][..], &banks::join(&encode(sources, (format.0, 4)))].concat());
    }
    seeds
}
