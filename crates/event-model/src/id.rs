//! The 32-bit name of a hit.

mod muon;
mod scifi;
mod ut;
mod velo;

use std::fmt;

use bytemuck::{Pod, Zeroable};

pub use muon::MuonTile;
pub use scifi::SciFiChannel;
pub use ut::{UtChannel, UtPlace2019, UtPlaceRun3};
pub use velo::VeloChannel;

/// A sub-detector whose hits the first-level trigger reconstructs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Detector {
    /// The vertex locator: pixels around the collisions.
    Velo,
    /// The upstream tracker: silicon strips before the magnet.
    Ut,
    /// The scintillating-fibre tracker, behind the magnet.
    SciFi,
    /// The muon stations.
    Muon,
}

impl Detector {
    /// All of them, in the order in which a particle meets them. `detector as usize` is the place here.
    pub const ALL: [Self; 4] = [Self::Velo, Self::Ut, Self::SciFi, Self::Muon];
}

/// The name as it stands before a noun: "the muon banks".
impl fmt::Display for Detector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["VELO", "UT", "SciFi", "muon"][*self as usize])
    }
}

/// Which numbering of the detectors an [`LhcbId`] follows.
///
/// The two reuse each other's codes, so an ID does not reveal its encoding. The geometry carries it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum IdEncoding {
    /// The upgrade simulation of 2019, and its truth files.
    #[default]
    Y2019,
    /// Data taken from 2022 on.
    Run3,
}

impl IdEncoding {
    /// The value of bits 28-31 for a hit of `detector`.
    pub const fn code(self, detector: Detector) -> u32 {
        match self {
            Self::Y2019 => [0x8, 0xB, 0xA, 0x7][detector as usize],
            Self::Run3 => [0x2, 0x3, 0x5, 0xA][detector as usize],
        }
    }
}

/// Names one hit: bits 28-31 give the detector and bits 0-27 its channel.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct LhcbId(pub u32);

impl LhcbId {
    /// The lowest bit of the detector code.
    pub const DETECTOR_SHIFT: u32 = 28;

    const fn of(encoding: IdEncoding, detector: Detector, channel: u32) -> Self {
        Self(encoding.code(detector) << Self::DETECTOR_SHIFT | channel)
    }

    /// The ID of a VELO pixel.
    pub const fn velo(encoding: IdEncoding, channel: VeloChannel) -> Self {
        let place = channel.sensor() << VeloChannel::SENSOR_SHIFT | channel.column() << VeloChannel::COLUMN_SHIFT;
        Self::of(encoding, Detector::Velo, place | channel.row())
    }

    /// The ID of a UT strip.
    pub fn ut(encoding: IdEncoding, channel: UtChannel) -> Self {
        Self::of(encoding, Detector::Ut, channel.to_bits(encoding))
    }

    /// The ID of a SciFi channel.
    pub const fn scifi(encoding: IdEncoding, channel: SciFiChannel) -> Self {
        Self::of(encoding, Detector::SciFi, channel.to_bits())
    }

    /// The ID of a muon pad or strip.
    pub const fn muon(encoding: IdEncoding, tile: MuonTile) -> Self {
        Self::of(encoding, Detector::Muon, tile.to_bits(encoding))
    }

    /// The detector whose code this ID has in `encoding`, if it is one of the four.
    pub fn detector(self, encoding: IdEncoding) -> Option<Detector> {
        Detector::ALL.into_iter().find(|&detector| self.channel_of(encoding, detector).is_some())
    }

    fn channel_of(self, encoding: IdEncoding, detector: Detector) -> Option<u32> {
        (self.0 >> Self::DETECTOR_SHIFT == encoding.code(detector)).then_some(self.0 % (1 << Self::DETECTOR_SHIFT))
    }

    /// The pixel that this ID names, or `None` if it is not a VELO ID in `encoding`.
    pub fn velo_channel(self, encoding: IdEncoding) -> Option<VeloChannel> {
        let bits = self.channel_of(encoding, Detector::Velo)?;
        VeloChannel::new(
            (bits >> VeloChannel::SENSOR_SHIFT) & 0xFF,
            (bits >> VeloChannel::COLUMN_SHIFT) & 0x3FF,
            bits & 0xFF,
        )
    }

    /// The strip that this ID names, or `None` if it is not a UT ID in `encoding`.
    pub fn ut_channel(self, encoding: IdEncoding) -> Option<UtChannel> {
        UtChannel::from_bits(encoding, self.channel_of(encoding, Detector::Ut)?)
    }

    /// The channel that this ID names, or `None` if it is not a SciFi ID in `encoding`.
    pub fn scifi_channel(self, encoding: IdEncoding) -> Option<SciFiChannel> {
        SciFiChannel::from_bits(self.channel_of(encoding, Detector::SciFi)?)
    }

