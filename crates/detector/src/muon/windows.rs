//! The fields of interest of the isMuon decision.

use super::{REGIONS, region_name};
use crate::bytes::Reader;
use crate::error::FormatError;

/// For each station, a, b and c of the four regions in x, and then in y.
#[rustfmt::skip]
const PUBLISHED: [[[[f32; 3]; 4]; 2]; 4] = [
    [[[5.2, 31.0, 0.06], [3.6, 28.0, 0.08], [2.4, 21.0, 0.1], [2.4, 17.0, 0.15]],
     [[3.3, 17.0, 0.13], [2.1, 15.0, 0.19], [1.7, 9.0, 0.19], [1.6, 5.0, 0.24]]],
    [[[5.7, 30.0, 0.04], [4.4, 31.0, 0.06], [2.8, 27.0, 0.09], [2.3, 22.0, 0.12]],
     [[3.6, 26.0, 0.11], [2.8, 25.0, 0.19], [1.9, 16.0, 0.21], [1.8, 15.0, 0.32]]],
    [[[5.1, 28.0, 0.08], [3.1, 33.0, 0.15], [2.3, 35.0, 0.23], [2.1, 47.0, 0.36]],
     [[4.4, 30.0, 0.1], [3.3, 49.0, 0.22], [2.2, 57.0, 0.3], [2.2, 92.0, 0.52]]],
    [[[5.8, 31.0, 0.07], [3.4, 39.0, 0.14], [2.6, 56.0, 0.24], [2.8, 151.0, 0.49]],
     [[4.8, 32.0, 0.08], [3.9, 55.0, 0.2], [2.6, 96.0, 0.34], [2.3, 166.0, 0.52]]],
];

/// The windows in which muon hits are matched to a track. The default is LHCb's published table.
///
/// For a momentum p in GeV, a window reaches `SCALE (a + b exp(-c p))` of the hit's half sizes to either side.
#[derive(Clone, Debug, PartialEq)]
pub struct MuonWindows([[[[f32; 3]; 4]; 2]; 4]);

impl Default for MuonWindows {
    fn default() -> Self {
        Self(PUBLISHED)
    }
}

/// The station, coefficient, axis and region of each number in the file.
fn file_order() -> impl Iterator<Item = [usize; 4]> {
    (0..6 * REGIONS).map(|i| [i / 24, i / 8 % 3, i / 4 % 2, i % 4])
}

impl MuonWindows {
    /// The factor on every window.
    pub const SCALE: f32 = 1.2;

    /// Parses and checks the content of a `field_of_interest_params.bin`.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, FormatError> {
        let mut reader = Reader::new(bytes);
        let words = reader.words(6 * REGIONS, "the coefficients")?;
        reader.finish()?;
        let mut windows = Self::default();
        for (i, [station, term, axis, region]) in file_order().enumerate() {
            let what = || {
                format!("{} in {} for {}", ["a", "b", "c"][term], ["x", "y"][axis], region_name(4 * station + region))
            };
            windows.0[station][axis][region][term] = words.float(i, [0.0, [100.0, 1000.0, 10.0][term]], what)?;
        }
        Ok(windows)
    }

    /// The content of a `field_of_interest_params.bin`.
    pub fn to_bytes(&self) -> Vec<u8> {
        file_order()
            .flat_map(|[station, term, axis, region]| self.0[station][axis][region][term].to_le_bytes())
            .collect()
    }

    /// a, b and c in x, and in y. Panics if `station` or `region` is above 3.
    pub fn coefficients(&self, station: usize, region: usize) -> [[f32; 3]; 2] {
        self.0[station].map(|axis| axis[region])
    }
}
