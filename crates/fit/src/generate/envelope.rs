//! A ceiling over a density that is constant on each of many boxes.

use hadrix_expr::{Binary, Node, Op, Program};

use super::ridges::Ridges;
use crate::density::Point;
use crate::plane::Guide;

/// The most observables. A box is probed at three points along each.
pub(super) const MAX_OBSERVABLES: usize = 6;
/// By their number: the equal parts that each axis starts with.
const PARTS: [usize; MAX_OBSERVABLES] = [128, 32, 8, 3, 2, 1];
/// Boxes are split until there is this little room between the density and the ceiling, or the probes run out.
const WASTE: f64 = 0.25;
const MOST_PROBES: usize = 20_000_000;
/// No ceiling is lower than this share of the mean density, so that what the probes missed can still turn up.
const FLOOR: f64 = 1e-3;
/// The probes see a resonance that is wider than this share of its range.
const NARROW: f64 = 0.03;

struct Cell {
    sides: Vec<[f64; 2]>,
    ceiling: f64,
    waste: f64,
    /// Along which the density changes most.
    steepest: usize,
}

/// A place at which the density is negative or no number.
pub(super) struct Invalid {
    pub at: Vec<f64>,
    pub value: f64,
}

fn volume(sides: &[[f64; 2]]) -> f64 {
    sides.iter().map(|[low, high]| high - low).product()
}

/// A normalised density to draw from.
pub(super) struct Target {
    pub point: Point,
    pub node: Node,
    /// A formula with the same landmarks.
    guide: Node,
    /// The observables that it takes as a place across a Dalitz plot, and what gives their own values.
    pub unfoldings: Vec<(usize, Program)>,
    program: Program,
    /// One over the volume of the ranges.
    mean: f64,
}

impl Target {
    /// A Dalitz plot is stretched to a rectangle, as no boxes would follow its tips.
    pub fn new(mut point: Point, node: Node) -> Self {
        let (integrator, mut unfoldings) = (&mut point.integrator, Vec::new());
        // An amplitude has far too many landmarks that mean nothing.
        let (cores, mut nodes) =
            integrator.without_cores(&[node], |graph, core| graph.column(core.amplitudes[0].axes[0] as u32));
        nodes.push(node);
        for plane in integrator.planes.clone() {
            let own: Vec<_> =
                cores.iter().filter(|core| plane.axes.contains(&core.amplitudes[0].axes[0])).cloned().collect();
            let graph = &mut integrator.graph;
            let poles =
                Guide::new(graph, &plane, plane.outer, own, &[], &[]).singularities(&point.scalars.values).poles;
            for (pair, pole) in
                poles.iter().enumerate().flat_map(|(pair, poles)| poles.iter().map(move |it| (pair, it)))
            {
                let (s, [low, high]) = (plane.square(graph, pair), plane.kinematics.limits(pair));
                if low + 0.01 < pole.re && pole.re < high && pole.im.abs() < NARROW * (high - low) {
                    nodes[0] = graph
                        .build(|it| (it.expr(nodes[0]) * ((it.expr(s) - pole.re) * (it.expr(s) - pole.re))).node());
                }
            }
            let ([s13, slope], column, always) =
                (plane.unfolded(graph), graph.column(plane.axes[1] as u32), graph.truth(true));
            let replaced = [(column, s13), (plane.inside, always)];
            nodes = graph.substitute(&nodes, |graph, node| {
                let is_opposite = graph.op(plane.inside) == Op::Not(node);
                replaced
                    .iter()
                    .find(|it| it.0 == node)
                    .map(|it| it.1)
                    .or_else(|| is_opposite.then(|| graph.truth(false)))
            });
            nodes[1] = graph.binary(Binary::Mul, nodes[1], slope);
            unfoldings.push((plane.axes[1], Program::compile(graph, &[s13])));
            (integrator.ranges[plane.axes[0]], integrator.ranges[plane.axes[1]]) =
                (plane.kinematics.limits(2), [-1.0, 1.0]);
        }
        let (guide, node) = (nodes[0], nodes[1]);
        Self {
            program: point.program(node),
            mean: 1.0 / volume(&point.integrator.ranges),
            point,
            node,
            guide,
            unfoldings,
        }
    }

