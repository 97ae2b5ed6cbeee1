//! The scintillating-fibre tracker: its mats, and the links that read their photomultipliers.

mod file;
mod nominal;

use hadrix_event_model::SciFiChannel;

use crate::bytes::FileBytes;

const LAYERS: usize = SciFiChannel::LAYERS as usize;
const MAT_NUMBERS: usize = SciFiChannel::MAT_NUMBERS as usize;
const MAT_CHANNELS: usize = (SciFiChannel::SIPMS * SciFiChannel::CELLS) as usize;
/// A photomultiplier is two dies with a gap between them.
const DIE_CELLS: u32 = SciFiChannel::CELLS / 2;

/// Where the SciFi's fibres are, in mm, and how they are cabled.
#[derive(Clone, Debug, PartialEq)]
pub struct SciFiGeometry {
    /// Every mat that exists, by number.
    mats: Vec<SciFiMat>,
    shifts: Option<Vec<f32>>,
    banks: Vec<SciFiBank>,
    has_source_ids: bool,
    /// The bank and the link of each photomultiplier.
    links: Vec<Option<(u16, u8)>>,
    file: FileBytes,
}

/// A flat ribbon of fibres, from near y = 0 to the top or the bottom of its layer.
///
/// Channel c of photomultiplier s lies at u = `u_begin + (2 c + 1) half_pitch + s sipm_pitch`, plus `die_gap` from
/// c = 64 on. Its inner end is at `centre + u axis`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SciFiMat {
    /// Its number, as in [`SciFiChannel::mat_number`].
    pub number: u32,
    /// The middle of its inner edge.
    pub centre: [f32; 3],
    /// The direction in which the channels count.
    pub axis: [f32; 3],
    /// Where the first channel begins.
    pub u_begin: f32,
    /// Half the width of a channel.
    pub half_pitch: f32,
    /// The gap in the middle of each photomultiplier.
    pub die_gap: f32,
    /// From one photomultiplier to the next.
    pub sipm_pitch: f32,
    /// The fibres' tilt.
    pub dxdy: f32,
    /// The fibres' lean.
    pub dzdy: f32,
    /// The change in y from a fibre's inner end to its outer one. It is negative in the lower half.
    pub length_y: f32,
}

/// A line along a mat's fibres: x + dxdy y and z + dzdy y, from `y_inner` to `y_outer`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fibre {
    /// Its x when extended to y = 0.
    pub x: f64,
    /// Its z when extended to y = 0.
    pub z: f64,
    /// The end that is nearest to y = 0.
    pub y_inner: f64,
    /// The end with the photomultiplier.
    pub y_outer: f64,
}

/// The photomultipliers that one bank serves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SciFiBank {
    /// The bank's source ID.
    pub source_id: u16,
    /// The first channel of the photomultiplier on each link.
    pub links: [Option<SciFiChannel>; SciFiGeometry::LINKS],
}

impl SciFiMat {
    /// The line at `u`, without any [shift](SciFiGeometry::shifts).
    pub fn fibre_at(&self, u: f64) -> Fibre {
        let [x, y, z] = [0, 1, 2].map(|axis| f64::from(self.centre[axis]) + u * f64::from(self.axis[axis]));
        let (x, z) = (x - f64::from(self.dxdy) * y, z - f64::from(self.dzdy) * y);
        Fibre { x, z, y_inner: y, y_outer: y + f64::from(self.length_y) }
    }

    /// How x at y = 0 changes with u.
    #[doc(hidden)]
    pub fn dxdu(&self) -> f64 {
        f64::from(self.axis[0]) - f64::from(self.dxdy) * f64::from(self.axis[1])
    }

    /// The line along its middle.
    pub fn middle(&self) -> Fibre {
        self.fibre_at(0.0)
    }

    /// The channel that reads the point x, y of the mat's plane, and the point's distance from the middle of that
    /// channel, from -0.5 to 0.5 channels. It is `None` outside the mat and in the gaps between its dies.
    pub fn channel_at(&self, [x, y]: [f64; 2]) -> Option<(SciFiChannel, f64)> {
        let u = (x - f64::from(self.dxdy) * y - self.middle().x) / self.dxdu();
        let along = (y - self.fibre_at(u).y_inner) / f64::from(self.length_y);
        let (from_edge, pitch) = (u - f64::from(self.u_begin), 2.0 * f64::from(self.half_pitch));
        let sipm = (from_edge / f64::from(self.sipm_pitch)).floor();
        let in_sipm = from_edge - sipm * f64::from(self.sipm_pitch);
        let die_pitch = f64::from(DIE_CELLS) * pitch + f64::from(self.die_gap);
        let die = if in_sipm < die_pitch { 0.0 } else { 1.0 };
        let in_die = (in_sipm - die * die_pitch) / pitch;
        let is_inside = (0.0..=1.0).contains(&along) && (0.0..f64::from(SciFiChannel::SIPMS)).contains(&sipm);
        if !(is_inside && in_die < f64::from(DIE_CELLS)) {
            return None;
        }
        let channel = sipm as u32 * SciFiChannel::CELLS + die as u32 * DIE_CELLS + in_die as u32;
        Some((SciFiChannel::new(self.number, channel)?, in_die.fract() - 0.5))
    }
}

