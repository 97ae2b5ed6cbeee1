//! What a run is asked to do.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use hadrix_detector::Geometry;
use hadrix_files::{Input, check_inputs, same_file};
use hadrix_raw_layout::SourceRule;
use hadrix_raw_layout::layout::Layout;
use hadrix_selections::Config;
use hadrix_tables::Location;

use crate::{Error, Extension, LineNames};

/// How the events of a MEP get to the device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Feed {
    /// Whichever is faster for each packet.
    #[default]
    Auto,
    /// The host lays out the fragments that are needed, batch by batch.
    Parts,
    /// The packet goes over in one copy, and the device finds the fragments. A packet for which that cannot be done,
    /// such as one above 4 GiB, goes in parts.
    Whole,
}

/// The inputs, outputs and settings of a run. On one device, the results depend on none of `layout`, `feed`, `batch`
/// and `threads`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Job {
    /// MDF and MEP files, read in order. `-` is standard input.
    pub inputs: Vec<PathBuf>,
    /// The lines, their containers and any global event cut.
    pub config: Config,
    /// The detector. Without one, only events simulated with the built-in geometry can be reconstructed.
    pub geometry: Option<Geometry>,
    /// Where to write the selected and the marked events, with their reports.
    pub output: Option<PathBuf>,
    /// Where to write a table with a row for each candidate of each line, in the format of the name's ending.
    pub candidates: Option<PathBuf>,
    /// Where to write a line of JSON for every event.
    pub dump: Option<PathBuf>,
    /// A folder for each input's own part of those outputs, which are joined at the end. A job that is run again skips
    /// the inputs that are finished there, unless they, the settings or the program have changed.
    pub parts: Option<PathBuf>,
    /// Whether the observer gets each event's hits and tracks, whatever the lines need.
    pub observe_reconstruction: bool,
    /// How banks are laid out on the device. By default it is the layout that is nearest to the input's format.
    pub layout: Option<Layout>,
    /// How MEPs get there.
    pub feed: Feed,
    /// How to tell which sub-detector a bank belongs to. By default each event decides.
    pub source_rule: Option<SourceRule>,
    /// Whether a damaged record is an error, and is not skipped.
    pub strict: bool,
    /// Setting this ends the run early, with valid outputs of the events finished so far.
    pub stop: Arc<AtomicBool>,
    /// Events in a batch, at most [`MAX_BATCH`](Self::MAX_BATCH). By default it suits the device.
    pub batch: Option<usize>,
    /// Worker threads on the CPU, or streams on a GPU, at most [`MAX_THREADS`](Self::MAX_THREADS). By default the CPU
    /// device's threads, or enough to keep a GPU busy.
    pub threads: Option<usize>,
    /// Measures throughput: after one ordinary pass, processes the input this many times from memory.
    pub repeat: Option<u64>,
    /// Whether to measure [each stage](crate::Summary::stages). On a GPU the streams then take turns, so that no time
    /// includes a wait for another stream, and the run is slower.
    pub time_stages: bool,
    /// Further containers.
    pub extensions: Vec<Arc<dyn Extension>>,
}

impl Job {
    /// The most events in a batch.
    pub const MAX_BATCH: usize = 100_000;
    /// The most worker threads.
    pub const MAX_THREADS: usize = 1024;

    /// A job that only counts what the lines select.
    pub fn new(inputs: impl IntoIterator<Item = impl Into<PathBuf>>, config: Config) -> Self {
        Self {
            inputs: inputs.into_iter().map(Into::into).collect(),
            config,
            geometry: None,
            output: None,
            candidates: None,
            dump: None,
            parts: None,
            observe_reconstruction: false,
            layout: None,
            feed: Feed::Auto,
            source_rule: None,
            strict: false,
            stop: Arc::default(),
            batch: None,
            threads: None,
            repeat: None,
            time_stages: false,
            extensions: Vec::new(),
        }
    }

    /// Where the lines' names go: beside the output, unless that is a pipe or a device.
    pub(crate) fn names_path(&self) -> Option<PathBuf> {
        let is_file = |path: &&Path| path.metadata().map_or(true, |metadata| metadata.is_file());
        self.output.as_deref().filter(is_file).map(LineNames::path_beside)
    }

    pub(crate) fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    /// What keeps the inputs from being processed one by one, as with [`parts`](Self::parts) or on several ranks.
    pub fn obstacle_to_parts(&self) -> Option<String> {
        let wishes = [
            (self.observe_reconstruction, "validation"),
            (self.repeat.is_some(), "repetition"),
            (self.time_stages, "timing the stages"),
        ];
        let wish = wishes.iter().find(|wish| wish.0).map(|wish| format!("{} needs all events in one run", wish.1));
        let pipe = self.inputs.iter().map(Input::new).find(|input| !input.is_file());
        wish.or(pipe.map(|input| format!("{input} is no regular file")))
    }

    pub(crate) fn check_for_parts(&self) -> Result<(), Error> {
        let outputs = [&self.output, &self.candidates, &self.dump];
        let is_homeless = self.parts.is_none() && outputs.into_iter().any(Option::is_some);
        let folder = self.parts.as_deref().and_then(|folder| std::path::absolute(folder).ok());
        let is_inside =
            |path: &&PathBuf| std::path::absolute(path).is_ok_and(|it| folder.iter().any(|to| it.starts_with(to)));
        if let Some(path) = self.inputs.iter().chain(outputs.into_iter().flatten()).find(is_inside) {
            return Err(Error::Job(format!("the parts need a folder of their own, without {}", path.display())));
        }
        let obstacle =
            self.obstacle_to_parts().or(is_homeless.then(|| "there is no folder for the outputs' parts".to_owned()));
        obstacle.map_or(Ok(()), |cause| Err(Error::Job(format!("the job cannot be done in parts, as {cause}"))))
    }

    /// Finds what would otherwise fail late, or destroy a file.
    pub(crate) fn check(&self) -> Result<(), Error> {
        let counts = [("batch", self.batch, Self::MAX_BATCH), ("threads", self.threads, Self::MAX_THREADS)];
        for (name, value, most) in counts {
            if let Some(value) = value.filter(|value| !(1..=most).contains(value)) {
                return Err(Error::Job(format!("{name} is {value}, but must be from 1 to {most}")));
            }
        }
        if self.repeat == Some(0) {
            return Err(Error::Job("repeat must be at least 1".to_owned()));
        }
        if (self.feed, self.layout) == (Feed::Whole, Some(Layout::Allen)) {
            return Err(Error::Job(
                "a whole MEP is in the MEP layout; for the Allen layout, feed it in parts".to_owned(),
            ));
        }
        check_inputs(&self.inputs).map_err(|error| Error::file("read", &error.path)(error.cause))?;
        let (names, table) = (self.names_path(), self.candidates.as_deref().map(|it| Location::of_output(it).path));
        let outputs: Vec<&Path> =
            [&self.output, &table, &self.dump, &names].into_iter().filter_map(Option::as_deref).collect();
        let inputs = self.inputs.iter().map(|input| Input::new(input).path());
        for (index, output) in outputs.iter().enumerate() {
            if inputs.clone().chain(outputs[..index].iter().copied()).any(|other| same_file(output, other)) {
                return Err(Error::Job(format!(
                    "{} is named twice, and would be overwritten; choose another output",
                    output.display()
                )));
            }
        }
        Ok(())
    }
}
