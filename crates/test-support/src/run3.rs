//! Geometry files in the layouts of Run 3, of which no real one is at hand.
//!
//! Each is rewritten from a file in the layout of 2019, by the layouts' description and with none of the readers' code.

use std::fs;
use std::path::Path;

/// A file as its little-endian words.
pub fn words(file: &[u8]) -> Vec<u32> {
    file.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

fn file(words: impl IntoIterator<Item = u32>) -> Vec<u8> {
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

/// Takes from `words` a count of 64 bits, and as many items of `width` words.
fn take_list<'a>(words: &mut &'a [u32], width: usize) -> &'a [u32] {
    let list;
    (list, *words) = words[2..].split_at(width * words[0] as usize);
    list
}

fn counted(list: &[u32], width: usize) -> impl Iterator<Item = u32> {
    [(list.len() / width) as u32, 0].into_iter().chain(list.iter().copied())
}

/// The first sector of each region of each layer of the UT.
const UT_FIRST_SECTORS: [[u32; 3]; 4] = [[0, 84, 164], [248, 332, 412], [496, 594, 674], [772, 870, 950]];
/// The tilt of each layer's strips.
pub const UT_TILTS: [f32; 4] = [0.0, 0.08748867, -0.08748867, 0.0];

/// A `ut_geometry.bin` of version 1. Every third sector is read out backwards, and each has a tilt of its own.
pub fn ut_geometry(old: &[u8]) -> Vec<u8> {
    let mut words = words(old);
    words[0] |= 1 << 16;
    words[1 + 8 * 1048..][..1048].iter_mut().step_by(3).for_each(|z| *z |= 1 << 31);
    let tilt = |sector: u32| {
        UT_TILTS[UT_FIRST_SECTORS.partition_point(|layer| layer[0] <= sector) - 1] + 1e-3 * (sector % 5) as f32
    };
    file(words.into_iter().chain((0..1048).map(|sector| tilt(sector).to_bits())))
}

/// Every sector, as the eight arrays of a `ut_boards.bin` name it.
fn ut_sectors() -> Vec<[u32; 8]> {
    // Ten times a sector's place on its stave, plus its number within its module.
    let along = |stave| -> &[u32] {
        match stave {
            0 => &[0, 10, 20, 30, 40, 50, 51, 60, 61, 70, 71, 81, 80, 91, 90, 101, 100, 110, 120, 130, 140, 150],
            1 => &[0, 10, 20, 30, 40, 50, 51, 60, 61, 91, 90, 101, 100, 110, 120, 130, 140, 150],
            _ => &[0, 10, 20, 30, 40, 50, 60, 90, 100, 110, 120, 130, 140, 150],
        }
    };
    let mut sectors = Vec::new();
    for (layer, staves) in [(0, 8), (1, 8), (2, 9), (3, 9)] {
        for (side, stave) in (0..staves).rev().map(|stave| (0, stave)).chain((0..staves).map(|stave| (1, stave))) {
            sectors.extend(along(stave).iter().map(|entry| {
                let (module, face, sector) = (entry / 20, 1 - entry / 10 % 2, entry % 10);
                let id = 2 << 21 | side << 20 | layer << 18 | stave << 14 | face << 13 | module << 10 | sector << 9;
                [sector, module, face, stave, layer, side, 2, id]
            }));
        }
    }
    sectors
}

/// The sector that a slot of a `ut_boards.bin` of 2019 reads, if any.
pub fn ut_sector_in(old: &[u32], slot: usize) -> Option<usize> {
    let boards = old[0] as usize;
    let [station, layer, region, sector] = [0, 1, 2, 3].map(|array| old[1 + boards * (1 + 6 * array) + slot] as usize);
    (station != 0).then(|| UT_FIRST_SECTORS[2 * (station - 1) + layer - 1][region - 1] as usize + sector - 1)
}