    /// Turns what it is a function of into the observables.
    pub fn unfold(&self, columns: &mut [Vec<f64>]) {
        self.unfoldings.iter().for_each(|(axis, program)| columns[*axis] = self.point.run(program, columns));
    }

    /// `columns` are the observables and the conditions.
    pub fn evaluate(&self, columns: &[Vec<f64>]) -> Result<Vec<f64>, Invalid> {
        let values = self.point.run(&self.program, columns);
        match values.iter().position(|value| !(-1e-10 * self.mean..f64::INFINITY).contains(value)) {
            Some(row) => {
                let mut at: Vec<Vec<f64>> = columns.iter().map(|column| vec![column[row]]).collect();
                self.unfold(&mut at);
                Err(Invalid { at: at.concat(), value: values[row] })
            }
            None => Ok(values),
        }
    }
}

#[derive(Clone)]
pub(crate) struct Envelope {
    /// For each box: the integral of the ceiling up to its end, and its ceiling.
    pub cumulative: Vec<f64>,
    pub ceilings: Vec<f64>,
    /// Those of one box after another.
    pub sides: Vec<[f64; 2]>,
}

impl Envelope {
    /// It covers the target for each row of `conditions`. Returns `None` if the landmarks alone make too many boxes.
    pub(super) fn new(target: &mut Target, conditions: &[Vec<f64>]) -> Option<Result<Self, Invalid>> {
        let dimensions = target.point.integrator.ranges.len();
        let probes = 3_usize.pow(dimensions as u32) * conditions.first().map_or(1, Vec::len);
        let most = (MOST_PROBES / probes.max(200)).max(1000);
        let mut boxes = vec![Vec::new()];
        for observable in 0..dimensions {
            let grid = target.point.grid(target.guide, observable, PARTS[dimensions - 1]);
            if boxes.len() * (grid.len() - 1) > most {
                return None;
            }
            let extended = |sides: &Vec<[f64; 2]>| {
                grid.windows(2).map(|pair| [&sides[..], &[[pair[0], pair[1]]]].concat()).collect::<Vec<_>>()
            };
            boxes = boxes.iter().flat_map(extended).collect();
        }
        let ridges = Ridges::of(&mut target.point, target.guide);
        let mut survey = Survey { target, conditions, ridges, cells: Vec::new() };
        Some(survey.refine(boxes, most).map(|()| {
            let ceilings = survey.cells.iter().map(|cell| cell.ceiling).collect();
            let sides = survey.cells.into_iter().flat_map(|cell| cell.sides).collect();
            let mut envelope = Self { cumulative: Vec::new(), ceilings, sides };
            envelope.raise(&[]);
            envelope
        }))
    }

    /// Makes room above the density's values in these boxes.
    pub fn raise(&mut self, too_low: &[(usize, f64)]) {
        too_low.iter().for_each(|&(cell, value)| self.ceilings[cell] = self.ceilings[cell].max(2.0 * value));
        let running = |total: &mut f64, (ceiling, sides): (&f64, &[[f64; 2]])| {
            *total += ceiling * volume(sides);
            Some(*total)
        };
        let boxes = self.sides.chunks(self.sides.len() / self.ceilings.len());
        self.cumulative = self.ceilings.iter().zip(boxes).scan(0.0, running).collect();
    }

    /// Its integral, which is the mean number of tries for an event.
    pub fn total(&self) -> f64 {
        self.cumulative[self.cumulative.len() - 1]
    }
}

struct Survey<'a> {
    target: &'a Target,
    conditions: &'a [Vec<f64>],
    ridges: Ridges,
    cells: Vec<Cell>,
}

