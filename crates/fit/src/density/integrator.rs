//! Integrates a tree over observables: exactly as far as its structure allows, and by quadrature beyond.

use std::collections::HashMap;
use std::sync::Arc;

use hadrix_expr::{Binary, Comparison, Graph, Node};

use super::separate::separate;
use super::{Exact, Function, Lowered, Set, Term, Uses};
use crate::amplitude::Core;
use crate::model::hull;
use crate::plane::Plane;
use crate::quadrature::{Integral, MAX_DIMENSIONS, graded};

/// The most observables in an integral by a fixed rule, and the most boxes that intervals make in an exact one.
const MAX_DIMENSIONS_PER_EVENT: usize = 2;
const MOST_BOXES: usize = 256;

/// Why an integral cannot be had.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Obstacle {
    /// It needs quadrature in too many observables for each event.
    PerEvent,
    /// It needs quadrature in too many observables.
    Dimensions,
    /// It ties the observables of a Dalitz plot to other columns.
    Entangled,
}

impl Obstacle {
    pub fn describe(self) -> String {
        match self {
            Self::PerEvent => format!(
                "it has no closed form, differs from event to event, and does not split into parts of at most \
                 {MAX_DIMENSIONS_PER_EVENT} observables"
            ),
            Self::Entangled => {
                "it does not split into a few products of a function on the Dalitz plot and one of the other columns"
                    .to_owned()
            }
            Self::Dimensions => {
                format!("it has no closed form and does not split into parts of at most {MAX_DIMENSIONS} observables")
            }
        }
    }
}

/// The fields of an [`Integrator`] of the same names.
pub(crate) struct Rules {
    pub fineness: u32,
    pub plane_fineness: u32,
    pub reference: Vec<f64>,
}

/// A graph, and the numerical integrals that its scalars after the free parameters stand for.
#[derive(Clone, Debug)]
pub(crate) struct Integrator {
    pub graph: Graph,
    /// Of each observable: its intervals, and their outer ends.
    intervals: Vec<Vec<[f64; 2]>>,
    pub ranges: Vec<[f64; 2]>,
    pub scalars: usize,
    pub integrals: Vec<Arc<Integral>>,
    /// An observable's column, and the scalar that numerical integrals take in its place.
    pub held: Option<(Node, Node)>,
    /// That of the fixed rules in the graph, and whether there are any.
    pub fineness: u32,
    pub has_rule: bool,
    may_use_rule: bool,
    pub planes: Vec<Arc<Plane>>,
    /// The parameters for which the quadratures on those are made, and their fineness.
    pub reference: Vec<f64>,
    pub plane_fineness: u32,
    /// The amplitudes, by their squares.
    pub cores: HashMap<Node, Arc<Core>>,
    /// For each shape with a peak: its distance from that, and the same in widths.
    pub(super) peaks: Vec<(Node, Node)>,
    /// By the integrand and the bits of its ranges.
    pub(super) known: HashMap<(Node, Vec<[u64; 2]>), Node>,
}

impl Integrator {
    pub fn new(source: &Lowered, intervals: Vec<Vec<[f64; 2]>>, rules: Rules) -> Self {
        let Rules { fineness, plane_fineness, reference } = rules;
        let ranges = intervals.iter().map(|intervals| hull(intervals)).collect();
        let (integrals, held, has_rule, may_use_rule, cores, peaks, known) = Default::default();
        let (graph, planes, scalars) = (source.graph.clone(), source.planes.clone(), reference.len());
        Self {
            graph,
            intervals,
            ranges,
            scalars,
            integrals,
            held,
            fineness,
            has_rule,
            may_use_rule,
            planes,
            reference,
            plane_fineness,
            cores,
            peaks,
            known,
        }
    }

    pub fn rules(&self) -> Rules {
        Rules { fineness: self.fineness, plane_fineness: self.plane_fineness, reference: self.reference.clone() }
    }

    pub fn intervals(&self, observable: usize) -> &[[f64; 2]] {
        &self.intervals[observable]
    }

    /// Returns those that the observable had.
    pub fn replace_intervals(&mut self, observable: usize, intervals: Vec<[f64; 2]>) -> Vec<[f64; 2]> {
        self.ranges[observable] = hull(&intervals);
        std::mem::replace(&mut self.intervals[observable], intervals)
    }

    /// `formula`, but zero in the gaps between the intervals of these observables, and beyond their Dalitz plots.
    pub fn outside_gaps(&mut self, formula: Node, over: Set) -> Node {
        let formula = self.within_planes(formula, over);
        self.graph.build(|it| {
            let gaps = over.iter().flat_map(|axis| self.intervals[axis].windows(2).map(move |pair| (axis, pair)));
            let masked = gaps.fold(it.expr(formula), |formula, (axis, pair)| {
                let x = it.with_graph(|graph| graph.column(axis as u32));
                x.compare(Comparison::GreaterOrEqual, pair[0][1]).and(x.less_than(pair[1][0])).select(0.0, formula)
            });
            masked.node()
        })
    }

    pub fn new_scalar(&mut self) -> Node {
        self.scalars += 1;
        self.graph.scalar(self.scalars as u32 - 1)
    }

    pub fn volume(&self, over: Set) -> f64 {
        let lines = self.planes_in(over).fold(over, |rest, plane| rest - plane.set());
        let lengths = lines.iter().map(|axis| self.intervals[axis].iter().map(|[low, high]| high - low).sum::<f64>());
        lengths.chain(self.planes_in(over).map(|plane| plane.area)).product()
    }

    fn times(&mut self, a: Node, b: Node) -> Node {
        self.graph.binary(Binary::Mul, a, b)
    }