/// A `ut_boards.bin` in which each lane reads the same sector as before.
pub fn ut_boards(old: &[u8]) -> Vec<u8> {
    let (old, sectors) = (words(old), ut_sectors());
    let boards = old[0] as usize;
    let slots: Vec<[u32; 8]> =
        (0..6 * boards).map(|slot| ut_sector_in(&old, slot).map_or([0; 8], |sector| sectors[sector])).collect();
    let arrays = (0..8).flat_map(|array| slots.iter().map(move |slot| slot[array]));
    file([old[0], 4].into_iter().chain(old[1..=boards].iter().copied()).chain(arrays))
}

/// The source ID that [`scifi_geometry`] gives to a bank. They do not ascend, and leave gaps.
pub fn scifi_source_id(bank: usize) -> u16 {
    (7 + bank as u16 % 2) << 11 | (600 - bank as u16)
}

/// A `scifi_geometry.bin` of format 0 to 3, and if `shifted` with a shift for every channel.
///
/// The odd formats list each bank's links, which then read its photomultipliers in reverse order.
pub fn scifi_geometry(old: &[u8], format: u32, shifted: bool) -> Vec<u8> {
    let old = words(old);
    let (head, (firsts, mats)) = (&old[..56], old[56..].split_at(old[55] as usize));
    let mut words = [head, &[format]].concat();
    if format.is_multiple_of(2) {
        words.extend(firsts);
    } else {
        words.extend((0..firsts.len()).map(|bank| u32::from(scifi_source_id(bank))));
        for (bank, &first) in firsts.iter().enumerate() {
            let exists = |channel: &u32| mats[1 + (*channel as usize >> 9) - 512] != 0;
            let end = firsts.get(bank + 1).copied().unwrap_or(1 << 20);
            let sipms: Vec<u32> = (first..end).step_by(128).take_while(exists).collect();
            words.extend(sipms.into_iter().rev().chain([14336; 24]).take(24));
        }
    }
    words.extend(mats);
    if shifted {
        words.extend([0; 24].into_iter().chain((0..1536 * 512).map(|i| (0.01 * (i % 41 - 20) as f32).to_bits())));
    }
    file(words)
}

/// The tiles of each board in a `muon_geometry.bin` of 2019.
pub fn muon_boards(old: &[u8]) -> Vec<Vec<u32>> {
    let old = words(old);
    // Five lists of four, and the number of boards.
    let mut rest = &old[32..];
    (0..10).map(|_| take_list(&mut rest, 1).to_vec()).collect()
}

/// A tile ID of 2019 in the encoding of Run 3.
pub fn muon_tile(old: u32) -> u32 {
    ((old >> 18 & 63) + 50 * (old >> 24)) << 18 | (old >> 11 & 63) << 12 | (old >> 4 & 127) << 5 | old & 15
}

/// The regions that have strips in bank version 2 and are read out as pads in version 3.
const NEW_PAD_REGIONS: [u32; 3] = [2, 3, 15];

/// The tiles, with IDs of 2019, that [`muon_geometry`] puts at the addresses of the 44 boards of version 3.
///
/// The last channel of each link reads nothing. Pads that replace strips have [a coarser grid](muon_tables).
pub fn muon_link_tiles(old: &[u8]) -> Vec<Vec<u32>> {
    let is_kept = |tile: &u32| *tile != 0 && !NEW_PAD_REGIONS.contains(&(tile >> 13 & 15));
    let mut tiles: Vec<u32> = muon_boards(old).concat().into_iter().filter(is_kept).collect();
    for place in NEW_PAD_REGIONS.into_iter().flat_map(|region| 4 * region..4 * region + 4) {
        let cells = (0..16).flat_map(|ny| (0..24).map(move |nx| (nx, ny))).filter(|&(nx, ny)| nx >= 12 || ny >= 8);
        tiles.extend(cells.map(|(nx, ny)| 8 << 24 | 12 << 18 | place << 11 | nx << 4 | ny));
    }
    let links: Vec<Vec<u32>> = tiles.chunks(47).map(|link| [link, &[0; 48][link.len()..]].concat()).collect();
    // Links go to the boards in turn, so that strips that cross are often in different banks.
    (0..44).map(|board| links.iter().skip(board).step_by(44).flatten().copied().collect()).collect()
}

