//! A shape that is made from a histogram or a sample, as its user describes it.

use std::path::PathBuf;
use std::sync::Arc;

use hadrix_tables::Table;

use super::formula::Written;
use super::histogram::Binned;
use super::keys::Keys;
use super::read::as_paths;
use super::source::{Source, rows_of};
use super::{Observable, Place, bin_of};
use crate::Error;
use crate::report::{count, grouped};
use crate::shapes::Joint;
use crate::templates::{Histogram, Kernels, MAX_CELLS};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Histogram,
    Interpolated,
    Kde,
}

impl Kind {
    pub const ALL: [Self; 3] = [Self::Histogram, Self::Interpolated, Self::Kde];

    pub fn name(self) -> &'static str {
        match self {
            Self::Histogram => "histogram",
            Self::Interpolated => "interpolated",
            Self::Kde => "kde",
        }
    }
}

/// A shape that is made from a histogram or a sample. Formulas call it by its name, with an argument for each axis.
///
/// ```
/// use hadrix_fit::{Model, Observable, Table, Template};
///
/// let x = Observable::new("x", 0.0, 2.0);
/// let template = Template::histogram("simulated", [x.clone().bins(2)]).contents([30.0, 10.0]);
/// let model = Model::builder().observable(x).template(template).build("simulated(x)")?;
/// assert!((model.density(&Table::new().with("x", vec![0.5])?)?[0] - 0.75).abs() < 1e-12);
/// # Ok::<(), hadrix_fit::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Template {
    pub(super) name: String,
    pub(super) kind: Kind,
    pub(super) axes: Vec<Observable>,
    pub(super) source: Option<Source>,
    /// Only the cut and the weight.
    pub(super) keys: Keys,
    pub(super) kernels: Kernels,
    pub(super) place: Place,
}

impl Template {
    pub(super) fn new(name: impl Into<String>, kind: Kind, axes: impl IntoIterator<Item = Observable>) -> Self {
        let (source, keys, kernels, place) = Default::default();
        Self { name: name.into(), kind, axes: axes.into_iter().collect(), source, keys, kernels, place }
    }

    /// Constant in each bin. The axes need bins. A further argument of a call smooths it.
    pub fn histogram(name: impl Into<String>, axes: impl IntoIterator<Item = Observable>) -> Self {
        Self::new(name, Kind::Histogram, axes)
    }

    /// The same, but linear between the centres of the bins.
    pub fn interpolated(name: impl Into<String>, axes: impl IntoIterator<Item = Observable>) -> Self {
        Self::new(name, Kind::Interpolated, axes)
    }

    /// A kernel estimate: the sum of a Gaussian around each row.
    pub fn kde(name: impl Into<String>, axes: impl IntoIterator<Item = Observable>) -> Self {
        Self::new(name, Kind::Kde, axes)
    }

    /// The contents of its bins, with the first axis running fastest.
    pub fn contents(self, contents: impl Into<Vec<f64>>) -> Self {
        Self { source: Some(Source::Contents(contents.into())), ..self }
    }

    /// Makes it from the rows of these files instead, or from the histograms that they name. An axis without bins
    /// then takes theirs.
    pub fn files(self, paths: impl IntoIterator<Item: Into<PathBuf>>) -> Self {
        Self { source: Some(Source::Files(paths.into_iter().map(Into::into).collect())), ..self }
    }

    /// Or from those of a table.
    pub fn table(self, table: Table) -> Self {
        Self { source: Some(Source::Table(table.into())), ..self }
    }

    /// Takes only the rows for which `condition` holds.
    pub fn cut(mut self, condition: impl Into<String>) -> Self {
        self.keys.cut = Some(Written::code(format!("the cut of `{}`", self.name), condition));
        self
    }

    /// Gives each row a weight.
    pub fn weight(mut self, formula: impl Into<String>) -> Self {
        self.keys.weight = Some(Written::code(format!("the weight of `{}`", self.name), formula));
        self
    }

    /// The width of the kernels along each axis. By default it follows Silverman's rule.
    pub fn bandwidth(mut self, widths: impl Into<Vec<f64>>) -> Self {
        self.kernels.bandwidth = Some(widths.into());
        self
    }

    /// Whether kernels are narrower where rows are dense.
    pub fn adaptive(mut self, adaptive: bool) -> Self {
        self.kernels.adaptive = adaptive;
        self
    }

    /// Whether kernels are reflected at the ends of the axes, as suits a sample that was cut there.
    pub fn mirror(mut self, mirror: bool) -> Self {
        self.kernels.mirror = mirror;
        self
    }

