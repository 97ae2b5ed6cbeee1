//! Every version of the VELO's banks, from words that are put together here.

use hadrix_event_model::{IdEncoding, LhcbId, VeloChannel};
use hadrix_raw_layout::BankType;
use hadrix_raw_layout::layout::Layout;
use hadrix_reconstruction::{Error, Reconstruction};
use hadrix_simulation::{VeloHit, reference_clusters};
use hadrix_test_support::cpu;

use crate::common::{BUILT_IN, Event, assert_hits, bank, everywhere, velo_stages};

const RETINA: BankType = BankType::VP_RETINA_CLUSTER;
/// The upper bits of a source ID of Run 3.
const SYSTEM: u16 = 2 << 11;
/// Sensor, column, row, and the quarters of a pixel beyond the last two.
const CLUSTERS: [[u32; 5]; 6] = [
    [0, 0, 1, 0, 0],
    [0, 255, 7, 3, 0],
    [1, 256, 255, 0, 2],
    [1, 511, 9, 2, 1],
    [206, 767, 0, 1, 3],
    [207, 767, 255, 3, 3],
];

fn hit(sensor: u32, column: u32, row: u32, fractions: [f64; 2], id_bits: u32) -> VeloHit {
    let (velo, at) = (BUILT_IN.velo(), column as usize);
    let u = f64::from(velo.local_x()[at]) + fractions[0] * f64::from(velo.x_pitch()[at]);
    let v = (f64::from(row) + fractions[1] + 0.5) * 0.055;
    let m = velo.transforms()[sensor as usize].map(f64::from);
    let position = [0, 1, 2].map(|axis| m[3 * axis] * u + m[3 * axis + 1] * v + m[9 + axis]);
    VeloHit { id: LhcbId(8 << 28 | id_bits | sensor << 18 | column << 8 | row), position }
}

/// A bank for each sensor, or from version 4 on for each pair. A word of zeros leads each.
fn banks(kind: BankType, version: u8, words: &[(u32, u32)]) -> Event {
    let source = |sensor: u32| (if version < 4 { sensor } else { sensor / 2 }) as u16;
    let group = |group: &[(u32, u32)]| {
        let words: Vec<u32> = [0].into_iter().chain(group.iter().map(|&(_, word)| word)).collect();
        bank(kind, version, SYSTEM | source(group[0].0), &words)
    };
    words.chunk_by(|a, b| source(a.0) == source(b.0)).map(group).rev().collect()
}

#[test]
fn retina_version_2_has_eighths_and_plain_ids() {
    let eighths = CLUSTERS.map(|[sensor, column, row, across, along]| [sensor, column, row, 2 * across + 1, 2 * along]);
    let words = eighths.map(|[sensor, col, row, fc, fr]| (sensor, 0xAB << 24 | col << 14 | fc << 11 | row << 3 | fr));
    let expected = eighths.map(|[sensor, col, row, fc, fr]| hit(sensor, col, row, [fc, fr].map(|f| f as f64 / 8.0), 0));
    assert_hits(&everywhere(&BUILT_IN, &[banks(RETINA, 2, &words)]), 0, &expected);
}

#[test]
fn retina_versions_3_and_4_have_quarters_that_show_in_the_id() {
    let word = |[_, col, row, fc, fr]: [u32; 5]| 0x155 << 23 | col << 12 | fc << 10 | row << 2 | fr;
    // Before version 4, bit 22 means nothing.
    let third = banks(RETINA, 3, &CLUSTERS.map(|cluster| (cluster[0], 1 << 22 | word(cluster))));
    let fourth = banks(RETINA, 4, &CLUSTERS.map(|cluster| (cluster[0], (cluster[0] % 2) << 22 | word(cluster))));
    let expected = CLUSTERS.map(|[sensor, col, row, fc, fr]| {
        hit(sensor, col, row, [fc, fr].map(|f| f as f64 / 4.0), u32::from(fc != 0) << 27 | u32::from(fr != 0) << 26)
    });
    let found = everywhere(&BUILT_IN, &[third, fourth]);
    assert_hits(&found, 0, &expected);
    assert_hits(&found, 1, &expected);
}

#[test]
fn every_super_pixel_version_gives_the_same_clusters() {
    // The two sensors of a pair alternate, with pixels that would touch if they were on one.
    let pixels = [(6, 539, 182), (7, 539, 183), (6, 540, 183), (7, 541, 183), (6, 540, 184), (207, 767, 255)];
    let word = |col: u32, row: u32| (col / 2) << 14 | (row / 4) << 8 | 1 << (col % 2 * 4 + row % 4);
    let paired = pixels.map(|(sensor, col, row)| (sensor, 0xC3 << 24 | (sensor % 2) << 23 | word(col, row)));
    let mut single = pixels.map(|(sensor, col, row)| (sensor, word(col, row)));
    single.sort_unstable();
    let events = [
        banks(BankType::VP, 2, &single),
        banks(BankType::VP, 3, &single),
        banks(BankType::VP, 4, &paired),
        banks(BankType::VELO, 4, &paired),
    ];
    let expected = reference_clusters(&BUILT_IN, pixels.map(|(s, col, row)| VeloChannel::new(s, col, row).unwrap()));
    assert_eq!(expected.len(), 4);
    let found = everywhere(&BUILT_IN, &events);
    (0..events.len()).for_each(|event| assert_hits(&found, event, &expected));
}

#[test]
fn hits_stored_both_as_pixels_and_as_clusters_count_once() {
    let event = vec![bank(RETINA, 2, 5, &[20 << 14 | 8 << 3]), bank(BankType::VP, 2, 5, &[10 << 14 | 2 << 8 | 1])];
    assert_hits(&everywhere(&BUILT_IN, &[event]), 0, &[hit(5, 20, 8, [0.0; 2], 0)]);
}

#[test]
fn ids_take_the_encoding_of_the_geometry() {
    let geometry = BUILT_IN.clone().with_encoding(IdEncoding::Run3);
    let found = everywhere(&geometry, &[vec![bank(RETINA, 2, 5, &[20 << 14 | 8 << 3])]]);
    assert_eq!(
        found.velo_hits.event(0).unwrap().id,
        [LhcbId::velo(IdEncoding::Run3, VeloChannel::new(5, 20, 8).unwrap())]
    );
}

#[test]
fn unknown_version_is_an_error_and_not_a_guess() {
    let velo = Reconstruction::new(&cpu(), &BUILT_IN, velo_stages()).unwrap();
    for (kind, version) in [(BankType::VP, 1), (BankType::VP, 5), (RETINA, 5), (BankType::VELO, 3)] {
        let unknown = bank(kind, version, 0, &[1]);
        let error = velo.reconstruct(Layout::Allen, [[unknown.as_bank()].into_iter()]).unwrap_err();
        assert!(matches!(error, Error::UnknownVersion { version: found, .. } if found == version), "{error}");
    }
}
