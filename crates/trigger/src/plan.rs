//! What all workers of a run share.

use hadrix_detector::Geometry;
use hadrix_reconstruction::{Depth, Velo};
use hadrix_runtime::{Device, Module, Stream};
use hadrix_selections::{Lines, Selector};

use crate::variables::{EVENT_VARIABLES, ODIN_FIELDS, Origin, VELO_TRACKS};
use crate::{Error, Job, LineNames, catalog};

/// A job, with its kernels loaded and its needs worked out.
#[derive(Debug)]
pub(crate) struct Plan {
    pub job: Job,
    pub device: Device,
    pub selector: Selector,
    pub names: LineNames,
    /// The VELO's kernels and how far to run them, unless neither the lines nor the outputs need the VELO.
    /// Repetitions go as far as the first pass, so that the same events are marked.
    pub velo: Option<(Velo, Depth)>,
    /// The kernels of each of the job's extensions that the lines need.
    pub extensions: Vec<Option<Module>>,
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
        let depth = if reads_back { Some(Depth::Tracks) } else { lines_depth };

        let device = device.clone().serial();
        let extensions = (job.extensions.iter().zip(VELO_TRACKS + 1..))
            .map(|(extension, index)| {
                lines.uses_container(index).then(|| device.load(&extension.program())).transpose()
            })
            .collect::<Result<_, _>>()?;

        // The two modules compile side by side.
        let load_velo = || Velo::new(&device, &job.geometry.clone().unwrap_or_else(Geometry::built_in));
        let (velo, selector) = std::thread::scope(|scope| {
            let velo = depth.is_some().then(|| scope.spawn(load_velo));
            let selector = Selector::new(&device, lines);
            (velo.map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))), selector)
        });
        let (velo, selector) = (velo.transpose()?.zip(depth), selector?);
        let names = LineNames::new(selector.lines().names().map(String::from));
        Ok(Self { names, velo, selector, extensions, job, device, reads_back, odin_fields })
    }

    /// A stream whose waits leave the cores to the threads that read and unpack.
    pub fn stream(&self) -> Result<Stream, Error> {
        let mut stream = self.device.stream()?;
        stream.sleep_while_waiting()?;
        Ok(stream)
    }

    pub fn line_count(&self) -> usize {
        self.selector.lines().names().len()
    }
}
