//! An event as the host sees it before it goes to the device.

use std::fmt;
use std::path::Path;

use hadrix_detector::BUILT_IN_RUN;
use hadrix_event_model::device::batch::FAULT_ODIN;
use hadrix_event_model::{Detector, Fault};
use hadrix_files::Input;
use hadrix_raw_layout::any::Event as Stored;
use hadrix_raw_layout::{Odin, mdf};
use hadrix_reconstruction::{Banks, Stage};

use crate::Error;
use crate::plan::Plan;

/// An unpacked event, and which of the job's inputs it came from.
#[derive(Debug)]
pub(crate) struct RawEvent {
    pub input: usize,
    pub stored: Stored,
}

impl RawEvent {
    /// What is known of it without ODIN.
    pub fn header(&self) -> mdf::Header {
        if let Stored::Mdf(event) = &self.stored { event.header() } else { mdf::Header::default() }
    }

    /// Its place in a TAE group.
    pub fn crossing(&self) -> Option<mdf::Crossing> {
        self.stored.place().crossing
    }

    pub fn place_in_packet(&self) -> Option<usize> {
        self.stored.place().index
    }
}

/// Brings `bytes` into this core's cache with loads that overlap. Going from bank to bank would wait for each in turn.
fn warm(bytes: &[u8]) {
    const CACHE_LINE: usize = 64;
    std::hint::black_box(bytes.iter().step_by(CACHE_LINE).fold(0, |all, byte| all ^ byte));
}

/// A MEP has no checksum, and a flipped bit in the reserved run number must not end the run for want of a geometry.
/// No other run has a number so large.
fn check_run(odin: Odin) -> Result<Odin, String> {
    match (odin.run ^ BUILT_IN_RUN).count_ones() {
        1 => Err(format!("its run number, {}, is that of simulation, {BUILT_IN_RUN}, with one bit flipped", odin.run)),
        _ => Ok(odin),
    }
}

/// An event with its identity read and the banks for the stages picked out.
#[derive(Debug)]
pub(crate) struct Event<'a> {
    pub raw: &'a RawEvent,
    path: &'a Path,
    /// Its ODIN bank, or why that is missing or unreadable.
    pub odin: Result<Odin, String>,
    pub banks: Banks<'a>,
}

impl<'a> Event<'a> {
    /// `known` saves picking out its banks.
    pub fn new(plan: &'a Plan, raw: &'a RawEvent, known: Option<&Banks<'a>>) -> Result<Self, Error> {
        let path = Input::new(&plan.job.inputs[raw.input]).name();
        let odin = raw.stored.odin().map_err(|error| error.to_string());
        let odin = if plan.job.geometry.is_none() { odin.and_then(check_run) } else { odin };
        let mut event = Self { raw, path, odin, banks: Banks::default() };
        let Some(reconstruction) = plan.reconstruction.as_ref().filter(|_| event.odin.is_ok()) else {
            return Ok(event);
        };
        let banks = match (known, &raw.stored) {
            (Some(known), _) => Ok(known.clone()),
            (None, Stored::Mdf(event)) => {
                warm(event.body());
                reconstruction.banks_of(event.banks(), plan.job.source_rule).map(|it| it.within(event.body()))
            }
            (None, Stored::Mep(event)) => reconstruction.banks_of(event.banks(), plan.job.source_rule),
        };
        event.banks = banks.map_err(|cause| event.error(cause))?;
        let is_decoded =
            |detector| plan.stages().contains(Stage::hits_of(detector)) && !event.banks.is_absent(detector);
        if plan.job.geometry.is_none()
            && !event.is_from_built_in_geometry()
            && Detector::ALL.into_iter().any(is_decoded)
        {
            return Err(
                event.error("it was not simulated with the built-in geometry; give its detector with --geometry DIR")
            );
        }
        Ok(event)
    }

    /// Its ODIN bank, or zeros.
    pub fn odin(&self) -> Odin {
        self.odin.as_ref().copied().unwrap_or_default()
    }

    pub fn is_from_built_in_geometry(&self) -> bool {
        self.odin().run == BUILT_IN_RUN
    }

    /// The status word with which it goes to the device.
    pub fn status(&self) -> u32 {
        if self.odin.is_ok() { self.banks.status() } else { Fault::status(FAULT_ODIN, 0) }
    }

    pub fn error(&self, cause: impl fmt::Display) -> Error {
        Error::Event { event: self.to_string(), cause: cause.to_string() }
    }
}

/// Says where to find it.
impl fmt::Display for Event<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: ", self.path.display())?;
        match &self.odin {
            Ok(odin) => write!(f, "run {}, event {}", odin.run, odin.event)?,
            Err(_) => write!(f, "the event")?,
        }
        match &self.raw.stored {
            Stored::Mdf(event) => write!(f, " at byte {}", event.offset()),
            Stored::Mep(event) => {
                write!(f, " at place {} of the MEP at byte {}", event.index(), event.packet().offset())
            }
        }
    }
}
