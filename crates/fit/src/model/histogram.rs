//! Takes ROOT's histograms as binned data, and as templates.

use std::path::Path;

use hadrix_tables::{Histogram, Location, Table};

use super::builder::check_bins;
use super::formula::Written;
use super::read::as_paths;
use super::{Channel, Content, Cost, Model, Observable};
use crate::Error;
use crate::report::significant;

/// The columns that stand for a histogram's bins. A model is unlikely to declare these names.
const COUNTS: &str = "bin content";
const ERROR: &str = "bin error";
/// Edges are the same if they differ by less than this share of a bin, as those that were `float`s do.
const SAME_EDGE: f64 = 1e-4;

/// The sum of some histograms, in the bins of a model.
pub(super) struct Binned {
    pub edges: Vec<Vec<f64>>,
    pub contents: Vec<f64>,
    variances: Vec<f64>,
}

/// Where `x` is among `edges`.
fn place_of(edges: &[f64], x: f64, axis: &str) -> Result<usize, String> {
    let above = edges.partition_point(|&edge| edge < x).clamp(1, edges.len() - 1);
    let is_at = |at: &usize| (edges[*at] - x).abs() <= SAME_EDGE * (edges[above] - edges[above - 1]);
    [above - 1, above].into_iter().find(is_at).ok_or_else(|| {
        let [x, first, low, high, last] =
            [x, edges[0], edges[above - 1], edges[above], edges[edges.len() - 1]].map(|it| significant(it, 9));
        format!(
            "`{axis}` has an edge at {x}, but the histogram has none there; it runs from {first} to {last}, and its \
             nearest bin from {low} to {high}"
        )
    })
}

/// The edges of `axis`, or without those the histogram's within its range.
fn edges_for(axis: &Observable, theirs: &[f64]) -> Result<Vec<f64>, String> {
    if let Some(edges) = axis.bin_edges() {
        return Ok(edges);
    }
    let (mut edges, ends) = (theirs.to_vec(), axis.intervals.as_flattened());
    let places = ends.iter().map(|&end| place_of(theirs, end, &axis.name)).collect::<Result<Vec<_>, _>>()?;
    places.iter().zip(ends).for_each(|(&at, &end)| edges[at] = end);
    Ok(edges[places[0]..=places[places.len() - 1]].to_vec())
}

impl Binned {
    /// `None` if the first path is no histogram.
    pub fn read(paths: &[&Path], axes: &[Observable]) -> Result<Option<Self>, Error> {
        let mut sum = None::<Self>;
        for location in Location::expand(paths)? {
            let refuse = |fault: String| Error::Unsuitable(format!("{location}: {fault}"));
            let Some(histogram) = Histogram::read(&location)? else {
                return sum.map_or(Ok(None), |_| Err(refuse("it is no histogram, unlike the files before it".into())));
            };
            if histogram.edges.len() != axes.len() {
                let names: Vec<String> = axes.iter().map(|axis| format!("`{}`", axis.name)).collect();
                let (dimensions, names) = (histogram.edges.len(), names.join(", "));
                return Err(refuse(format!("it is a TH{dimensions}, but must have one axis for each of {names}")));
            }
            let sum = match &mut sum {
                Some(sum) => sum,
                None => sum.insert(Self::empty(axes, &histogram).map_err(refuse)?),
            };
            sum.add(axes, &histogram).map_err(refuse)?;
        }
        Ok(sum)
    }

    fn empty(axes: &[Observable], like: &Histogram) -> Result<Self, String> {
        let edges = axes.iter().zip(&like.edges).map(|(axis, theirs)| edges_for(axis, theirs));
        let edges = edges.collect::<Result<Vec<_>, _>>()?;
        // Bins that are finer than the histogram's are refused when it is added.
        let count = edges.iter().map(|edges| edges.len() - 1).product::<usize>().min(like.contents.len());
        Ok(Self { edges, contents: vec![0.0; count], variances: vec![0.0; count] })
    }

    fn add(&mut self, axes: &[Observable], histogram: &Histogram) -> Result<(), String> {
        let mut places = Vec::new();
        for ((axis, ours), theirs) in axes.iter().zip(&self.edges).zip(&histogram.edges) {
            let found = ours.iter().map(|&edge| place_of(theirs, edge, &axis.name)).collect::<Result<Vec<_>, _>>()?;
            if found.len() < 2 || !found.is_sorted_by(|a, b| a < b) {
                return Err(format!("`{}` has a bin that is narrower than the histogram's", axis.name));
            }
            places.push((found, theirs.len() - 1));
        }
        let our_bin = |theirs: usize| {
            let along = |(bin, stride, rest): (usize, usize, usize), (found, bins): &(Vec<usize>, usize)| {
                let ours = found.partition_point(|&edge| edge <= rest % bins).checked_sub(1)?;
                (ours + 1 < found.len()).then_some((bin + stride * ours, stride * (found.len() - 1), rest / bins))
            };
            places.iter().try_fold((0, 1, theirs), along).map(|(bin, ..)| bin)
        };
        for (theirs, ours) in (0..histogram.contents.len()).filter_map(|theirs| Some((theirs, our_bin(theirs)?))) {
            self.contents[ours] += histogram.contents[theirs];
            self.variances[ours] += histogram.variances[theirs];
        }
        Ok(())
    }

