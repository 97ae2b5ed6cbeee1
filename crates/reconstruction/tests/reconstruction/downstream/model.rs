//! Plain decoders, written from the description of the banks and the geometry files. They read the files' words
//! themselves, go through a bank in order, and compute in double precision.

use std::sync::LazyLock;

use hadrix_detector::Geometry;
use hadrix_event_model::{LhcbId, MuonHit, SciFiHit, UtHit};
use hadrix_test_support::run3::{self, MuonTable, words};

use crate::common::BUILT_IN;

/// The built-in geometry, whose files have the layouts of 2019.
pub static OF_2019: LazyLock<Model> = LazyLock::new(|| Model::new(None));
/// The layouts and IDs of Run 3, with the cabling of SciFi banks up to version 6 and of muon banks of version 2.
pub static EARLY_RUN_3: LazyLock<Model> = LazyLock::new(|| Model::new(Some([6, 2])));
/// The same, for SciFi banks from version 7 on and muon banks of version 3.
pub static RUN_3: LazyLock<Model> = LazyLock::new(|| Model::new(Some([8, 3])));

/// A geometry, and the words of its files.
pub struct Model {
    pub geometry: Geometry,
    /// In the layouts of Run 3, the versions of the SciFi's and the muon stations' banks that they are for.
    run_3: Option<[u8; 2]>,
    ut_sectors: Vec<u32>,
    ut_boards: Vec<u32>,
    ut_boards_2019: Vec<u32>,
    scifi: Vec<u32>,
    /// The tile at each address, by its ID of 2019.
    pub muon_boards: Vec<Vec<u32>>,
    muon_tables: [MuonTable; 3],
}

fn float(bits: u32) -> f64 {
    f32::from_bits(bits).into()
}

/// A SciFi hit's channel ID, fraction and size.
pub type Cluster = (u32, u8, u8);

impl Model {
    fn new(run_3: Option<[u8; 2]>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        BUILT_IN.save(folder.path()).unwrap();
        let read = |name| std::fs::read(folder.path().join(name)).unwrap();
        let (ut_boards_2019, cabling) = (words(&read("ut_boards.bin")), read("muon_geometry.bin"));
        run_3.into_iter().for_each(|[scifi, muon]| run3::rewrite_folder(folder.path(), scifi, muon));
        let has_links = matches!(run_3, Some([_, 3]));
        Self {
            geometry: Geometry::load(folder.path()).unwrap(),
            run_3,
            ut_sectors: words(&read("ut_geometry.bin")),
            ut_boards: words(&read("ut_boards.bin")),
            ut_boards_2019,
            scifi: words(&read("scifi_geometry.bin")),
            muon_boards: if has_links { run3::muon_link_tiles(&cabling) } else { run3::muon_boards(&cabling) },
            muon_tables: MuonTable::read_all(&words(&read("muon_tables.bin"))[usize::from(run_3.is_some())..]),
        }
    }

    /// The hit that lies at `position` and is named after `strip`, unless the lane reads nothing.
    fn ut_hit(&self, board: u16, lane: u16, strip: u32, position: f64) -> Option<UtHit> {
        let slot = usize::from(6 * board + lane);
        let sector = run3::ut_sector_in(&self.ut_boards_2019, slot)?;
        let channel_id = self.ut_boards[self.ut_boards.len() - 6 * self.ut_boards[0] as usize + slot];
        let value = |array: usize| float(self.ut_sectors[1 + 1048 * array + sector]);
        let [pitch, dy, step_x, step_y, step_z, x0, y0, z0] = [1, 2, 3, 4, 5, 6, 7, 8].map(value);
        let (id, dxdy) = match self.run_3 {
            None => (0xB << 28 | (channel_id + strip + 1), run3::UT_TILTS[usize::from(board / 64)]),
            Some(_) => (0x3 << 28 | (channel_id + strip), value(10) as f32),
        };
        let t = if z0 < 0.0 { 511.0 - position } else { position };
        let [x, z, y_min, y_max, error] =
            [x0 + t * step_x, z0.abs() + t * step_z, y0 + t * step_y, y0 + t * step_y + dy, pitch / 12_f64.sqrt()]
                .map(|length| length as f32);
        Some(UtHit { id: LhcbId(id), x, z, y_min, y_max, dxdy, error })
    }

