//! A quadrature that follows the boundary of the Dalitz plot.
//!
//! It is made of lines on which one pair's mass is constant. Each line has a Gauss rule of its own, and so has the
//! integral of their integrals.

use std::collections::{HashSet, VecDeque};
use std::f64::consts::PI;
use std::sync::Arc;

use hadrix_expr::{Array, Graph, Node, Program, Workspace};
use num_complex::Complex64;

use super::panels::{Grade, Interval};
use super::switches::{Crossings, INSET, Switch, Switches, switches_of};
use super::{Plane, Points};
use crate::amplitude::{Core, Singularities};
use crate::density::run_once;

/// The lines between which to look for a change in what they cross, the most that the search may take, and the angle
/// to which it finds one.
const SCAN: usize = 200;
const MOST_LINES: usize = 40_000;
const PRECISION: f64 = 1e-9;
/// That is enough where two switches only cross each other, as the error goes with its square.
const CROSSING_PRECISION: f64 = 1e-4;

/// What a rule must know of its integrands.
#[derive(Debug)]
pub(crate) struct Guide {
    plane: Arc<Plane>,
    /// The pair whose mass is constant on a line.
    outer: usize,
    cores: Vec<Arc<Core>>,
    /// Gives the parameters of their waves.
    parameters: (Program, usize),
    switches: Switches,
    allowed: Program,
    /// See [`Grade`].
    pub has_peaks: bool,
}

impl Guide {
    /// For the amplitudes in `cores`, times `formulas` that have none. `more` are further switches.
    pub fn new(
        graph: &mut Graph,
        plane: &Arc<Plane>,
        outer: usize,
        cores: Vec<Arc<Core>>,
        formulas: &[Node],
        more: &[Switch],
    ) -> Self {
        let partials = || cores.iter().flat_map(|core| core.partials());
        let parameters: Vec<Node> = partials().flat_map(|(_, partial)| &partial.parameters).copied().collect();
        let mut switches = switches_of(graph, &[formulas, &[plane.allowed]].concat(), plane);
        switches.extend_from_slice(more);
        // The edges of a wave do not move with its parameters.
        let edges = singularities(&cores, &vec![f64::NAN; parameters.len()]).edges;
        for (pair, edges) in edges.into_iter().enumerate().filter(|(_, edges)| !edges.is_empty()) {
            switches.push((plane.square(graph, pair), Array::new(edges)));
        }
        Self {
            parameters: (Program::compile(graph, &parameters), parameters.len()),
            switches: Switches::new(graph, switches, plane.axes),
            allowed: Program::compile(graph, &[plane.allowed]),
            has_peaks: false,
            plane: plane.clone(),
            outer,
            cores,
        }
    }

    pub fn singularities(&self, scalars: &[f64]) -> Singularities {
        let mut values = vec![0.0; self.parameters.1];
        run_once(&self.parameters.0, &mut Workspace::default(), scalars, &mut values);
        singularities(&self.cores, &values)
    }

    /// The pair whose mass varies along a line, and the third.
    fn inner(&self) -> [usize; 2] {
        [(self.outer + 2) % 3, (self.outer + 1) % 3]
    }

    fn line(&self, s: f64, scalars: &[f64], workspace: &mut Workspace) -> (Interval, Crossings) {
        let (kinematics, [inner, _]) = (&self.plane.kinematics, self.inner());
        let line = Interval::new(kinematics.ends(self.outer, s, inner));
        (line, self.switches.along(line, |x| kinematics.observables([(self.outer, s), (inner, x)]), scalars, workspace))
    }

