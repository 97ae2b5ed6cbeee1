//! Lowers a model's formula, with a stand-in for each density that it calls or names.

use std::sync::Arc;

use hadrix_expr::syntax::{Call, Syntax};
use hadrix_expr::{Ast, ErrorKind, Expr, Graph, Node, Scope, Unit, UnitPolicy, Value, suggest};
use hadrix_tables::Table;

use super::decays::{Flavour, LoweredDecay, planes};
use super::uses::{FIRST_PART, Set, Uses};
use crate::Error;
use crate::model::{Channel, Origin};
use crate::names::{Names, bin_index};
use crate::plane::Plane;
use crate::report::count;
use crate::shapes::{Joint, Shape, Signature, Unbounded};

/// The functions on densities, which only a model's formula can call.
pub(crate) const COMBINATORS: [&str; 7] = ["pdf", "convolve", "choose", "conjugate", "mirror", "intensity", "mixing"];

/// The most arguments of a shape that takes any number before its parameters.
const MAX_AXES: usize = 32;

/// A shape's parameters.
#[derive(Clone)]
pub(super) struct Given {
    pub arguments: Vec<Node>,
    /// Of each argument that the call gives.
    pub origins: Vec<Origin>,
}

/// A call of `choose`.
#[derive(Clone, Debug)]
pub(crate) struct Choice {
    pub index: Node,
    pub branches: usize,
    pub origin: Origin,
}

/// What a stand-in stands for.
#[derive(Clone)]
pub(super) enum Part {
    Shape {
        shape: Arc<dyn Shape>,
        observable: usize,
        given: Given,
    },
    /// A shape of several observables, or of a formula.
    Joint {
        shape: Arc<dyn Joint>,
        axes: Vec<Node>,
        given: Given,
    },
    /// Of a model and a resolution, which counts only within the window.
    Convolution {
        observable: usize,
        factors: [Node; 2],
        window: [f64; 2],
    },
    /// `pdf(...)`, with the observables if the call names them.
    Pdf {
        over: Option<Set>,
        body: Node,
    },
    Decay {
        flavour: Flavour,
        is_normalised: bool,
    },
    /// With q/p in polar form.
    Mixing {
        flavours: [Flavour; 2],
        time: usize,
        given: Given,
        ratio: [Node; 2],
    },
    /// A use of a definition that holds a density.
    Named {
        name: String,
        body: Node,
    },
}

pub(crate) struct Lowered {
    pub(super) graph: Graph,
    pub(super) formula: Node,
    pub(super) parts: Vec<Part>,
    pub choices: Vec<Choice>,
    pub(super) decays: Vec<LoweredDecay>,
    pub(super) planes: Vec<Arc<Plane>>,
    /// The other columns that the formula uses.
    pub(super) conditions: Vec<String>,
}

impl std::fmt::Debug for Lowered {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Lowered").finish_non_exhaustive()
    }
}

pub(super) struct Calls<'a> {
    pub names: Names<'a>,
    pub parts: Vec<Part>,
    choices: Vec<Choice>,
    /// The definition that is being lowered.
    definition: Option<&'a str>,
}

/// With the definitions that the channel's formulas need.
fn scope<'a>(graph: &mut Graph, model: &'a Channel, table: &'a Table) -> Result<Calls<'a>, Error> {
    let mut names = Names::new(model, table, graph, super::uses::FIRST_CONDITION);
    for (observable, index) in model.observables.iter().zip(0..) {
        names.values.insert(&observable.name, Value::real(graph.column(index), observable.known_unit()));
    }
    for (parameter, index) in model.free().zip(0..) {
        names.values.insert(&parameter.name, Value::real(graph.scalar(index), Unit::UNKNOWN));
    }
    let mut calls = Calls { names, parts: Vec::new(), choices: Vec::new(), definition: None };
    for (name, formula) in model.definitions.needed_by(model.formulas()) {
        calls.definition = Some(name);
        let value = graph.lower(&formula.ast, &mut calls).map_err(|error| formula.locate(&error))?;
        calls.names.values.insert(name, value);
    }
    Ok(Calls { definition: None, ..calls })
}

