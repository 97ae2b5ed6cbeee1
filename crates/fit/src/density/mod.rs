//! What a model means: a tree of densities, and its integral over the observables.

mod calls;
mod decays;
mod exact;
mod fineness;
mod function;
mod integrator;
mod intensity;
mod normalise;
mod over_plane;
mod point;
mod separate;
mod term;
mod tree;
mod uses;

use std::sync::Arc;

pub(crate) use calls::{COMBINATORS, Choice, Lowered};
pub(crate) use decays::amplitudes;
pub(crate) use exact::Exact;
pub(crate) use fineness::{FINE_ENOUGH, PlaneAccuracy, Probes};
pub(crate) use function::{Function, Metric, Operands, Template};
use hadrix_expr::{Binary, Graph, Input, Node, Op};
use hadrix_tables::Table;
pub(crate) use integrator::{Integrator, Rules};
pub(crate) use point::{Point, Scalars, graph_columns, run_once};
pub(crate) use term::Term;
use tree::Tree;
pub(crate) use uses::{FIRST_CONDITION, Set, Uses};

use crate::amplitude::Amplitude;
use crate::model::{Channel, Origin};
use crate::plane::Fractions;
use crate::{Cost, Error};

/// For a chain of them, the time grows as the square of their number.
const MAX_DEFINITIONS: usize = 2_000;

/// A condition on the parameters without which the model is no density.
#[derive(Clone, Debug)]
pub(crate) struct Requirement {
    pub holds: Node,
    pub value: Node,
    pub subject: String,
    pub demand: &'static str,
    /// Whether a start that breaks it is refused, and not mended.
    pub is_firm: bool,
    /// Where the value is written.
    pub origin: Option<Origin>,
}

/// A shape or a `pdf`.
#[derive(Clone, Debug)]
pub(crate) struct Normalised {
    pub name: String,
    pub value: Node,
    pub inverse: Node,
    pub integral: Node,
}

/// A term of the model's outermost sum. It is the root's child of the same index.
#[derive(Clone, Debug)]
pub(crate) struct Component {
    pub label: String,
    /// As it was written.
    pub coefficient: Node,
    /// With the coefficient.
    pub integral: Node,
}

/// The fields of a [`Density`] of the same names.
struct Whole {
    sum: Term,
    components: Vec<Component>,
    total: Node,
    inverse: Node,
    normalised: Node,
}

#[derive(Clone, Debug)]
pub(crate) struct Density {
    pub source: Arc<Lowered>,
    pub integrator: Integrator,
    /// The number of free parameters, which are the graph's first scalars.
    pub parameters: usize,
    /// The columns besides the observables that it reads.
    pub conditions: Vec<String>,
    /// The columns after those, which only the cost reads.
    pub extras: usize,
    /// How the value of `root` in a row adds to the cost.
    pub metric: Metric,
    /// Whether it may be one of many with the same form, and so should keep its constants out of its code.
    pub shares_code: bool,
    /// The formula as a sum of the components.
    pub sum: Term,
    pub components: Vec<Component>,
    /// The integral of that sum.
    pub total: Node,
    /// One over it.
    pub inverse: Node,
    /// The sum over its integral.
    pub normalised: Node,
    /// An event's likelihood is the value of `root` times `scale`, which is the same for all events.
    pub root: Term,
    pub scale: Node,
    /// What the negative log-likelihood has besides the events' shares: the expected count if it is extended.
    pub extra: Node,
    pub densities: Vec<Normalised>,
    /// Each flavour of a decay that it uses.
    pub amplitudes: Vec<Arc<Amplitude>>,
    pub requirements: Vec<Requirement>,
    pub warnings: Vec<String>,
    pub smooth: bool,
}

impl Density {
    /// `table` gives the kinds of the columns.
    pub fn new(model: &Channel, table: &Table) -> Result<Self, Error> {
        if model.definitions.names().count() > MAX_DEFINITIONS {
            return Err(model.formula.error(&format!("there are more than {MAX_DEFINITIONS} definitions"), None));
        }
        let rules = Rules { fineness: 0, plane_fineness: 0, reference: model.starts() };
        Self::with_rules(model, calls::lower(model, table)?.into(), rules)
    }

    pub fn with_rules(model: &Channel, source: Arc<Lowered>, rules: Rules) -> Result<Self, Error> {
        let intervals = model.observables.iter().map(|observable| observable.intervals.clone()).collect();
        let integrator = Integrator::new(&source, intervals, rules);
        Self::of(Tree::new(model, integrator, &source)).map_err(|message| model.formula.error(&message, None))
    }

