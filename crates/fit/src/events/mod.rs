//! Chooses the rows that a fit uses, and counts the others.

mod data;
mod doubt;
mod rows;

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

pub use data::Data;
pub(crate) use data::select_all;
use doubt::Doubts;
use hadrix_expr::syntax::Syntax;
use hadrix_expr::{Comparison, Graph, Input, Node, Op, Program};
use hadrix_tables::{Column, Table};
pub(crate) use rows::{Rows, accurate_sum};

use crate::Error;
use crate::model::{Channel, Content};
use crate::names::Names;
use crate::report::{count, significant};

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
    /// Those that do not fail the cut, and lie outside the range of an observable.
    pub outside: usize,
    /// The rest, which are fitted.
    pub events: usize,
}

/// The chosen rows.
#[derive(Debug)]
pub(crate) struct Events {
    /// The observables, the columns that the model is conditional on, and the channel's extras.
    pub rows: Arc<Rows>,
    /// For a category, of the rows that are in it.
    pub selection: Selection,
    /// The number of events that they stand for, and its variance.
    pub weight: f64,
    pub variance: f64,
    /// Whether the cut or the category removes any row that lies within the ranges.
    pub cut_within_ranges: bool,
    /// Where the extras start among the columns.
    first_extra: usize,
}

/// A column that `require_table` has found, as numbers.
pub(crate) fn numbers<'a>(table: &'a Table, name: &str) -> Cow<'a, [f64]> {
    match table.column(name) {
        Some(Column::Numbers(values)) => Cow::Borrowed(values),
        Some(Column::Booleans(values)) => values.iter().map(|&value| f64::from(value)).collect(),
        Some(Column::Text(codes)) => codes.iter().map(|&code| f64::from(code)).collect(),
        _ => vec![f64::NAN; table.rows()].into(),
    }
}

/// What is to become of a row, from the best to the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u8)]
pub(crate) enum Fate {
    Fitted,
    Outside,
    /// It fails the cut and nothing else.
    Cut,
    /// It fails the cut, and would not be fitted without it either.
    CutAnyway,
    /// It is not in the category.
    Other,
    /// The cut or an observable rests on a NaN, or a condition is not finite, and nothing else excludes the row.
    Doubtful,
}

struct Selector<'a> {
    graph: Graph,
    table: &'a Table,
    columns: Vec<String>,
}

/// `name` as a formula must have it.
fn spelling(name: &str) -> String {
    let is_plain = hadrix_expr::parse(name).is_ok_and(|ast| matches!(ast.syntax(), Syntax::Name(word) if word == name));
    if is_plain { name.to_owned() } else { format!("`{name}`") }
}

impl Selector<'_> {
    fn run(&self, outputs: &[Node], sink: impl FnMut(usize, usize, &[f64])) -> Result<(), Error> {
        self.run_on(0..self.table.rows(), outputs, sink)
    }

    fn run_on(
        &self,
        rows: Range<usize>,
        outputs: &[Node],
        sink: impl FnMut(usize, usize, &[f64]),
    ) -> Result<(), Error> {
        let columns: Vec<_> = self.columns.iter().map(|name| numbers(self.table, name)).collect();
        let columns: Vec<_> = columns.iter().map(|values| hadrix_expr::Column::F64(&values[rows.clone()])).collect();
        let program = Program::compile(&self.graph, outputs);
        let run = program.run(&mut program.workspace(), rows.len(), &columns, &[], sink);
        run.map_err(|error| Error::Unsuitable(error.to_string()))
    }

    /// The error for the first doubtful row. `suspects` are the values that must be numbers: the first `named` of
    /// them have names in formulas.
    fn blame(
        &self,
        fates: &[Fate],
        row: usize,
        doubts: &Doubts,
        suspects: &[(&str, Node)],
        named: usize,
    ) -> Result<Error, Error> {
        let (nodes, mut values) = (doubts.nodes(), HashMap::new());
        self.run_on(row..row + 1, &nodes, |output, _, block| values.extend([(nodes[output], block[0])]))?;
        let leave_out = |name| format!("to leave such rows out, add this to the cut: not isnan({})", spelling(name));
        let fault = |(index, &(name, root)): (usize, &(_, Node))| {
            let Some(origin) = doubts.origin(&self.graph, root, &values) else {
                let advice = format!("to leave such rows out, limit `{name}` in the cut");
                return values[&root].is_infinite().then_some((name, "is infinite", advice));
            };
            Some(match self.graph.op(origin) {
                Op::Input(Input::Column(column)) => {
                    let name = self.columns[column as usize].as_str();
                    (name, "is NaN or missing", leave_out(name))
                }
                _ if index < named => (name, "is computed to be NaN", leave_out(name)),
                _ => {
                    let advice = "leave such rows out with a further condition".to_owned();
                    (name, "computes a NaN, as the root of a negative number is", advice)
                }
            })
        };
        let (name, problem, advice) = suspects.iter().enumerate().find_map(fault).expect("the row is doubtful");
        let others = match fates.iter().filter(|&&fate| fate == Fate::Doubtful).count() - 1 {
            0 => String::new(),
            more => format!(" ({} with such a problem)", count(more, "more row")),
        };
        Ok(Error::BadValue {
            place: self.table.place(row),
            name: name.to_owned(),
            problem: format!("{problem}{others}"),
            advice,
        })
    }

    fn nothing_left(&self, model: &Channel, observables: &[Node], selection: Selection) -> Result<Error, Error> {
        if selection.rows == 0 {
            return Ok(Error::NoEvents("the data has no rows".to_owned()));
        }
        let mut extremes = vec![[f64::INFINITY, f64::NEG_INFINITY]; observables.len()];
        self.run(observables, |output, _, block| {
            extremes[output] = block.iter().fold(extremes[output], |[low, high], &x| [low.min(x), high.max(x)]);
        })?;
        let reason = selection.describe(model).replace('\n', ", and ");
        let missed = model.observables.iter().zip(extremes).find(|(observable, [least, most])| {
            least <= most && (*most < observable.range[0] || *least >= observable.range[1])
        });
        Ok(Error::NoEvents(match (missed, &model.cut) {
            (Some((observable, ends)), _) => {
                let (name, [least, most]) = (&observable.name, ends.map(|end| significant(end, 7)));
                observable.place.annotate(format!("{reason}; `{name}` runs from {least} to {most} in the data"))
            }
            (None, Some(cut)) if selection.cut != 0 => cut.place(cut.ast.span()).annotate(reason),
            (None, _) => model.observables[0].place.annotate(reason),
        }))
    }
}

