//! Evaluates a channel's cut and ranges on the rows of a table, and explains what is wrong with them.

use std::collections::HashMap;
use std::ops::Range;

use hadrix_expr::syntax::Syntax;
use hadrix_expr::{Comparison, Graph, Input, Node, Op, Program};
use hadrix_tables::Table;

use super::doubt::Doubts;
use super::{Fate, Selection, numbers};
use crate::Error;
use crate::model::Channel;
use crate::names::Names;
use crate::report::{count, significant};

pub(super) struct Sorter<'a> {
    graph: Graph,
    table: &'a Table,
    columns: Vec<String>,
    /// The values that must be numbers: the observables, the conditions, the extras, the cut and `when`.
    needed: Vec<Node>,
    labels: Vec<&'a str>,
    observables: usize,
    /// How many of those have names in formulas.
    named: usize,
    doubts: Doubts,
    fate: Node,
}

/// `name` as a formula must have it.
fn spelling(name: &str) -> String {
    let is_plain = hadrix_expr::parse(name).is_ok_and(|ast| matches!(ast.syntax(), Syntax::Name(word) if word == name));
    if is_plain { name.to_owned() } else { format!("`{name}`") }
}

impl<'a> Sorter<'a> {
    /// `texts` starts with the table's dictionary.
    pub fn new(
        model: &'a Channel,
        table: &'a Table,
        texts: &[String],
        conditions: &'a [String],
    ) -> Result<Self, Error> {
        let mut graph = Graph::new();
        let mut names = Names::for_rows(model, table, texts, &mut graph)?;
        let observables = names.observables();
        let [belongs, passes] = [&model.when, &model.cut].map(|condition| match condition {
            Some(formula) => graph.lower_condition(&formula.ast, &mut names).map_err(|error| formula.locate(&error)),
            None => Ok(graph.truth(true)),
        });
        let (belongs, passes) = (belongs?, passes?);
        let labels = model.observable_names().chain(conditions.iter().map(String::as_str));
        let labels = labels.chain(model.extras().map(|(key, _)| key)).chain(["cut", "when"]);
        let mut others: Vec<Node> = conditions.iter().map(|name| names.column(&mut graph, name)).collect();
        let named = observables.len() + others.len();
        for (_, formula) in model.extras() {
            others.push(graph.lower_real(&formula.ast, &mut names).map_err(|error| formula.locate(&error))?);
        }
        let (mut unphysical, mut vetoed) = (graph.truth(false), graph.truth(false));
        for decay in &model.decays {
            for (any, formula) in [&mut unphysical, &mut vetoed].into_iter().zip(decay.exclusions()) {
                let holds = graph.lower_condition(&formula.ast, &mut names).map_err(|error| formula.locate(&error))?;
                *any = graph.or(*any, holds);
            }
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
            let ([unphysical, vetoed], code) =
                ([unphysical, vetoed].map(|it| builder.expr(it)), |fate: Fate| f64::from(fate as u8));
            let excluded = outside.or(unphysical).or(vetoed);
            let cut = excluded.or(doubtful).select(code(Fate::CutAnyway), code(Fate::Cut));
            let away = unphysical.and(!outside).select(code(Fate::Unphysical), code(Fate::Outside));
            let own =
                is_cut.select(cut, excluded.select(away, doubtful.select(code(Fate::Doubtful), code(Fate::Fitted))));
            is_other.select(excluded.or(is_cut).select(code(Fate::OtherAnyway), code(Fate::Other)), own).node()
        });
        let (columns, labels, observables) = (names.into_columns(), labels.collect(), observables.len());
        Ok(Self { graph, table, columns, needed, labels, observables, named, doubts, fate })
    }

    /// What is kept of a row that is fitted.
    pub fn outputs(&self) -> &[Node] {
        &self.needed[..self.needed.len() - 2]
    }

    pub fn fates(&self) -> Result<Vec<Fate>, Error> {
        let mut fates = Vec::with_capacity(self.table.rows());
        self.run(&[self.fate], |_, _, codes| fates.extend(codes.iter().map(|&code| Fate::ALL[code as usize])))?;
        Ok(fates)
    }

    /// The least and the greatest value of each observable, with their rows.
    pub fn extremes(&self) -> Result<Vec<[(usize, f64); 2]>, Error> {
        let mut all = vec![[(0, f64::INFINITY), (0, f64::NEG_INFINITY)]; self.observables];
        self.run(&self.needed[..self.observables], |output, first, block| {
            let widen = |[low, high]: [(usize, f64); 2], (row, &x): (usize, &f64)| {
                [if x < low.1 { (row, x) } else { low }, if x > high.1 { (row, x) } else { high }]
            };
            all[output] = (first..).zip(block).fold(all[output], widen);
        })?;
        Ok(all)
    }

    pub fn run(&self, outputs: &[Node], sink: impl FnMut(usize, usize, &[f64])) -> Result<(), Error> {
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

    /// The error for the first doubtful row.
    pub fn blame(&self, fates: &[Fate], row: usize) -> Result<Error, Error> {
        let (doubts, named) = (&self.doubts, self.named);
        let (nodes, mut values) = (doubts.nodes(), HashMap::new());
        self.run_on(row..row + 1, &nodes, |output, _, block| values.extend([(nodes[output], block[0])]))?;
        let leave_out = |name| format!("to leave such rows out, add this to the cut: not isnan({})", spelling(name));
        let fault = |(index, (&name, &root)): (usize, (&&'a str, &Node))| {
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
        let (name, problem, advice) =
            self.labels.iter().zip(&self.needed).enumerate().find_map(fault).expect("the row is doubtful");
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

    pub fn nothing_left(&self, model: &Channel, selection: Selection) -> Result<Error, Error> {
        if selection.rows == 0 {
            return Ok(Error::NoEvents("the data has no rows".to_owned()));
        }
        let extremes = self.extremes()?.into_iter().map(|ends| ends.map(|(_, value)| value));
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
