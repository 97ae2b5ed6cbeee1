//! Gives a line its name, but only if the names are known to be those of the trigger that wrote it.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::PathBuf;

use anyhow::Result;
use hadrix::files::Input;
use hadrix::plot::words::count;
use hadrix::raw_layout::reports::Stage;
use hadrix::trigger::LineNames;

use super::Args;
use super::event::Line;
use crate::outcome::Warnings;

/// The names, if there are any, and the file that they are from.
pub struct Names(Option<(LineNames, PathBuf)>);

impl Names {
    /// A file that was asked for must be readable. The one beside the data need not be.
    pub fn find(args: &Args, warnings: &mut Warnings) -> Result<Self> {
        if let Some(path) = &args.lines {
            return Ok(Self(Some((LineNames::read(path)?, path.clone()))));
        }
        if Input::new(&args.file).is_standard() {
            return Ok(Self(None));
        }
        let path = LineNames::path_beside(&args.file);
        let names = LineNames::read(&path).inspect_err(|error| {
            if error.cause.kind() != ErrorKind::NotFound {
                warnings.add(error.to_string());
            }
        });
        Ok(Self(names.ok().map(|names| (names, path))))
    }

    pub fn of(&self, line: Line) -> Option<&str> {
        let (names, _) = self.0.as_ref().filter(|(names, _)| line.stage == Stage::HLT1 && line.key == names.key())?;
        names.name(line.id)
    }

    /// Warns if the names are not those of all the events. `keys` has the number of events with each key.
    pub fn check(&self, data: &str, keys: &BTreeMap<u32, u64>, warnings: &mut Warnings) {
        let Some((names, path)) = &self.0 else { return };
        let others = || keys.iter().filter(|(key, _)| **key != names.key());
        if let Some((other, _)) = others().next() {
            warnings.add(format!(
                "{data}: the lines of {} are shown without names, because another configuration wrote them: {} has \
                 key {}, not {other}; --lines names another file",
                count(others().map(|(_, events)| events).sum(), "event"),
                path.display(),
                names.key(),
            ));
        }
    }
}