impl Selection {
    fn of<'a>(fates: impl IntoIterator<Item = &'a Fate>) -> Self {
        let mut tally = [0; Fate::Doubtful as usize + 1];
        fates.into_iter().for_each(|&fate| tally[fate as usize] += 1);
        let [events, outside, cut, cut_anyway, uncategorised, _] = tally;
        Self { rows: tally.iter().sum(), uncategorised, cut: cut + cut_anyway, outside, events }
    }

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
        let outside = rows(self.outside, if self.cut == 0 { "row" } else { "other row" }, "lie");
        let outside = format!("{outside} outside {}", ranges.collect::<Vec<_>>().join(", "));
        cut.into_iter().chain((self.cut < self.rows).then_some(outside)).collect::<Vec<_>>().join("\n")
    }
}

impl Events {
    /// Also returns what becomes of each row.
    ///
    /// # Errors
    /// If a NaN would decide whether a row is used or would be fitted, or no row is left unless that `may_be_empty`.
    pub fn select(
        model: &Channel,
        table: &Table,
        conditions: &[String],
        may_be_empty: bool,
    ) -> Result<(Self, Vec<Fate>), Error> {
        let mut graph = Graph::new();
        let mut names = Names::for_rows(model, table, &mut graph)?;
        let observables = names.observables();
        let [belongs, passes] = [&model.when, &model.cut].map(|condition| match condition {
            Some(formula) => graph.lower_condition(&formula.ast, &mut names).map_err(|error| formula.locate(&error)),
            None => Ok(graph.truth(true)),
        });
        let (belongs, passes) = (belongs?, passes?);
        let labels = model.observable_names().chain(conditions.iter().map(String::as_str));
        let labels = labels.chain(model.extras().map(|(key, _)| key)).chain(["cut", "when"]);
        let mut others: Vec<Node> = conditions.iter().map(|name| names.column(&mut graph, name)).collect();
        let first_extra = observables.len() + others.len();
        for (_, formula) in model.extras() {
            others.push(graph.lower_real(&formula.ast, &mut names).map_err(|error| formula.locate(&error))?);
        }
        let needed = [&observables[..], &others, &[passes, belongs]].concat();
        let doubts = Doubts::new(&mut graph, &needed);
        let fate = graph.build(|builder| {
            let [is_other, is_cut] =
                [belongs, passes].map(|holds| (!builder.expr(doubts.of(holds))).and(!builder.expr(holds)));
            let never = builder.number(0.0).greater_than(0.0);
            let outside = observables.iter().zip(&model.observables).fold(never, |any, (&x, observable)| {
                let x = builder.expr(x);
                let misses = |&[low, high]: &[f64; 2]| x.less_than(low).or(x.compare(Comparison::GreaterOrEqual, high));
                any.or(observable.intervals.iter().map(misses).fold(!never, |all, one| all.and(one)))
            });
            let unusable = others.iter().map(|&node| !builder.expr(node).abs().less_than(f64::INFINITY));
            let unknown = needed.iter().map(|&node| builder.expr(doubts.of(node)));
            let doubtful = unknown.chain(unusable).fold(never, |any, one| any.or(one));
            let own =
                is_cut.select(outside.or(doubtful).select(3.0, 2.0), outside.select(1.0, doubtful.select(5.0, 0.0)));
            is_other.select(outside.or(is_cut).select(4.0, 6.0), own).node()
        });

        let selector = Selector { graph, table, columns: names.into_columns() };
        let (mut fates, mut cut_within_ranges) = (Vec::with_capacity(table.rows()), false);
        let by_code =
            [Fate::Fitted, Fate::Outside, Fate::Cut, Fate::CutAnyway, Fate::Other, Fate::Doubtful, Fate::Other];
        selector.run(&[fate], |_, _, codes| {
            cut_within_ranges |= codes.iter().any(|&code| code == 2.0 || code == 6.0);
            fates.extend(codes.iter().map(|&code| by_code[code as usize]));
        })?;
        if let Some(row) = fates.iter().position(|&fate| fate == Fate::Doubtful) {
            let suspects: Vec<_> = labels.zip(needed).collect();
            return Err(selector.blame(&fates, row, &doubts, &suspects, first_extra)?);
        }
        let selection = Selection::of(fates.iter().filter(|&&fate| fate != Fate::Other));
        if selection.events == 0 && !may_be_empty {
            return Err(selector.nothing_left(model, &observables, selection)?);
        }

        let outputs = [observables, others].concat();
        let mut values = vec![0.0; outputs.len() * selection.events];
        let mut next: Vec<usize> = (0..outputs.len()).map(|column| column * selection.events).collect();
        selector.run(&outputs, |output, first, block| {
            for (&value, _) in block.iter().zip(&fates[first..]).filter(|(_, fate)| **fate == Fate::Fitted) {
                values[next[output]] = value;
                next[output] += 1;
            }
        })?;
        let events = Self { selection, cut_within_ranges, ..Self::of(model, Rows::new(values, outputs.len())) };
        if let Some((event, name, problem, advice)) = events.bad_extra(model) {
            let row = (0..fates.len()).filter(|&row| fates[row] == Fate::Fitted).nth(event).unwrap_or(0);
            return Err(Error::BadValue {
                place: table.place(row),
                name: name.to_owned(),
                problem,
                advice: advice.to_owned(),
            });
        }
        Ok((events, fates))
    }

