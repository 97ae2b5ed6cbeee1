//! What a node of a model's tree computes. Every engine takes its arithmetic from here.

use std::fmt;
use std::sync::Arc;

use hadrix_expr::{Graph, Input, Node, Op};

use crate::amplitude::{Interference, Wave};
use crate::shapes::{Arguments, Shape};

/// An entry of the function table.
#[derive(Clone)]
pub(crate) enum Function {
    /// A shape of the node's observable and parameters, times its normalisation. The range is shared.
    Shape(Arc<dyn Shape>),
    /// The children, each times its parameter.
    Sum,
    /// The product of the children and of any normalisation. Its one constant is the number of children.
    Product,
    /// The second child where the first is not zero, and the third elsewhere.
    Branch,
    /// Any other arithmetic. Its scalars are the parameters, and its columns the node's and then the children.
    Formula(Arc<Template>),
    /// A resonance, or any other wave of an amplitude. The masses and the radii are shared. A walk skips it, as its
    /// parent reads its value from the event's cached columns.
    Wave(Arc<Wave>),
    /// The waves in its columns, each times two of its parameters, squared; times its last child, the efficiency.
    Interference(Arc<Interference>),
    /// A row's share of the cost. It takes the root's value as its one child.
    Metric(Metric),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Metric {
    /// Minus the logarithm of the normalised value. A weight is the first of the extra columns.
    Logarithm { is_weighted: bool },
    /// The value itself.
    Value,
}

/// What a node holds, as nodes of a graph.
#[derive(Clone, Debug, Default)]
pub(crate) struct Operands {
    pub parameters: Vec<Node>,
    pub shared: Vec<Node>,
    pub columns: Vec<Node>,
    pub normalisations: Vec<Node>,
    pub children: Vec<Node>,
}

impl Function {
    pub fn apply(&self, graph: &mut Graph, operands: &Operands) -> Node {
        let Operands { parameters, shared, columns, normalisations, children } = operands;
        if let Self::Formula(template) = self {
            return template.instantiate(graph, parameters, &[&columns[..], children].concat())[0];
        }
        graph.build(|builder| {
            let each = |nodes: &[Node]| nodes.iter().map(|&node| builder.expr(node)).collect::<Vec<_>>();
            let (children, parameters) = (each(children), each(parameters));
            let normalised = |value| each(normalisations).into_iter().fold(value, |value, factor| value * factor);
            match self {
                Self::Shape(shape) => {
                    let arguments =
                        Arguments { parameters, low: builder.expr(shared[0]), high: builder.expr(shared[1]) };
                    normalised(shape.value(builder.expr(columns[0]), &arguments))
                }
                Self::Sum => {
                    let terms = parameters.into_iter().zip(children).map(|(coefficient, child)| coefficient * child);
                    terms.reduce(|sum, term| sum + term).unwrap_or(builder.number(0.0))
                }
                Self::Wave(_) => builder.number(f64::NAN),
                Self::Interference(form) => {
                    form.value(builder, [&operands.parameters, columns], &|_| true) * children[0]
                }
                Self::Branch => children[0].select(children[1], children[2]),
                Self::Metric(Metric::Value) => children[0],
                Self::Metric(_) => {
                    each(columns).into_iter().fold(-normalised(children[0]).log(), |share, weight| share * weight)
                }
                Self::Product | Self::Formula(_) => {
                    normalised(children.into_iter().fold(builder.number(1.0), |product, child| product * child))
                }
            }
            .node()
        })
    }
}

impl fmt::Debug for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Shape(shape) => return f.write_str(&shape.signature().name),
            Self::Sum => "sum",
            Self::Product => "product",
            Self::Branch => "branch",
            Self::Formula(_) => "formula",
            Self::Wave(_) => "wave",
            Self::Interference(_) => "interference",
            Self::Metric(_) => "metric",
        })
    }
}

/// The part of some nodes that changes from event to event, in a graph of its own.
#[derive(Clone, Debug)]
pub(crate) struct Template {
    pub graph: Graph,
    pub outputs: Vec<Node>,
}

impl Template {
    /// Cuts `outputs` loose from all that is the same for every event. Returns those nodes too: the template's
    /// scalars stand for them. `column` gives the template's index for each of the graph's columns.
    pub fn cut(from: &Graph, outputs: &[Node], column: impl FnMut(u32) -> u32) -> (Self, Vec<Node>) {
        Self::cut_with(from, outputs, column, |_| true)
    }

    /// As [`cut`](Self::cut), with a scalar for each constant too, unless it `stays`.
    pub fn cut_with(
        from: &Graph,
        outputs: &[Node],
        mut column: impl FnMut(u32) -> u32,
        stays: impl Fn(f64) -> bool,
    ) -> (Self, Vec<Node>) {
        Self::cut_by(from, outputs, &mut column, &stays)
    }

    /// Not generic, so that it is compiled once.
    fn cut_by(
        from: &Graph,
        outputs: &[Node],
        column: &mut dyn FnMut(u32) -> u32,
        stays: &dyn Fn(f64) -> bool,
    ) -> (Self, Vec<Node>) {
        let (mut graph, mut uniform) = (Graph::new(), Vec::new());
        let outputs = graph.import(from, outputs, |graph, node| match from.op(node) {
            Op::Input(Input::Column(index)) => Some(graph.column(column(index))),
            _ if from.is_uniform(node) && !from.as_constant(node).is_some_and(stays) => {
                uniform.push(node);
                let scalar = graph.scalar(uniform.len() as u32 - 1);
                Some(if from.is_boolean(node) { graph.nonzero(scalar) } else { scalar })
            }
            _ => None,
        });
        (Self { graph, outputs }, uniform)
    }

    /// As [`cut`](Self::cut), for one output whose columns keep their order. Returns those columns last.
    pub fn of_formula(from: &Graph, output: Node) -> (Self, Vec<Node>, Vec<u32>) {
        let column = |input| if let Input::Column(index) = input { Some(index) } else { None };
        let mut columns: Vec<u32> = from.inputs(&[output]).into_iter().filter_map(column).collect();
        columns.sort_unstable();
        let (template, uniform) =
            Self::cut(from, &[output], |index| columns.partition_point(|&other| other < index) as u32);
        (template, uniform, columns)
    }

    /// The outputs in another graph, with these nodes as the scalars and the columns.
    pub fn instantiate(&self, into: &mut Graph, scalars: &[Node], columns: &[Node]) -> Vec<Node> {
        into.import(&self.graph, &self.outputs, |_, node| match self.graph.op(node) {
            Op::Input(Input::Scalar(index)) => Some(scalars[index as usize]),
            Op::Input(Input::Column(index)) => Some(columns[index as usize]),
            _ => None,
        })
    }
}
