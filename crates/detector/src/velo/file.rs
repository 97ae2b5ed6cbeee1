//! The layouts of `velo_geometry.bin`.

use std::array;

use super::{COLUMNS, MODULES, SENSORS, SENSORS_PER_MODULE, VeloGeometry};
use crate::bytes::Reader;
use crate::error::FormatError;

/// The early layout pads each transform to this many floats.
const PADDED_TRANSFORM: usize = 16;
const EARLY_SIZE: usize = 4 * (2 * COLUMNS + SENSORS * PADDED_TRANSFORM);

/// Where in the file each table starts, so that a check can point at a number.
pub(super) struct Offsets {
    /// `None` in the early layout, which has no such table.
    pub module_z: Option<usize>,
    pub local_x: usize,
    pub x_pitch: usize,
    pub transforms: usize,
    pub transform_size: usize,
}

impl VeloGeometry {
    /// Parses and checks the content of a `velo_geometry.bin`.
    ///
    /// Three layouts are known: that of late 2019 (16,376 bytes), the same followed by a mask of missing module pairs
    /// (16,380), and an earlier one with no counts (19,456). The last has no module positions either, so each is taken
    /// as the mean z of the module's sensors.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, FormatError> {
        let mut reader = Reader::new(bytes);
        let is_early = bytes.len() == EARLY_SIZE && !bytes.starts_with(&(MODULES as u64).to_le_bytes());
        let (geometry, offsets) = if is_early { read_early(&mut reader)? } else { read_counted(&mut reader)? };
        geometry.check(&offsets)?;
        Ok(geometry)
    }

    /// The content of a `velo_geometry.bin`, in the layout of late 2019, with the mask if there is one.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = Vec::new();
        let mut table = |counts: &[usize], values: &[f32]| {
            out.extend(counts.iter().flat_map(|&count| (count as u64).to_le_bytes()));
            out.extend(values.iter().flat_map(|value| value.to_le_bytes()));
        };
        table(&[MODULES], &self.module_z);
        table(&[COLUMNS], &self.local_x);
        table(&[COLUMNS], &self.x_pitch);
        table(&[SENSORS, 12], self.transforms.as_flattened());
        out.extend(self.missing_module_pairs.into_iter().flat_map(u32::to_le_bytes));
        out
    }
}

fn read_counted(reader: &mut Reader) -> Result<(VeloGeometry, Offsets), FormatError> {
    reader.count(MODULES, "modules")?;
    let (module_z_at, module_z) = reader.floats("the module positions")?;
    reader.count(COLUMNS, "column positions")?;
    let (local_x_at, local_x) = reader.floats("the column positions")?;
    reader.count(COLUMNS, "column pitches")?;
    let (x_pitch_at, x_pitch) = reader.floats("the column pitches")?;
    reader.count(SENSORS, "sensors")?;
    reader.count(12, "floats in a transform")?;
    let (transforms_at, transforms) = reader.transforms::<12>()?;

    let offset = reader.offset;
    let missing_module_pairs = match reader.bytes[offset..] {
        [] => None,
        [a, b, c, d] => Some(u32::from_le_bytes([a, b, c, d])),
        _ => return Err(FormatError::TooLong { offset }),
    };
    if let Some(mask) = missing_module_pairs.filter(|mask| mask >> (MODULES / 2) != 0) {
        return Err(FormatError::BadModuleMask { offset, mask });
    }
    let offsets = Offsets {
        module_z: Some(module_z_at),
        local_x: local_x_at,
        x_pitch: x_pitch_at,
        transforms: transforms_at,
        transform_size: 4 * 12,
    };
    Ok((VeloGeometry { module_z, local_x, x_pitch, transforms, missing_module_pairs }, offsets))
}

fn read_early(reader: &mut Reader) -> Result<(VeloGeometry, Offsets), FormatError> {
    let (local_x_at, local_x) = reader.floats("the column positions")?;
    let (x_pitch_at, x_pitch) = reader.floats("the column pitches")?;
    let (transforms_at, transforms) = reader.transforms::<PADDED_TRANSFORM>()?;
    let module_z = array::from_fn(|module| {
        let sensors = &transforms[SENSORS_PER_MODULE * module..][..SENSORS_PER_MODULE];
        (sensors.iter().map(|m| f64::from(m[11])).sum::<f64>() / SENSORS_PER_MODULE as f64) as f32
    });
    let offsets = Offsets {
        module_z: None,
        local_x: local_x_at,
        x_pitch: x_pitch_at,
        transforms: transforms_at,
        transform_size: 4 * PADDED_TRANSFORM,
    };
    Ok((VeloGeometry { module_z, local_x, x_pitch, transforms, missing_module_pairs: None }, offsets))
}

impl Reader<'_> {
    /// A table and its offset.
    fn floats<const N: usize>(&mut self, what: &'static str) -> Result<(usize, [f32; N]), FormatError> {
        let words = self.words(N, what)?;
        Ok((words.at(0), array::from_fn(|index| words.f32(index))))
    }

    fn transforms<const STORED: usize>(&mut self) -> Result<(usize, [[f32; 12]; SENSORS]), FormatError> {
        let offset = self.offset;
        let mut transforms = [[0.0; 12]; SENSORS];
        for transform in &mut transforms {
            transform.copy_from_slice(&self.floats::<STORED>("the sensor transforms")?.1[..12]);
        }
        Ok((offset, transforms))
    }
}
