//! The 32-bit name of a hit.

use std::fmt;

use bytemuck::{Pod, Zeroable};

/// Which numbering of the detectors an [`LhcbId`] follows.
///
/// The two reuse each other's codes, so an ID does not reveal its encoding. The geometry carries it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum IdEncoding {
    /// The upgrade simulation of 2019, and its truth files.
    #[default]
    Y2019,
    /// Data taken from 2022 on.
    Run3,
}

impl IdEncoding {
    /// The value of bits 28-31 for a VELO hit.
    pub const fn velo_code(self) -> u32 {
        match self {
            Self::Y2019 => 0x8,
            Self::Run3 => 0x2,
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

    /// The ID of a VELO pixel.
    pub const fn velo(encoding: IdEncoding, channel: VeloChannel) -> Self {
        Self(
            encoding.velo_code() << Self::DETECTOR_SHIFT
                | (channel.sensor as u32) << VeloChannel::SENSOR_SHIFT
                | (channel.column as u32) << VeloChannel::COLUMN_SHIFT
                | channel.row as u32,
        )
    }

    /// The pixel that this ID names, or `None` if it is not a VELO ID in `encoding`.
    pub const fn velo_channel(self, encoding: IdEncoding) -> Option<VeloChannel> {
        if self.0 >> Self::DETECTOR_SHIFT != encoding.velo_code() {
            return None;
        }
        VeloChannel::new(
            (self.0 >> VeloChannel::SENSOR_SHIFT) & 0xFF,
            (self.0 >> VeloChannel::COLUMN_SHIFT) & 0x3FF,
            self.0 & 0xFF,
        )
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

/// A pixel of the VELO.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VeloChannel {
    sensor: u8,
    column: u16,
    row: u8,
}

impl VeloChannel {
    /// Modules in the VELO.
    pub const MODULES: u32 = 52;
    /// Sensors in the VELO, four to a module.
    pub const SENSORS: u32 = 208;
    /// Pixel columns in a sensor.
    pub const COLUMNS: u32 = 768;
    /// Pixel rows in a sensor.
    pub const ROWS: u32 = 256;
    /// The lowest bit of the sensor number in an ID.
    pub const SENSOR_SHIFT: u32 = 18;
    /// The lowest bit of the column in an ID.
    pub const COLUMN_SHIFT: u32 = 8;

    /// The pixel at these coordinates, or `None` if the VELO has no such pixel.
    pub const fn new(sensor: u32, column: u32, row: u32) -> Option<Self> {
        if sensor < Self::SENSORS && column < Self::COLUMNS && row < Self::ROWS {
            Some(Self { sensor: sensor as u8, column: column as u16, row: row as u8 })
        } else {
            None
        }
    }

    /// The module, 0-51 in ascending z.
    pub const fn module(self) -> u32 {
        self.sensor() / 4
    }

    /// The sensor, 0-207.
    pub const fn sensor(self) -> u32 {
        self.sensor as u32
    }

    /// The column within the sensor, 0-767.
    pub const fn column(self) -> u32 {
        self.column as u32
    }

    /// The row within the sensor, 0-255.
    pub const fn row(self) -> u32 {
        self.row as u32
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

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn exactly_the_pixels_that_exist_survive_their_id(sensor in 0..256_u32, column in 0..1024_u32, row in 0..256_u32) {
            let id = LhcbId(0x8000_0000 + sensor * 262_144 + column * 256 + row);
            let channel = id.velo_channel(IdEncoding::Y2019);
            prop_assert_eq!(channel.is_some(), sensor < 208 && column < 768);
            prop_assert!(channel.is_none_or(|channel| LhcbId::velo(IdEncoding::Y2019, channel) == id));
        }
    }
}
