//! Integrates over a Dalitz plot.

use std::collections::HashSet;
use std::sync::Arc;

use hadrix_expr::{Array, Binary, Graph, Node, Op, Unary};

use super::integrator::Obstacle;
use super::separate::separate;
use super::{Integrator, Set, Uses};
use crate::amplitude::Core;
use crate::plane::{Guide, Plane, PlaneIntegral, Switch};
use crate::quadrature::{Integral, scalars_of};
use crate::shapes::{Kind, Signature};

/// The distances from a peak, in widths, at which a panel ends.
const STEPS: [f64; 13] = [-64.0, -16.0, -8.0, -5.0, -3.0, -1.5, 0.0, 1.5, 3.0, 5.0, 8.0, 16.0, 64.0];
/// A product is searched for an amplitude among this many factors, and sums are multiplied out this deep.
const MOST_FACTORS: usize = 256;
const MOST_DEPTH: usize = 64;

impl Integrator {
    /// With both observables of each Dalitz plot that has one in it.
    pub fn closed(&self, set: Set) -> Set {
        self.planes_in(set).fold(set, |all, plane| all | plane.set())
    }

    pub fn planes_in(&self, set: Set) -> impl Iterator<Item = &Arc<Plane>> {
        self.planes.iter().filter(move |plane| !(plane.set() & set).is_empty())
    }

    pub fn plane_of(&self, observable: usize) -> Option<&Arc<Plane>> {
        self.planes_in(Set::EMPTY.with(observable)).next()
    }

    /// `formula`, but zero where no event can be on the Dalitz plots of these observables.
    pub fn within_planes(&mut self, formula: Node, over: Set) -> Node {
        let conditions: Vec<Node> = self.planes_in(over).flat_map(|plane| [plane.inside, plane.allowed]).collect();
        let zero = self.graph.constant(0.0);
        conditions.into_iter().fold(formula, |formula, holds| self.graph.select(holds, formula, zero))
    }

    /// Has the quadratures close in on a shape of `axis`, if it has a position and a width.
    pub fn note_peak(&mut self, signature: &Signature, axis: Node, arguments: &[Node]) {
        if self.planes.is_empty() {
            return;
        }
        let first = |kinds: &[Kind]| (0..arguments.len()).find(|&index| kinds.contains(&signature.kind(index)));
        if let (Some(centre), Some(width)) = (first(&[Kind::Position]), first(&[Kind::Width, Kind::WidthOrZero])) {
            let offset = self.graph.binary(Binary::Sub, axis, arguments[centre]);
            self.peaks.push((offset, self.graph.binary(Binary::Div, offset, arguments[width])));
        }
    }

    /// The amplitudes in `formulas`, and those with a stand-in for each.
    pub fn without_cores(
        &mut self,
        formulas: &[Node],
        mut stand_in: impl FnMut(&mut Graph, &Core) -> Node,
    ) -> (Vec<Arc<Core>>, Vec<Node>) {
        let mut cores = Vec::new();
        let rest = self.graph.substitute(formulas, |graph, node| {
            let core = self.cores.get(&node).filter(|_| !graph.is_uniform(node))?;
            cores.push(core.clone());
            Some(stand_in(graph, core))
        });
        (cores, rest)
    }

    /// For a quadrature of `formulas` with lines of this pair, and panels that also end at `more`.
    pub fn guide(&mut self, plane: &Arc<Plane>, outer: usize, formulas: &[Node], more: &[Switch]) -> Guide {
        let (cores, rest) = self.without_cores(formulas, |graph, _| graph.column(plane.axes[0] as u32));
        let used: HashSet<Node> = self.graph.schedule(&rest).into_iter().collect();
        let peaks = self.peaks.iter().filter(|(offset, distance)| {
            used.contains(offset) && Uses::of(&self.graph, *distance).is_within(plane.set())
        });
        let peaks: Vec<Switch> = peaks.map(|&(_, distance)| (distance, Array::new(STEPS))).collect();
        let mut guide = Guide::new(&mut self.graph, plane, outer, cores, &rest, &[&peaks, more].concat());
        guide.has_peaks = !peaks.is_empty();
        guide
    }

