//! `hadrix inspect`.

mod columns;
mod event;
mod ids;
mod names;
mod packets;
mod raw;
mod totals;
mod tree;
mod values;

use std::io::{Cursor, Read};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use hadrix::files::Input;
use hadrix::tables::Location;

use crate::choices::EncodingChoice;
use crate::outcome::Outcome;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// An MDF or MEP file, or a table: ROOT (FILE or FILE:TREE), Parquet, npy or CSV; `-` is standard input
    file: PathBuf,
    /// How many events of raw data to list one by one; with --json, down to each candidate's LHCbIDs
    #[arg(long, value_name = "N", default_value_t = 10)]
    first: usize,
    /// List only events with this event number
    #[arg(long, value_name = "N")]
    event: Option<u64>,
    /// Show the candidates of each listed event as a tree, down to their decoded LHCbIDs
    #[arg(long)]
    tree: bool,
    /// How the tree's LHCbIDs number the detectors [default: the only encoding that fits them, if there is one]
    #[arg(long, value_enum, value_name = "ENCODING", requires = "tree")]
    id_encoding: Option<EncodingChoice>,
    /// The trigger's line names [default: FILE.lines.json, if it exists]
    #[arg(long, value_name = "NAMES")]
    lines: Option<PathBuf>,
}

/// The first few of a list, such as `1 2 3 ...`.
fn abridged(items: impl ExactSizeIterator<Item = impl ToString>) -> String {
    const SHOWN: usize = 8;
    let more = (items.len() > SHOWN).then(|| "...".to_owned());
    items.take(SHOWN).map(|item| item.to_string()).chain(more).collect::<Vec<_>>().join(" ")
}

pub fn run(args: &Args) -> Result<Outcome> {
    let input = Input::new(&args.file);
    let (name, failure) = (input.to_string(), |cause| input.error(cause));
    let files = Location::expand(&[&args.file])?;
    let check_flags = || {
        let wants_events = args.event.is_some() || args.tree || args.lines.is_some();
        ensure!(!wants_events, "{name} is a table, but --event, --tree and --lines are for raw data");
        Ok(())
    };
    if files[0].path != args.file {
        return check_flags().and_then(|()| columns::of_files(&name, &files));
    }
    let mut file = input.open().map_err(failure)?;
    // A pipe cannot be opened again, so the bytes that tell the format are put back in front.
    let mut start = Vec::new();
    (&mut file).take(columns::START).read_to_end(&mut start).map_err(failure)?;
    let is_table = columns::is_table(&args.file, &start);
    let stream = Cursor::new(start).chain(file);
    if !is_table {
        return raw::run(args, &name, stream);
    }
    check_flags()?;
    if input.is_file() { columns::of_files(&name, &files) } else { columns::of_stream(&name, stream) }
}
