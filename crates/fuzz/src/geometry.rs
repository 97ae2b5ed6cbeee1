//! The readers of the geometry files.
//!
//! An input's first byte says what it is. `velo_geometry.bin` and the muon windows follow as they are. The other files
//! are too large for that, so a list of [edits](File::edit) to sound ones stands for them.

use std::sync::LazyLock;

use crate::run3;
use hadrix_detector::{Geometry, MuonGeometry, MuonWindows, SciFiGeometry, UtGeometry, VeloGeometry};
use hadrix_event_model::{SciFiChannel, VeloChannel};

use crate::worded;

const VELO: u8 = 0;
const WINDOWS: u8 = 1;
const FIRST_EDITED: u8 = 2;
/// No part of the detector is further from the collisions, in mm.
const CAVERN: f64 = 2e4;

/// Reads a detector's files and checks what they give. Says whether they were accepted.
type Check = fn(&[Vec<u8>]) -> bool;

/// Each layout of each detector's files.
static SOUND: LazyLock<Vec<(Check, Vec<File>)>> = LazyLock::new(|| {
    let geometry = Geometry::built_in();
    let [sectors, boards] = geometry.ut().unwrap().bytes();
    let mats = geometry.scifi().unwrap().bytes();
    let [cabling, tables] = geometry.muon().unwrap().bytes();
    let muon_of = |version| vec![run3::muon_geometry(cabling, version), run3::muon_tables(tables, version)];
    let sets: [(Check, _); _] = [
        (ut, vec![sectors.to_vec(), boards.to_vec()]),
        (ut, vec![run3::ut_geometry(sectors), run3::ut_boards(boards)]),
        (scifi, vec![mats.to_vec()]),
        (scifi, vec![run3::scifi_geometry(mats, 0, false)]),
        (scifi, vec![run3::scifi_geometry(mats, 1, false)]),
        (scifi, vec![run3::scifi_geometry(mats, 3, true)]),
        (muon, vec![cabling.to_vec(), tables.to_vec()]),
        (muon, muon_of(2)),
        (muon, muon_of(3)),
    ];
    sets.map(|(check, files)| (check, files.into_iter().map(File::new).collect())).into()
});

struct File {
    bytes: Vec<u8>,
    /// The words that hold a small number or follow one. Counts are among them, and are too few to hit by chance.
    landmarks: Vec<usize>,
}

impl File {
    fn new(bytes: Vec<u8>) -> Self {
        let words = run3::words(&bytes);
        let is_small = |word: usize| (1..1 << 17).contains(&words[word]);
        let landmarks = (0..words.len()).filter(|&word| is_small(word) || is_small(word.saturating_sub(1))).collect();
        Self { bytes, landmarks }
    }

    /// Changes a copy of this file. An edit is its kind, three bytes that choose a word, and a value. The kind's lowest
    /// bit has chosen the file.
    fn edit(&self, copy: &mut Vec<u8>, [kind, a, b, c, value @ ..]: [u8; 8]) {
        let (place, value) = (u32::from_le_bytes([a, b, c, 0]) as usize, u32::from_le_bytes(value));
        let word = if kind & 2 == 0 { place } else { self.landmarks[place % self.landmarks.len()] };
        let words = copy.as_chunks_mut().0;
        let Some(word) = word.checked_rem(words.len()) else { return };
        match kind >> 2 & 7 {
            0 | 1 => words[word] = u32::from_le_bytes(words[word]).wrapping_add(value).to_le_bytes(),
            2 | 3 => words[word] = value.to_le_bytes(),
            4 => words[word] = words[(word + value as usize) % words.len()],
            5 => words.swap(word, (word + value as usize) % words.len()),
            6 => drop(copy.splice(4 * word..4 * word, value.to_le_bytes())),
            _ => drop(copy.drain(4 * word..copy.len().min(4 * word + value as usize))),
        }
    }
}

pub fn run(input: &[u8]) -> bool {
    match *input {
        [] => false,
        [VELO, ref file @ ..] => velo(file),
        [WINDOWS, ref file @ ..] => windows(file),
        [set, ref edits @ ..] => SOUND.get(usize::from(set - FIRST_EDITED)).is_some_and(|(check, files)| {
            let mut copies: Vec<Vec<u8>> = files.iter().map(|file| file.bytes.clone()).collect();
            // More would only cost time: one bad word is enough to refuse a file.
            for &edit in edits.as_chunks::<8>().0.iter().take(32) {
                let which = usize::from(edit[0]) % files.len();
                files[which].edit(&mut copies[which], edit);
            }
            check(&copies)
        }),
    }
}

#[track_caller]
fn assert_in_cavern<const N: usize>(lengths: [impl Into<f64>; N]) {
    let lengths = lengths.map(Into::into);
    assert!(lengths.iter().all(|mm| mm.abs() < CAVERN), "{lengths:?}");
}

