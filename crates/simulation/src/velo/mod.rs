//! From fired VELO pixels to raw banks, and to the clusters that a decoder must find in them.
//!
//! Each function takes pixels in any order, and counts a repeated one once.
//!
//! ```
//! use hadrix_detector::Geometry;
//! use hadrix_event_model::{LhcbId, VeloChannel};
//! use hadrix_simulation::velo::{reference_clusters, super_pixel_banks};
//!
//! let pixels = [(539, 182), (539, 183), (540, 182)].map(|(column, row)| VeloChannel::new(1, column, row).unwrap());
//! assert_eq!(super_pixel_banks(pixels).len(), 208);
//! assert_eq!(reference_clusters(&Geometry::built_in(), pixels)[0].id, LhcbId(0x8006_1BB6));
//! ```

pub(crate) mod banks;
pub(crate) mod clusters;

use hadrix_detector::Geometry;
use hadrix_event_model::{LhcbId, VeloChannel};
use hadrix_raw_layout::OwnedBank;

use self::clusters::{Clustering, PixelSet};

/// A cluster of pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct VeloHit {
    /// The pixel at the mean column and the mean row, both rounded down, in the geometry's encoding.
    pub id: LhcbId,
    /// The global x, y and z of the cluster's centre.
    pub position: [f64; 3],
}

/// The clusters of these pixels, in ascending order of ID, found by a plain flood fill.
///
/// A cluster is a set of pixels of one sensor that touch at an edge or a corner. A ring and its centre can share an ID.
pub fn reference_clusters(geometry: &Geometry, pixels: impl IntoIterator<Item = VeloChannel>) -> Vec<VeloHit> {
    Clustering::new(&PixelSet::new(pixels)).hits(geometry, clusters::Cluster::fractions)
}

/// A super-pixel bank (type 63, version 2) for each of the 208 sensors, sorted and with the isolation bits set.
pub fn super_pixel_banks(pixels: impl IntoIterator<Item = VeloChannel>) -> Vec<OwnedBank> {
    banks::super_pixels(&PixelSet::new(pixels))
}

/// A Retina bank (type 73, version 2) for each of the 208 sensors, with the clusters of [`reference_clusters`].
///
/// Centres are rounded to an eighth of a pixel, but never into the next one.
pub fn retina_banks(pixels: impl IntoIterator<Item = VeloChannel>) -> Vec<OwnedBank> {
    banks::retina(&Clustering::new(&PixelSet::new(pixels)))
}