    fn error(&self, fault: &str) -> Error {
        self.place.error(&format!("the template `{}` {fault}", self.name), None)
    }

    /// The values along each axis, and the weights.
    fn rows(&self, definitions: &[(String, Place, Written)], notes: &mut Vec<String>) -> Result<Vec<Vec<f64>>, Error> {
        // A kernel beyond an end reaches into the range.
        let reach = if self.kind == Kind::Kde && !self.kernels.mirror { 1.0 } else { 0.0 };
        let widened = |axis: &Observable| {
            let margin = reach * (axis.range[1] - axis.range[0]);
            axis.over([axis.range[0] - margin, axis.range[1] + margin])
        };
        match &self.source {
            Some(source @ (Source::Files(_) | Source::Table(_))) => {
                rows_of(source, self.axes.iter().map(widened).collect(), &self.keys, definitions, notes)
            }
            _ if self.kind == Kind::Kde => Err(self.error("needs a `file` of rows")),
            _ => Err(self.error("needs `contents`, or a `file` of rows")),
        }
    }

    /// Reads any files. A histogram that was filled from a table has its contents afterwards.
    pub(super) fn load(
        &mut self,
        definitions: &[(String, Place, Written)],
        notes: &mut Vec<String>,
    ) -> Result<Arc<dyn Joint>, Error> {
        let most = if self.kind == Kind::Kde { 3 } else { 6 };
        if !(1..=most).contains(&self.axes.len()) {
            return Err(self.error(&format!("must have 1 to {most} axes")));
        }
        self.axes.iter().try_for_each(Observable::check)?;
        if self.kind == Kind::Kde {
            let ranges: Vec<_> = self.axes.iter().map(|axis| axis.range).collect();
            let estimate = self.kernels.estimate(&self.name, &ranges, &self.rows(definitions, notes)?);
            return Ok(Arc::new(estimate.map_err(|fault| self.error(&fault))?));
        }
        if self.kernels != Kernels::default() {
            return Err(self.error("has keys that only kind = \"kde\" takes"));
        }
        let edges = self.axes.iter().map(|axis| {
            axis.bin_edges().ok_or_else(|| self.error(&format!("needs the `bins` of its axis `{}`", axis.name)))
        });
        let paths = as_paths(self.source.as_ref().map_or(&[], Source::paths));
        let (edges, given) = match (Binned::read(&paths, &self.axes)?, &self.source) {
            (Some(Binned { edges, contents, .. }), _) => (edges, Some(contents)),
            (None, Some(Source::Contents(contents))) => (edges.collect::<Result<_, _>>()?, Some(contents.clone())),
            (None, _) => (edges.collect::<Result<Vec<_>, _>>()?, None),
        };
        if edges.iter().map(|edges| edges.len() as f64 - 1.0).product::<f64>() > MAX_CELLS as f64 {
            return Err(self.error(&format!("has more than {} bins", grouped(MAX_CELLS))));
        }
        let bins = edges.iter().map(|edges| edges.len() - 1).product();
        let contents = match given {
            Some(_) if self.keys.cut.is_some() || self.keys.weight.is_some() => {
                return Err(self.error("has `contents` or a histogram, so it takes no `cut` or `weight`"));
            }
            Some(contents) => contents,
            None => filled(&edges, bins, &self.rows(definitions, notes)?),
        };
        if contents.len() != bins || !contents.iter().all(|content| content.is_finite()) {
            return Err(self.error(&format!("needs a finite content for each of its bins, which are {bins}")));
        }
        let negative = contents.iter().filter(|content| **content < 0.0).count();
        if negative != 0 {
            notes.push(format!("the template `{}` is negative in {}", self.name, count(negative, "bin")));
        }
        if let Some(Source::Table(_)) = self.source {
            (self.source, self.keys) = (Some(Source::Contents(contents.clone())), Keys::default());
        }
        Ok(Arc::new(Histogram::new(&self.name, edges, contents, self.kind == Kind::Interpolated)))
    }
}

fn filled(edges: &[Vec<f64>], count: usize, columns: &[Vec<f64>]) -> Vec<f64> {
    let mut contents = vec![0.0; count];
    for (row, weight) in columns[edges.len()].iter().enumerate() {
        let axes = edges.iter().zip(columns).rev();
        contents[axes.fold(0, |bin, (edges, column)| bin * (edges.len() - 1) + bin_of(edges, column[row]))] += weight;
    }
    contents
}
