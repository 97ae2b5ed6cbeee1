//! Refuses numbers that cannot describe a VELO.
//!
//! The limits (mm) leave room for misalignment and for open halves. They catch a damaged file, not a stale alignment.

use super::file::Offsets;
use super::{MODULES, SENSORS_PER_MODULE, VeloGeometry};
use crate::error::{FormatError, check_range};

const Z: [f32; 2] = [-1000.0, 1500.0];
const TRANSVERSE: [f32; 2] = [-150.0, 150.0];
const LOCAL_X: [f32; 2] = [-50.0, 50.0];
const PITCH: [f32; 2] = [0.025, 0.25];
const MATRIX_ELEMENT: [f32; 2] = [-1.001, 1.001];
/// Less than half the distance between neighbouring modules.
const MAX_SENSOR_DZ: f32 = 5.0;
/// Several times any misalignment across the beam.
const MAX_OUT_OF_ROW: f32 = 3.0;
/// A matrix this far from a rotation moves the far end of a sensor by less than a tenth of a pixel.
const ROTATION_TOLERANCE: f64 = 1e-4;
/// The cosine of the largest angle between a sensor's normal and the beam.
const MIN_FACING: f32 = 0.99;

impl VeloGeometry {
    pub(super) fn check(&self, at: &Offsets) -> Result<(), FormatError> {
        let element_at = |sensor: usize, element: usize| at.transforms + sensor * at.transform_size + 4 * element;
        self.check_columns(at)?;
        for (sensor, transform) in self.transforms.iter().enumerate() {
            check_transform(sensor, transform, element_at(sensor, 0))?;
        }
        let module_at = |module: usize| match at.module_z {
            Some(table) => table + 4 * module,
            None => element_at(SENSORS_PER_MODULE * module, 11),
        };
        for module in 0..MODULES {
            check_range(self.module_z[module], Z, module_at(module), || format!("the z of module {module}"))?;
            check_ascending(&self.module_z, module, module_at(module), "module")?;
        }
        for (sensor, transform) in self.transforms.iter().enumerate() {
            let (z, module_z) = (transform[11], self.module_z[sensor / SENSORS_PER_MODULE]);
            if (z - module_z).abs() > MAX_SENSOR_DZ {
                return Err(FormatError::FarFromModule { offset: element_at(sensor, 11), sensor, z, module_z });
            }
        }
        self.check_rows(element_at)
    }

    /// The modules of one side are alike and stand in a row, also when the halves are open.
    fn check_rows(&self, element_at: impl Fn(usize, usize) -> usize) -> Result<(), FormatError> {
        const PERIOD: usize = 2 * SENSORS_PER_MODULE;
        for (place, (element, axis)) in (0..PERIOD).flat_map(|place| [(place, (9, 'x')), (place, (10, 'y'))]) {
            let row =
                || self.transforms.iter().map(|transform| transform[element]).enumerate().skip(place).step_by(PERIOD);
            let mut values: Vec<f32> = row().map(|(_, value)| value).collect();
            values.sort_by(f32::total_cmp);
            let usual = values[values.len() / 2];
            if let Some((sensor, value)) = row().find(|(_, value)| (value - usual).abs() > MAX_OUT_OF_ROW) {
                return Err(FormatError::OutOfRow { offset: element_at(sensor, element), sensor, axis, value, usual });
            }
        }
        Ok(())
    }

    fn check_columns(&self, at: &Offsets) -> Result<(), FormatError> {
        for (column, &centre) in self.local_x.iter().enumerate() {
            let offset = at.local_x + 4 * column;
            check_range(centre, LOCAL_X, offset, || format!("the centre of column {column}"))?;
            check_ascending(&self.local_x, column, offset, "column")?;
            if column > 0 {
                let step = centre - self.local_x[column - 1];
                check_range(step, PITCH, offset, || format!("the step to column {column}"))?;
            }
        }
        for (column, &pitch) in self.x_pitch.iter().enumerate() {
            check_range(pitch, PITCH, at.x_pitch + 4 * column, || format!("the pitch of column {column}"))?;
        }
        Ok(())
    }
}

fn check_ascending(values: &[f32], index: usize, offset: usize, what: &'static str) -> Result<(), FormatError> {
    match values[..=index] {
        [.., previous, value] if value <= previous => {
            Err(FormatError::OutOfOrder { offset, what, index, value, previous })
        }
        _ => Ok(()),
    }
}

fn check_transform(sensor: usize, transform: &[f32; 12], offset: usize) -> Result<(), FormatError> {
    for (element, &value) in transform.iter().enumerate() {
        let (range, name) = match element {
            0..9 => (MATRIX_ELEMENT, "a rotation element"),
            9 => (TRANSVERSE, "the x"),
            10 => (TRANSVERSE, "the y"),
            _ => (Z, "the z"),
        };
        check_range(value, range, offset + 4 * element, || format!("{name} of sensor {sensor}"))?;
    }
    if !is_rotation(transform) {
        return Err(FormatError::NotARotation { offset, sensor });
    }
    if transform[8].abs() < MIN_FACING {
        return Err(FormatError::NotFacingTheBeam { offset, sensor });
    }
    Ok(())
}

/// Whether the rows are orthonormal and right-handed.
fn is_rotation(transform: &[f32; 12]) -> bool {
    let [a, b, c] = [0, 3, 6].map(|row| [0, 1, 2].map(|column| f64::from(transform[row + column])));
    let dot = |p: [f64; 3], q: [f64; 3]| p[0] * q[0] + p[1] * q[1] + p[2] * q[2];
    let cross = |i: usize| a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
    [dot(a, a) - 1.0, dot(b, b) - 1.0, dot(a, b), cross(0) - c[0], cross(1) - c[1], cross(2) - c[2]]
        .iter()
        .all(|deviation| deviation.abs() < ROTATION_TOLERANCE)
}