/// A `muon_geometry.bin` for bank version 2 or 3.
pub fn muon_geometry(old: &[u8], version: u32) -> Vec<u8> {
    let renamed = |board: &Vec<u32>| board.iter().copied().map(muon_tile).collect::<Vec<_>>();
    let mut words = vec![version];
    if version == 2 {
        words.extend([10, 0]);
        muon_boards(old).iter().for_each(|board| words.extend(counted(&renamed(board), 1)));
    } else {
        let boards = muon_link_tiles(old);
        words.extend([0; 22].into_iter().chain(boards.iter().map(|board| board.len() as u32 / 48)));
        words.extend([0; 2 * 44 * 24]);
        words.extend(boards.iter().flat_map(|board| renamed(board).into_iter().chain([0; 24 * 48]).take(24 * 48)));
    }
    file(words)
}

/// One of the three tables of a `muon_tables.bin`.
#[derive(Clone, Debug)]
pub struct MuonTable {
    /// For each region, gx and then gy.
    pub grids: [Vec<u32>; 2],
    /// The bits of the half widths, and of the half heights.
    pub half_sizes: [Vec<u32>; 2],
    /// Each region's first point.
    pub starts: Vec<u32>,
    /// For each station, the bits of its points' x, y and z.
    pub points: [Vec<u32>; 4],
}

impl MuonTable {
    /// Reads the pads, the X strips and the Y strips, which follow any version.
    pub fn read_all(mut words: &[u32]) -> [Self; 3] {
        [(); 3].map(|()| {
            let [gx, gy, widths, heights, starts] = [(); 5].map(|()| take_list(&mut words, 1).to_vec());
            words = &words[2..];
            let points = [(); 4].map(|()| take_list(&mut words, 3).to_vec());
            Self { grids: [gx, gy], half_sizes: [widths, heights], starts, points }
        })
    }
}

/// A `muon_tables.bin` of version 2 or 3, in which all tiles of a region have the size of its first.
///
/// Version 2 has no starts for the pads. In version 3 the regions that are newly read out as pads have a grid of 12 by
/// 8, and so use only the first of their points.
pub fn muon_tables(old: &[u8], version: u32) -> Vec<u8> {
    let mut file_words = vec![version];
    for (index, mut table) in MuonTable::read_all(&words(old)).into_iter().enumerate() {
        let first_size = |region: usize| 24 * table.grids[1][..region].iter().sum::<u32>() as usize;
        table.half_sizes = table.half_sizes.map(|sizes| (0..16).map(|region| sizes[first_size(region)]).collect());
        match (index, version) {
            (0, 2) => table.starts.fill(0),
            (0, _) => NEW_PAD_REGIONS.iter().for_each(|&region| table.grids[0][region as usize] = 12),
            _ => {}
        }
        let lists = table.grids.iter().chain(&table.half_sizes).chain([&table.starts]);
        file_words.extend(lists.flat_map(|list| counted(list, 1)).chain([4, 0]));
        file_words.extend(table.points.iter().flat_map(|points| counted(points, 3)));
    }
    file(file_words)
}

/// Rewrites a geometry folder of 2019 for IDs of Run 3, and for SciFi and muon banks of these versions.
///
/// # Panics
/// If a file cannot be read or written.
pub fn rewrite_folder(folder: &Path, scifi_version: u8, muon_version: u8) {
    let rewrite = |name: &str, change: &dyn Fn(&[u8]) -> Vec<u8>| {
        fs::write(folder.join(name), change(&fs::read(folder.join(name)).unwrap())).unwrap();
    };
    let is_listed = scifi_version >= 7;
    rewrite("ut_geometry.bin", &ut_geometry);
    rewrite("ut_boards.bin", &ut_boards);
    rewrite("scifi_geometry.bin", &|old| scifi_geometry(old, 2 + u32::from(is_listed), is_listed));
    rewrite("muon_geometry.bin", &|old| muon_geometry(old, muon_version.into()));
    rewrite("muon_tables.bin", &|old| muon_tables(old, muon_version.into()));
    fs::write(folder.join("id_encoding.txt"), "run3").unwrap();
}
