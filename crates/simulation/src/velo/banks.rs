//! The two kinds of VELO bank. Each has one bank to a sensor: a count, and then that many words.

use hadrix_event_model::VeloChannel;
use hadrix_raw_layout::{BankType, OwnedBank};

use super::clusters::{Cluster, Clustering, PixelSet};
use crate::sort::sort_by_channel;

const VERSION: u8 = 2;
const ISOLATED: u32 = 1 << 31;

/// Two columns by four rows, with a bit for each pixel.
#[derive(Clone, Copy)]
struct SuperPixel {
    sensor: u32,
    column: u32,
    row: u32,
    pattern: u32,
}

impl SuperPixel {
    fn of(pixel: &VeloChannel) -> Self {
        let pattern = 1 << (4 * (pixel.column() % 2) + pixel.row() % 4);
        Self { sensor: pixel.sensor(), column: pixel.column() / 2, row: pixel.row() / 4, pattern }
    }

    fn address(&self) -> u32 {
        self.column << 6 | self.row
    }

    /// Whether it touches one of `others`, which run away from it in sorted order.
    fn touches<'a>(&self, others: impl Iterator<Item = &'a Self>) -> bool {
        others
            .take_while(|other| other.sensor == self.sensor && other.column.abs_diff(self.column) <= 1)
            .any(|other| other.row.abs_diff(self.row) <= 1)
    }
}

pub fn super_pixels(pixels: &PixelSet) -> Vec<OwnedBank> {
    let mut cells: Vec<_> = pixels.as_slice().iter().map(SuperPixel::of).collect();
    sort_by_channel(&mut cells, |cell| cell.sensor << 15 | cell.address());
    cells.dedup_by(|next, kept| {
        let is_same = next.sensor == kept.sensor && next.address() == kept.address();
        if is_same {
            kept.pattern |= next.pattern;
        }
        is_same
    });
    let words = cells.iter().enumerate().map(|(index, cell)| {
        let has_neighbour = cell.touches(cells[..index].iter().rev()) || cell.touches(cells[index + 1..].iter());
        (cell.sensor, if has_neighbour { 0 } else { ISOLATED } | cell.address() << 8 | cell.pattern)
    });
    by_sensor(BankType::VP, &words.collect::<Vec<_>>())
}

pub fn retina(clustering: &Clustering) -> Vec<OwnedBank> {
    let words = clustering.clusters.iter().map(|cluster| {
        let (centre, [column_eighths, row_eighths]) = (cluster.centre, eighths(cluster));
        (centre.sensor(), centre.column() << 14 | column_eighths << 11 | centre.row() << 3 | row_eighths)
    });
    by_sensor(BankType::VP_RETINA_CLUSTER, &words.collect::<Vec<_>>())
}

/// [`Cluster::fractions`] as a Retina bank keeps them.
pub fn retina_fractions(cluster: &Cluster) -> [f64; 2] {
    eighths(cluster).map(|eighths| f64::from(eighths) / 8.0)
}

fn eighths(cluster: &Cluster) -> [u32; 2] {
    // Rounding up to a whole pixel would change the ID.
    let eighths = cluster.remainders.map(|remainder| ((8 * remainder + cluster.size / 2) / cluster.size).min(7));
    // A word of zeros is not a cluster, so one that is exactly on the first pixel has to move a little.
    if eighths == [0, 0] && cluster.centre.column() == 0 && cluster.centre.row() == 0 { [0, 1] } else { eighths }
}

/// Takes each word with its sensor, in the order of the sensors.
fn by_sensor(kind: BankType, mut words: &[(u32, u32)]) -> Vec<OwnedBank> {
    let bank = |sensor: u32| {
        let own;
        (own, words) = words.split_at(words.iter().take_while(|&&(owner, _)| owner == sensor).count());
        let mut payload = Vec::with_capacity(4 + 4 * own.len());
        payload.extend((own.len() as u32).to_le_bytes());
        payload.extend(own.iter().flat_map(|(_, word)| word.to_le_bytes()));
        OwnedBank { kind, version: VERSION, source_id: sensor as u16, payload }
    };
    (0..VeloChannel::SENSORS).map(bank).collect()
}