    /// The places across the lines at which a switch meets the boundary or another, or lies along a line.
    fn kinks(&self, across: Interval, scalars: &[f64]) -> Vec<f64> {
        let mut workspace = Workspace::default();
        let mut at = |angle: f64| (angle, Arc::new(self.line(across.at(angle), scalars, &mut workspace).1.pattern));
        // Lines that are any nearer to the ends are too short to be searched.
        let inset = 100.0 * INSET;
        let scan = (0..=SCAN).filter(|_| !self.switches.is_empty());
        let lines: Vec<_> = scan.map(|step| at(inset + (PI - 2.0 * inset) * step as f64 / SCAN as f64)).collect();
        let (mut pending, mut kinks, mut work) = (VecDeque::from_iter(lines.array_windows().cloned()), Vec::new(), 0);
        while let Some([low, high]) = pending.pop_front() {
            let middle = 0.5 * (low.0 + high.0);
            let only_cross = || HashSet::<_>::from_iter(&*low.1) == HashSet::from_iter(&*high.1);
            if low.1 == high.1 {
                continue;
            } else if high.0 - low.0 < if only_cross() { CROSSING_PRECISION } else { PRECISION } || work == MOST_LINES {
                kinks.push(middle);
            } else {
                let middle = at(middle);
                pending.extend([[low, middle.clone()], [middle, high]]);
                work += 1;
            }
        }
        kinks.sort_by(f64::total_cmp);
        kinks.dedup_by(|a, b| *a - *b < 100.0 * PRECISION);
        kinks.into_iter().map(|angle| across.at(angle)).collect()
    }

    /// Those of a line's integral: where a pole meets the boundary, or one of the third pair.
    fn outer_poles(&self, poles: &[Vec<Complex64>; 3]) -> Vec<Complex64> {
        let (kinematics, [inner, third]) = (&self.plane.kinematics, self.inner());
        let mut all = poles[self.outer].clone();
        for pair in [inner, third] {
            let ends = poles[pair].iter().map(|&pole| kinematics.range(pair, pole, self.outer));
            all.extend(ends.flat_map(|[middle, half]| [middle - half, middle + half]));
        }
        for (a, b) in poles[inner].iter().flat_map(|a| poles[third].iter().map(move |b| (a, b))) {
            let ([low, high], [first, last]) = (kinematics.limits(inner), kinematics.ends(inner, a.re, third));
            if (low..high).contains(&a.re) && (first..last).contains(&b.re) {
                all.push(Complex64::new(kinematics.sum() - a.re - b.re, a.im.abs() + b.im.abs()));
            }
        }
        // The boundary itself has these.
        let [a, b, c] = [inner, third, self.outer].map(|index| kinematics.daughters[index]);
        all.extend([0.0, (a - b).powi(2), (kinematics.parent + c).powi(2)].map(Complex64::from));
        all
    }

    /// The quadrature for these values of the scalars.
    pub fn rule(&self, scalars: &[f64], fineness: u32) -> Points {
        let (kinematics, [inner, third]) = (&self.plane.kinematics, self.inner());
        let (poles, across) = (self.singularities(scalars).poles, Interval::new(kinematics.limits(self.outer)));
        let grade = Grade { fineness, has_peaks: self.has_peaks };
        let (mut points, mut workspace) = (Points::default(), Workspace::default());
        for [s, width] in across.rule(self.outer_poles(&poles), &self.kinks(across, scalars), grade) {
            let (line, crossings) = self.line(s, scalars, &mut workspace);
            let crossed = poles[third].iter().map(|pole| kinematics.sum() - s - pole);
            for [x, length] in line.rule(poles[inner].iter().copied().chain(crossed), &crossings.places, grade) {
                points.push(kinematics.observables([(self.outer, s), (inner, x)]), width * length);
            }
        }
        points.only(&self.allowed, self.plane.axes)
    }
}

/// `parameters` are those of one wave after another.
fn singularities(cores: &[Arc<Core>], mut parameters: &[f64]) -> Singularities {
    let mut all = Singularities::default();
    for (amplitude, partial) in cores.iter().flat_map(|core| core.partials()) {
        let own;
        (own, parameters) = parameters.split_at(partial.parameters.len());
        all.add(&partial.wave, &amplitude.shared, own, amplitude.is_mirrored);
    }
    all
}
