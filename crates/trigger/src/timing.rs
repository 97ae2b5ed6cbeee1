//! The time that the device spends in each stage.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use hadrix_kernels_cu::{banks, muon, scifi, selections, tracks, ut, velo};
use hadrix_runtime::{Error, Stream, Work};
use hadrix_selections::{Catalog, LINES_KERNEL};

/// The time of one stage, summed over the batches of all streams.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct StageTime {
    /// Such as `velo_decoding`. An [`Extension`](crate::Extension)'s kernels go by their own names.
    pub name: &'static str,
    /// The time.
    pub seconds: f64,
}

impl StageTime {
    /// The stages that build the views of the containers, and that walk them to gather the selected objects.
    #[doc(hidden)]
    pub const OF_VIEWS: [&str; 2] = [VIEWS, "gathering"];
}

const VIEWS: &str = "views";
const COPY_IN: &str = "copy_in";
const COPY_OUT: &str = "copy_out";

/// Each stage's kernels, in the order in which the stages are listed. Other kernels come before the lines.
const STAGES: [(&str, &[&str]); 18] = [
    (COPY_IN, &[]),
    ("mep_index", &[banks::INDEX_MEP.name()]),
    ("global_event_cut", &[banks::GEC_COUNT.name()]),
    ("velo_decoding", &[velo::DECODE.name()]),
    ("ut_decoding", &[ut::DECODE.name()]),
    ("scifi_decoding", &[scifi::DECODE.name()]),
    ("muon_decoding", &[muon::DECODE.name()]),
    ("velo_tracks", &[velo::FIND_TRACKS.name(), velo::FIT_TRACKS.name()]),
    ("primary_vertices", &[tracks::FIND_PRIMARIES.name()]),
    ("ut_matching", &[tracks::MATCH_UT.name(), tracks::COLLECT_VELO_UT.name()]),
    ("long_tracks", &[tracks::SEED_LONG.name(), tracks::CHOOSE_LONG.name()]),
    ("kalman_fits", &[tracks::FILTER_VELO.name(), tracks::FIT.name()]),
    ("muon_id", &[tracks::IDENTIFY_MUONS.name()]),
    ("vertices", &[tracks::FIND_VERTICES.name()]),
    ("lines", &[LINES_KERNEL, selections::COUNT.name()]),
    (VIEWS, &[]),
    (StageTime::OF_VIEWS[1], &[selections::GATHER.name()]),
    (COPY_OUT, &[]),
];

/// Sums the times of all streams of a run.
#[derive(Debug)]
pub(crate) struct StageClock {
    view_kernels: Vec<&'static str>,
    totals: Mutex<Vec<(&'static str, Duration)>>,
    /// Held while a stream's work is on a GPU. Otherwise a kernel's time would include its wait for others.
    turn: Mutex<()>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl StageClock {
    pub fn new(catalog: &Catalog) -> Self {
        let view_kernels = catalog.containers.iter().map(|kind| kind.views.kernel.name()).collect();
        Self { view_kernels, totals: Mutex::default(), turn: Mutex::default() }
    }

    fn stage_of(&self, work: Work) -> &'static str {
        match work {
            Work::Upload | Work::Zero => COPY_IN,
            Work::Download => COPY_OUT,
            Work::Kernel(name) if self.view_kernels.contains(&name) => VIEWS,
            Work::Kernel(name) => STAGES.iter().find(|(_, kernels)| kernels.contains(&name)).map_or(name, |it| it.0),
        }
    }

    /// Calls `work`, and adds the time of all that it queues on `stream`.
    pub fn time<R>(&self, stream: &mut Stream, work: impl FnOnce(&mut Stream) -> R) -> Result<R, Error> {
        let _turn = stream.device().gpu().map(|_| lock(&self.turn));
        stream.start_timing();
        let result = work(stream);
        let times = stream.stop_timing()?;
        let mut totals = lock(&self.totals);
        for (stage, time) in times.into_iter().map(|(work, time)| (self.stage_of(work), time)) {
            match totals.iter_mut().find(|(known, _)| *known == stage) {
                Some((_, total)) => *total += time,
                None => totals.push((stage, time)),
            }
        }
        Ok(result)
    }

    /// The stages that have run since the last call.
    pub fn take(&self) -> Vec<StageTime> {
        let mut totals = std::mem::take(&mut *lock(&self.totals));
        let place = |name| STAGES.iter().position(|(known, _)| *known == name);
        totals.sort_by_key(|&(name, _)| (place(name).or(place("lines")), place(name).is_some()));
        totals.into_iter().map(|(name, time)| StageTime { name, seconds: time.as_secs_f64() }).collect()
    }
}
