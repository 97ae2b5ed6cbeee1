//! Reads a template.

use hadrix_config::{Entry, File};

use super::variables::observable;
use super::{choice, keys, paths, place_of, required};
use crate::Error;
use crate::model::source::Source;
use crate::model::template::Kind;
use crate::model::{Observable, Template};
use crate::templates::Kernels;

fn axes(file: &File, entry: &Entry<'_>, observables: &[Observable]) -> Result<Vec<Observable>, Error> {
    let named = |name: &str| observables.iter().find(|observable| observable.name == name);
    if entry.is_table() {
        return entry.table()?.entries().iter().map(|axis| observable(file, axis, named(axis.key()))).collect();
    }
    let unknown = |name: &str| {
        let help = format!("give it a range, as in axes = {{ {name} = {{ range = [0, 10] }} }}");
        entry.error(&format!("`{name}` is no observable"), Some(&help)).into()
    };
    entry.texts()?.iter().map(|name| named(&name.value).cloned().ok_or_else(|| unknown(&name.value))).collect()
}

pub(super) fn template(file: &File, entry: &Entry<'_>, observables: &[Observable]) -> Result<Template, Error> {
    let table = entry.table()?;
    table.check_keys(&["kind", "axes", "contents", "file", "cut", "weight", "bandwidth", "adaptive", "mirror"])?;
    let kinds = Kind::ALL.map(|kind| (kind.name(), kind));
    let kind = choice(&required(file, entry, "kind", "\"histogram\"")?, "kinds", &kinds)?;
    let axes = table.get("axes").map_or(Ok(observables.to_vec()), |entry| axes(file, &entry, observables))?;
    let source = match (table.get("contents"), table.get("file")) {
        (Some(_), Some(path)) => return Err(path.error("a template takes either `contents` or a `file`", None).into()),
        (Some(contents), _) => Some(Source::Contents(contents.numbers()?)),
        (_, Some(entry)) => Some(Source::Files(paths(file, &entry)?)),
        _ => None,
    };
    let flag = |key| table.get(key).map_or(Ok(false), |entry| entry.boolean());
    let widths = |entry: Entry<'_>| if entry.is_list() { entry.numbers() } else { Ok(vec![entry.number()?]) };
    let kernels = Kernels {
        bandwidth: table.get("bandwidth").map(widths).transpose()?,
        adaptive: flag("adaptive")?,
        mirror: flag("mirror")?,
    };
    let (keys, place) = (keys(file, &table)?, place_of(file, entry));
    Ok(Template { source, keys, kernels, place, ..Template::new(entry.key(), kind, axes) })
}
