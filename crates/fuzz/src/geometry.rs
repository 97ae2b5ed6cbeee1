//! The reader of `velo_geometry.bin`. An input is such a file.

use hadrix_detector::{Geometry, VeloGeometry};
use hadrix_event_model::VeloChannel;

use crate::worded;

pub fn run(file: &[u8]) -> bool {
    let Some(velo) = worded(VeloGeometry::from_bytes(file)) else { return false };
    for sensor in 0..velo.transforms().len() {
        let pixel = VeloChannel::new(sensor as _, (sensor * 767 / 207) as _, sensor as _).unwrap();
        let position = velo.position(pixel, [0.0; 2]);
        assert!(position.iter().all(|mm| mm.abs() < 1e4), "{pixel:?} is at {position:?}");
        let [u, v, _] = velo.global_to_local(sensor, position);
        velo.pixel_at(sensor, [u, v]);
    }
    assert!(velo.module_z().iter().all(|z| z.is_finite()));
    true
}

/// The three layouts.
pub fn seeds() -> Vec<Vec<u8>> {
    let geometry = Geometry::built_in();
    let velo = geometry.velo();
    let transforms = velo.transforms().iter().flat_map(|transform| transform.iter().chain(&[0.0; 4]));
    let early = velo.local_x().iter().chain(velo.x_pitch()).chain(transforms).flat_map(|value| value.to_le_bytes());
    vec![velo.to_bytes(), [velo.to_bytes(), vec![2, 0, 0, 0]].concat(), early.collect()]
}
