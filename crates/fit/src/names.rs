//! What the names in a model's formulas stand for.

use std::collections::HashMap;

use hadrix_expr::syntax::Call;
use hadrix_expr::{Array, ErrorKind, Graph, Node, Scope, Unit, UnitPolicy, Value};
use hadrix_tables::{Column, Table};

use crate::Error;
use crate::model::{Channel, Formula};

const BIN_INDEX: &str = "bin_index";

/// The value of a call of `bin_index(x, edges...)`, which counts the edges that are at most `x`.
pub(crate) fn bin_index(
    graph: &mut Graph,
    call: &Call,
    scope: &mut impl Scope,
) -> Result<Option<Value>, hadrix_expr::Error> {
    if call.name != BIN_INDEX {
        return Ok(None);
    }
    let wrong = |span, message| hadrix_expr::Error::new(ErrorKind::Argument, span, message);
    let Some((x, asts)) = call.arguments.split_first().filter(|(_, edges)| !edges.is_empty()) else {
        return Err(wrong(call.name_span.clone(), "`bin_index` needs a value and at least one edge"));
    };
    let mut edges = Vec::new();
    for ast in asts {
        let node = graph.lower_real(ast, scope)?;
        let edge = graph.as_constant(node).filter(|edge| edge > edges.last().unwrap_or(&f64::NEG_INFINITY));
        edges.push(edge.ok_or_else(|| wrong(ast.span(), "the edges must be fixed numbers that ascend"))?);
    }
    let x = graph.lower_real(x, scope)?;
    Ok(Some(Value::real(graph.rank(&Array::new(edges), x), Unit::NONE)))
}

/// The declared names that have a value so far, and the table's columns.
///
/// As a [`Scope`] of its own it serves cuts and computed observables, which know no densities.
pub(crate) struct Names<'a> {
    pub model: &'a Channel,
    table: &'a Table,
    /// What the codes of text stand for.
    texts: &'a [String],
    pub values: HashMap<&'a str, Value>,
    /// The table's columns that have been used. In the graph they are numbered from `first_column` on.
    columns: Vec<String>,
    first_column: u32,
}

impl<'a> Names<'a> {
    /// With the fixed parameters.
    pub fn new(model: &'a Channel, table: &'a Table, graph: &mut Graph, first_column: u32) -> Self {
        let fixed = model.parameters.iter().filter(|parameter| parameter.fixed);
        let values = fixed.map(|it| (it.name.as_str(), Value::real(graph.constant(it.start), Unit::UNKNOWN))).collect();
        Self { model, table, texts: table.dictionary(), values, columns: Vec::new(), first_column }
    }

    /// With the observables as the table gives them, and all that the other formulas of a row need.
    pub fn for_rows(
        model: &'a Channel,
        table: &'a Table,
        texts: &'a [String],
        graph: &mut Graph,
    ) -> Result<Self, Error> {
        let mut names = Self { texts, ..Self::new(model, table, graph, 0) };
        for (observable, _) in model.observables.iter().zip(&model.sources).filter(|(_, source)| source.is_none()) {
            observable.require_numbers(table)?;
            let node = names.column(graph, &observable.name);
            names.values.insert(&observable.name, Value::real(node, observable.known_unit()));
        }
        for (name, formula) in model.definitions.with_observables(model.observable_names(), model.row_formulas()) {
            names.refuse_free_parameters(formula)?;
            let value = match model.observables.iter().find(|observable| observable.name == name) {
                Some(observable) => {
                    let unit = observable.known_unit();
                    graph.lower_real_in(&formula.ast, &mut names, unit).map(|node| Value::real(node, unit))
                }
                None => graph.lower(&formula.ast, &mut names),
            };
            names.values.insert(name, value.map_err(|error| formula.locate(&error))?);
        }
        model.row_formulas().try_for_each(|formula| names.refuse_free_parameters(formula))?;
        Ok(names)
    }

    fn refuse_free_parameters(&self, formula: &Formula) -> Result<(), Error> {
        let is_free = |name: &str| self.model.parameters.iter().any(|it| it.name == name && !it.fixed);
        let Some((name, span)) = formula.ast.variables().into_iter().find(|(name, _)| is_free(name)) else {
            return Ok(());
        };
        let message = format!("a cut, a weight or a computed observable cannot depend on the free parameter `{name}`");
        Err(formula.place(span).error(&message, Some("the events must stay the same throughout a fit")))
    }

    pub fn observables(&self) -> Vec<Node> {
        self.model.observables.iter().filter_map(|observable| self.values[&*observable.name].as_real()).collect()
    }

    /// The table's column of this name, whatever else is called so.
    pub fn column(&mut self, graph: &mut Graph, name: &str) -> Node {
        let index = self.columns.iter().position(|known| known == name).unwrap_or_else(|| {
            self.columns.push(name.to_owned());
            self.columns.len() - 1
        });
        graph.column(self.first_column + index as u32)
    }

    pub fn into_columns(self) -> Vec<String> {
        self.columns
    }
}

impl Scope for Names<'_> {
    fn variable(&mut self, graph: &mut Graph, name: &str) -> Option<Value> {
        if let Some(&value) = self.values.get(name) {
            return Some(value);
        }
        let kind = self.table.column(name)?;
        let node = self.column(graph, name);
        Some(match kind {
            Column::Booleans(_) => Value::boolean(node),
            Column::Text(_) => Value::text(node, 0),
            _ => Value::real(node, Unit::UNKNOWN),
        })
    }

    fn names(&self) -> Vec<String> {
        self.model.declared_names().chain(self.table.names()).map(String::from).collect()
    }

    fn call(&mut self, graph: &mut Graph, call: &Call) -> Result<Option<Value>, hadrix_expr::Error> {
        if self.model.density_names().any(|name| name == call.name) {
            let message = "a cut, a weight, a constraint or a computed observable cannot use a density";
            return Err(hadrix_expr::Error::new(ErrorKind::Name, call.name_span.clone(), message));
        }
        bin_index(graph, call, self)
    }

    fn functions(&self) -> Vec<String> {
        vec![BIN_INDEX.to_owned()]
    }

    fn dictionary(&self, _: u32) -> &[String] {
        self.texts
    }

    fn unit_policy(&self) -> UnitPolicy {
        UnitPolicy::Declared
    }
}
