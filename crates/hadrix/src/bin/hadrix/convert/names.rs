//! The line names that go with the inputs.

use std::io::ErrorKind;
use std::path::PathBuf;

use hadrix::files::Input;
use hadrix::trigger::LineNames;

use crate::outcome::Warnings;

/// The first names that are kept beside an input. Their key stops them from being shown for another trigger's events.
pub fn of_inputs(inputs: &[PathBuf], warnings: &mut Warnings) -> Option<LineNames> {
    let mut first: Option<(PathBuf, LineNames)> = None;
    let named = inputs.iter().filter(|input| !Input::new(input).is_standard());
    for path in named.map(|input| LineNames::path_beside(input)) {
        match (LineNames::read(&path), &first) {
            (Ok(names), None) => first = Some((path, names)),
            (Ok(names), Some((kept, same))) if names != *same => warnings.add_recurring(format_args!(
                "{} has other line names than {}, and is not copied; give it to `hadrix inspect --lines`",
                path.display(),
                kept.display()
            )),
            (Err(error), _) if error.cause.kind() != ErrorKind::NotFound => warnings.add_recurring(error),
            _ => {}
        }
    }
    first.map(|(_, names)| names)
}