fn velo(file: &[u8]) -> bool {
    let Some(velo) = worded(VeloGeometry::from_bytes(file)) else { return false };
    for sensor in 0..velo.transforms().len() {
        let pixel = VeloChannel::new(sensor as _, (sensor * 767 / 207) as _, sensor as _).unwrap();
        let position = velo.position(pixel, [0.0; 2]);
        assert!(position.iter().all(|mm| mm.abs() < 1e4), "{pixel:?} is at {position:?}");
        let [u, v, _] = velo.global_to_local(sensor, position);
        velo.pixel_at(sensor, [u, v]);
    }
    assert!(velo.module_z().iter().all(|z| z.is_finite()));
    true
}

fn windows(file: &[u8]) -> bool {
    worded(MuonWindows::from_bytes(file)).inspect(|windows| assert_eq!(windows.to_bytes(), file)).is_some()
}

fn ut(files: &[Vec<u8>]) -> bool {
    let Some(ut) = worded(UtGeometry::from_bytes(&files[0], &files[1])) else { return false };
    for sector in ut.sectors() {
        let strip = sector.strip(511.75);
        assert_in_cavern([strip.x, strip.y_min, strip.y_max, strip.z]);
        let found = sector.position_at([strip.x, strip.y_min]);
        assert!(found.is_none_or(|position| (-0.5..511.5).contains(&position)));
    }
    for (lanes, board) in ut.boards().iter().zip(0..) {
        assert!(lanes.iter().zip(0..).all(|(read, lane)| read.is_none_or(|it| ut.slot_of(it) == Some((board, lane)))));
    }
    assert_in_cavern(ut.layer_z());
    true
}

fn scifi(files: &[Vec<u8>]) -> bool {
    let Some(scifi) = worded(SciFiGeometry::from_bytes(&files[0])) else { return false };
    for (place, bank) in scifi.banks().iter().enumerate() {
        for (first, link) in bank.links.iter().zip(0..).filter_map(|(first, link)| Some(((*first)?, link))) {
            let last = SciFiChannel::from_bits(first.to_bits() + SciFiChannel::CELLS - 1).unwrap();
            assert_eq!(scifi.link_of(last), Some((place, link)));
            let fibre = scifi.fibre(last, 0.5);
            assert_in_cavern([fibre.x, fibre.z, fibre.y_inner, fibre.y_outer]);
        }
    }
    assert_in_cavern(scifi.layer_z());
    true
}

fn muon(files: &[Vec<u8>]) -> bool {
    let Some(muon) = worded(MuonGeometry::from_bytes(&files[0], &files[1])) else { return false };
    for (tiles, board) in muon.boards().iter().zip(0..) {
        for (tile, address) in tiles.iter().zip(0..).filter_map(|(tile, address)| Some(((*tile)?, address))) {
            assert_eq!(muon.address_of(tile).map(|at| (at.board, at.address)), Some((board, address)));
            assert_in_cavern(muon.place(tile).unwrap().centre);
        }
    }
    for station in 0..4 {
        // The decoder takes for granted that each pad has its strips, and each of those a place.
        for (pad, place) in muon.pads(station).step_by(7) {
            let channels = if muon.grids(station, pad.region()).strips.is_some() { 2 } else { 1 };
            assert_eq!(muon.channels_of(pad).filter_map(|channel| muon.place(channel)).count(), channels);
            assert_in_cavern(place.centre);
        }
        let crossed = muon.pads_crossed(station, [0.0; 3], [0.05, -0.03]);
        assert!(crossed.into_iter().all(|pad| pad.station() == station));
    }
    true
}

/// Every layout of every file.
pub fn seeds() -> Vec<Vec<u8>> {
    let geometry = Geometry::built_in();
    let velo = geometry.velo();
    let transforms = velo.transforms().iter().flat_map(|transform| transform.iter().chain(&[0.0; 4]));
    let early = velo.local_x().iter().chain(velo.x_pitch()).chain(transforms).flat_map(|value| value.to_le_bytes());
    let whole = [
        (VELO, velo.to_bytes()),
        (VELO, [velo.to_bytes(), vec![2, 0, 0, 0]].concat()),
        (VELO, early.collect()),
        (WINDOWS, geometry.muon_windows().to_bytes()),
    ];
    // Each adds 0, in either file and by either way of choosing a word.
    let idle = [0, 1, 2, 3].map(|kind| [kind, 9, 0, 0, 0, 0, 0, 0]).concat();
    let edited = (FIRST_EDITED..).take(SOUND.len()).map(|set| (set, idle.clone()));
    whole.into_iter().chain(edited).map(|(first, rest)| [vec![first], rest].concat()).collect()
}
