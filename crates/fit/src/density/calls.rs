//! Lowers a model's formula, with a stand-in for each density that it calls or names.

use std::sync::Arc;

use hadrix_expr::syntax::{Call, Syntax};
use hadrix_expr::{Ast, ErrorKind, Graph, Node, Scope, Unit, UnitPolicy, Value, suggest};
use hadrix_tables::Table;

use super::uses::{FIRST_PART, Set, Uses};
use crate::Error;
use crate::model::Channel;
use crate::model::Origin;
use crate::names::Names;
use crate::shapes::Shape;

/// What a stand-in stands for.
#[derive(Clone)]
pub(super) enum Part {
    Shape {
        shape: Arc<dyn Shape>,
        observable: usize,
        arguments: Vec<Node>,
        /// Of each argument that the call gives.
        origins: Vec<Origin>,
    },
    /// `pdf(...)`, with the observables if the call names them.
    Pdf { over: Option<Set>, body: Node },
    /// A use of a definition that holds a density.
    Named { name: String, body: Node },
}

pub(super) struct Lowered {
    pub formula: Node,
    pub parts: Vec<Part>,
    /// The other columns that the formula uses.
    pub conditions: Vec<String>,
}

struct Calls<'a> {
    names: Names<'a>,
    parts: Vec<Part>,
    /// The definition that is being lowered.
    definition: Option<&'a str>,
}

pub(super) fn lower(model: &Channel, table: &Table, graph: &mut Graph) -> Result<Lowered, Error> {
    let mut names = Names::new(model, table, graph, super::uses::FIRST_CONDITION);
    for (observable, index) in model.observables.iter().zip(0..) {
        names.values.insert(&observable.name, Value::real(graph.column(index), observable.known_unit()));
    }
    for (parameter, index) in model.free().zip(0..) {
        names.values.insert(&parameter.name, Value::real(graph.scalar(index), Unit::UNKNOWN));
    }
    let mut calls = Calls { names, parts: Vec::new(), definition: None };
    for (name, formula) in model.definitions.needed_by([&model.formula]) {
        calls.definition = Some(name);
        let value = graph.lower(&formula.ast, &mut calls).map_err(|error| formula.locate(&error))?;
        calls.names.values.insert(name, value);
    }
    calls.definition = None;
    let formula = graph.lower_real(&model.formula.ast, &mut calls).map_err(|error| model.formula.locate(&error))?;

    // A fault in a definition should show even if nothing uses it yet. Those of other categories show there.
    for (name, formula) in model.definitions.all().into_iter().filter(|_| model.name.is_none()) {
        let is_known = |name: &str| calls.names.values.contains_key(name);
        if !is_known(name) && formula.ast.variables().iter().all(|(name, _)| is_known(name)) {
            let value = graph.lower(&formula.ast, &mut calls).map_err(|error| formula.locate(&error))?;
            calls.names.values.insert(name, value);
        }
    }
    Ok(Lowered { formula, parts: calls.parts, conditions: calls.names.into_columns() })
}

fn wrong_argument(ast: &Ast, message: String) -> hadrix_expr::Error {
    hadrix_expr::Error::new(ErrorKind::Argument, ast.span(), message)
}

