//! What all workers of a run share.

use hadrix_detector::Geometry;
use hadrix_event_model::Detector;
use hadrix_files::AtomicFile;
use hadrix_reconstruction::{Reconstruction, Stage, Stages};
use hadrix_runtime::{Device, Module, Stream};
use hadrix_selections::{Lines, Selector};

use crate::candidates::Candidates;
use crate::containers::Containers;
use crate::timing::StageClock;
use crate::variables::{EVENT_VARIABLES, ODIN_FIELDS, Origin, VELO_TRACKS};
use crate::{Error, Job, LineNames, StageTime, catalog};

/// A job, with its kernels loaded and its needs worked out.
#[derive(Debug)]
pub(crate) struct Plan {
    pub job: Job,
    pub device: Device,
    pub selector: Selector,
    pub names: LineNames,
    /// The kernels of the stages that the lines and the outputs need, unless they need none.
    /// Repetitions go as far as the first pass, so that the same events are marked.
    pub reconstruction: Option<Reconstruction>,
    /// The containers that it fills.
    pub containers: Containers,
    /// The stages that draw a warning for an event without their detectors: all but those that only serve the dump or the observer.
    pub missed_if_absent: Stages,
    /// The kernels of each of the job's extensions that the lines need.
    pub extensions: Vec<Option<Module>>,
    /// Whether hits and tracks are read back for the dump or the observer.
    pub reads_back: bool,
    /// The columns of the job's table of candidates.
    pub candidates: Option<Candidates>,
    /// Which of [`ODIN_FIELDS`] the device needs.
    pub odin_fields: [bool; ODIN_FIELDS.len()],
    clock: Option<StageClock>,
}

impl Plan {
    pub fn new(device: &Device, job: Job) -> Result<Self, Error> {
        let catalog = catalog(&job.config, &job.extensions)?;
        for (index, kind) in catalog.containers.iter().enumerate() {
            if kind.name == "events" || catalog.containers[..index].iter().any(|other| other.name == kind.name) {
                return Err(Error::Job(format!("two containers are called `{}`", kind.name)));
            }
        }
        let lines = Lines::compile(&job.config, &catalog)?;

        // Prescales and postscales need the run number.
        let mut odin_fields = std::array::from_fn(|field| field == 0 || job.candidates.is_some());
        let reads_back = job.observe_reconstruction || job.dump.is_some();
        let needs_tracks = (0..catalog.containers.len()).any(|index| lines.uses_container(index));
        let all = Containers::of(&job.config)?;
        let mut is_needed: Vec<bool> =
            (0..all.list.len()).map(|place| lines.uses_container(VELO_TRACKS + 1 + place)).collect();
        let mut needed = Stages::of(needs_tracks.then_some(Stage::VeloTracks));
        for (_, (.., origin)) in EVENT_VARIABLES.iter().enumerate().filter(|(index, _)| lines.uses_event_column(*index))
        {
            match *origin {
                Origin::Count(stage) => needed = needed.with(stage),
                Origin::Objects(name) => is_needed[all.place_of(name).expect("it is built in")] = true,
                Origin::PassesGec => needed = needed.with(Stage::GecCount),
                Origin::Odin(field) => odin_fields[field] = true,
                Origin::EventNumber => {}
            }
        }
        let for_lines = all.only(|place| is_needed[place]);
        let with_cut = |stages: Stages| match job.config.global_event_cut() {
            Some(limit) if !stages.is_empty() => stages.with_gec_limit(limit),
            _ => stages,
        };
        needed = with_cut(for_lines.list.iter().fold(needed, |stages, it| it.add_needs(stages)));
        // The table has what the lines need anyway, so that its columns do not depend on the other outputs.
        let is_known = |origin| match origin {
            Origin::Count(stage) => needed.contains(stage),
            Origin::Objects(name) => for_lines.place_of(name).is_some(),
            Origin::PassesGec => needed.contains(Stage::GecCount),
            Origin::Odin(_) | Origin::EventNumber => true,
        };
        let candidates = job.candidates.as_deref().map(|path| Candidates::new(path, &lines, is_known)).transpose()?;
        if reads_back {
            needed = with_cut(needed.with(Stage::VeloTracks));
        }
        let geometry = (!needed.is_empty()).then(|| job.geometry.clone().unwrap_or_else(Geometry::built_in));
        let is_read_back = |&detector: &Detector| reads_back && geometry.as_ref().is_some_and(|it| it.has(detector));
        let stages = Detector::ALL.into_iter().filter(is_read_back).map(Stage::hits_of).fold(needed, Stages::with);
        let stages = if reads_back { stages.with(Stage::PrimaryVertices) } else { stages };
        let is_read_back = |place| reads_back && geometry.as_ref().is_some_and(|it| all.is_possible(place, it));
        let containers = all.only(|place| is_needed[place] || is_read_back(place));

        let device = device.clone().serial();
        let extensions = (job.extensions.iter().zip(VELO_TRACKS + 1 + all.list.len()..))
            .map(|(extension, index)| {
                lines.uses_container(index).then(|| device.load(&extension.program())).transpose()
            })
            .collect::<Result<_, _>>()?;

        // The lines compile beside the stages.
        let (reconstruction, selector) = std::thread::scope(|scope| {
            let loading = geometry.as_ref().map(|geometry| {
                scope.spawn(|| Reconstruction::with_containers(&device, geometry, stages, &containers.list))
            });
            let selector = Selector::new(&device, lines);
            (loading.map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))), selector)
        });
        let (reconstruction, selector) = (reconstruction.transpose()?, selector?);
        let names = LineNames::new(selector.lines().names().map(String::from));
        Ok(Self {
            clock: job.time_stages.then(|| StageClock::new(&catalog)),
            names,
            reconstruction,
            containers,
            missed_if_absent: needed,
            selector,
            extensions,
            job,
            device,
            reads_back,
            candidates,
            odin_fields,
        })
    }

    /// The stages that are run.
    pub fn stages(&self) -> Stages {
        self.reconstruction.as_ref().map_or_else(Stages::default, Reconstruction::stages)
    }

    /// A stream whose waits leave the cores to the threads that read and unpack.
    pub fn stream(&self) -> Result<Stream, Error> {
        let mut stream = self.device.stream()?;
        stream.sleep_while_waiting()?;
        Ok(stream)
    }

    /// Calls `work`, and if the job asks for that, times what it queues on `stream`.
    pub fn timed<R>(
        &self,
        stream: &mut Stream,
        work: impl FnOnce(&mut Stream) -> R,
    ) -> Result<R, hadrix_runtime::Error> {
        match &self.clock {
            Some(clock) => clock.time(stream, work),
            None => Ok(work(stream)),
        }
    }

    /// The times so far. The clock starts again from 0.
    pub fn take_times(&self) -> Vec<StageTime> {
        self.clock.as_ref().map_or(Vec::new(), StageClock::take)
    }

    /// The file of the lines' names that goes with the job's output, still to be committed.
    pub fn create_names(&self) -> Result<Option<AtomicFile>, Error> {
        let mut names = self.job.names_path().as_deref().map(AtomicFile::create).transpose()?;
        names.iter_mut().try_for_each(|file| file.append(self.names.to_json().as_bytes()))?;
        Ok(names)
    }

    pub fn line_count(&self) -> usize {
        self.selector.lines().names().len()
    }
}
