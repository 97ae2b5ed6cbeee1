//! Integrates a tree over observables: exactly as far as its structure allows, and by quadrature beyond.

use std::collections::HashMap;

use hadrix_expr::{Binary, Graph, Node};

use super::separate::separate;
use super::{Function, Set, Term, Uses};
use crate::quadrature::{Integral, MAX_DIMENSIONS};

/// Why an integral cannot be had.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Obstacle {
    /// It needs quadrature, and differs from event to event.
    PerEvent,
    /// It needs quadrature in too many observables.
    Dimensions,
}

impl Obstacle {
    pub fn describe(self) -> String {
        match self {
            Self::PerEvent => "it has no closed form and differs from event to event".to_owned(),
            Self::Dimensions => {
                format!("it has no closed form and does not split into parts of at most {MAX_DIMENSIONS} observables")
            }
        }
    }
}

/// A graph, and the numerical integrals that its scalars after the free parameters stand for.
#[derive(Clone, Debug)]
pub(crate) struct Integrator {
    pub graph: Graph,
    pub ranges: Vec<[f64; 2]>,
    pub scalars: usize,
    pub integrals: Vec<Integral>,
    /// An observable's column, and the scalar that numerical integrals take in its place.
    pub held: Option<(Node, Node)>,
    known: HashMap<(Node, Set), Node>,
}

impl Integrator {
    pub fn new(graph: Graph, ranges: Vec<[f64; 2]>, parameters: usize) -> Self {
        Self { graph, ranges, scalars: parameters, integrals: Vec::new(), held: None, known: HashMap::new() }
    }

    pub fn new_scalar(&mut self) -> Node {
        self.scalars += 1;
        self.graph.scalar(self.scalars as u32 - 1)
    }

    pub fn volume(&self, over: Set) -> f64 {
        over.iter().map(|observable| self.ranges[observable][1] - self.ranges[observable][0]).product()
    }

    fn times(&mut self, a: Node, b: Node) -> Node {
        self.graph.binary(Binary::Mul, a, b)
    }

    fn times_volume(&mut self, node: Node, over: Set) -> Node {
        let volume = self.graph.constant(self.volume(over));
        self.times(node, volume)
    }

    pub fn integral(&mut self, term: &Term, over: Set) -> Result<Node, Obstacle> {
        if term.is_density && (term.over - over).is_empty() {
            return Ok(self.graph.constant(self.volume(over - term.over)));
        }
        match term.function {
            Function::Sum => {
                let mut sum = self.graph.constant(-0.0);
                for (&coefficient, child) in term.parameters.iter().zip(&term.children) {
                    let integral = self.integral(child, over)?;
                    let share = self.times(coefficient, integral);
                    sum = self.graph.binary(Binary::Add, sum, share);
                }
                Ok(sum)
            }
            Function::Product => {
                let integral = self.product(&term.children, over)?;
                Ok(term.normalisation.map_or(integral, |factor| self.times(integral, factor)))
            }
            Function::Branch => {
                let chosen_by = Uses::of(&self.graph, term.children[0].value).observables & over;
                match (
                    self.integral(&term.children[1], over - chosen_by),
                    self.integral(&term.children[2], over - chosen_by),
                ) {
                    (Ok(a), Ok(b)) => {
                        let chosen = self.graph.select(term.children[0].value, a, b);
                        self.numerical(chosen, chosen_by)
                    }
                    _ => self.numerical(term.value, over),
                }
            }
            _ => self.numerical(term.value, over),
        }
    }

    fn product(&mut self, factors: &[Term], mut over: Set) -> Result<Node, Obstacle> {
        let uses = |graph: &Graph, node| Uses::of(graph, node).observables;
        let mut values: Vec<(Node, Set)> =
            factors.iter().map(|it| (it.value, it.over | uses(&self.graph, it.value))).collect();

        // A factor is integrated alone once no other uses its observables, as f(x | y) is before g(y).
        let mut waiting: Vec<usize> = (0..factors.len()).collect();
        while let Some(place) = waiting.iter().position(|&index| {
            let own = factors[index].over & over;
            !own.is_empty()
                && values.iter().enumerate().all(|(other, value)| other == index || (value.1 & own).is_empty())
        }) {
            let index = waiting.remove(place);
            if let Ok(integral) = self.integral(&factors[index], factors[index].over & over) {
                values[index] = (integral, uses(&self.graph, integral));
                over = over - factors[index].over;
            }
        }

        // The rest go together where they share an observable.
        let mut groups: Vec<(Node, Set)> = Vec::new();
        for (mut node, used) in values {
            let mut set = used & over;
            while let Some(place) = groups.iter().position(|group| !(group.1 & set).is_empty()) {
                let group = groups.remove(place);
                (node, set) = (self.times(group.0, node), group.1 | set);
            }
            groups.push((node, set));
        }
        let mut product = self.graph.constant(1.0);
        for (node, set) in groups {
            let integral = self.numerical(node, set)?;
            (product, over) = (self.times(product, integral), over - set);
        }
        Ok(self.times_volume(product, over))
    }

    /// The integral of a formula whose structure is of no help.
    pub fn numerical(&mut self, formula: Node, over: Set) -> Result<Node, Obstacle> {
        let used = Uses::of(&self.graph, formula).observables & over;
        if used.is_empty() {
            return Ok(self.times_volume(formula, over));
        }
        let held = self.held;
        let integrand =
            self.graph.substitute(&[formula], |_, node| held.filter(|held| held.0 == node).map(|held| held.1))[0];
        if !Uses::of(&self.graph, integrand).is_within(used) {
            let mut sum = self.graph.constant(-0.0);
            for [outside, inside] in separate(&mut self.graph, integrand, used).ok_or(Obstacle::PerEvent)? {
                let integral = self.numerical(inside, over)?;
                let share = self.times(outside, integral);
                sum = self.graph.binary(Binary::Add, sum, share);
            }
            return Ok(sum);
        }
        if used.iter().count() > MAX_DIMENSIONS {
            return Err(Obstacle::Dimensions);
        }
        if !self.known.contains_key(&(integrand, used)) {
            self.integrals.push(Integral::new(&mut self.graph, integrand, used, &self.ranges, self.scalars));
            let scalar = self.new_scalar();
            self.known.insert((integrand, used), scalar);
        }
        Ok(self.times_volume(self.known[&(integrand, used)], over - used))
    }
}
