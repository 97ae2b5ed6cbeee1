//! Chooses the rows that a fit uses, and counts the others.

mod doubt;

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use doubt::Doubts;
use hadrix_expr::syntax::Syntax;
use hadrix_expr::{Comparison, Graph, Input, Node, Op, Program};
use hadrix_tables::{Column, Table};

use crate::names::Names;
use crate::report::{count, significant};
use crate::{Error, Model};

/// What became of the rows of a table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Selection {
    /// All of them.
    pub rows: usize,
    /// Those that fail the cut.
    pub cut: usize,
    /// Those that do not fail the cut, and lie outside the range of an observable.
    pub outside: usize,
    /// The rest, which are fitted.
    pub events: usize,
}

/// The columns of the chosen rows: the observables, and then the columns that the model is conditional on.
#[derive(Debug)]
pub(crate) struct Events {
    /// One column after another.
    pub values: Vec<f64>,
    pub selection: Selection,
    /// Whether the cut removes any row that lies within the ranges.
    pub cut_within_ranges: bool,
}

/// A column that [`Model::require_table`] has found, as numbers.
pub(crate) fn numbers<'a>(table: &'a Table, name: &str) -> Cow<'a, [f64]> {
    match table.column(name) {
        Some(Column::Numbers(values)) => Cow::Borrowed(values),
        Some(Column::Booleans(values)) => values.iter().map(|&value| f64::from(value)).collect(),
        Some(Column::Text(codes)) => codes.iter().map(|&code| f64::from(code)).collect(),
        _ => vec![f64::NAN; table.rows()].into(),
    }
}

/// What is to become of a row.
#[derive(Clone, Copy, PartialEq)]
#[repr(u8)]
enum Fate {
    Fitted,
    /// It fails the cut and nothing else.
    Cut,
    /// It fails the cut, and would not be fitted without it either.
    CutAnyway,
    Outside,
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

    /// The error for the first doubtful row. `suspects` are the named values that must be numbers, the cut last.
    fn blame(&self, fates: &[Fate], row: usize, doubts: &Doubts, suspects: &[(&str, Node)]) -> Result<Error, Error> {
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
                _ if index + 1 < suspects.len() => (name, "is computed to be NaN", leave_out(name)),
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

    fn nothing_left(&self, model: &Model, observables: &[Node], selection: Selection) -> Result<Error, Error> {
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
    /// A line for the rows that fail the cut, and one for those outside the ranges unless no row gets that far.
    pub(crate) fn describe(&self, model: &Model) -> String {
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
        let ranges = model.observables.iter().map(|observable| {
            let [low, high] = observable.range.map(|end| significant(end, 17));
            format!("{low} <= {} < {high}", observable.name)
        });
        let outside = rows(self.outside, if self.cut == 0 { "row" } else { "other row" }, "lie");
        let outside = format!("{outside} outside {}", ranges.collect::<Vec<_>>().join(", "));
        cut.into_iter().chain((self.cut < self.rows).then_some(outside)).collect::<Vec<_>>().join("\n")
    }
}

impl Events {
    /// # Errors
    /// If a NaN would decide whether a row is used or would be fitted, or no row is left.
    pub fn select(model: &Model, table: &Table, conditions: &[String]) -> Result<Self, Error> {
        let mut graph = Graph::new();
        let mut names = Names::for_rows(model, table, &mut graph)?;
        let observables = names.observables();
        let passes = match &model.cut {
            Some(cut) => graph.lower_condition(&cut.ast, &mut names).map_err(|error| cut.locate(&error))?,
            None => graph.truth(true),
        };
        let named = model.observables.iter().map(|observable| &observable.name).chain(conditions).map(String::as_str);
        let conditions: Vec<Node> = conditions.iter().map(|name| names.column(&mut graph, name)).collect();
        let needed = [&observables[..], &conditions, &[passes]].concat();
        let doubts = Doubts::new(&mut graph, &needed);
        let fate = graph.build(|builder| {
            let is_cut = (!builder.expr(doubts.of(passes))).and(!builder.expr(passes));
            let never = builder.number(0.0).greater_than(0.0);
            let outside = observables.iter().zip(&model.observables).fold(never, |any, (&x, observable)| {
                let ([low, high], x) = (observable.range, builder.expr(x));
                any.or(x.less_than(low)).or(x.compare(Comparison::GreaterOrEqual, high))
            });
            let unusable = conditions.iter().map(|&node| !builder.expr(node).abs().less_than(f64::INFINITY));
            let unknown = needed.iter().map(|&node| builder.expr(doubts.of(node)));
            let doubtful = unknown.chain(unusable).fold(never, |any, one| any.or(one));
            is_cut.select(outside.or(doubtful).select(2.0, 1.0), outside.select(3.0, doubtful.select(4.0, 0.0))).node()
        });

        let selector = Selector { graph, table, columns: names.into_columns() };
        let mut fates = Vec::with_capacity(table.rows());
        let by_code = [Fate::Fitted, Fate::Cut, Fate::CutAnyway, Fate::Outside, Fate::Doubtful];
        selector.run(&[fate], |_, _, codes| fates.extend(codes.iter().map(|&code| by_code[code as usize])))?;
        if let Some(row) = fates.iter().position(|&fate| fate == Fate::Doubtful) {
            let suspects: Vec<_> = named.chain(["cut"]).zip(needed).collect();
            return Err(selector.blame(&fates, row, &doubts, &suspects)?);
        }
        let tally = |wanted| fates.iter().filter(|&&fate| fate == wanted).count();
        let selection = Selection {
            rows: table.rows(),
            cut: tally(Fate::Cut) + tally(Fate::CutAnyway),
            outside: tally(Fate::Outside),
            events: tally(Fate::Fitted),
        };
        if selection.events == 0 {
            return Err(selector.nothing_left(model, &observables, selection)?);
        }

        let outputs = [observables, conditions].concat();
        let mut values = vec![0.0; outputs.len() * selection.events];
        let mut next: Vec<usize> = (0..outputs.len()).map(|column| column * selection.events).collect();
        selector.run(&outputs, |output, first, block| {
            for (&value, _) in block.iter().zip(&fates[first..]).filter(|(_, fate)| **fate == Fate::Fitted) {
                values[next[output]] = value;
                next[output] += 1;
            }
        })?;
        Ok(Self { values, selection, cut_within_ranges: fates.contains(&Fate::Cut) })
    }

    pub fn len(&self) -> usize {
        self.selection.events
    }

    pub fn columns(&self) -> Vec<&[f64]> {
        self.values.chunks(self.len()).collect()
    }

    /// The columns of at most `most` events, evenly spread over all.
    pub fn sample(&self, most: usize) -> Vec<Vec<f64>> {
        let stride = self.len().div_ceil(most);
        self.columns().into_iter().map(|column| column.iter().copied().step_by(stride).collect()).collect()
    }
}
