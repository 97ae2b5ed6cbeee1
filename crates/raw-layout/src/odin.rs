//! The bank that identifies an event.

use crate::words::{from_words, u32_at};
use crate::{Bank, BankType, OwnedBank};

const WORDS: usize = 10;

/// What the readout supervisor recorded about a bunch crossing.
///
/// Bank version 6 is that of Runs 1 and 2 and of older simulation, and version 7 that of Run 3. A field that only
/// one of them has decodes as zero from the other, and is left out when the other is encoded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Odin {
    /// The run number.
    pub run: u32,
    /// The event number within the run.
    pub event: u64,
    /// The turn of the LHC.
    pub orbit: u32,
    /// The bunch crossing within the turn (12 bits).
    pub bunch: u16,
    /// Microseconds since 1970.
    pub gps_time: u64,
    /// The trigger configuration key.
    pub tck: u32,
    /// Flags, such as bit 1 for physics, 2 for no bias and 3 for luminosity.
    pub event_type: u16,
    /// Why the event was read out (3 bits in version 6, 4 in version 7). The versions number the reasons differently.
    pub trigger_type: u8,
    /// The beams that were present: bit 0 for beam 1, bit 1 for beam 2.
    pub crossing_type: u8,
    /// The step of a calibration scan.
    pub calibration_step: u16,
    /// The kind of calibration (2 bits in version 6, 4 in version 7).
    pub calibration_type: u8,
    /// Not zero in a time-alignment (TAE) group (3 bits in version 6, 6 in version 7).
    pub tae_window: u8,
    /// Version 7: the first crossing of a TAE group.
    pub tae_first: bool,
    /// Version 7: the central crossing of a TAE group.
    pub tae_central: bool,
    /// Version 7: read out without zero suppression.
    pub non_zero_suppressed: bool,
    /// Version 7: part of a stepped run.
    pub step_run: bool,
    /// Version 7: the readout partition.
    pub partition_id: u32,
    /// Version 6: detector status (24 bits).
    pub detector_status: u32,
    /// Version 6: synchronisation errors.
    pub error_bits: u8,
    /// Version 6: the trigger was forced.
    pub forced_trigger: bool,
    /// Version 6: the measured bunch current.
    pub bunch_current: u8,
}

/// Why an event has no usable [`Odin`], or why one cannot be encoded.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum OdinError {
    /// The event does not have exactly one ODIN bank. Holds how many it has.
    #[error("the event has {0} ODIN banks instead of one, so its run and event number are unknown")]
    Count(usize),
    /// The bank is of another type.
    #[error("expected an ODIN bank, found {0}")]
    WrongType(BankType),
    /// The bank version is neither 6 nor 7.
    #[error("ODIN version {0} is not supported; versions 6 and 7 are")]
    Version(u8),
    /// The payload has the wrong number of bytes.
    #[error("the ODIN bank has {0} bytes instead of 40")]
    Length(usize),
    /// A value needs more bits than the bank version gives it.
    #[error("ODIN's `{field}` is {value}, which does not fit in {bits} bits")]
    FieldTooLarge {
        /// The name of the field.
        field: &'static str,
        /// Its value.
        value: u32,
        /// The room for it.
        bits: u32,
    },
}

impl Odin {
    /// Decodes a bank of version 6 or 7.
    pub fn decode(bank: Bank<'_>) -> Result<Self, OdinError> {
        if bank.kind != BankType::ODIN {
            return Err(OdinError::WrongType(bank.kind));
        }
        let decode = match bank.version {
            6 => Self::from_v6,
            7 => Self::from_v7,
            other => return Err(OdinError::Version(other)),
        };
        if bank.payload.len() != 4 * WORDS {
            return Err(OdinError::Length(bank.payload.len()));
        }
        Ok(decode(std::array::from_fn(|i| u32_at(bank.payload, 4 * i))))
    }

    /// Encodes a bank of version 6 or 7, with source ID 0.
    pub fn encode(&self, version: u8) -> Result<OwnedBank, OdinError> {
        let words = match version {
            6 => self.v6_words()?,
            7 => self.v7_words()?,
            other => return Err(OdinError::Version(other)),
        };
        Ok(OwnedBank { kind: BankType::ODIN, version, source_id: 0, payload: from_words(words) })
    }