impl SciFiGeometry {
    /// The name of its file.
    pub const FILE: &str = "scifi_geometry.bin";
    /// A bank serves up to this many photomultipliers, one on each link.
    pub const LINKS: usize = 24;
    /// The most banks in a file.
    #[doc(hidden)]
    pub const MAX_BANKS: usize = 256;

    /// The 1,024 mats, in ascending number.
    pub fn mats(&self) -> &[SciFiMat] {
        &self.mats
    }

    /// The mats of one layer, or none if there is no such layer.
    pub fn layer(&self, layer: usize) -> &[SciFiMat] {
        let start = |layer| self.mats.partition_point(|mat| mat.number as usize / (MAT_NUMBERS / LAYERS) < layer);
        &self.mats[start(layer)..start(layer + 1)]
    }

    /// The mat that has this channel.
    pub fn mat(&self, channel: SciFiChannel) -> &SciFiMat {
        &self.mats[self.mats.partition_point(|mat| mat.number < channel.mat_number())]
    }

    /// The line along the middle of a channel, moved towards the next one by `fraction` of a channel.
    pub fn fibre(&self, channel: SciFiChannel, fraction: f64) -> Fibre {
        let mat = self.mat(channel);
        let in_sipm = (2.0 * (f64::from(channel.cell()) + fraction) + 1.0) * f64::from(mat.half_pitch);
        let gaps = f64::from(channel.cell() / DIE_CELLS) * f64::from(mat.die_gap);
        let fibre = mat
            .fibre_at(f64::from(mat.u_begin) + f64::from(channel.sipm()) * f64::from(mat.sipm_pitch) + in_sipm + gaps);
        let index = mat.number as usize * MAT_CHANNELS + channel.to_bits() as usize % MAT_CHANNELS;
        Fibre { x: fibre.x + self.shifts().map_or(0.0, |shifts| mat.dxdu() * f64::from(shifts[index])), ..fibre }
    }

    /// If the file has them, the corrections to u for the mats' contraction: 512 for each mat number. They move a
    /// [`fibre`](Self::fibre) in x only, and [`SciFiMat::channel_at`] ignores them.
    pub fn shifts(&self) -> Option<&[f32]> {
        self.shifts.as_deref()
    }

    /// The mean z of each layer's mats, at y = 0.
    pub fn layer_z(&self) -> [f32; LAYERS] {
        std::array::from_fn(|layer| mean(self.layer(layer), |mat| mat.middle().z))
    }

    /// The mean tilt of each layer's fibres.
    pub fn layer_dxdy(&self) -> [f32; LAYERS] {
        std::array::from_fn(|layer| mean(self.layer(layer), |mat| mat.dxdy.into()))
    }

    /// The mean lean of all fibres.
    pub fn dzdy(&self) -> f32 {
        mean(&self.mats, |mat| mat.dzdy.into())
    }

    /// The banks, in the file's order. No photomultiplier is on two links.
    pub fn banks(&self) -> &[SciFiBank] {
        &self.banks
    }

    /// Whether the file lists source IDs and links, as banks from version 7 on need. If not, it suits the versions
    /// before, whose source IDs count from 0 and whose links are consecutive photomultipliers.
    pub fn has_source_ids(&self) -> bool {
        self.has_source_ids
    }

    /// The place in [`banks`](Self::banks) and the link that read a channel, if any does.
    pub fn link_of(&self, channel: SciFiChannel) -> Option<(usize, u32)> {
        self.links[sipm_number(channel)].map(|(bank, link)| (bank.into(), link.into()))
    }

    /// The content of its [file](Self::FILE).
    pub fn bytes(&self) -> &[u8] {
        &self.file.0
    }
}

fn sipm_number(channel: SciFiChannel) -> usize {
    (channel.mat_number() * SciFiChannel::SIPMS + channel.sipm()) as usize
}

fn mean(mats: &[SciFiMat], of: fn(&SciFiMat) -> f64) -> f32 {
    (mats.iter().map(of).sum::<f64>() / mats.len() as f64) as f32
}