    /// The values that quadratures are made for. Those of integrals are not known yet, and move no feature.
    fn reference_scalars(&self) -> Vec<f64> {
        self.reference.iter().copied().chain(std::iter::repeat(1.0)).take(self.scalars).collect()
    }

    pub(super) fn over_plane(&mut self, formula: Node, plane: &Arc<Plane>, over: Set) -> Result<Node, Obstacle> {
        let mut sum = self.graph.constant(-0.0);
        for [outside, inside] in separate(&mut self.graph, formula, plane.set()).ok_or(Obstacle::Entangled)? {
            let (outside, inside) = (self.numerical(outside, over - plane.set())?, self.of_product(inside, plane, 0));
            let share = self.graph.binary(Binary::Mul, outside, inside);
            sum = self.graph.binary(Binary::Add, sum, share);
        }
        Ok(sum)
    }

    fn has_core(&self, node: Node) -> bool {
        self.graph.schedule(&[node]).iter().any(|node| self.cores.contains_key(node) && !self.graph.is_uniform(*node))
    }

    /// A product with one amplitude in it is integrated through the matrix.
    fn of_product(&mut self, product: Node, plane: &Arc<Plane>, depth: usize) -> Node {
        let one = self.graph.constant(1.0);
        let (mut pending, mut uniform, mut factors) = (vec![product], one, Vec::new());
        while let Some(node) = pending.pop() {
            match self.graph.op(node) {
                _ if self.graph.is_uniform(node) => uniform = self.graph.binary(Binary::Mul, uniform, node),
                _ if self.cores.contains_key(&node) || pending.len() + factors.len() > MOST_FACTORS => {
                    factors.push(node)
                }
                Op::Binary(Binary::Mul, a, b) => pending.extend([a, b]),
                Op::Binary(Binary::Div, a, b) if a != one => {
                    pending.extend([a, self.graph.binary(Binary::Div, one, b)])
                }
                Op::Unary(Unary::Neg, a) => pending.extend([a, self.graph.constant(-1.0)]),
                _ => factors.push(node),
            }
        }
        factors.sort_unstable();
        let (amplitudes, others): (Vec<Node>, Vec<Node>) = factors.into_iter().partition(|&node| self.has_core(node));
        let weight = others.into_iter().fold(one, |weight, node| self.graph.binary(Binary::Mul, weight, node));
        let whole = amplitudes.iter().fold(weight, |whole, &node| self.graph.binary(Binary::Mul, whole, node));
        let only = Some(&amplitudes).filter(|all| all.len() == 1).map(|all| all[0]);
        let core = only.and_then(|node| self.cores.get(&node).cloned());
        let integral = match only.map(|node| self.graph.op(node)) {
            _ if whole == one => self.graph.constant(plane.area),
            Some(Op::Binary(op @ (Binary::Add | Binary::Sub), a, b)) if core.is_none() && depth < MOST_DEPTH => {
                let [a, b] = [a, b].map(|term| {
                    let term = self.graph.binary(Binary::Mul, weight, term);
                    self.of_product(term, plane, depth + 1)
                });
                self.graph.binary(op, a, b)
            }
            _ => self.on_points(plane, (whole, weight, core.as_deref())),
        };
        self.graph.binary(Binary::Mul, uniform, integral)
    }

    fn on_points(&mut self, plane: &Arc<Plane>, integrand @ (whole, ..): (Node, Node, Option<&Core>)) -> Node {
        let key = (whole, Vec::new());
        if !self.known.contains_key(&key) {
            let (guide, reference) = (self.guide(plane, plane.outer, &[whole], &[]), self.reference_scalars());
            let integral =
                PlaneIntegral::new(&mut self.graph, plane, guide, integrand, (&reference, self.plane_fineness));
            self.integrals.push(Integral::on_plane(integral, scalars_of(&self.graph, &[whole]), self.scalars).into());
            let scalar = self.new_scalar();
            self.known.insert(key.clone(), scalar);
        }
        self.known[&key]
    }
}