    /// A word of version 3, unless it is corrupt.
    pub fn ut_cluster(&self, board: u16, word: u16) -> Option<UtHit> {
        let (channel, fraction) = (word >> 2 & 0xFFF, f64::from(word & 3) / 4.0);
        let (lane, strip) = (Some(channel / 512).filter(|&lane| lane < 6)?, channel % 512);
        self.ut_hit(board, lane, strip.into(), f64::from(strip) + fraction)
    }

    /// A lane's strips and charges in version 4.
    pub fn ut_runs(&self, board: u16, lane: u16, strips: &[(u16, u16)]) -> Vec<UtHit> {
        let runs = strips.chunk_by(|a, b| a.0 + 1 == b.0).filter(|run| run.iter().any(|&(_, charge)| charge != 0));
        let means = runs.map(|run| run.iter().map(|&(strip, _)| f64::from(strip)).sum::<f64>() / run.len() as f64);
        means.map(|mean| self.ut_hit(board, lane, (mean + 0.5) as u32, mean).unwrap()).collect()
    }

    /// Where the cabling starts in the SciFi's file, and how many banks it has.
    fn scifi_cabling(&self) -> (usize, usize) {
        (56 + usize::from(self.run_3.is_some()), self.scifi[55] as usize)
    }

    fn lists_links(&self) -> bool {
        matches!(self.run_3, Some([7 | 8, _]))
    }

    pub fn scifi_source_id(&self, bank: u16) -> u16 {
        if self.lists_links() { self.scifi[self.scifi_cabling().0 + usize::from(bank)] as u16 } else { 7 << 11 | bank }
    }

    /// The hits of a bank's words, padding included. Before version 7 they must be on links that the bank has.
    pub fn scifi_clusters(&self, version: u8, bank: u16, words: &[u16]) -> Vec<Cluster> {
        let ((start, banks), bank) = (self.scifi_cabling(), usize::from(bank));
        let words = words.strip_suffix(&[0]).unwrap_or(words);
        let fields = |word: &u16| (word & 1 == 1, (word >> 1 & 1) as u8, i32::from(word >> 2 & 127), word >> 9);
        let (mut hits, mut next) = (Vec::new(), 0);
        while let Some((is_large, f, cell, link)) = words.get(next).map(fields) {
            let steps_back = next > 0 && link < words[next - 1] >> 9;
            next += 1;
            let first = match version {
                ..7 => self.scifi[start + bank] + 128 * u32::from(link),
                _ if link >= 24 || steps_back => continue,
                _ => self.scifi[start + banks + 24 * bank + usize::from(link)],
            };
            if first == 14336 {
                continue;
            }
            let mut hit = |offset: i32, fraction: i32, size: i32| {
                hits.push((first.strict_add_signed(cell + offset), fraction as u8, size as u8));
            };
            let second = words.get(next).map(fields).filter(|second| is_large && second.3 == link);
            match (version, second.map(|(is_large, f2, last, _)| (is_large, i32::from(f2), last - cell))) {
                (5, Some((true, f2, d))) => {
                    next += 1;
                    if d <= 4 {
                        let w = 2 * d - 1 + f2;
                        hit((w - 1) / 2 - 1, (w - 1) % 2, w);
                    } else {
                        (4..d).step_by(4).for_each(|j| hit(j, f.into(), 0));
                        hit(d, f2, 0);
                    }
                }
                (5, _) => hit(0, f.into(), 4),
                (4, _) | (_, None) => hit(0, f.into(), if is_large { 0 } else { 4 }),
                (_, Some((second_is_large, f2, d))) => {
                    let (opens, closes) = (f == u8::from(version != 7), second_is_large && (version == 7 || f2 == 0));
                    next += usize::from(opens || d <= 0);
                    match d + 2 {
                        _ if !(opens && closes && d > 0) => {}
                        w @ ..=8 => hit((w - 1) / 2 - 1, (w - 1) % 2, w),
                        w => {
                            let unused = 4 * (0..w - 4).step_by(4).map(|j| hit(j, 1, 0)).fold(0, |used, ()| used + 1);
                            hit(unused + (w - unused - 1) / 2 - 1, (w - 1) % 2, 0);
                        }
                    }
                }
            }
        }
        hits
    }