    fn times_volume(&mut self, node: Node, over: Set) -> Node {
        let volume = self.graph.constant(self.volume(over));
        self.times(node, volume)
    }

    pub fn integral(&mut self, term: &Term, over: Set) -> Result<Node, Obstacle> {
        self.by_rule_at_need(|this| this.of_term(term, over))
    }

    /// The integral of a formula whose structure is of no help.
    pub fn of_formula(&mut self, formula: Node, over: Set) -> Result<Node, Obstacle> {
        self.by_rule_at_need(|this| this.numerical(formula, over))
    }

    /// A fixed rule for each event is the last resort: another order of integration may do without.
    fn by_rule_at_need(&mut self, integrate: impl Fn(&mut Self) -> Result<Node, Obstacle>) -> Result<Node, Obstacle> {
        self.may_use_rule = false;
        integrate(self).or_else(|_| {
            self.may_use_rule = true;
            integrate(self)
        })
    }

    fn exact(&mut self, exact: &Exact, over: Set) -> Option<Node> {
        let mut boxes = vec![Vec::new()];
        for axis in over.iter() {
            let sides: Vec<_> =
                self.intervals[axis].iter().map(|ends| (axis, ends.map(|end| self.graph.constant(end)))).collect();
            boxes = boxes
                .iter()
                .flat_map(|others| sides.iter().map(move |&side| [&others[..], &[side]].concat()))
                .collect();
            if boxes.len() > MOST_BOXES {
                return None;
            }
        }
        let zero = self.graph.constant(-0.0);
        boxes.iter().try_fold(zero, |sum, sides| {
            let integral = exact.integral(&mut self.graph, sides)?;
            Some(self.graph.binary(Binary::Add, sum, integral))
        })
    }

    fn of_term(&mut self, term: &Term, over: Set) -> Result<Node, Obstacle> {
        if term.is_density && (term.over - over).is_empty() {
            return Ok(self.graph.constant(self.volume(over - term.over)));
        }
        if let Some(exact) = &term.exact {
            let own = term.over & over;
            let choices = [own].into_iter().chain(own.iter().map(|left| own - Set::EMPTY.with(left)));
            for closed in choices.filter(|closed| !closed.is_empty()) {
                if let Some(integral) = self.exact(exact, closed) {
                    return self.numerical(integral, over - closed);
                }
            }
        }
        match term.function {
            Function::Sum => {
                let mut sum = self.graph.constant(-0.0);
                for (&coefficient, child) in term.parameters.iter().zip(&term.children) {
                    let integral = self.of_term(child, over)?;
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
                let chosen_by = self.observables_of(term.children[0].value) & over;
                match (
                    self.of_term(&term.children[1], over - chosen_by),
                    self.of_term(&term.children[2], over - chosen_by),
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
        let mut values: Vec<(Node, Set)> =
            factors.iter().map(|it| (it.value, it.over | self.observables_of(it.value))).collect();

        // A factor is integrated alone once no other uses its observables, as f(x | y) is before g(y).
        let mut waiting: Vec<usize> = (0..factors.len()).collect();
        while let Some(place) = waiting.iter().position(|&index| {
            let own = factors[index].over & over;
            !own.is_empty()
                && values.iter().enumerate().all(|(other, value)| other == index || (value.1 & own).is_empty())
        }) {
            let index = waiting.remove(place);
            if let Ok(integral) = self.of_term(&factors[index], factors[index].over & over) {
                values[index] = (integral, self.observables_of(integral));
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

    fn per_event(&mut self, integrand: Node, over: Set) -> Result<Node, Obstacle> {
        if !self.may_use_rule || over.iter().count() > MAX_DIMENSIONS_PER_EVENT {
            return Err(Obstacle::PerEvent);
        }
        self.has_rule = true;
        Ok(over.iter().fold(integrand, |formula, axis| {
            let variable = self.graph.column(axis as u32);
            graded::integral(&mut self.graph, formula, variable, (&self.intervals[axis], None), self.fineness)
        }))
    }

    fn observables_of(&self, node: Node) -> Set {
        self.closed(Uses::of(&self.graph, node).observables)
    }

    pub(super) fn numerical(&mut self, formula: Node, over: Set) -> Result<Node, Obstacle> {
        let used = self.observables_of(formula) & over;
        let plane = self.planes_in(used).next().cloned();
        if let Some(plane) = plane {
            return self.over_plane(formula, &plane, over);
        }
        if used.is_empty() {
            return Ok(self.times_volume(formula, over));
        }
        let held = self.held;
        let integrand =
            self.graph.substitute(&[formula], |_, node| held.filter(|held| held.0 == node).map(|held| held.1))[0];
        if !Uses::of(&self.graph, integrand).is_within(used) {
            let Some(products) = separate(&mut self.graph, integrand, used) else {
                let integral = self.per_event(integrand, used)?;
                return Ok(self.times_volume(integral, over - used));
            };
            let mut sum = self.graph.constant(-0.0);
            for [outside, inside] in products {
                let integral = self.numerical(inside, over)?;
                let share = self.times(outside, integral);
                sum = self.graph.binary(Binary::Add, sum, share);
            }
            return Ok(sum);
        }
        if used.iter().count() > MAX_DIMENSIONS {
            return Err(Obstacle::Dimensions);
        }
        let integrand = self.outside_gaps(integrand, used);
        let key = (integrand, used.iter().map(|axis| self.ranges[axis].map(f64::to_bits)).collect());
        if !self.known.contains_key(&key) {
            self.integrals.push(Integral::new(&mut self.graph, integrand, used, &self.ranges, self.scalars).into());
            let scalar = self.new_scalar();
            self.known.insert(key.clone(), scalar);
        }
        Ok(self.times_volume(self.known[&key], over - used))
    }
}
