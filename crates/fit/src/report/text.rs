//! A result as text for a terminal.

use std::fmt;

use hadrix_plot::words::{significant, table, to_error};

use super::{CategoryResult, CaveatKind, ErrorMethod, Estimate, FitResult, Quantity, count, grouped};
use crate::Cost;

/// With more free parameters than this, only the strongest correlations are listed.
const WIDEST_MATRIX: usize = 14;
const STRONGEST: usize = 20;
/// The minima that are listed.
const LOWEST: usize = 10;

impl CaveatKind {
    /// A few words in capitals, such as `NOT CONVERGED`.
    pub fn headline(self) -> &'static str {
        match self {
            Self::NotConverged => "NOT CONVERGED",
            Self::NotPositiveDefinite => "NO COVARIANCE",
            Self::AtLimit => "PARAMETER AT LIMIT",
            Self::NegativeDensity => "NEGATIVE DENSITY",
            Self::MinosFailed => "MINOS FAILED",
            Self::InexactIntegral => "INEXACT INTEGRAL",
            Self::Discontinuous => "DISCONTINUOUS LIKELIHOOD",
        }
    }
}

/// The value and its error to the error's second digit, or without an error the value alone.
pub(super) fn rounded(value: f64, error: f64) -> [String; 2] {
    if error.is_normal() {
        [value, error].map(|number| to_error(number, error))
    } else {
        [significant(value, 7), String::new()]
    }
}

fn row(parameter: &Estimate) -> [String; 7] {
    let [value, error] = rounded(parameter.value, parameter.error);
    let scale = parameter.minos.iter().flatten().chain([&parameter.error]).map(|offset| offset.abs());
    let scale = if parameter.error.is_normal() { parameter.error } else { scale.fold(0.0, f64::max) };
    let offset = |side: usize| match parameter.minos.map(|offsets| offsets[side]) {
        None => String::new(),
        Some(offset) if offset.is_nan() => "FAILED".to_owned(),
        Some(offset) => format!("{}{}", ["-", "+"][side], to_error(offset.abs(), scale)),
    };
    let limits = match parameter.limits {
        _ if parameter.fixed => "fixed".to_owned(),
        [f64::NEG_INFINITY, f64::INFINITY] => String::new(),
        [low, high] => format!("[{}, {}]", significant(low, 7), significant(high, 7)),
    };
    let notes = [(parameter.at_limit, "AT LIMIT"), (parameter.blinded, "BLINDED")];
    let note = notes.iter().filter(|(applies, _)| *applies).map(|(_, note)| *note).collect::<Vec<_>>().join(", ");
    [parameter.name.clone(), value, error, offset(0), offset(1), limits, note]
}

fn quantities(heading: [&str; 2], quantities: &[Quantity]) -> String {
    let row = |quantity: &Quantity| {
        let cells = if quantity.blinded {
            ["BLINDED".to_owned(), String::new()]
        } else {
            rounded(quantity.value, quantity.error)
        };
        [quantity.name.clone()].into_iter().chain(cells).collect()
    };
    without_empty_columns(&[heading[0], heading[1], "Error"], quantities.iter().map(row).collect())
}

fn without_empty_columns(heading: &[&str], rows: Vec<Vec<String>>) -> String {
    let kept: Vec<usize> =
        (0..heading.len()).filter(|&column| rows.iter().any(|row| !row[column].is_empty())).collect();
    let cells = |row: Vec<String>| kept.iter().map(|&column| row[column].clone()).collect::<Vec<_>>();
    table(kept.iter().map(|&column| heading[column]), 1, rows.into_iter().map(cells))
}

impl CategoryResult {
    /// Such as `extended binned likelihood`.
    fn kind(&self) -> String {
        let cost = match self.cost {
            Cost::Unbinned => "unbinned likelihood",
            Cost::Binned => "binned likelihood",
            Cost::Chi2 => "chi-square",
            Cost::Pearson => "Pearson chi-square",
            Cost::LeastSquares => "least squares",
        };
        format!("{}{cost}", if self.extended { "extended " } else { "" })
    }

    /// What became of its rows, a line for each fact.
    fn facts(&self) -> Vec<String> {
        let [sum, squares] = [self.sum_of_weights, self.sum_of_squared_weights];
        let is_plain = [sum, squares] == [self.selection.events as f64; 2];
        let weights = (!is_plain).then(|| {
            format!("they stand for {} events", rounded(sum, squares.sqrt()).join(" ± ").trim_end_matches(" ± "))
        });
        let bins =
            self.bins.map(|bins| format!("there {} {}", if bins == 1 { "is" } else { "are" }, count(bins, "bin")));
        self.description.lines().map(String::from).chain(weights).chain(bins).collect()
    }

    fn terms_table(&self) -> Option<String> {
        let title = self.name.as_ref().map_or("Term".to_owned(), |name| format!("Term of {name}"));
        let of = if self.ranges.iter().any(|(_, intervals)| intervals.len() > 1) { "the intervals" } else { "range" };
        let heading = if self.extended { format!("Events in {of}") } else { "Share".to_owned() };
        let mut text = (self.extended || self.terms.len() > 1).then(|| quantities([&title, &heading], &self.terms))?;
        if !self.terms_with_gaps.is_empty() {
            text += &format!("\n{}", quantities([&title, "Events with the gaps filled"], &self.terms_with_gaps));
        }
        Some(text)
    }
}

