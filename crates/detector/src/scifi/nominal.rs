//! The SciFi as designed.
//!
//! A layer is a row of modules, each four mats wide and two high, and each tilted about its own middle. The mats next
//! to the beam are shortened. The layers hang vertically while the beam rises, so they lean in LHCb's coordinates.

use hadrix_event_model::SciFiChannel;

use super::file::head;
use super::{MAT_NUMBERS, SciFiGeometry};
use crate::bytes::Writer;

const STATION_Z: [f64; 3] = [7931.0, 8613.0, 9298.0];
const LAYER_DZ: [f64; 4] = [-104.9, -35.1, 35.1, 104.9];
const LEAN: f64 = 0.003601;

const MODULE_PITCH: f64 = 530.0;
const MAT_PITCH: f64 = 130.8;
const FIBRE_LENGTH: f64 = 2424.0;
/// From the middle of a module to the mirror at the fibres' inner end.
const MIRROR_GAP: f64 = 1.5;
/// How much shorter the mats at the beam are. In a tilted layer two lose `TILTED_CUT` more and two as much less.
const BEAM_CUT: f64 = 115.0;
const TILTED_CUT: f64 = 23.0;

const CHANNEL: f64 = 0.25;
const DIE_GAP: f64 = 0.22;
const SIPM_PITCH: f64 = MAT_PITCH / SciFiChannel::SIPMS as f64;

pub(super) fn layer_z(layer: usize) -> f64 {
    STATION_Z[layer / 4] + LAYER_DZ[layer % 4]
}

pub(super) fn layer_tilt(layer: usize) -> f64 {
    [0.0, 5.0, -5.0, 0.0_f64][layer % 4].to_radians()
}

impl SciFiGeometry {
    pub(crate) fn nominal() -> Self {
        let mats = (0..SciFiChannel::MAT_NUMBERS).map(|number| SciFiChannel::new(number, 0));
        let banks: Vec<u32> = mats.clone().flatten().filter(starts_a_bank).map(SciFiChannel::to_bits).collect();
        let mut file = Writer::default();
        file.integers(head().map(|(value, _)| value).chain([banks.len() as u32]).chain(banks));
        file.integers([MAT_NUMBERS as u32]);
        file.columns(&mats.map(|first| first.map_or([0.0; 13], mat)).collect::<Vec<_>>());
        Self::from_bytes(&file.0).expect("the nominal SciFi passes the checks")
    }
}

/// Each quarter has five banks. The busy module at the beam has one to itself, and the others share the rest.
fn starts_a_bank(first: &SciFiChannel) -> bool {
    let mats_in_bank = SciFiChannel::modules_in(first.layer()) - 1;
    let mat = 4 * first.module() + first.mat();
    mat == 0 || (mat >= 4 && (mat - 4).is_multiple_of(mats_in_bank))
}

fn mat(first: SciFiChannel) -> [f64; 13] {
    let layer = first.layer() as usize;
    let (sin, cos) = layer_tilt(layer).sin_cos();
    let sign = |is_positive: bool| if is_positive { 1.0 } else { -1.0 };
    let (side, half) = (sign(first.quarter() & 1 != 0), sign(first.quarter() & 2 != 0));
    // Every other layer faces the other way, and the upper mats are the lower ones turned by half a circle.
    let direction = -half * sign(layer.is_multiple_of(2));
    let u = direction * (f64::from(first.mat()) - 1.5) * MAT_PITCH;
    let is_at_beam = first.module() == 0 && side * u < -MAT_PITCH;
    let tilted_cut = if sin == 0.0 { 0.0 } else { side * half * sin.signum() * TILTED_CUT };
    let cut = if is_at_beam { BEAM_CUT - tilted_cut } else { 0.0 };
    let v = half * (MIRROR_GAP + cut);
    let x = side * (f64::from(first.module()) + 0.5) * MODULE_PITCH / cos + u * cos + v * sin;
    let y = v * cos - u * sin;
    let sipm_width = f64::from(SciFiChannel::CELLS) * CHANNEL + DIE_GAP;
    let u_begin = (SIPM_PITCH - sipm_width - MAT_PITCH) / 2.0;
    let [ax, ay] = [direction * cos, -direction * sin];
    let (z, length_y) = (layer_z(layer) + LEAN * y, half * (FIBRE_LENGTH - cut) * cos);
    [x, y, z, ax, ay, LEAN * ay, u_begin, CHANNEL / 2.0, DIE_GAP, SIPM_PITCH, sin / cos, LEAN, length_y]
}
