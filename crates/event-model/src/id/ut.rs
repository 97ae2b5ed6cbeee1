//! The UT's channel IDs. The two encodings name the same sectors in different ways.

use super::IdEncoding;

/// The first sector of each layer, and the end.
const LAYER_STARTS: [u32; 5] = [0, 248, 496, 772, 1048];
/// The sectors of the four staves around the beam, which in 2019 are a layer's middle region.
const MIDDLE_SECTORS: u32 = 80;
/// The value of an ID's type field.
const TYPE: u32 = 2;

/// A strip of the UT.
///
/// Sectors are numbered as in the geometry file: layer by layer, stave by stave towards positive x, and upwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct UtChannel {
    sector: u16,
    strip: u16,
}

/// A sector as the IDs of 2019 name it. Every field counts from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UtPlace2019 {
    /// 1 or 2.
    pub station: u32,
    /// The layer within the station, 1 or 2.
    pub layer: u32,
    /// 1 to 3, towards positive x.
    pub region: u32,
    /// The sector within the region.
    pub sector: u32,
}

/// A sector as the IDs of Run 3 name it. Every field counts from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UtPlaceRun3 {
    /// 0 to 3.
    pub layer: u32,
    /// 0 or 1.
    pub side: u32,
    /// Counted from the beam outwards.
    pub stave: u32,
    /// The face of the stave, 0 or 1.
    pub face: u32,
    /// The module on that face, 0 to 7.
    pub module: u32,
    /// The sector within the module, 0 or 1.
    pub sector: u32,
}

/// The sectors of a layer's outer region.
fn outer_sectors(layer: u32) -> u32 {
    (UtChannel::sectors_of(layer).len() as u32 - MIDDLE_SECTORS) / 2
}

/// A layer's staves, in order, as (side, stave).
fn staves(layer: u32) -> impl Iterator<Item = (u32, u32)> {
    let count = if layer < 2 { 8 } else { 9 };
    (0..count).rev().map(|stave| (0, stave)).chain((0..count).map(|stave| (1, stave)))
}

/// A stave's sectors, in order, as (2 module + 1 - face, sector).
fn stave_sectors(stave: u32) -> impl Iterator<Item = (u32, u32)> {
    (0..16).filter(move |place| stave == 0 || !(7..=8).contains(place)).flat_map(move |place| {
        let count = if stave < 2 && (5..=10).contains(&place) { 2 } else { 1 };
        (0..count).map(move |i| (place, if place < 8 { i } else { count - 1 - i }))
    })
}

fn places_run3(layer: u32) -> impl Iterator<Item = UtPlaceRun3> {
    staves(layer).flat_map(move |(side, stave)| {
        let of =
            move |(place, sector)| UtPlaceRun3 { layer, side, stave, face: 1 - place % 2, module: place / 2, sector };
        stave_sectors(stave).map(of)
    })
}

impl UtPlace2019 {
    /// The sector's number, if the UT has such a sector.
    pub fn number(self) -> Option<u32> {
        if !((1..=2).contains(&self.station) && (1..=2).contains(&self.layer) && (1..=3).contains(&self.region)) {
            return None;
        }
        let layer = 2 * (self.station - 1) + self.layer - 1;
        let outer = outer_sectors(layer);
        let (first, count) =
            [(0, outer), (outer, MIDDLE_SECTORS), (outer + MIDDLE_SECTORS, outer)][self.region as usize - 1];
        (1..=count).contains(&self.sector).then(|| LAYER_STARTS[layer as usize] + first + self.sector - 1)
    }
}

impl UtPlaceRun3 {
    /// The sector's number, if the UT has such a sector.
    pub fn number(self) -> Option<u32> {
        let first = *LAYER_STARTS[..4].get(self.layer as usize)?;
        places_run3(self.layer).position(|place| place == self).map(|within| first + within as u32)
    }
}

impl UtChannel {
    /// Layers in the UT.
    pub const LAYERS: u32 = 4;
    /// Sectors in the UT.
    pub const SECTORS: u32 = LAYER_STARTS[4];
    /// Strips in a sector.
    pub const STRIPS: u32 = 512;

    /// A sector's strip, counted from 0, or `None` if the UT has no such strip.
    pub const fn new(sector: u32, strip: u32) -> Option<Self> {
        if sector < Self::SECTORS && strip < Self::STRIPS {
            Some(Self { sector: sector as u16, strip: strip as u16 })
        } else {
            None
        }
    }

    /// The sectors of a layer. Panics if `layer` is above 3.
    pub const fn sectors_of(layer: u32) -> std::ops::Range<u32> {
        LAYER_STARTS[layer as usize]..LAYER_STARTS[layer as usize + 1]
    }

    /// The layer, 0-3.
    pub fn layer(self) -> u32 {
        LAYER_STARTS[1..].partition_point(|&start| start <= self.sector()) as u32
    }

    /// The sector, 0-1047.
    pub const fn sector(self) -> u32 {
        self.sector as u32
    }

    /// The strip within the sector, 0-511. An ID of 2019 holds one more.
    pub const fn strip(self) -> u32 {
        self.strip as u32
    }

    /// The sector's name in 2019.
    pub fn place_2019(self) -> UtPlace2019 {
        let layer = self.layer();
        let (within, outer) = (self.sector() - LAYER_STARTS[layer as usize], outer_sectors(layer));
        let starts = [0, outer, outer + MIDDLE_SECTORS];
        let region = starts.partition_point(|&start| start <= within);
        let sector = within - starts[region - 1] + 1;
        UtPlace2019 { station: layer / 2 + 1, layer: layer % 2 + 1, region: region as u32, sector }
    }

    /// The sector's name in Run 3.
    pub fn place_run3(self) -> UtPlaceRun3 {
        let within = self.sector() - LAYER_STARTS[self.layer() as usize];
        places_run3(self.layer()).nth(within as usize).expect("a layer's staves hold all its sectors")
    }

    /// The channel ID: bits 0-27 of the LHCbID. Those of a sector's strips are consecutive.
    pub fn to_bits(self, encoding: IdEncoding) -> u32 {
        let first = match encoding {
            IdEncoding::Y2019 => {
                let UtPlace2019 { station, layer, region, sector } = self.place_2019();
                TYPE << 23 | station << 21 | layer << 19 | region << 17 | sector << 10 | 1
            }
            IdEncoding::Run3 => {
                let UtPlaceRun3 { layer, side, stave, face, module, sector } = self.place_run3();
                TYPE << 21 | side << 20 | layer << 18 | stave << 14 | face << 13 | module << 10 | sector << 9
            }
        };
        first + self.strip()
    }

    /// The strip that a channel ID names, if any.
    pub fn from_bits(encoding: IdEncoding, bits: u32) -> Option<Self> {
        let field = |shift: u32, width: u32| bits >> shift & ((1 << width) - 1);
        match encoding {
            IdEncoding::Y2019 if bits >> 23 == TYPE => {
                let place = UtPlace2019 {
                    station: field(21, 2),
                    layer: field(19, 2),
                    region: field(17, 2),
                    sector: field(10, 7),
                };
                Self::new(place.number()?, field(0, 10).checked_sub(1)?)
            }
            IdEncoding::Run3 if bits >> 21 == TYPE => {
                let (layer, side, stave) = (field(18, 2), field(20, 1), field(14, 4));
                let place =
                    UtPlaceRun3 { layer, side, stave, face: field(13, 1), module: field(10, 3), sector: field(9, 1) };
                Self::new(place.number()?, field(0, 9))
            }
            _ => None,
        }
    }
}
