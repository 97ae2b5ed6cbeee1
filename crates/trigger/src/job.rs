//! What a run is asked to do.

use std::path::PathBuf;
use std::sync::Arc;

use hadrix_detector::Geometry;
use hadrix_files::same_file;
use hadrix_raw_layout::layout::Layout;
use hadrix_selections::Config;

use crate::{Error, Extension};

/// The inputs, outputs and settings of a run. On one device, the results depend on neither `layout`, `batch` nor
/// `threads`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Job {
    /// MDF files, read in order.
    pub inputs: Vec<PathBuf>,
    /// The lines.
    pub config: Config,
    /// The detector. Without one, only events simulated with the built-in geometry can be reconstructed.
    pub geometry: Option<Geometry>,
    /// Where to write the selected and the marked events, with their reports.
    pub output: Option<PathBuf>,
    /// Where to write a line of JSON for every event.
    pub dump: Option<PathBuf>,
    /// Whether the observer gets each event's hits and tracks, whatever the lines need.
    pub observe_reconstruction: bool,
    /// How banks are laid out on the device.
    pub layout: Layout,
    /// Events in a batch, at most [`MAX_BATCH`](Self::MAX_BATCH). By default it suits the device.
    pub batch: Option<usize>,
    /// Worker threads, each with a stream, at most [`MAX_THREADS`](Self::MAX_THREADS). By default the CPU device's
    /// threads, or enough to keep a GPU busy.
    pub threads: Option<usize>,
    /// Measures throughput: after one ordinary pass, processes the input this many times from memory.
    pub repeat: Option<u64>,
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
            dump: None,
            observe_reconstruction: false,
            layout: Layout::Allen,
            batch: None,
            threads: None,
            repeat: None,
            extensions: Vec::new(),
        }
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
        for input in &self.inputs {
            if input.metadata().map_err(Error::file("read", input))?.is_dir() {
                return Err(Error::file("read", input)(std::io::ErrorKind::IsADirectory.into()));
            }
        }
        let outputs: Vec<&PathBuf> = self.output.iter().chain(&self.dump).collect();
        for (index, output) in outputs.iter().enumerate() {
            if self.inputs.iter().chain(outputs[..index].iter().copied()).any(|other| same_file(output, other)) {
                return Err(Error::Job(format!(
                    "{} is named twice, and would be overwritten; choose another output",
                    output.display()
                )));
            }
        }
        Ok(())
    }
}