impl Survey<'_> {
    /// At each point, the highest density for any of the conditions.
    fn highest(&self, points: &[Vec<f64>]) -> Result<Vec<f64>, Invalid> {
        let rows = self.conditions.first().map_or(1, Vec::len);
        let each = points.iter().map(|column| column.iter().flat_map(|&x| std::iter::repeat_n(x, rows)).collect());
        let columns: Vec<Vec<f64>> = each.chain(self.conditions.iter().map(|it| it.repeat(points[0].len()))).collect();
        Ok(self
            .target
            .evaluate(&columns)?
            .chunks(rows)
            .map(|values| values.iter().copied().fold(0.0, f64::max))
            .collect())
    }

    fn refine(&mut self, mut boxes: Vec<Vec<[f64; 2]>>, most: usize) -> Result<(), Invalid> {
        while !boxes.is_empty() {
            for sides in boxes.drain(..) {
                self.cells.push(self.probe(sides)?);
            }
            let waste: f64 = self.cells.iter().map(|cell| cell.waste).sum();
            let (average, is_done) = (waste / self.cells.len() as f64, waste < WASTE || self.cells.len() > most / 2);
            self.cells.retain(|cell| {
                let [low, high] = cell.sides[cell.steepest];
                let middle = 0.5 * (low + high);
                let splits = !is_done && cell.waste >= 0.99 * average && low < middle && middle < high;
                for half in [[low, middle], [middle, high]].into_iter().filter(|_| splits) {
                    boxes.push(
                        cell.sides
                            .iter()
                            .enumerate()
                            .map(|(axis, &side)| if axis == cell.steepest { half } else { side })
                            .collect(),
                    );
                }
                !splits
            });
        }
        Ok(())
    }

    fn probe(&self, sides: Vec<[f64; 2]>) -> Result<Cell, Invalid> {
        let probes = 3_usize.pow(sides.len() as u32);
        let step = |probe: usize, axis: usize| probe / 3_usize.pow(axis as u32) % 3;
        // Just inside the ends, as the density may jump or diverge on them.
        let column = |(axis, &[low, high]): (usize, &[f64; 2])| {
            let at = [1e-9, 0.5, 1.0 - 1e-9]
                .map(|share| (low + (high - low) * share).max(low.next_up()).min(high.next_down()));
            (0..probes).map(|probe| at[step(probe, axis)]).collect()
        };
        let columns: Vec<Vec<f64>> = sides.iter().enumerate().map(column).collect();
        let values = self.highest(&columns)?;
        let (least, mut most) =
            values.iter().fold((f64::INFINITY, 0.0_f64), |(least, most), &value| (least.min(value), most.max(value)));

        // Neighbouring probes, axis by axis, and how much the density changes on the way from one to the other.
        let neighbours = |axis: usize| {
            let lower = (0..probes).filter(move |&probe| step(probe, axis) < 2);
            lower.map(move |probe| [probe, probe + 3_usize.pow(axis as u32)])
        };
        let pairs: Vec<[usize; 2]> = (0..sides.len()).flat_map(neighbours).collect();
        let mut changes: Vec<f64> = pairs.iter().map(|&[a, b]| (values[b] - values[a]).abs()).collect();
        let (crossings, between) = self.ridges.crossings(&self.target.point, &columns, &pairs);
        // The density may diverge on a ridge.
        for (crest, pair) in self.highest(&crossings).unwrap_or_default().into_iter().zip(between) {
            most = most.max(crest);
            changes[pair] = changes[pair].max(pairs[pair].iter().map(|&end| (crest - values[end]).abs()).sum());
        }
        let change = |axis: usize| changes[axis * 2 * probes / 3..][..2 * probes / 3].iter().sum::<f64>();
        let steepest = (0..sides.len()).max_by(|&a, &b| change(a).total_cmp(&change(b))).unwrap_or(0);
        let ceiling = (1.02 * most + 0.25 * (most - least)).max(FLOOR * self.target.mean);
        Ok(Cell {
            waste: (ceiling - values.iter().sum::<f64>() / probes as f64) * volume(&sides),
            sides,
            ceiling,
            steepest,
        })
    }
}
