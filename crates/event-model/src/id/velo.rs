//! The VELO's channel IDs.

/// A pixel of the VELO.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VeloChannel {
    sensor: u8,
    column: u16,
    row: u8,
}

impl VeloChannel {
    /// Modules in the VELO.
    pub const MODULES: u32 = 52;
    /// Sensors in the VELO, four to a module.
    pub const SENSORS: u32 = 208;
    /// Pixel columns in a sensor.
    pub const COLUMNS: u32 = 768;
    /// Pixel rows in a sensor.
    pub const ROWS: u32 = 256;
    /// The lowest bit of the sensor number in an ID.
    pub(crate) const SENSOR_SHIFT: u32 = 18;
    /// The lowest bit of the column in an ID.
    pub(crate) const COLUMN_SHIFT: u32 = 8;

    /// The pixel at these coordinates, or `None` if the VELO has no such pixel.
    pub const fn new(sensor: u32, column: u32, row: u32) -> Option<Self> {
        if sensor < Self::SENSORS && column < Self::COLUMNS && row < Self::ROWS {
            Some(Self { sensor: sensor as u8, column: column as u16, row: row as u8 })
        } else {
            None
        }
    }

    /// The module, 0-51 in ascending z.
    pub const fn module(self) -> u32 {
        self.sensor() / 4
    }

    /// The sensor, 0-207.
    pub const fn sensor(self) -> u32 {
        self.sensor as u32
    }

    /// The column within the sensor, 0-767.
    pub const fn column(self) -> u32 {
        self.column as u32
    }

    /// The row within the sensor, 0-255.
    pub const fn row(self) -> u32 {
        self.row as u32
    }
}
