//! The SciFi's channel IDs, which are the same in both encodings.

/// The channel ID of the first layer's first channel.
const FIRST: u32 = 4 << 16;

/// A channel of the SciFi: a quarter of a millimetre of a fibre mat.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SciFiChannel(u32);

impl SciFiChannel {
    /// Layers in the SciFi, four to a station.
    pub const LAYERS: u32 = 12;
    /// Silicon photomultipliers on a mat.
    pub const SIPMS: u32 = 4;
    /// Channels in a photomultiplier.
    pub const CELLS: u32 = 128;
    /// The number of values of [`mat_number`](Self::mat_number). A third of them name no mat.
    pub const MAT_NUMBERS: u32 = Self::LAYERS * 128;

    /// The modules in a quarter of this layer.
    pub const fn modules_in(layer: u32) -> u32 {
        if layer < 8 { 5 } else { 6 }
    }

    /// A channel of a mat, counted from 0 to 511, or `None` if the SciFi has no such channel.
    pub const fn new(mat_number: u32, channel: u32) -> Option<Self> {
        if mat_number < Self::MAT_NUMBERS && channel < Self::SIPMS * Self::CELLS {
            Self::from_bits(FIRST + (mat_number << 9 | channel))
        } else {
            None
        }
    }

    /// The channel that a channel ID names, if any.
    pub const fn from_bits(bits: u32) -> Option<Self> {
        let channel = Self(bits);
        if bits >= FIRST && channel.layer() < Self::LAYERS && channel.module() < Self::modules_in(channel.layer()) {
            Some(channel)
        } else {
            None
        }
    }

    /// The channel ID: bits 0-27 of the LHCbID.
    pub const fn to_bits(self) -> u32 {
        self.0
    }

    /// The layer, 0-11.
    pub const fn layer(self) -> u32 {
        (self.0 - FIRST) >> 16
    }

    /// The quarter of the layer: bit 0 is set for positive x, and bit 1 for positive y.
    pub const fn quarter(self) -> u32 {
        self.0 >> 14 & 3
    }

    /// The module within the quarter, counted from the beam outwards.
    pub const fn module(self) -> u32 {
        self.0 >> 11 & 7
    }

    /// The mat within the module, 0-3.
    pub const fn mat(self) -> u32 {
        self.0 >> 9 & 3
    }

    /// The layer, quarter, module and mat in one number, which is the mat's place in the geometry file.
    pub const fn mat_number(self) -> u32 {
        (self.0 - FIRST) >> 9
    }

    /// The photomultiplier within the mat, 0-3.
    pub const fn sipm(self) -> u32 {
        self.0 >> 7 & 3
    }

    /// The channel within the photomultiplier, 0-127.
    pub const fn cell(self) -> u32 {
        self.0 & 127
    }
}
