//! Writes a model file.

use std::path::{Path, PathBuf};

use crate::Error;
use crate::model::formula::Written;
use crate::model::keys::Keys;
use crate::model::source::Source;
use crate::model::template::Kind;
use crate::model::variables::Bins;
use crate::model::{Constraint, Model, Observable, Parameter, Template};

/// Keys with their values as TOML. Those without one are left out.
pub(super) type Pairs = Vec<(String, Option<String>)>;

pub(super) fn quoted(text: &str) -> String {
    let escaped = text.chars().map(|c| match c {
        '"' | '\\' => format!("\\{c}"),
        '\n' => "\\n".to_owned(),
        _ if c.is_control() => format!("\\u{:04X}", u32::from(c)),
        _ => c.to_string(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

fn key(name: &str) -> String {
    if !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
        name.to_owned()
    } else {
        quoted(name)
    }
}

/// The shortest that reads back as the same bits.
pub(super) fn number(value: f64) -> String {
    format!("{value:?}")
}

pub(super) fn list(items: impl Iterator<Item = String>) -> String {
    format!("[{}]", items.collect::<Vec<_>>().join(", "))
}

pub(super) fn numbers(values: impl AsRef<[f64]>) -> String {
    list(values.as_ref().iter().copied().map(number))
}

pub(super) fn formula(written: &Written) -> String {
    quoted(written.text())
}

pub(super) fn pairs<const N: usize>(pairs: [(&str, Option<String>); N]) -> Pairs {
    pairs.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
}

fn lines(pairs: Pairs) -> Vec<String> {
    pairs.into_iter().filter_map(|(name, value)| Some(format!("{} = {}", key(&name), value?))).collect()
}

pub(super) fn inline(pairs: Pairs) -> String {
    format!("{{ {} }}", lines(pairs).join(", "))
}

pub(super) fn section(title: &[&str], pairs: Pairs) -> String {
    let (title, lines) = (title.iter().map(|part| key(part)).collect::<Vec<_>>().join("."), lines(pairs));
    if lines.is_empty() && !title.contains('.') {
        String::new()
    } else {
        format!("\n[{title}]\n{}\n", lines.join("\n"))
    }
}

fn observables(all: &[Observable]) -> Pairs {
    let one = |observable: &Observable| {
        let intervals = &observable.intervals;
        let bins = observable.bins.as_ref().map(|bins| match bins {
            Bins::Equal(count) => count.to_string(),
            Bins::Edges(edges) => numbers(edges),
        });
        inline(pairs([
            (
                "range",
                Some(if let [only] = intervals[..] { numbers(only) } else { list(intervals.iter().map(numbers)) }),
            ),
            ("unit", observable.unit.as_deref().map(quoted)),
            ("bins", bins),
            ("from", observable.source.as_ref().map(formula)),
        ]))
    };
    all.iter().map(|observable| (observable.name.clone(), Some(one(observable)))).collect()
}

/// Where a file leaves a key out, it is that of the common observable. In Rust it is not.
fn own_observables(own: &[Observable], common: &[Observable]) -> Option<String> {
    let spelt_out = |own: &Observable| {
        let common = common.iter().find(|it| it.name == own.name);
        let column = common.and_then(|it| it.source.as_ref()).map(|_| Written::code("", format!("`{}`", own.name)));
        let no_unit = common.and_then(|it| it.unit.as_ref()).map(|_| String::new());
        let usual_bins = common.and_then(|it| it.bins.as_ref()).map(|_| Bins::Equal(50));
        let own = own.clone();
        Observable { source: own.source.or(column), unit: own.unit.or(no_unit), bins: own.bins.or(usual_bins), ..own }
    };
    (!own.is_empty()).then(|| inline(observables(&own.iter().map(spelt_out).collect::<Vec<_>>())))
}

fn parameter(parameter: &Parameter) -> (String, Option<String>) {
    let Parameter { name, start, limits, fixed, constraint, .. } = parameter;
    let free = pairs([
        ("start", Some(number(*start))),
        ("limits", limits.iter().any(|limit| limit.is_finite()).then(|| numbers(limits))),
        ("constraint", constraint.map(numbers)),
    ]);
    (name.clone(), Some(if *fixed { number(*start) } else { inline(free) }))
}

pub(super) fn keys(Keys { model, cut, weight, counts, value, error, extended, cost }: &Keys) -> Pairs {
    let formulas =
        [("model", model), ("cut", cut), ("weight", weight), ("counts", counts), ("value", value), ("error", error)];
    let others = [("extended", extended.map(|it| it.to_string())), ("cost", cost.map(|cost| quoted(cost.name())))];
    [pairs(formulas.map(|(name, written)| (name, written.as_ref().map(formula)))), pairs(others)].concat()
}

fn constraint(constraint: &Constraint) -> String {
    let matrix = |rows: &Vec<Vec<f64>>| list(rows.iter().map(numbers));
    let keys = pairs([
        ("on", Some(list(constraint.on.iter().map(formula)))),
        ("centres", Some(numbers(&constraint.centres))),
        ("widths", constraint.widths.as_ref().map(numbers)),
        ("correlation", constraint.correlation.as_ref().map(matrix)),
        ("covariance", constraint.covariance.as_ref().map(matrix)),
    ]);
    section(&["constraints", &constraint.name], keys)
}

/// The way to a file from `folder`: relative if it lies inside that, and otherwise absolute.
fn way_to(file: &Path, folder: &Path) -> Result<String, String> {
    // A pattern, or the name of an object in a ROOT file, follows the part that exists.
    let find = || {
        let name = std::path::absolute(file)?;
        let known = name.ancestors().find(|part| part.exists()).unwrap_or(&name);
        let rest = name.components().skip(known.components().count());
        known.canonicalize().map(|known| rest.fold(known, |full, part| full.join(part)))
    };
    let full = find().map_err(|cause| format!("it must refer to {}: {cause}", file.display()))?;
    let way = folder.canonicalize().ok().and_then(|folder| full.strip_prefix(folder).ok()).unwrap_or(&full);
    way.to_str().map(quoted).ok_or_else(|| format!("the name {} is not Unicode", file.display()))
}

pub(super) fn ways_to(files: &[PathBuf], folder: &Path) -> Result<String, String> {
    Ok(list(files.iter().map(|file| way_to(file, folder)).collect::<Result<Vec<_>, _>>()?.into_iter()))
}

fn template(template: &Template, common: &[Observable], folder: &Path) -> Result<String, String> {
    let Template { name, kind, axes, source, kernels, .. } = template;
    let has_common_bins = |axis: &&Observable| common.iter().any(|it| it.name == axis.name && it.bins.is_some());
    if let Some(axis) = axes.iter().filter(|axis| *kind != Kind::Kde && axis.bins.is_none()).find(has_common_bins) {
        return Err(format!(
            "in a file the template `{name}` would take the bins of the observable `{}`; give that axis its own",
            axis.name
        ));
    }
    let source = match source {
        Some(Source::Contents(contents)) => ("contents", Some(numbers(contents))),
        Some(Source::Files(paths)) => ("file", Some(ways_to(paths, folder)?)),
        _ => {
            return Err(format!(
                "the template `{name}` is made from a table in memory; write that to a file and use it"
            ));
        }
    };
    let own = pairs([
        ("kind", Some(quoted(kind.name()))),
        ("axes", own_observables(axes, common)),
        source,
        ("bandwidth", kernels.bandwidth.as_ref().map(numbers)),
        ("adaptive", kernels.adaptive.then(|| "true".to_owned())),
        ("mirror", kernels.mirror.then(|| "true".to_owned())),
    ]);
    Ok(section(&["templates", name], [own, keys(&template.keys)].concat()))
}

impl Model {
    /// Writes a model file that has the same likelihood, with today's starts. See [`fitted`](Self::fitted).
    ///
    /// The file refers to those of templates, and for a secret to the model file that has it. Shapes of your own must
    /// be added again after reading.
    ///
    /// # Errors
    /// If it cannot be written, or a secret or the sample of a kernel estimate is not in a file.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        let failed = |cause: String| Error::Unsuitable(format!("cannot save the model as {}: {cause}", path.display()));
        let text = self.text(path).map_err(failed)?;
        // What the reader would refuse, such as too large a file, must show now.
        let file = hadrix_config::File::new(&text, "the model");
        let file = file.map_err(|_| failed("it is larger than a model file may be".to_owned()))?;
        file.root().map_err(|error| failed(format!("a model file needs a different name for each part: {error}")))?;
        hadrix_files::write(path, text.as_bytes()).map_err(|error| Error::Unsuitable(error.to_string()))
    }

    fn text(&self, path: &Path) -> Result<String, String> {
        let ((builder, categories), folder) = (&*self.source, path.with_file_name("."));
        let definitions = builder.definitions.iter().map(|(name, _, written)| (name.clone(), Some(formula(written))));
        let mut text = section(&["observables"], observables(&builder.observables));
        text += &section(&["parameters"], self.parameters.iter().map(parameter).collect());
        text += &section(&["define"], definitions.collect());
        for one in &builder.templates {
            text += &template(one, &builder.observables, &folder)?;
        }
        for decay in &builder.decays {
            text += &super::decays::text(decay, &folder)?;
        }
        text += &section(&["fit"], keys(&builder.keys));
        for category in categories {
            let own = pairs([
                ("when", category.when.as_ref().map(formula)),
                ("observables", own_observables(&category.observables, &builder.observables)),
            ]);
            text += &section(&["categories", &category.name], [own, keys(&category.keys)].concat());
        }
        text.extend(builder.constraints.iter().map(constraint));
        if let Some(blinding) = &builder.blinding {
            let keeper =
                blinding.keeper.as_deref().ok_or("its secret is in no model file, and would have to be written")?;
            if hadrix_files::same_file(keeper, path) {
                return Err("that file has the secret, which would be lost".to_owned());
            }
            let scales = blinding.scales.iter().map(|(name, scale)| (name.clone(), Some(number(*scale))));
            let keys =
                pairs([("secret_from", Some(way_to(keeper, &folder)?)), ("scales", Some(inline(scales.collect())))]);
            text += &section(&["blinding"], keys);
        }
        Ok(text.trim_start().to_owned())
    }
}
