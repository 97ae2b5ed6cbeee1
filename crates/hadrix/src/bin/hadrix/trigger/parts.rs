//! Chooses whether a job is done one input at a time, and where its parts go.

use std::path::{Path, PathBuf};

use hadrix::ranks::Ranks;
use hadrix::tables::Location;
use hadrix::trigger::Job;

use super::Args;

/// Beside the first output, unless that is a pipe or a device.
fn usual_folder(args: &Args) -> Option<PathBuf> {
    let is_file = |path: &&PathBuf| path.metadata().map_or(true, |metadata| metadata.is_file());
    let table = args.candidates.as_deref().map(|path| Location::of_output(path).path);
    let first = [&args.output, &table, &args.dump].into_iter().flatten().find(is_file);
    first.map(|path| Path::with_added_extension(path, "parts"))
}

/// Gives `job` its folder, and returns whether it is done in parts.
pub fn choose(args: &Args, job: &mut Job, ranks: &Ranks) -> bool {
    // One rank does as several would, where it can.
    let is_shared = ranks.count() > 1 || ranks.uses_mpi() && job.obstacle_to_parts().is_none();
    job.parts = args.parts.clone().or_else(|| usual_folder(args).filter(|_| is_shared));
    job.parts.is_some() || ranks.count() > 1
}