    fn of(mut tree: Tree<'_>) -> Result<Self, String> {
        let (model, formula) = (tree.model, tree.source.formula);
        let all = Set::first(model.observables.len());
        let formula = tree.unnamed(formula);
        if model.cost == Cost::LeastSquares {
            return Self::of_curve(model, tree, formula);
        }
        // Without a density in it, `1 + a * x` is one formula, whose constant is no flat density.
        let has_densities = tree.uses(formula).parts;
        let summands =
            if has_densities || model.extended { tree.summands(formula)? } else { vec![tree.whole(formula)?] };
        let coefficients: Vec<Node> = summands.iter().map(|summand| summand.coefficient).collect();
        let sum = tree.sum(summands, all, has_densities);

        let mut components = Vec::new();
        let mut total = tree.integrator.graph.constant(-0.0);
        for (index, (term, &factor)) in sum.children.iter().zip(&sum.parameters).enumerate() {
            let integral = tree.integrator.integral(term, all);
            let integral =
                integral.map_err(|obstacle| format!("the model cannot be normalised: {}", obstacle.describe()))?;
            let graph = &mut tree.integrator.graph;
            let integral = graph.binary(Binary::Mul, factor, integral);
            total = graph.binary(Binary::Add, total, integral);
            let label = label(model, graph, &sum.children, &coefficients, index);
            components.push(Component { label, coefficient: coefficients[index], integral });
        }

        let inverse = tree.inverse(total, &[], "the model");
        let graph = &mut tree.integrator.graph;
        let normalised = graph.binary(Binary::Mul, sum.value, inverse);
        let (zero, one) = (graph.constant(0.0), graph.constant(1.0));
        let (root, scale, extra) = match (model.extended, graph.is_uniform(total)) {
            (true, true) => (sum.clone(), one, total),
            (false, true) => (sum.clone(), inverse, zero),
            (false, false) => (tree.scaled(sum.clone(), inverse)?, one, zero),
            (true, false) => {
                return Err(
                    "the integral of an extended model is the expected count, so it cannot depend on a column; \
                            put the part that does inside pdf(...)"
                        .to_owned(),
                );
            }
        };
        Ok(Self::assemble(model, tree, Whole { sum, components, total, inverse, normalised }, (root, scale, extra)))
    }

    /// A function that is no density: it counts as normalised.
    fn of_curve(model: &Channel, mut tree: Tree<'_>, formula: Node) -> Result<Self, String> {
        let whole = tree.whole(formula)?;
        let sum = tree.sum(vec![whole], Set::EMPTY, false);
        let [zero, one] = [0.0, 1.0].map(|value| tree.integrator.graph.constant(value));
        let components = vec![Component { label: "model".to_owned(), coefficient: one, integral: one }];
        let (normalised, root) = (sum.value, sum.clone());
        Ok(Self::assemble(
            model,
            tree,
            Whole { sum, components, total: one, inverse: one, normalised },
            (root, one, zero),
        ))
    }

    /// `cost` is the root, the scale and the extra term.
    fn assemble(model: &Channel, tree: Tree<'_>, whole: Whole, cost: (Term, Node, Node)) -> Self {
        let (Whole { sum, components, total, inverse, normalised }, (root, scale, extra)) = (whole, cost);
        Self {
            source: tree.source.clone(),
            integrator: tree.integrator,
            parameters: model.free().count(),
            conditions: tree.source.conditions.clone(),
            extras: 0,
            metric: Metric::Logarithm { is_weighted: false },
            shares_code: model.name.is_some(),
            densities: tree.normalised,
            amplitudes: tree.amplitudes,
            requirements: tree.requirements,
            warnings: tree.warnings,
            smooth: tree.smooth,
            sum,
            components,
            total,
            inverse,
            normalised,
            root,
            scale,
            extra,
        }
    }

    pub fn columns(&self) -> usize {
        self.observables() + self.conditions.len() + self.extras
    }

    /// The graph's column for one of the extras.
    pub fn extra_column(&self, index: usize) -> u32 {
        FIRST_CONDITION + (self.conditions.len() + index) as u32
    }

    pub fn observables(&self) -> usize {
        self.integrator.ranges.len()
    }

    /// The place among the events' columns of one of the graph's.
    pub fn column_place(&self, column: u32) -> u32 {
        column.checked_sub(FIRST_CONDITION).map_or(column, |condition| self.observables() as u32 + condition)
    }

    /// The graph's column for each of the events'.
    pub fn column_nodes(&self, graph: &mut Graph) -> Vec<Node> {
        let conditions = (FIRST_CONDITION..).take(self.conditions.len() + self.extras);
        (0..self.observables() as u32).chain(conditions).map(|column| graph.column(column)).collect()
    }

    /// Of each of its amplitudes, for parameters near these.
    pub fn fractions(&self, values: &[f64]) -> Vec<Fractions> {
        let Integrator { graph, plane_fineness, .. } = &self.integrator;
        let of = |amplitude: &Arc<Amplitude>| {
            let plane = self.integrator.plane_of(amplitude.axes[0])?;
            Some(Fractions::new(&mut graph.clone(), plane, amplitude, values, *plane_fineness))
        };
        self.amplitudes.iter().filter_map(of).collect()
    }

    pub fn at(&self, parameters: &[f64]) -> Point {
        Point::new(self.integrator.clone(), parameters)
    }
}

/// The name of what the term calls. Where that does not tell it from the others, its coefficient or number does.
fn label(model: &Channel, graph: &Graph, terms: &[Term], coefficients: &[Node], index: usize) -> String {
    let namesakes: Vec<usize> =
        (0..terms.len()).filter(|&other| other != index && terms[other].label == terms[index].label).collect();
    let parameter = match graph.op(coefficients[index]) {
        _ if namesakes.iter().any(|&other| coefficients[other] == coefficients[index]) => None,
        Op::Input(Input::Scalar(index)) => model.free().nth(index as usize).map(|parameter| &parameter.name),
        _ => None,
    };
    match (&terms[index].label, parameter) {
        (Some(label), _) if namesakes.is_empty() => label.clone(),
        (Some(label), Some(parameter)) => format!("{label} ({parameter})"),
        (Some(label), None) => format!("{label} (term {})", index + 1),
        (None, Some(parameter)) => format!("term of {parameter}"),
        (None, None) => format!("term {}", index + 1),
    }
}
