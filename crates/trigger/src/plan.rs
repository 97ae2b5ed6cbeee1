//! What all workers of a run share.

use hadrix_detector::Geometry;
use hadrix_reconstruction::{Depth, Velo};
use hadrix_runtime::Device;
use hadrix_selections::{Lines, Selector};

use crate::variables::{EVENT_VARIABLES, ODIN_FIELDS, Origin};
use crate::{Error, Job, catalog};

/// A job, with its kernels loaded and its needs worked out.
#[derive(Debug)]
pub(crate) struct Plan {
    pub job: Job,
    pub device: Device,
    pub selector: Selector,
    /// `None` if neither the lines nor the outputs need the VELO.
    pub velo: Option<Velo>,
    /// How far the lines alone need the VELO reconstructed.
    pub lines_depth: Option<Depth>,
    /// Whether hits and tracks are read back for the dump or the observer.
    pub reads_back: bool,
    /// Which of [`ODIN_FIELDS`] the device needs.
    pub odin_fields: [bool; ODIN_FIELDS.len()],
}

impl Plan {
    pub fn new(device: &Device, job: Job) -> Result<Self, Error> {
        let catalog = catalog(&job.extensions);
        for (index, kind) in catalog.containers.iter().enumerate() {
            if kind.name == "events" || catalog.containers[..index].iter().any(|other| other.name == kind.name) {
                return Err(Error::Job(format!("two containers are called `{}`", kind.name)));
            }
        }
        let lines = Lines::compile(&job.config, &catalog)?;

        // Prescales need the run number.
        let mut odin_fields = std::array::from_fn(|field| field == 0);
        let mut lines_depth =
            (0..catalog.containers.len()).any(|index| lines.uses_container(index)).then_some(Depth::Tracks);
        for (_, (.., origin)) in EVENT_VARIABLES.iter().enumerate().filter(|(index, _)| lines.uses_event_column(*index))
        {
            match *origin {
                Origin::Velo(depth) => lines_depth = lines_depth.max(Some(depth)),
                Origin::Odin(field) => odin_fields[field] = true,
                Origin::EventNumber => {}
            }
        }
        let reads_back = job.observe_reconstruction || job.dump.is_some();

        // The two modules compile side by side.
        let device = device.clone().serial();
        let load_velo = || Velo::new(&device, &job.geometry.clone().unwrap_or_else(Geometry::built_in));
        let (velo, selector) = std::thread::scope(|scope| {
            let velo = (reads_back || lines_depth.is_some()).then(|| scope.spawn(load_velo));
            let selector = Selector::new(&device, lines);
            (velo.map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))), selector)
        });
        Ok(Self { velo: velo.transpose()?, selector: selector?, job, device, lines_depth, reads_back, odin_fields })
    }

    /// How far an ordinary pass reconstructs the VELO.
    pub fn depth(&self) -> Option<Depth> {
        if self.reads_back { Some(Depth::Tracks) } else { self.lines_depth }
    }

    pub fn line_count(&self) -> usize {
        self.selector.lines().names().len()
    }
}
