//! What becomes of the rows of a table.

use std::ops::Add;

use crate::model::Channel;
use crate::report::count;

/// What became of the rows of a table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Selection {
    /// All of them.
    pub rows: usize,
    /// Those that are in no category.
    pub uncategorised: usize,
    /// Those that fail the cut.
    pub cut: usize,
    /// Those that do not fail the cut, and lie outside the range of an observable or a Dalitz plot, or in a veto.
    pub outside: usize,
    /// Those of them that are within the ranges, but beyond the kinematic boundary of a Dalitz plot.
    pub unphysical: usize,
    /// The rest, which are fitted.
    pub events: usize,
}

/// What is to become of a row, from the best to the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u8)]
pub(crate) enum Fate {
    Fitted,
    Outside,
    Unphysical,
    /// It fails the cut and nothing else.
    Cut,
    /// It fails the cut, and would not be fitted without it either.
    CutAnyway,
    /// It is not in the category, and nothing else excludes it.
    Other,
    OtherAnyway,
    /// The cut or an observable rests on a NaN, or a condition is not finite, and nothing else excludes the row.
    Doubtful,
}

impl Fate {
    /// In the order of their numbers.
    pub const ALL: [Self; 8] = [
        Self::Fitted,
        Self::Outside,
        Self::Unphysical,
        Self::Cut,
        Self::CutAnyway,
        Self::Other,
        Self::OtherAnyway,
        Self::Doubtful,
    ];
}

/// How many rows have each fate.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tally([usize; Fate::ALL.len()]);

impl FromIterator<Fate> for Tally {
    fn from_iter<I: IntoIterator<Item = Fate>>(fates: I) -> Self {
        let mut tally = Self::default();
        fates.into_iter().for_each(|fate| tally.0[fate as usize] += 1);
        tally
    }
}

impl Add for Tally {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|fate| self.0[fate] + other.0[fate]))
    }
}

impl Tally {
    /// Whether the cut or the category removes any row that lies within the ranges.
    pub fn cuts_within_ranges(self) -> bool {
        self.0[Fate::Cut as usize] + self.0[Fate::Other as usize] != 0
    }

    pub fn of_all(self) -> Selection {
        let [events, outside, unphysical, cut, cut_anyway, other, other_anyway, _] = self.0;
        Selection {
            rows: self.0.iter().sum(),
            uncategorised: other + other_anyway,
            cut: cut + cut_anyway,
            outside: outside + unphysical,
            unphysical,
            events,
        }
    }

    /// Of just the rows that are in the category.
    pub fn of_category(self) -> Selection {
        let all = self.of_all();
        Selection { rows: all.rows - all.uncategorised, uncategorised: 0, ..all }
    }
}

impl Selection {
    /// A line for the rows that fail the cut, and one for those outside the ranges unless no row gets that far.
    pub(crate) fn describe(&self, model: &Channel) -> String {
        let rows = |number: usize, noun: &str, verb: &str| match number {
            0 => format!("no {noun} {verb}s"),
            1 => format!("1 {noun} {verb}s"),
            _ if number == self.rows => format!("all {} {verb}", count(number, noun)),
            _ => format!("{} {verb}", count(number, noun)),
        };
        let cut = model.cut.as_ref().map(|cut| {
            let text = cut.text().lines().map(str::trim).collect::<Vec<_>>().join(" ");
            format!("{} the cut `{}`", rows(self.cut, "row", "fail"), text.trim())
        });
        let ranges = model.observables.iter().map(|observable| observable.describe());
        let plots = model.plots().map(|decay| format!("the Dalitz plot of `{}`", decay.name));
        let vetoes = model.decays.iter().any(|decay| decay.veto.is_some()).then(|| "or in a veto".to_owned());
        let ranges = ranges.chain(plots).chain(vetoes);
        let outside = rows(self.outside, if self.cut == 0 { "row" } else { "other row" }, "lie");
        let outside = format!("{outside} outside {}", ranges.collect::<Vec<_>>().join(", "));
        cut.into_iter().chain((self.cut < self.rows).then_some(outside)).collect::<Vec<_>>().join("\n")
    }
}
