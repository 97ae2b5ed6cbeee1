//! The hits of the UT, the SciFi and the muon stations, as the host reads them back. Lengths are in mm.

use crate::hits::range_of;
use crate::{IdSequence, LhcbId};

/// A hit of any of these detectors.
pub trait Hit: Copy {
    /// Its name.
    fn id(&self) -> LhcbId;
}

/// A cluster of UT strips: the line x + dxdy y, from `y_min` to `y_max`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct UtHit {
    /// Its strip.
    pub id: LhcbId,
    /// Its x when extended to y = 0.
    pub x: f32,
    /// Its z.
    pub z: f32,
    /// Its lower end.
    pub y_min: f32,
    /// Its upper end.
    pub y_max: f32,
    /// Its tilt.
    pub dxdy: f32,
    /// Its pitch over the square root of 12.
    pub error: f32,
}

/// A cluster of SciFi channels.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SciFiHit {
    /// Its channel.
    pub id: LhcbId,
    /// The fibre's x when extended to y = 0.
    pub x: f32,
    /// Its z there.
    pub z: f32,
    /// Its end that is nearest to y = 0.
    pub y_inner: f32,
    /// 1 if the cluster lies half way to the next channel, and otherwise 0.
    pub fraction: u8,
    /// 4 for an ordinary cluster, 0 for a piece of a very large one, and otherwise its width.
    pub size: u8,
}

/// A pad of a muon station, or a strip that crosses no other.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MuonHit {
    /// Its tile.
    pub id: LhcbId,
    /// The x of its middle.
    pub x: f32,
    /// The y.
    pub y: f32,
    /// The z.
    pub z: f32,
    /// Half its width.
    pub dx: f32,
    /// Half its height.
    pub dy: f32,
    /// Its region, 0-3.
    pub region: u8,
    /// Whether it is one channel, and not the crossing of two.
    pub uncrossed: bool,
    /// The time of its X strip or its only channel, 0-15.
    pub time: u8,
    /// That, less the time of any Y strip.
    pub time_difference: i8,
}

impl Hit for UtHit {
    fn id(&self) -> LhcbId {
        self.id
    }
}

impl Hit for SciFiHit {
    fn id(&self) -> LhcbId {
        self.id
    }
}

impl Hit for MuonHit {
    fn id(&self) -> LhcbId {
        self.id
    }
}

/// UT hits, by layer and then x.
pub type UtHits = SortedHits<UtHit>;
/// SciFi hits, by half layer and then x.
pub type SciFiHits = SortedHits<SciFiHit>;
/// Muon hits, by station.
pub type MuonHits = SortedHits<MuonHit>;

/// One detector's hits for a batch of events.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SortedHits<H> {
    hit_ends: Vec<usize>,
    hits: Vec<H>,
    table_ends: Vec<usize>,
    tables: Vec<u32>,
}

impl<H> SortedHits<H> {
    /// Appends an event.
    #[doc(hidden)]
    pub fn push_event(&mut self, hits: impl IntoIterator<Item = H>, starts: impl IntoIterator<Item = u32>) {
        self.hits.extend(hits);
        self.hit_ends.push(self.hits.len());
        self.tables.extend(starts);
        self.table_ends.push(self.tables.len());
    }

    /// One event's hits, or `None` beyond the end.
    pub fn event(&self, index: usize) -> Option<HitsOfEvent<'_, H>> {
        let (hits, table) = range_of(&self.hit_ends, index).zip(range_of(&self.table_ends, index))?;
        Some(HitsOfEvent { hits: &self.hits[hits], starts: &self.tables[table] })
    }
}

/// One event's part of [`SortedHits`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct HitsOfEvent<'a, H> {
    /// The hits.
    pub hits: &'a [H],
    /// The first hit of each bin of x, or of each muon station, and the end.
    #[doc(hidden)]
    pub starts: &'a [u32],
}

impl<H: Hit> IdSequence for HitsOfEvent<'_, H> {
    fn id_count(&self) -> usize {
        self.hits.len()
    }

    fn id(&self, index: usize) -> Option<LhcbId> {
        self.hits.get(index).map(Hit::id)
    }
}