impl FitResult {
    fn heading(&self, f: &mut fmt::Formatter<'_>, verdict: &str) -> fmt::Result {
        let first = &self.categories[0];
        let is_one_kind = self.categories.iter().all(|category| category.kind() == first.kind());
        let kind = match (&first.name, is_one_kind) {
            (None, _) => first.kind()[..1].to_uppercase() + &first.kind()[1..],
            (Some(_), true) => format!("Simultaneous {}", first.kind()),
            (Some(_), false) => "Simultaneous fit".to_owned(),
        };
        writeln!(f, "{kind} {}: {verdict}", self.machine)?;
        writeln!(f, "Events  {} of {}", grouped(self.selection.events), count(self.selection.rows, "row"))?;
        if self.selection.uncategorised != 0 {
            writeln!(f, "        in no category: {}", count(self.selection.uncategorised, "row"))?;
        }
        for category in &self.categories {
            if let Some(name) = &category.name {
                let kind = if is_one_kind { String::new() } else { format!(", {}", category.kind()) };
                writeln!(
                    f,
                    "        {name}: {} of {}{kind}",
                    grouped(category.selection.events),
                    count(category.selection.rows, "row")
                )?;
            }
            let indent = if category.name.is_some() { 12 } else { 8 };
            category.facts().iter().try_for_each(|line| writeln!(f, "{:indent$}{line}", ""))?;
        }
        if self.error_method == ErrorMethod::Sandwich && self.minimum.is_some() {
            writeln!(f, "Errors  by the sandwich estimate, which allows for the weights but takes them as known")?;
        }
        match self.chi2() {
            Some(chi2) => write!(f, "Chi2    {chi2:.6}"),
            None => write!(f, "NLL     {:.6}", self.nll),
        }
    }

    fn other_minima(&self) -> Option<String> {
        let lowest = self.minima.first()?.nll;
        let row = |(minimum, number): (&crate::LocalMinimum, usize)| {
            [number.to_string(), format!("{:.3}", minimum.nll - lowest), grouped(minimum.starts)]
        };
        let more = self.minima.len().saturating_sub(LOWEST);
        let rest = if more == 0 { String::new() } else { format!("and {} more\n", grouped(more)) };
        Some(
            table(["Minimum", "NLL above the lowest", "Starts"], 1, self.minima.iter().zip(1..=LOWEST).map(row))
                + &rest,
        )
    }

    fn correlations(&self) -> Option<String> {
        let covariance = self.covariance.as_ref()?;
        let names: Vec<&str> = self.free().map(|parameter| &*parameter.name).collect();
        let cell = |i, j| {
            Some(covariance.correlation(i, j))
                .filter(|value| value.is_finite())
                .map_or("-".to_owned(), |value| format!("{value:.2}").replace("-0.00", "0.00"))
        };
        if names.len() > WIDEST_MATRIX {
            let pairs = (0..names.len()).flat_map(|i| (0..i).map(move |j| (j, i)));
            let mut pairs: Vec<_> = pairs.filter(|&(i, j)| covariance.correlation(i, j).is_finite()).collect();
            pairs.sort_by(|a, b| {
                covariance.correlation(b.0, b.1).abs().total_cmp(&covariance.correlation(a.0, a.1).abs())
            });
            let rows =
                pairs.into_iter().take(STRONGEST).map(|(i, j)| [names[i].to_owned(), names[j].to_owned(), cell(i, j)]);
            return Some(table(["Strongest", "correlations", ""], 2, rows));
        }
        let (_, columns) = names.split_last().filter(|(_, others)| !others.is_empty())?;
        let row = |i: usize| [names[i].to_owned()].into_iter().chain((0..i).map(move |j| cell(i, j)));
        Some(table(["Correlation"].iter().chain(columns), 1, (1..names.len()).map(row)))
    }
}

impl fmt::Display for FitResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for caveat in &self.caveats {
            writeln!(f, "{}: {}.", caveat.kind.headline(), caveat.message)?;
        }
        for warning in &self.warnings {
            writeln!(f, "Warning: {warning}.")?;
        }
        if !self.caveats.is_empty() || !self.warnings.is_empty() {
            writeln!(f)?;
        }
        let verdict = match (&self.minimum, self.is_valid()) {
            (None, _) => "at the starting values",
            (Some(_), true) => "valid minimum",
            (Some(_), false) => "NOT VALID",
        };
        self.heading(f, verdict)?;
        if self.minimum.is_some() {
            let (calls, time) = (count(self.calls, "call"), significant(1e3 * self.minimize_time.as_secs_f64(), 2));
            let distance = if self.edm.is_normal() {
                format!("about {} above the minimum; ", significant(self.edm, 1))
            } else {
                String::new()
            };
            write!(f, " ({distance}{calls} in {time} ms)")?;
        }
        writeln!(f)?;
        self.goodness.iter().try_for_each(|goodness| writeln!(f, "Quality {goodness}"))?;

        let heading = ["Parameter", "Value", "Error", "Minos -", "Minos +", "Limits", ""];
        let parameters =
            || without_empty_columns(&heading, self.parameters.iter().map(|parameter| row(parameter).into()).collect());
        let tables = [
            (!self.parameters.is_empty()).then(parameters),
            (!self.derived.is_empty()).then(|| quantities(["Derived", "Value"], &self.derived)),
        ];
        let terms = self.categories.iter().map(CategoryResult::terms_table);
        tables
            .into_iter()
            .chain(terms)
            .chain(
                self.categories
                    .iter()
                    .flat_map(|it| it.decays.iter().map(|decay| Some(decay.text(it.name.as_deref())))),
            )
            .chain([self.other_minima(), self.correlations()])
            .flatten()
            .try_for_each(|table| write!(f, "\n{table}"))
    }
}
