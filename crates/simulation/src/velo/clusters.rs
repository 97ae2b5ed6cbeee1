//! Clustering by flood fill, one pixel at a time. It knows nothing of super-pixels, unlike the decoders that it checks.

use hadrix_detector::Geometry;
use hadrix_event_model::{LhcbId, VeloChannel};

use super::VeloHit;
use crate::sort::sort_by_channel;

/// Pixels without repeats, sorted by sensor, column and row.
pub struct PixelSet(Vec<VeloChannel>);

/// A number that sorts like the pixel.
fn rank(pixel: VeloChannel) -> u32 {
    pixel.sensor() << 18 | pixel.column() << 8 | pixel.row()
}

impl PixelSet {
    pub fn new(pixels: impl IntoIterator<Item = VeloChannel>) -> Self {
        Self::with_indices(pixels).0
    }

    /// The set, and where in it each of the given pixels went.
    pub fn with_indices(pixels: impl IntoIterator<Item = VeloChannel>) -> (Self, Vec<usize>) {
        let mut given: Vec<_> = pixels.into_iter().enumerate().collect();
        sort_by_channel(&mut given, |&(_, pixel)| rank(pixel));
        let (mut set, mut indices) = (Vec::with_capacity(given.len()), vec![0; given.len()]);
        for (place, pixel) in given {
            if set.last() != Some(&pixel) {
                set.push(pixel);
            }
            indices[place] = set.len() - 1;
        }
        (Self(set), indices)
    }

    pub fn as_slice(&self) -> &[VeloChannel] {
        &self.0
    }

    /// Calls `visit` with the index of each pixel that touches the one at `index`, and with that index itself.
    fn around(&self, index: usize, mut visit: impl FnMut(usize)) {
        let centre = self.0[index];
        let is_near =
            |pixel: VeloChannel| pixel.sensor() == centre.sensor() && pixel.column().abs_diff(centre.column()) <= 1;
        let mut next = index;
        while next > 0 && is_near(self.0[next - 1]) {
            next -= 1;
        }
        while next < self.0.len() && is_near(self.0[next]) {
            if self.0[next].row().abs_diff(centre.row()) <= 1 {
                visit(next);
            }
            next += 1;
        }
    }
}

pub struct Cluster {
    /// The pixel at the mean column and the mean row, both rounded down.
    pub centre: VeloChannel,
    /// What that rounding left of the sums of columns and of rows.
    pub remainders: [u32; 2],
    pub size: u32,
}

impl Cluster {
    fn new(pixels: &[VeloChannel], members: &[usize]) -> Self {
        let size = members.len() as u32;
        // Even a whole sensor's columns sum to less than 2^27.
        let sum = |of: fn(VeloChannel) -> u32| members.iter().map(|&i| of(pixels[i])).sum::<u32>();
        let sums = [sum(VeloChannel::column), sum(VeloChannel::row)];
        let centre = VeloChannel::new(pixels[members[0]].sensor(), sums[0] / size, sums[1] / size)
            .expect("the mean of a sensor's pixels is on that sensor");
        Self { centre, remainders: [sums[0] % size, sums[1] % size], size }
    }

    /// How far the mean column and the mean row lie beyond the centre's.
    pub fn fractions(&self) -> [f64; 2] {
        let ([column, row], size) = (self.remainders, f64::from(self.size));
        [f64::from(column) / size, f64::from(row) / size]
    }
}

pub struct Clustering {
    /// In the order of their first pixels, and so of their sensors.
    pub clusters: Vec<Cluster>,
    /// The index of each pixel's cluster.
    pub labels: Vec<usize>,
}

impl Clustering {
    pub fn new(pixels: &PixelSet) -> Self {
        const UNSEEN: usize = usize::MAX;
        let (mut clusters, mut labels, mut members) = (Vec::new(), vec![UNSEEN; pixels.0.len()], Vec::new());
        for first in 0..labels.len() {
            if labels[first] != UNSEEN {
                continue;
            }
            labels[first] = clusters.len();
            members.clear();
            members.push(first);
            let mut visited = 0;
            while let Some(&member) = members.get(visited) {
                visited += 1;
                pixels.around(member, |neighbour| {
                    if labels[neighbour] == UNSEEN {
                        labels[neighbour] = clusters.len();
                        members.push(neighbour);
                    }
                });
            }
            clusters.push(Cluster::new(&pixels.0, &members));
        }
        Self { clusters, labels }
    }

    /// The clusters in ascending order of ID, each placed `fractions` of a pixel beyond its centre.
    pub fn hits(&self, geometry: &Geometry, fractions: fn(&Cluster) -> [f64; 2]) -> Vec<VeloHit> {
        let mut sorted: Vec<_> = self.clusters.iter().collect();
        sort_by_channel(&mut sorted, |cluster| rank(cluster.centre));
        let hit = |cluster: &Cluster| VeloHit {
            id: LhcbId::velo(geometry.encoding(), cluster.centre),
            position: geometry.velo().position(cluster.centre, fractions(cluster)),
        };
        sorted.into_iter().map(hit).collect()
    }
}