    /// All of `rows`, which end with the channel's extras.
    pub fn of(model: &Channel, rows: Rows) -> Self {
        let (count, first_extra) = (rows.len(), rows.columns().len() - model.extras().count());
        let selection = Selection { rows: count, events: count, ..Selection::default() };
        let events =
            Self { rows: rows.into(), selection, weight: 0.0, variance: 0.0, cut_within_ranges: false, first_extra };
        let [weight, variance] = match model.content {
            Content::OneEvent | Content::Value(_) => [count as f64; 2],
            _ => [0, 1].map(|which| accurate_sum(events.contents(model).map(|pair| pair[which]))),
        };
        Self { weight, variance, ..events }
    }

    /// The first event whose counts or error cannot be: the key, what is wrong, and what to do.
    fn bad_extra(&self, model: &Channel) -> Option<(usize, &'static str, String, &'static str)> {
        let (name, column, is_bad, advice): (_, _, fn(&f64) -> bool, _) = match (&model.content, &self.extras()[..]) {
            (Content::Value(_), &[_, errors]) => {
                ("error", errors, |error| *error <= 0.0 || !error.powi(2).is_normal(), "it must be positive")
            }
            (_, &[_, errors]) => ("error", errors, |error| *error < 0.0, "it must not be negative"),
            (Content::Counts(_), &[counts]) => {
                ("counts", counts, |count| *count < 0.0, "counts that are weighted need an `error`")
            }
            _ => return None,
        };
        let event = column.iter().position(is_bad)?;
        Some((event, name, format!("is {}", significant(column[event], 6)), advice))
    }

    /// The number of unweighted events that would be as precise.
    pub fn effective(&self) -> f64 {
        if self.variance > 0.0 { self.weight.powi(2) / self.variance } else { 0.0 }
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn columns(&self) -> Vec<&[f64]> {
        self.rows.columns()
    }

    pub fn extras(&self) -> Vec<&[f64]> {
        self.columns().split_off(self.first_extra)
    }

    /// For each row, the events that it stands for or its value, and the variance of that.
    pub fn contents(&self, model: &Channel) -> impl Iterator<Item = [f64; 2]> + Clone {
        let (extras, is_counts) = (self.extras(), matches!(model.content, Content::Counts(_)));
        (0..self.len()).map(move |row| match extras[..] {
            [contents, errors] => [contents[row], errors[row].powi(2)],
            [counts] if is_counts => [counts[row]; 2],
            [weights] => [weights[row], weights[row].powi(2)],
            _ => [1.0; 2],
        })
    }

    /// The columns of at most `most` events, evenly spread over all.
    pub fn sample(&self, most: usize) -> Vec<Vec<f64>> {
        let stride = self.len().div_ceil(most).max(1);
        self.columns().into_iter().map(|column| column.iter().copied().step_by(stride).collect()).collect()
    }
}
