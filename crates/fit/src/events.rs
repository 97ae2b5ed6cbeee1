//! Chooses the rows that a fit uses, and counts the others.

use std::borrow::Cow;
use std::collections::HashMap;

use hadrix_expr::{Comparison, Graph, Node, Op, Program};
use hadrix_tables::{Column, Table};

use crate::names::Names;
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

/// Where a condition rests on a NaN, by Kleene's logic: `false and unknown` is false, and `isnan` is always known.
fn undecided(graph: &mut Graph, condition: Node) -> Node {
    let mut unknown: HashMap<Node, Node> = HashMap::new();
    for node in graph.schedule(&[condition]) {
        let (op, is_boolean) = (graph.op(node), graph.is_boolean(node));
        let doubt = graph.build(|builder| {
            let of = |node| builder.expr(unknown[&node]);
            let never = builder.number(0.0).greater_than(0.0);
            let either = op.operands().fold(never, |any, operand| any.or(of(operand)));
            let settles = |operand, outcome: bool| {
                (!of(operand)).and(if outcome { builder.expr(operand) } else { !builder.expr(operand) })
            };
            let this = builder.expr(node);
            match op {
                Op::Compare(Comparison::NotEqual, a, b) if a == b => never,
                Op::And(a, b) => either.and(!settles(a, false).or(settles(b, false))),
                Op::Or(a, b) => either.and(!settles(a, true).or(settles(b, true))),
                Op::Select(condition, a, b) => of(condition).or(builder.expr(condition).select(of(a), of(b))),
                _ if is_boolean => either,
                _ => either.or(this.compare(Comparison::NotEqual, this)),
            }
            .node()
        });
        unknown.insert(node, doubt);
    }
    unknown[&condition]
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

impl Selector<'_> {
    fn run(&self, outputs: &[Node], sink: impl FnMut(usize, usize, &[f64])) -> Result<(), Error> {
        let columns: Vec<_> = self.columns.iter().map(|name| numbers(self.table, name)).collect();
        let columns: Vec<_> = columns.iter().map(|values| hadrix_expr::Column::F64(values)).collect();
        let program = Program::compile(&self.graph, outputs);
        let run = program.run(&mut program.workspace(), self.table.rows(), &columns, &[], sink);
        run.map_err(|error| Error::Unsuitable(error.to_string()))
    }

    /// The error for the first doubtful row. `suspects` are the named values that must be numbers.
    fn blame(&self, fates: &[Fate], row: usize, suspects: &[(&str, Node)]) -> Result<Error, Error> {
        let mut values = vec![0.0; suspects.len()];
        self.run(&suspects.iter().map(|suspect| suspect.1).collect::<Vec<_>>(), |output, first, block| {
            if let Some(&value) = row.checked_sub(first).and_then(|index| block.get(index)) {
                values[output] = value;
            }
        })?;
        let worst = values
            .iter()
            .position(|value| value.is_nan())
            .or_else(|| values.iter().position(|value| value.is_infinite()));
        let others = match fates.iter().filter(|&&fate| fate == Fate::Doubtful).count() - 1 {
            0 => String::new(),
            more => format!(" ({} with such a problem)", crate::report::count(more, "more row")),
        };
        let (name, problem, advice) = match worst.map(|index| (suspects[index].0, values[index])) {
            Some((name, value)) if value.is_nan() => {
                (name, "is NaN or missing", format!("to leave such rows out, put `not isnan({name})` in the cut"))
            }
            Some((name, _)) => (name, "is infinite", format!("to leave such rows out, limit `{name}` in the cut")),
            None => ("cut", "compares a NaN", "leave such rows out with a further condition".to_owned()),
        };
        Ok(Error::BadValue {
            place: self.table.place(row),
            name: name.to_owned(),
            problem: format!("{problem}{others}"),
            advice,
        })
    }

    fn nothing_left(&self, model: &Model, observables: &[Node], selection: Selection) -> Result<Error, Error> {
        let mut extremes = vec![[f64::INFINITY, f64::NEG_INFINITY]; observables.len()];
        self.run(observables, |output, _, block| {
            extremes[output] = block.iter().fold(extremes[output], |[low, high], &x| [low.min(x), high.max(x)]);
        })?;
        let mut reason = match selection.rows {
            0 => "the data has no rows".to_owned(),
            _ => selection.describe(model),
        };
        for (observable, [least, most]) in model.observables.iter().zip(extremes) {
            let [low, high] = observable.range;
            if least <= most && (most < low || least >= high) {
                reason += &format!("; `{}` runs from {least} to {most} in the data", observable.name);
            }
        }
        Ok(Error::NoEvents(reason))
    }
}

impl Selection {
    /// Such as ``of 10 rows, 2 fail the cut `q > 0` and 3 lie outside 0 <= x < 1``.
    pub(crate) fn describe(&self, model: &Model) -> String {
        use crate::report::{count, grouped};
        let ranges = model.observables.iter().map(|it| format!("{} <= {} < {}", it.range[0], it.name, it.range[1]));
        let cut = model.cut.as_ref().map(|cut| {
            format!(
                "{} fail the cut `{}` and ",
                grouped(self.cut),
                cut.text().split_whitespace().collect::<Vec<_>>().join(" ")
            )
        });
        let ranges = ranges.collect::<Vec<_>>().join(", ");
        format!(
            "of {}, {}{} lie outside {ranges}",
            count(self.rows, "row"),
            cut.unwrap_or_default(),
            grouped(self.outside)
        )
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
        let conditions: Vec<Node> = conditions.iter().map(|name| names.column(&mut graph, name)).collect();
        let doubts: Vec<Node> = [passes].iter().chain(&observables).map(|&node| undecided(&mut graph, node)).collect();
        let fate = graph.build(|builder| {
            let is_cut = (!builder.expr(doubts[0])).and(!builder.expr(passes));
            let never = builder.number(0.0).greater_than(0.0);
            let outside = observables.iter().zip(&model.observables).fold(never, |any, (&x, observable)| {
                let ([low, high], x) = (observable.range, builder.expr(x));
                any.or(x.less_than(low)).or(x.compare(Comparison::GreaterOrEqual, high))
            });
            let unusable = conditions.iter().map(|&node| !builder.expr(node).abs().less_than(f64::INFINITY));
            let doubtful =
                doubts.iter().map(|&node| builder.expr(node)).chain(unusable).fold(never, |any, one| any.or(one));
            is_cut.select(outside.or(doubtful).select(2.0, 1.0), outside.select(3.0, doubtful.select(4.0, 0.0))).node()
        });

        let selector = Selector { graph, table, columns: names.into_columns() };
        let mut fates = Vec::with_capacity(table.rows());
        let by_code = [Fate::Fitted, Fate::Cut, Fate::CutAnyway, Fate::Outside, Fate::Doubtful];
        selector.run(&[fate], |_, _, codes| fates.extend(codes.iter().map(|&code| by_code[code as usize])))?;
        if let Some(row) = fates.iter().position(|&fate| fate == Fate::Doubtful) {
            let mut selector = selector;
            let columns: Vec<_> =
                (0..selector.columns.len()).map(|index| selector.graph.column(index as u32)).collect();
            let columns = selector.columns.iter().map(String::as_str).zip(columns);
            let computed = model.observables.iter().map(|it| it.name.as_str()).zip(observables);
            return Err(selector.blame(&fates, row, &columns.chain(computed).collect::<Vec<_>>())?);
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