pub(super) fn lower_decays(model: &Channel) -> Result<(Graph, Vec<LoweredDecay>), Error> {
    let (mut graph, table) = (Graph::new(), Table::new());
    let mut calls = scope(&mut graph, model, &table)?;
    let decays = model.decays.iter().map(|decay| calls.decay(&mut graph, decay)).collect::<Result<_, _>>()?;
    Ok((graph, decays))
}

pub(super) fn lower(model: &Channel, table: &Table) -> Result<Lowered, Error> {
    let graph = &mut Graph::new();
    let mut calls = scope(graph, model, table)?;
    let formula = graph.lower_real(&model.formula.ast, &mut calls).map_err(|error| model.formula.locate(&error))?;
    let decays = model.decays.iter().map(|decay| calls.decay(graph, decay)).collect::<Result<Vec<_>, _>>()?;
    let planes = planes(graph, model, &decays)?;
    let choices = std::mem::take(&mut calls.choices);

    // A fault in a definition should show even if nothing uses it yet. Those of other categories show there.
    for (name, formula) in model.definitions.all().into_iter().filter(|_| model.name.is_none()) {
        let is_known = |name: &str| calls.names.values.contains_key(name);
        if !is_known(name) && formula.ast.variables().iter().all(|(name, _)| is_known(name)) {
            let value = graph.lower(&formula.ast, &mut calls).map_err(|error| formula.locate(&error))?;
            calls.names.values.insert(name, value);
        }
    }
    Ok(Lowered {
        graph: std::mem::take(graph),
        formula,
        choices,
        decays,
        planes,
        parts: calls.parts,
        conditions: calls.names.into_columns(),
    })
}

pub(super) fn wrong_argument(ast: &Ast, message: String) -> hadrix_expr::Error {
    hadrix_expr::Error::new(ErrorKind::Argument, ast.span(), message)
}

pub(super) fn wrong_call(call: &Call, message: String) -> hadrix_expr::Error {
    hadrix_expr::Error::new(ErrorKind::Argument, call.name_span.clone(), message)
}

fn too_few_branches(call: &Call) -> hadrix_expr::Error {
    wrong_call(call, "`choose` needs an index and at least two branches".to_owned())
}

fn check_count(call: &Call, signature: &Signature, axes: usize) -> Result<(), hadrix_expr::Error> {
    let (least, most) = (signature.counts().start() + axes, signature.counts().end() + axes);
    if (least..=most).contains(&call.arguments.len()) {
        return Ok(());
    }
    let wanted = if least == most { count(least, "argument") } else { format!("{least} to {most} arguments") };
    let message = format!("`{}` takes {wanted}, not {}", call.name, call.arguments.len());
    Err(wrong_call(call, message).with_help(format!("write {}", signature.usage())))
}

/// The branch whose number is nearest to `index`, where the numbers count from `first`.
fn chosen<'a>(index: Expr<'a>, first: usize, branches: &[Node]) -> Expr<'a> {
    let (lower, upper) = branches.split_at(branches.len() / 2);
    if lower.is_empty() {
        return index.builder().expr(upper[0]);
    }
    let next = first + lower.len();
    index.less_than(next as f64 - 0.5).select(chosen(index, first, lower), chosen(index, next, upper))
}