    fn from_v6(w: [u32; WORDS]) -> Self {
        Self {
            run: w[0],
            event_type: w[1] as u16,
            calibration_step: (w[1] >> 16) as u16,
            orbit: w[2],
            event: join(w[3], w[4]),
            gps_time: join(w[5], w[6]),
            detector_status: get(w[7], 0, 24),
            error_bits: get(w[7], 24, 8) as u8,
            bunch: get(w[8], 0, 12) as u16,
            tae_window: get(w[8], 12, 3) as u8,
            trigger_type: get(w[8], 16, 3) as u8,
            calibration_type: get(w[8], 19, 2) as u8,
            forced_trigger: get(w[8], 21, 1) == 1,
            crossing_type: get(w[8], 22, 2) as u8,
            bunch_current: get(w[8], 24, 8) as u8,
            tck: w[9],
            ..Self::default()
        }
    }

    fn v6_words(&self) -> Result<[u32; WORDS], OdinError> {
        let status = put("detector_status", self.detector_status, 0, 24)? | u32::from(self.error_bits) << 24;
        let crossing = put("bunch", self.bunch, 0, 12)?
            | put("tae_window", self.tae_window, 12, 3)?
            | put("trigger_type", self.trigger_type, 16, 3)?
            | put("calibration_type", self.calibration_type, 19, 2)?
            | u32::from(self.forced_trigger) << 21
            | put("crossing_type", self.crossing_type, 22, 2)?
            | u32::from(self.bunch_current) << 24;
        let ((event_high, event_low), (time_high, time_low)) = (split(self.event), split(self.gps_time));
        let types = self.type_word();
        Ok([self.run, types, self.orbit, event_high, event_low, time_high, time_low, status, crossing, self.tck])
    }

    fn from_v7(w: [u32; WORDS]) -> Self {
        Self {
            run: w[0],
            event_type: w[1] as u16,
            calibration_step: (w[1] >> 16) as u16,
            gps_time: join(w[3], w[2]),
            tck: w[4],
            partition_id: w[5],
            bunch: get(w[6], 0, 12) as u16,
            crossing_type: get(w[6], 12, 2) as u8,
            non_zero_suppressed: get(w[6], 14, 1) == 1,
            tae_central: get(w[6], 15, 1) == 1,
            tae_window: get(w[6], 16, 6) as u8,
            step_run: get(w[6], 22, 1) == 1,
            trigger_type: get(w[6], 23, 4) as u8,
            tae_first: get(w[6], 27, 1) == 1,
            calibration_type: get(w[6], 28, 4) as u8,
            orbit: w[7],
            event: join(w[9], w[8]),
            ..Self::default()
        }
    }

    fn v7_words(&self) -> Result<[u32; WORDS], OdinError> {
        let crossing = put("bunch", self.bunch, 0, 12)?
            | put("crossing_type", self.crossing_type, 12, 2)?
            | u32::from(self.non_zero_suppressed) << 14
            | u32::from(self.tae_central) << 15
            | put("tae_window", self.tae_window, 16, 6)?
            | u32::from(self.step_run) << 22
            | put("trigger_type", self.trigger_type, 23, 4)?
            | u32::from(self.tae_first) << 27
            | put("calibration_type", self.calibration_type, 28, 4)?;
        let ((event_high, event_low), (time_high, time_low)) = (split(self.event), split(self.gps_time));
        let (types, partition) = (self.type_word(), self.partition_id);
        Ok([self.run, types, time_low, time_high, self.tck, partition, crossing, self.orbit, event_low, event_high])
    }

    fn type_word(&self) -> u32 {
        u32::from(self.event_type) | u32::from(self.calibration_step) << 16
    }
}

fn get(word: u32, shift: u32, bits: u32) -> u32 {
    word >> shift & ((1 << bits) - 1)
}

fn put(field: &'static str, value: impl Into<u32>, shift: u32, bits: u32) -> Result<u32, OdinError> {
    let value = value.into();
    if value >> bits == 0 { Ok(value << shift) } else { Err(OdinError::FieldTooLarge { field, value, bits }) }
}

fn join(high: u32, low: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

fn split(value: u64) -> (u32, u32) {
    ((value >> 32) as u32, value as u32)
}