    pub fn scifi_hit(&self, (channel, fraction, size): Cluster) -> SciFiHit {
        let ((start, banks), mat) = (self.scifi_cabling(), (channel as usize >> 9) - 512);
        let arrays = &self.scifi[start + banks * if self.lists_links() { 25 } else { 1 } + 1..];
        let [mx, my, mz, ax, ay, az, u_begin, half_pitch, die_gap, sipm_pitch, dxdy, dzdy] =
            std::array::from_fn(|array| float(arrays[1536 * array + mat]));
        let (cell, sipm) = (channel & 127, channel >> 7 & 3);
        let u = u_begin
            + f64::from(2 * cell + 1 + u32::from(fraction)) * half_pitch
            + f64::from(sipm) * sipm_pitch
            + f64::from(cell / 64) * die_gap;
        let shift = arrays.get(13 * 1536 + 24 + 512 * mat + channel as usize % 512).copied().map_or(0.0, float);
        let y = my + u * ay;
        let (x, z) = (mx + u * ax - dxdy * y + (ax - dxdy * ay) * shift, mz + u * az - dzdy * y);
        let id = LhcbId(if self.run_3.is_some() { 0x5 } else { 0xA } << 28 | channel);
        SciFiHit { id, x: x as f32, z: z as f32, y_inner: y as f32, fraction, size }
    }

    /// Looks up a tile in the table of pads (0), of X strips (1) or of Y strips (2).
    fn muon_hit(&self, index: usize, tile: u32, uncrossed: bool, time: u16, less: u16) -> MuonHit {
        let (table, k, quarter) = (&self.muon_tables[index], tile as usize >> 13 & 15, tile >> 11 & 3);
        let (gx, gy, nx, ny) = (table.grids[0][k], table.grids[1][k], tile >> 4 & 127, tile & 15);
        let (a, b) = match ny < gy {
            true => (gx * ny + nx - gx, 2 * ny + 2 * (nx - gx) / gx),
            false => (gx * gy + 2 * gx * (ny - gy) + nx, 4 * ny - 2 * gy + 2 * nx / gx),
        };
        let is_computed = index == 0 && matches!(self.run_3, Some([_, 2]));
        let start = if is_computed { 12 * gx * gy * (k as u32 % 4) } else { table.starts[k] };
        let point = &table.points[k / 4][3 * (start + 3 * gx * gy * quarter + a) as usize..];
        let (size, id) = match self.run_3 {
            None => ((24 * table.grids[1][..k].iter().sum::<u32>() + 6 * gy * quarter + b) as usize, 0x7 << 28 | tile),
            Some(_) => (k, 0xA << 28 | run3::muon_tile(tile)),
        };
        let [x, y, z, dx, dy] =
            [point[0], point[1], point[2], table.half_sizes[0][size], table.half_sizes[1][size]].map(f32::from_bits);
        let (region, time, time_difference) = (k as u8 % 4, time as u8, time as i8 - less as i8);
        MuonHit { id: LhcbId(id), x, y, z, dx, dy, region, uncrossed, time, time_difference }
    }

    /// The hits of an event's tiles, each with its time.
    pub fn muon_hits(&self, digits: &[(u32, u16)]) -> Vec<MuonHit> {
        let pad_regions: &[usize] = if matches!(self.run_3, Some([_, 3])) { &[2, 3, 8, 12, 15] } else { &[8, 12] };
        let mut hits = Vec::new();
        for &(tile, time) in digits {
            let k = tile as usize >> 13 & 15;
            if pad_regions.contains(&k) {
                hits.push(self.muon_hit(0, tile, true, time, 0));
                continue;
            }
            let [[gx1, gy1], [gx2, gy2]] =
                [1, 2].map(|table| [0, 1].map(|axis| self.muon_tables[table].grids[axis][k]));
            let is_x = |tile: u32| tile >> 18 == gy1 << 6 | gx1;
            let cross = |a: u32, b: u32| {
                let is_pair = is_x(a) && !is_x(b) && (a ^ b) >> 11 & 127 == 0;
                is_pair && (a >> 4 & 127) * gx2 / gx1 == b >> 4 & 127 && (b & 15) * gy1 / gy2 == a & 15
            };
            for &(other, other_time) in digits.iter().filter(|(other, _)| cross(tile, *other)) {
                let pad = gy2 << 24 | tile & 0x00FF_FFF0 | other & 15;
                hits.push(self.muon_hit(0, pad, false, time, other_time));
            }
            if !digits.iter().any(|&(other, _)| cross(tile, other) || cross(other, tile)) {
                hits.push(self.muon_hit(if is_x(tile) { 1 } else { 2 }, tile, true, time, 0));
            }
        }
        hits
    }
}