impl Calls<'_> {
    fn stand_in(&mut self, graph: &mut Graph, part: Part) -> Value {
        self.parts.push(part);
        Value::real(graph.column(FIRST_PART + self.parts.len() as u32 - 1), Unit::UNKNOWN)
    }

    pub fn observable(&self, call: &Call, ast: &Ast) -> Result<usize, hadrix_expr::Error> {
        let names = self.names.model.observables.iter().map(|observable| observable.name.as_str());
        let found = names.clone().position(|known| matches!(ast.syntax(), Syntax::Name(name) if name == known));
        found.ok_or_else(|| {
            let message = format!("`{}` needs an observable here, over whose range it is normalised", call.name);
            wrong_argument(ast, message).with_help(suggest::choices("observables", names).unwrap_or_default())
        })
    }

    /// The parameters in a call whose first `axes` arguments use the observables `own`.
    pub fn given(
        &mut self,
        graph: &mut Graph,
        call: &Call,
        signature: &Signature,
        (axes, own): (usize, Set),
    ) -> Result<Given, hadrix_expr::Error> {
        let (observables, rest) = (&self.names.model.observables, &call.arguments[axes..]);
        let plain = self.observable(call, &call.arguments[0]).map(|observable| observables[observable].known_unit());
        let mut arguments = Vec::new();
        for (index, ast) in rest.iter().enumerate() {
            let unit = plain.as_ref().ok().copied().filter(|_| signature.kind(index).has_unit());
            let node = graph.lower_real_in(ast, self, unit.unwrap_or(Unit::UNKNOWN))?;
            let uses = Uses::of(graph, node);
            let shared = (uses.observables & own).iter().next();
            let shared = shared.map(|observable| format!("its own observable, `{}`", observables[observable].name));
            if let Some(culprit) = uses.parts.then(|| "a density".to_owned()).or(shared) {
                let message =
                    format!("the {} of `{}` cannot depend on {culprit}", signature.parameter_name(index), call.name);
                return Err(wrong_argument(ast, message).with_help("write the formula out, inside pdf(...)"));
            }
            arguments.push(node);
        }
        arguments.extend(signature.missing(rest.len()).iter().map(|&default| graph.constant(default)));
        let origin = |ast: &Ast| Origin { definition: self.definition.map(String::from), span: ast.span() };
        Ok(Given { arguments, origins: rest.iter().map(origin).collect() })
    }

    fn shape(&mut self, graph: &mut Graph, call: &Call, shape: Arc<dyn Shape>) -> Result<Part, hadrix_expr::Error> {
        let signature = shape.signature();
        check_count(call, &signature, 1)?;
        match self.observable(call, &call.arguments[0]) {
            Ok(observable) => {
                let given = self.given(graph, call, &signature, (1, Set::EMPTY.with(observable)))?;
                Ok(Part::Shape { shape, observable, given })
            }
            Err(error) if signature.follows_range => Err(error),
            Err(_) => self.joint(graph, call, Arc::new(Unbounded(shape))),
        }
    }

    fn joint(&mut self, graph: &mut Graph, call: &Call, shape: Arc<dyn Joint>) -> Result<Part, hadrix_expr::Error> {
        let (signature, mut axes, mut own) = (shape.signature(), Vec::new(), Set::EMPTY);
        signature.axes.into_iter().try_for_each(|axes| check_count(call, &signature, axes))?;
        for ast in call.arguments.iter().take(signature.axes.unwrap_or(MAX_AXES)) {
            let node = graph.lower_real(ast, self)?;
            let uses = Uses::of(graph, node);
            if uses.observables.is_empty() && !uses.parts {
                if signature.axes.is_none() && !axes.is_empty() {
                    break;
                }
                self.observable(call, ast)?;
            }
            axes.push(node);
            own = own | uses.observables;
        }
        check_count(call, &signature, axes.len().max(1))?;
        Ok(Part::Joint { given: self.given(graph, call, &signature, (axes.len(), own))?, shape, axes })
    }

    fn convolution(&mut self, graph: &mut Graph, call: &Call) -> Result<Part, hadrix_expr::Error> {
        let ([x, model, resolution] | [x, model, resolution, _, _]) = &call.arguments[..] else {
            return Err(wrong_call(call, format!("`convolve` takes 3 or 5 arguments, not {}", call.arguments.len()))
                .with_help("write convolve(x, model, resolution), or add the two ends of the resolution's range"));
        };
        let observable = self.observable(call, x)?;
        let declared = &self.names.model.observables[observable];
        if self.names.model.decays.iter().any(|decay| decay.observables.contains(&declared.name)) {
            return Err(wrong_argument(x, "there is no convolution across a Dalitz plot".to_owned()));
        }
        let width = declared.range[1] - declared.range[0];
        let mut window = [-width, width];
        for (end, ast) in window.iter_mut().zip(&call.arguments[3..]) {
            let node = graph.lower_real_in(ast, self, declared.known_unit())?;
            let fixed = graph.as_constant(node).filter(|end| end.is_finite());
            *end = fixed.ok_or_else(|| wrong_argument(ast, "this must be a fixed, finite number".to_owned()))?;
        }
        if window[0] >= window[1] {
            return Err(wrong_call(call, "the resolution's range must have its lower end first".to_owned()));
        }
        let factors = [graph.lower_real(model, self)?, graph.lower_real(resolution, self)?];
        Ok(Part::Convolution { observable, factors, window })
    }

    fn choice(&mut self, graph: &mut Graph, call: &Call) -> Result<Node, hadrix_expr::Error> {
        let [first, branches @ ..] = &call.arguments[..] else { return Err(too_few_branches(call)) };
        if branches.len() < 2 {
            return Err(too_few_branches(call));
        }
        let index = graph.lower_real(first, self)?;
        let uses = Uses::of(graph, index);
        if uses.scalars || uses.parts {
            return Err(wrong_argument(first, "the index of `choose` must follow from the data alone".to_owned()));
        }
        let origin = Origin { definition: self.definition.map(String::from), span: first.span() };
        self.choices.push(Choice { index, branches: branches.len(), origin });
        let branches = branches.iter().map(|ast| graph.lower_real(ast, self)).collect::<Result<Vec<_>, _>>()?;
        Ok(graph.build(|it| chosen(it.expr(index), 0, &branches).node()))
    }

    fn pdf(&mut self, graph: &mut Graph, call: &Call) -> Result<Part, hadrix_expr::Error> {
        let Some((body, observables)) = call.arguments.split_last() else {
            return Err(wrong_call(call, "`pdf` needs a formula".to_owned()));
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
        if let Some(decay) = self.names.model.decays.iter().position(|decay| decay.name == name) {
            let flavour = Flavour { decay, is_conjugate: false, is_mirrored: false };
            return Some(self.stand_in(graph, Part::Decay { flavour, is_normalised: true }));
        }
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
        let Channel { shapes, joints, .. } = self.names.model;
        let shape = shapes.iter().find(|shape| shape.signature().name == call.name);
        let part = match (shape, joints.iter().find(|shape| shape.signature().name == call.name), &*call.name) {
            (Some(shape), ..) => self.shape(graph, call, shape.clone())?,
            (_, Some(shape), _) => self.joint(graph, call, shape.clone())?,
            (.., "pdf") => self.pdf(graph, call)?,
            (.., "convolve") => self.convolution(graph, call)?,
            (.., "conjugate" | "mirror" | "intensity") => self.of_decay(graph, call)?,
            (.., "mixing") => self.mixing(graph, call)?,
            (.., "choose") => return Ok(Some(Value::real(self.choice(graph, call)?, Unit::UNKNOWN))),
            _ => return bin_index(graph, call, self),
        };
        Ok(Some(self.stand_in(graph, part)))
    }

    fn functions(&self) -> Vec<String> {
        self.names.model.density_names().chain(self.names.functions()).collect()
    }

    fn dictionary(&self, id: u32) -> &[String] {
        self.names.dictionary(id)
    }

    fn unit_policy(&self) -> UnitPolicy {
        self.names.unit_policy()
    }
}