    fn is_weighted(&self) -> bool {
        let is_plain = |(&content, &variance): (&f64, &f64)| {
            content.fract() == 0.0 && (variance - content).abs() <= 1e-6 * content
        };
        !self.contents.iter().zip(&self.variances).all(is_plain)
    }

    /// A row for each bin.
    fn table(self, axes: &[Observable]) -> Result<Table, Error> {
        let (mut table, mut stride) = (Table::new(), 1);
        for (axis, edges) in axes.iter().zip(&self.edges) {
            let bins = (0..self.contents.len()).map(|bin| bin / stride % (edges.len() - 1));
            table = table.with(&axis.name, bins.map(|bin| edges[bin].midpoint(edges[bin + 1])).collect())?;
            stride *= edges.len() - 1;
        }
        Ok(table.with(COUNTS, self.contents)?.with(ERROR, self.variances.iter().map(|it| it.sqrt()).collect())?)
    }
}

impl Channel {
    /// The table of these files, if [`Model::for_data`] has found them to be histograms.
    pub(super) fn read_histograms(&self, paths: &[&Path]) -> Result<Option<Table>, Error> {
        if !matches!(&self.content, Content::Counts(counts) if counts.text() == format!("`{COUNTS}`")) {
            return Ok(None);
        }
        Binned::read(paths, &self.observables)?.map(|binned| binned.table(&self.observables)).transpose()
    }

    /// Whether it takes each row of a table for one event.
    pub(super) fn fits_events(&self) -> bool {
        matches!(self.content, Content::OneEvent | Content::Weight(_))
    }
}

impl Model {
    /// The model for these files, as the data of these categories, or of all if none is named. It stays as it is unless
    /// they are histograms. Then their axes are its observables, in order, and its cost is binned.
    ///
    /// A model that has a binned cost keeps it and its bins, and any other takes the histograms' bins.
    ///
    /// # Errors
    /// If a range or a bin does not end at an edge of the histograms, or the model has a cut or a weight.
    pub fn for_data(self, categories: &[&str], paths: &[impl AsRef<Path>]) -> Result<Self, Error> {
        self.for_paths(categories, &as_paths(paths))
    }

    fn for_paths(mut self, categories: &[&str], paths: &[&Path]) -> Result<Self, Error> {
        let indices = self.indices_of(categories)?;
        let channel = &mut self.channels[indices[0]];
        let own = |axis: &Observable| Observable {
            bins: axis.bins.clone().filter(|_| channel.cost.has_bins()),
            ..axis.clone()
        };
        let axes: Vec<Observable> = channel.observables.iter().map(own).collect();
        let Some(binned) = (if channel.fits_events() { Binned::read(paths, &axes)? } else { None }) else {
            return Ok(self);
        };
        if indices.len() > 1 {
            let message = "a histogram is the data of one category; give each its own, as CATEGORY=FILE:HISTOGRAM";
            return Err(Error::Unsuitable(message.to_owned()));
        } else if let Some(formula) = channel.cut.iter().chain(channel.extras().map(|extra| extra.1)).next() {
            return Err(formula.error("the data are a histogram, which cannot be cut or weighted", Some("remove this")));
        } else if binned.is_weighted() && channel.cost == Cost::Pearson {
            return Err(channel
                .place
                .error("Pearson's chi-square needs plain counts, but the histogram is weighted", None));
        }
        if channel.sources.iter().any(Option::is_some) {
            self.notes
                .push(channel.about("the histogram's axes are taken for the observables, without `from`".to_owned()));
        }
        let column = |name| Written::code("the histogram", format!("`{name}`")).parse();
        *channel = Channel {
            when: None,
            cost: if channel.cost.has_bins() { channel.cost } else { Cost::Binned },
            content: Content::Counts(column(COUNTS)?),
            error: binned.is_weighted().then(|| column(ERROR)).transpose()?,
            observables: axes.into_iter().zip(binned.edges).map(|(axis, edges)| axis.edges(edges)).collect(),
            ..channel.clone().for_generated()
        };
        channel.observables.iter().try_for_each(Observable::check)?;
        check_bins(channel)?;
        Ok(self)
    }
}
