//! The geometry in the form that the kernels read.

use hadrix_detector::Geometry;
use hadrix_event_model::device::velo::{VELO_LAYERS, VELO_SENSORS, VeloColumn, VeloConstants, VeloSensor};
use hadrix_event_model::{Detector, LhcbId};

pub(super) fn constants(geometry: &Geometry) -> VeloConstants {
    let velo = geometry.velo();
    let sensors = velo.transforms().map(|m| VeloSensor {
        u_axis: [m[0], m[3], m[6]],
        v_axis: [m[1], m[4], m[7]],
        origin: [m[9], m[10], m[11]],
        padding: [0.0; 3],
    });
    let layer_z = std::array::from_fn(|layer| (velo.module_z()[2 * layer] + velo.module_z()[2 * layer + 1]) / 2.0);
    let depths = sensors
        .chunks((VELO_SENSORS / VELO_LAYERS) as usize)
        .zip(layer_z)
        .flat_map(|(sensors, z)| sensors.iter().map(move |sensor| (sensor.origin[2] - z).abs()));
    let [beam_x, beam_y] = geometry.beam_line();
    VeloConstants {
        columns: std::array::from_fn(|column| VeloColumn { u: velo.local_x()[column], pitch: velo.x_pitch()[column] }),
        sensors,
        layer_z,
        layer_half_depth: depths.fold(0.0, f32::max),
        beam_x,
        beam_y,
        id_prefix: geometry.encoding().code(Detector::Velo) << LhcbId::DETECTOR_SHIFT,
        padding: [0; 2],
    }
}
