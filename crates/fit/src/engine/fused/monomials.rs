//! Writes derivatives as a few products per event, with coefficients that are the same for all events.
//!
//! Every derivative of `c exp(k d^2)`, with `d = x - mu`, is made of `exp(k d^2) d^n`. A pass over the events then
//! only has to sum those products, and the host applies the coefficients once.

use std::collections::{HashMap, HashSet};

use hadrix_expr::{Binary, Graph, Node, Op, Unary};
use smallvec::SmallVec;

/// A node that would expand to more terms than this, or to a longer product, is kept whole.
const MOST_TERMS: usize = 8;
const MOST_FACTORS: usize = 24;

/// A product of nodes that vary between events, which is zero where its guard does not hold.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Monomial {
    /// The latest node first. Those are the exponentials, so that products with the same start share their work.
    factors: SmallVec<[Node; 6]>,
    guard: Node,
}

impl Monomial {
    /// Its value, with `first` as a further factor.
    pub fn node(&self, graph: &mut Graph, first: Node) -> Node {
        let product = self.factors.iter().fold(first, |product, &factor| graph.binary(Binary::Mul, product, factor));
        let zero = graph.constant(0.0);
        graph.select(self.guard, product, zero)
    }
}

/// Coefficients and their monomials, each monomial once.
pub(super) type Polynomial = Vec<(Node, Monomial)>;

pub(super) struct Expander {
    /// The nodes of the function itself. Its sums are not expanded: `(x - mu)^2` would cancel.
    original: HashSet<Node>,
    expanded: HashMap<Node, Polynomial>,
}

fn add_term(graph: &mut Graph, sum: &mut Polynomial, coefficient: Node, monomial: Monomial) {
    match sum.iter_mut().find(|term| term.1 == monomial) {
        Some(term) => term.0 = graph.binary(Binary::Add, term.0, coefficient),
        None if graph.as_constant(monomial.guard) == Some(0.0) => {}
        None => sum.push((coefficient, monomial)),
    }
}

fn multiply(graph: &mut Graph, a: &Polynomial, b: &Polynomial) -> Polynomial {
    let mut product = Vec::new();
    for ((u, a), (v, b)) in a.iter().flat_map(|a| b.iter().map(move |b| (a, b))) {
        let mut factors: SmallVec<[Node; 6]> = a.factors.iter().chain(&b.factors).copied().collect();
        factors.sort_unstable_by(|a, b| b.cmp(a));
        let (coefficient, guard) = (graph.binary(Binary::Mul, *u, *v), graph.and(a.guard, b.guard));
        add_term(graph, &mut product, coefficient, Monomial { factors, guard });
    }
    product
}

/// `node` as it is.
pub(super) fn whole(graph: &mut Graph, node: Node) -> Polynomial {
    let guard = graph.truth(true);
    match graph.as_constant(node) {
        Some(0.0) => Vec::new(),
        _ if graph.is_uniform(node) => vec![(node, Monomial { factors: SmallVec::new(), guard })],
        _ => vec![(graph.constant(1.0), Monomial { factors: [node].into_iter().collect(), guard })],
    }
}

impl Expander {
    pub fn new(graph: &Graph, functions: &[Node]) -> Self {
        Self { original: graph.schedule(functions).into_iter().collect(), expanded: HashMap::new() }
    }

    pub fn expand(&mut self, graph: &mut Graph, derivative: Node) -> Polynomial {
        for node in graph.schedule(&[derivative]) {
            // A sum stays whole, so its terms need no expansion.
            if !self.expanded.contains_key(&node) && !graph.is_open(node) {
                let is_small = |terms: &Polynomial| {
                    terms.len() <= MOST_TERMS && terms.iter().all(|term| term.1.factors.len() <= MOST_FACTORS)
                };
                let terms = self.step(graph, node).filter(is_small).unwrap_or_else(|| whole(graph, node));
                self.expanded.insert(node, terms);
            }
        }
        self.expanded[&derivative].clone()
    }

    /// The expansion of `node` from those of its operands, unless it stays whole.
    fn step(&self, graph: &mut Graph, node: Node) -> Option<Polynomial> {
        if graph.is_uniform(node) || graph.is_boolean(node) {
            return None;
        }
        let (one, always) = (graph.constant(1.0), graph.truth(true));
        // Each operand times a sign, where a condition holds.
        let parts: &[(Node, f64, Node)] = &match graph.op(node) {
            Op::Binary(Binary::Mul, a, b) => return Some(multiply(graph, &self.expanded[&a], &self.expanded[&b])),
            Op::Binary(Binary::Div, a, b) => {
                let inverse = graph.binary(Binary::Div, one, b);
                let inverse = whole(graph, inverse);
                return Some(multiply(graph, &self.expanded[&a], &inverse));
            }
            Op::Unary(Unary::Neg, a) => vec![(a, -1.0, always)],
            _ if self.original.contains(&node) => return None,
            Op::Binary(Binary::Add, a, b) => vec![(a, 1.0, always), (b, 1.0, always)],
            Op::Binary(Binary::Sub, a, b) => vec![(a, 1.0, always), (b, -1.0, always)],
            Op::Select(condition, a, b) => vec![(a, 1.0, condition), (b, 1.0, graph.not(condition))],
            _ => return None,
        };
        let mut sum = Vec::new();
        for &(operand, sign, guard) in parts {
            let factor = vec![(graph.constant(sign), Monomial { factors: SmallVec::new(), guard })];
            for (coefficient, monomial) in multiply(graph, &self.expanded[&operand], &factor) {
                add_term(graph, &mut sum, coefficient, monomial);
            }
        }
        Some(sum)
    }
}
