//! A node of a model's tree.

use std::sync::Arc;

use hadrix_expr::{Graph, Node};
use smallvec::SmallVec;

use super::{Exact, Function, Operands, Set, Template};

#[derive(Clone, Debug)]
pub(crate) struct Term {
    pub function: Function,
    /// Each is the same for all events.
    pub parameters: SmallVec<[Node; 4]>,
    /// A shape's range, or a wave's masses and radii.
    pub shared: SmallVec<[f64; 2]>,
    /// The graph's columns that it reads.
    pub columns: SmallVec<[u32; 2]>,
    /// One over its integral.
    pub normalisation: Option<Node>,
    pub children: Vec<Term>,
    /// The observables that it is a function of. Those that only its shapes' parameters use are not among them.
    pub over: Set,
    /// Whether its integral over those is 1.
    pub is_density: bool,
    /// For a formula that is one shape.
    pub exact: Option<Arc<Exact>>,
    /// What to call it in a legend.
    pub label: Option<String>,
    /// What it computes, with its children.
    pub value: Node,
}

impl Term {
    /// A node that holds nothing but children. Its value is right once [`finish`](Self::finish) has run.
    pub fn new(graph: &mut Graph, function: Function, children: Vec<Self>) -> Self {
        Self {
            over: children.iter().fold(Set::EMPTY, |over, child| over | child.over),
            function,
            children,
            parameters: SmallVec::new(),
            shared: SmallVec::new(),
            columns: SmallVec::new(),
            normalisation: None,
            is_density: false,
            exact: None,
            label: None,
            value: graph.constant(f64::NAN),
        }
    }

    /// A node without children, for arithmetic on the graph's columns.
    pub fn leaf(graph: &mut Graph, value: Node) -> Self {
        let (template, parameters, columns) = Template::of_formula(graph, value);
        let term = Self::new(graph, Function::Formula(Arc::new(template)), Vec::new());
        Self { parameters: parameters.into(), columns: columns.into(), ..term }.finish(graph)
    }

    pub fn finish(self, graph: &mut Graph) -> Self {
        let operands = Operands {
            parameters: self.parameters.to_vec(),
            shared: self.shared.iter().map(|&end| graph.constant(end)).collect(),
            columns: self.columns.iter().map(|&column| graph.column(column)).collect(),
            normalisations: self.normalisation.into_iter().collect(),
            children: self.children.iter().map(|child| child.value).collect(),
        };
        Self { value: self.function.apply(graph, &operands), ..self }
    }
}