    /// The pad or strip that this ID names, or `None` if it is not a muon ID in `encoding`.
    pub fn muon_tile(self, encoding: IdEncoding) -> Option<MuonTile> {
        MuonTile::from_bits(encoding, self.channel_of(encoding, Detector::Muon)?)
    }
}

impl fmt::Display for LhcbId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "0x{:08X}", self.0)
    }
}

impl fmt::Debug for LhcbId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl hadrix_abi::CType for LhcbId {
    fn c_name() -> String {
        u32::c_name()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn id_from_lhcb_simulation_names_its_pixel() {
        let channel = LhcbId(0x8006_1BB6).velo_channel(IdEncoding::Y2019).unwrap();
        assert_eq!((channel.module(), channel.sensor(), channel.column(), channel.row()), (0, 1, 539, 182));
        assert_eq!(LhcbId(0x8006_1BB6).velo_channel(IdEncoding::Run3), None);
        assert_eq!(LhcbId::velo(IdEncoding::Run3, channel).to_string(), "0x20061BB6");
    }

    #[test]
    fn the_encoding_decides_which_detector_an_id_is_of() {
        let detectors = |id| [IdEncoding::Y2019, IdEncoding::Run3].map(|encoding| LhcbId(id).detector(encoding));
        assert_eq!(detectors(0xA004_0020), [Some(Detector::SciFi), Some(Detector::Muon)]);
        assert_eq!(detectors(0xB12A_1944), [Some(Detector::Ut), None]);
        assert_eq!(detectors(0x78C0_316F), [Some(Detector::Muon), None]);
        assert_eq!(detectors(0x3040_0000), [None, Some(Detector::Ut)]);
        assert_eq!(detectors(0x5004_0020), [None, Some(Detector::SciFi)]);
    }

    #[test]
    fn ids_from_lhcb_simulation_name_their_channels() {
        let strip = LhcbId(0xB12A_1944).ut_channel(IdEncoding::Y2019).unwrap();
        assert_eq!((strip.layer(), strip.sector(), strip.strip()), (0, 5, 323));
        // Side 0, stave 7, and the sixth place from below: module 2, face 0.
        assert_eq!(LhcbId::ut(IdEncoding::Run3, strip), LhcbId(0x3000_0000 | 2 << 21 | 7 << 14 | 2 << 10 | 323));

        let fibre = LhcbId(0xA004_0490).scifi_channel(IdEncoding::Y2019).unwrap();
        assert_eq!((fibre.layer(), fibre.quarter(), fibre.module()), (0, 0, 0));
        assert_eq!((fibre.mat(), fibre.sipm(), fibre.cell()), (2, 1, 16));

        let pad = LhcbId(0x78C0_316F).muon_tile(IdEncoding::Y2019).unwrap();
        assert_eq!(Some(pad), MuonTile::new(0, 1, 2, [48, 8], [22, 15]));
        assert_eq!(LhcbId::muon(IdEncoding::Run3, pad).0, 0xA000_0000 | 448 << 18 | 1 << 14 | 2 << 12 | 22 << 5 | 15);
    }

    #[test]
    fn each_encoding_has_an_id_for_exactly_the_1048_ut_sectors() {
        for (encoding, shift, strip) in [(IdEncoding::Y2019, 10, 1), (IdEncoding::Run3, 9, 0)] {
            let named = |bits| Some((bits, UtChannel::from_bits(encoding, bits)?));
            let found: Vec<_> = (0..1 << 17).filter_map(|place| named(place << shift | strip)).collect();
            assert!(found.iter().all(|&(bits, channel)| channel.to_bits(encoding) == bits));
            let mut sectors: Vec<u32> = found.iter().map(|(_, channel)| channel.sector()).collect();
            sectors.sort_unstable();
            assert!(sectors.into_iter().eq(0..1048));
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn exactly_the_pixels_that_exist_survive_their_id(sensor in 0..256_u32, column in 0..1024_u32, row in 0..256_u32) {
            let id = LhcbId(0x8000_0000 + sensor * 262_144 + column * 256 + row);
            let channel = id.velo_channel(IdEncoding::Y2019);
            prop_assert_eq!(channel.is_some(), sensor < 208 && column < 768);
            prop_assert!(channel.is_none_or(|channel| LhcbId::velo(IdEncoding::Y2019, channel) == id));
        }

        #[test]
        fn a_muon_tile_survives_its_id_in_both_encodings(
            place in 0..64_u32, gx in 1..=48_u32, gy in 1..=8_u32, nx in 0..96_u32, ny in 0..16_u32,
        ) {
            let (nx, ny) = (nx % (2 * gx), ny % (2 * gy));
            let tile = MuonTile::new(place / 16, place / 4 % 4, place % 4, [gx, gy], [nx, ny]);
            prop_assert_eq!(tile.is_some(), nx >= gx || ny >= gy);
            for encoding in [IdEncoding::Y2019, IdEncoding::Run3] {
                prop_assert_eq!(tile.and_then(|tile| LhcbId::muon(encoding, tile).muon_tile(encoding)), tile);
            }
        }
    }
}