impl Calls<'_> {
    fn stand_in(&mut self, graph: &mut Graph, part: Part) -> Value {
        self.parts.push(part);
        Value::real(graph.column(FIRST_PART + self.parts.len() as u32 - 1), Unit::UNKNOWN)
    }

    fn observable(&self, call: &Call, ast: &Ast) -> Result<usize, hadrix_expr::Error> {
        let names = self.names.model.observables.iter().map(|observable| observable.name.as_str());
        let found = names.clone().position(|known| matches!(ast.syntax(), Syntax::Name(name) if name == known));
        found.ok_or_else(|| {
            let message = format!("`{}` needs an observable here, over whose range it is normalised", call.name);
            wrong_argument(ast, message).with_help(suggest::choices("observables", names).unwrap_or_default())
        })
    }

    fn shape(&mut self, graph: &mut Graph, call: &Call, shape: Arc<dyn Shape>) -> Result<Part, hadrix_expr::Error> {
        let signature = shape.signature();
        let Some((first, rest)) =
            call.arguments.split_first().filter(|(_, rest)| signature.counts().contains(&rest.len()))
        else {
            let (least, most) = (signature.counts().start() + 1, signature.counts().end() + 1);
            let wanted = if least == most { least.to_string() } else { format!("{least} to {most}") };
            let message = format!("`{}` takes {wanted} arguments, not {}", call.name, call.arguments.len());
            return Err(hadrix_expr::Error::new(ErrorKind::Argument, call.name_span.clone(), message)
                .with_help(format!("write {}", signature.usage())));
        };
        let observable = self.observable(call, first)?;
        let declared = &self.names.model.observables[observable];
        let mut arguments = Vec::new();
        for (index, ast) in rest.iter().enumerate() {
            let unit = if signature.kind(index).has_unit() { declared.known_unit() } else { Unit::UNKNOWN };
            let node = graph.lower_real_in(ast, self, unit)?;
            let uses = Uses::of(graph, node);
            if uses.parts || uses.observables.contains(observable) {
                let culprit = if uses.parts {
                    "a density".to_owned()
                } else {
                    format!("its own observable, `{}`", declared.name)
                };
                let message =
                    format!("the {} of `{}` cannot depend on {culprit}", signature.parameter_name(index), call.name);
                return Err(wrong_argument(ast, message).with_help("write the formula out, inside pdf(...)"));
            }
            arguments.push(node);
        }
        arguments.extend(signature.missing(rest.len()).iter().map(|&default| graph.constant(default)));
        let origin = |ast: &Ast| Origin { definition: self.definition.map(String::from), span: ast.span() };
        Ok(Part::Shape { shape, observable, arguments, origins: rest.iter().map(origin).collect() })
    }

    fn pdf(&mut self, graph: &mut Graph, call: &Call) -> Result<Part, hadrix_expr::Error> {
        let Some((body, observables)) = call.arguments.split_last() else {
            return Err(hadrix_expr::Error::new(ErrorKind::Argument, call.name_span.clone(), "`pdf` needs a formula"));
        };
        let mut over = None;
        for ast in observables {
            let observable = self
                .observable(call, ast)
                .map_err(|error| error.with_help("write pdf(formula), or pdf(x, formula)"))?;
            over = Some(over.unwrap_or(Set::EMPTY).with(observable));
        }
        Ok(Part::Pdf { over, body: graph.lower_real(body, self)? })
    }
}

impl Scope for Calls<'_> {
    fn variable(&mut self, graph: &mut Graph, name: &str) -> Option<Value> {
        let value = self.names.variable(graph, name)?;
        Some(match value.as_real().filter(|&body| !graph.is_uniform(body) && Uses::of(graph, body).parts) {
            Some(body) => self.stand_in(graph, Part::Named { name: name.to_owned(), body }),
            None => value,
        })
    }

    fn names(&self) -> Vec<String> {
        self.names.names()
    }

    fn call(&mut self, graph: &mut Graph, call: &Call) -> Result<Option<Value>, hadrix_expr::Error> {
        let part = match self.names.model.shapes.iter().find(|shape| shape.signature().name == call.name) {
            Some(shape) => self.shape(graph, call, shape.clone())?,
            None if call.name == "pdf" => self.pdf(graph, call)?,
            None => return Ok(None),
        };
        Ok(Some(self.stand_in(graph, part)))
    }

    fn functions(&self) -> Vec<String> {
        self.names.model.shapes.iter().map(|shape| shape.signature().name).chain(["pdf"]).map(String::from).collect()
    }

    fn dictionary(&self, id: u32) -> &[String] {
        self.names.dictionary(id)
    }

    fn unit_policy(&self) -> UnitPolicy {
        self.names.unit_policy()
    }
}
