//! Integrates a model over the bin that a row stands for: exactly where it can, and by a fixed rule elsewhere.

use hadrix_expr::{Binary, Graph, Node};

use crate::density::{Density, Function, Set, Term, Uses};
use crate::quadrature::rule;
use crate::shapes::Arguments;

/// The most nodes of the rule in one bin, and in all.
const MOST_NODES: [usize; 2] = [4096, 1 << 26];

struct Bin<'a> {
    graph: &'a mut Graph,
    /// For each observable. Its own column holds the lower edge.
    sides: Vec<[Node; 2]>,
    fineness: u32,
    is_exact: bool,
}

/// The greatest fineness for so many observables and bins.
pub(super) fn finest(observables: usize, bins: usize) -> u32 {
    let is_allowed = |&fineness: &u32| {
        let nodes = rule::nodes(fineness).checked_pow(observables as u32);
        nodes.is_some_and(|nodes| nodes <= MOST_NODES[0] && nodes * bins <= MOST_NODES[1])
    };
    (1..).take_while(is_allowed).last().unwrap_or(0)
}

/// The expected content of a row of the histogram, and whether it is exact.
pub(super) fn expected(density: &mut Density, is_extended: bool, fineness: u32) -> (Node, bool) {
    let count = density.observables();
    let extras: Vec<u32> = (0..=count).map(|index| density.extra_column(index)).collect();
    let graph = &mut density.integrator.graph;
    let sides = (0..count).map(|axis| [axis as u32, extras[axis]].map(|column| graph.column(column))).collect();
    let mut bin = Bin { graph, sides, fineness, is_exact: true };
    let integral = bin.integral(&density.sum, Set::first(count));
    if is_extended {
        return (integral, bin.is_exact);
    }
    let total = bin.graph.column(extras[count]);
    let share = bin.times(integral, density.inverse);
    (bin.times(share, total), bin.is_exact)
}

impl Bin<'_> {
    fn times(&mut self, a: Node, b: Node) -> Node {
        self.graph.binary(Binary::Mul, a, b)
    }

    fn times_volume(&mut self, node: Node, over: Set) -> Node {
        over.iter().fold(node, |node, axis| {
            let width = self.graph.binary(Binary::Sub, self.sides[axis][1], self.sides[axis][0]);
            self.times(node, width)
        })
    }

    /// `term` must use no observable but those of `over`.
    fn integral(&mut self, term: &Term, over: Set) -> Node {
        let unnormalised = match (&term.function, &term.shared[..]) {
            (Function::Sum, _) => {
                let zero = self.graph.constant(-0.0);
                Some(term.parameters.iter().zip(&term.children).fold(zero, |sum, (&coefficient, child)| {
                    let integral = self.integral(child, over);
                    let share = self.times(coefficient, integral);
                    self.graph.binary(Binary::Add, sum, share)
                }))
            }
            (Function::Product, _) => Some(self.product(&term.children, over)),
            (Function::Shape(shape), &[low, high]) => {
                let [from, to] = self.sides[term.columns[0] as usize];
                let integral = self.graph.build(|it| {
                    let parameters = term.parameters.iter().map(|&node| it.expr(node)).collect();
                    let arguments = Arguments { parameters, low: it.number(low), high: it.number(high) };
                    shape.integral(it.expr(from), it.expr(to), &arguments).map(|integral| integral.node())
                });
                integral.map(|integral| self.times_volume(integral, over - term.over))
            }
            _ => term.exact.as_ref().and_then(|exact| {
                let own = Uses::of(self.graph, term.value).observables;
                let sides: Vec<_> = own.iter().map(|axis| (axis, self.sides[axis])).collect();
                let integral = exact.integral(self.graph, &sides)?;
                Some(self.times_volume(integral, over - own))
            }),
        };
        match unnormalised {
            Some(integral) => term.normalisation.map_or(integral, |factor| self.times(integral, factor)),
            None => self.numerical(term.value, over),
        }
    }

    /// Factors go together where they share an observable.
    fn product(&mut self, factors: &[Term], mut over: Set) -> Node {
        let mut groups: Vec<(Vec<&Term>, Set)> = Vec::new();
        for factor in factors {
            let mut group = (vec![factor], Uses::of(self.graph, factor.value).observables);
            while let Some(place) = groups.iter().position(|other| !(other.1 & group.1).is_empty()) {
                let other = groups.remove(place);
                group = ([other.0, group.0].concat(), other.1 | group.1);
            }
            groups.push(group);
        }
        let one = self.graph.constant(1.0);
        let product = groups.into_iter().fold(one, |product, (group, own)| {
            over = over - own;
            let integral = if let [only] = group[..] {
                self.integral(only, own)
            } else {
                let formula = group.iter().fold(one, |formula, factor| self.times(formula, factor.value));
                self.numerical(formula, own)
            };
            self.times(product, integral)
        });
        self.times_volume(product, over)
    }

    fn numerical(&mut self, formula: Node, over: Set) -> Node {
        let used = Uses::of(self.graph, formula).observables;
        self.is_exact &= used.is_empty();
        let integral = used.iter().fold(formula, |formula, axis| {
            rule::integral(self.graph, formula, self.sides[axis][0], self.sides[axis], self.fineness)
        });
        self.times_volume(integral, over - used)
    }
}
