//! Adaptive quadrature over a box, one axis inside another.

use hadrix_expr::{Graph, Node, Op, Program, Unary, Workspace};

use super::{Landmarks, Line, MAX_DIMENSIONS, Outcome, adaptive};
use crate::density::Set;

/// By the number of dimensions: the equal panels that each axis starts with, and the most that it may get.
const PANELS: [(usize, usize); MAX_DIMENSIONS] = [(16, 2000), (4, 100), (2, 16)];

/// An integrand as costly as a convolution gets only so many operations at a node of each panel, or the least panels.
const MOST_WORK: f64 = 1e6;
const LEAST_PANELS: usize = 80;

/// The relative error to aim for along the innermost axis. The estimate is that of the cruder of two rules, so a
/// smooth function comes out several digits better.
const TOLERANCE: f64 = 1e-11;

/// By the number of dimensions, the same for a kernel estimate, whose spline ripples by about so much.
const SPLINE_TOLERANCES: [f64; MAX_DIMENSIONS] = [1e-9, 1e-6, 1e-4];

/// Where an integrand's results stand among those of one quadrature.
const VALUE: usize = 0;
const ERROR: usize = 1;
const SLOPES: usize = 2;

#[derive(Clone, Debug)]
struct Axis {
    observable: usize,
    landmarks: Landmarks,
    /// For each condition: the slope of its function along the axis, and by each input.
    slopes: Vec<Program>,
}

#[derive(Debug)]
pub(super) struct Nested {
    inputs: Vec<usize>,
    /// From the outermost inwards.
    axes: Vec<Axis>,
    observables: usize,
    /// The most panels that its cost allows.
    affordable: usize,
    has_spline: bool,
    value: Program,
    with_slopes: Program,
}

impl Nested {
    /// `integrand` may use no columns but those in `over`.
    pub fn new(graph: &mut Graph, integrand: Node, over: Set, ranges: &[[f64; 2]], inputs: Vec<usize>) -> Self {
        let variables: Vec<Node> = inputs.iter().map(|&index| graph.scalar(index as u32)).collect();
        let mut outputs = vec![integrand, graph.constant(0.0)];
        outputs.extend(graph.gradient(integrand, &variables));

        let mut outer = Set::EMPTY;
        let axis = |observable: usize| {
            let landmarks = Landmarks::of(graph, integrand, observable, ranges[observable], outer);
            outer = outer.with(observable);
            let along = [&[graph.column(observable as u32)], &variables[..]].concat();
            let slopes = |&function: &Node| {
                let slopes = graph.gradient(function, &along);
                Program::compile(graph, &slopes)
            };
            Axis {
                observable,
                slopes: landmarks.functions[..landmarks.conditions].iter().map(slopes).collect(),
                landmarks,
            }
        };
        let axes = over.iter().map(axis).collect();
        let is_spline =
            |node| matches!(graph.op(node), Op::Rank(_, x) if matches!(graph.op(x), Op::Unary(Unary::Hold, _)));
        Self {
            axes,
            inputs,
            observables: ranges.len(),
            has_spline: graph.schedule(&[integrand]).into_iter().any(is_spline),
            affordable: LEAST_PANELS.max((MOST_WORK / graph.work(&[integrand])) as usize),
            value: Program::compile(graph, &outputs[..SLOPES]),
            with_slopes: Program::compile(graph, &outputs),
        }
    }

    pub fn dimensions(&self) -> usize {
        self.axes.len()
    }

    pub fn evaluate(&self, scalars: &[f64], slopes: bool) -> Outcome {
        let mut run = Run {
            integral: self,
            scalars,
            outputs: SLOPES + if slopes { self.inputs.len() } else { 0 },
            workspace: Workspace::default(),
            moving_steps: Vec::new(),
        };
        let results = run.along(0, &vec![0.0; self.observables]);
        Outcome {
            value: results[VALUE],
            error: results[ERROR],
            slopes: results[SLOPES..].to_vec(),
            moving_steps: run.moving_steps,
            ..Outcome::default()
        }
    }
}

struct Run<'a> {
    integral: &'a Nested,
    scalars: &'a [f64],
    outputs: usize,
    workspace: Workspace,
    moving_steps: Vec<usize>,
}

impl Run<'_> {
    /// The results at `points` of the axis `level`, integrated over the axes inside it.
    fn at(&mut self, level: usize, line: Line<'_>, points: &[f64]) -> Vec<f64> {
        if level + 1 == self.integral.axes.len() {
            let program = if self.outputs == SLOPES { &self.integral.value } else { &self.integral.with_slopes };
            return line.run(program, self.outputs, points, &mut self.workspace);
        }
        let mut through = line.through.to_vec();
        let mut results = vec![0.0; self.outputs * points.len()];
        for (index, &point) in points.iter().enumerate() {
            through[line.observable] = point;
            for (output, result) in self.along(level + 1, &through).into_iter().enumerate() {
                results[output * points.len() + index] = result;
            }
        }
        results
    }

    /// The results integrated over the axis `level` and those inside it.
    fn along(&mut self, level: usize, through: &[f64]) -> Vec<f64> {
        let (integral, scalars) = (self.integral, self.scalars);
        let (axis, dimensions) = (&integral.axes[level], integral.axes.len());
        let line = Line { observable: axis.observable, through, scalars };
        let zeros = axis.landmarks.zeros(line, &mut self.workspace);

        // An outer axis must not chase the noise of the inner ones, and slopes need fewer digits than the value.
        let tolerance = TOLERANCE * 30f64.powi((dimensions - 1 - level) as i32);
        let tolerance = if integral.has_spline { SPLINE_TOLERANCES[dimensions - 1] } else { tolerance };
        let mut tolerances = vec![1e3 * tolerance; self.outputs];
        (tolerances[VALUE], tolerances[ERROR]) = (tolerance, f64::INFINITY);
        let (first, most) = (PANELS[dimensions - 1].0, PANELS[dimensions - 1].1.min(integral.affordable));
        let edges = axis.landmarks.grid(first, &zeros);
        let panels =
            adaptive::integrate(&edges, &tolerances, most + edges.len(), |points| self.at(level, line, points));
        let mut results: Vec<f64> = (0..self.outputs).map(|output| adaptive::total(&panels, output).integral).collect();
        results[ERROR] += adaptive::total(&panels, VALUE).error + panels.iter().map(|panel| panel.unseen).sum::<f64>();

        // Leibniz's rule: a step that moves adds its height times its speed.
        for zero in zeros.iter().filter(|zero| zero.function < axis.slopes.len()) {
            if self.outputs == SLOPES {
                break;
            }
            let gap = 0.25 * axis.landmarks.resolution(zero.at);
            let sides = self.at(level, line, &[zero.at - gap, zero.at + gap]);
            let fall = sides[0] - sides[1];
            let slopes =
                line.run(&axis.slopes[zero.function], 1 + integral.inputs.len(), &[zero.at], &mut self.workspace);
            let is_a_step = fall.abs() * (edges[edges.len() - 1] - edges[0]) > 1e-3 * results[VALUE].abs();
            for (index, slope) in slopes[1..].iter().enumerate().filter(|(_, slope)| **slope != 0.0) {
                results[SLOPES + index] -= fall * slope / slopes[0];
                if is_a_step && !self.moving_steps.contains(&integral.inputs[index]) {
                    self.moving_steps.push(integral.inputs[index]);
                }
            }
        }
        results
    }
}
