//! Finds the parameters that move a step of the density past the events.

use hadrix_expr::{Binary, Node, Op, Program, Unary};

use crate::density::{Density, Point, Scalars};
use crate::events::Events;
use crate::quadrature::scalars_of;

/// The events among which to look for some on either side of a switch, and the pairs of them to close in from.
const SAMPLE: usize = 997;
const PAIRS: usize = 8;
const HALVINGS: usize = 60;
/// A smaller relative change is rounding, or the foot of a root.
const LEAST_JUMP: f64 = 1e-3;

/// Whether the density jumps where the value of `switch` changes, on lines from one event of `sample` to another.
fn jumps(point: &Point, density: &Program, switch: Node, sample: &[Vec<f64>]) -> bool {
    let switch = point.program(switch);
    let sides = point.run(&switch, sample);
    let rows: Vec<usize> = (1..sides.len()).filter(|&row| sides[row] != sides[row - 1]).take(PAIRS).collect();
    let mut ends: [Vec<Vec<f64>>; 2] =
        [0, 1].map(|back| sample.iter().map(|column| rows.iter().map(|row| column[row - back]).collect()).collect());
    let at_events = ends.each_ref().map(|end| point.run(density, end));
    for _ in 0..HALVINGS {
        let between = |(a, b): (&Vec<f64>, &Vec<f64>)| a.iter().zip(b).map(|(a, b)| 0.5 * (a + b)).collect();
        let middle: Vec<Vec<f64>> = ends[0].iter().zip(&ends[1]).map(between).collect();
        for (pair, side) in point.run(&switch, &middle).into_iter().enumerate() {
            let end = &mut ends[usize::from(side != sides[rows[pair]])];
            end.iter_mut().zip(&middle).for_each(|(end, middle)| end[pair] = middle[pair]);
        }
    }
    let [near, far] = ends.map(|end| point.run(density, &end));
    (0..rows.len()).any(|pair| {
        let scale = near[pair].max(far[pair]).max(at_events[0][pair].min(at_events[1][pair]));
        (near[pair] - far[pair]).abs() > LEAST_JUMP * scale
    })
}

/// The indices of those free parameters. A step with every event on one side of it is not found.
pub(crate) fn moving_steps(density: &Density, events: &Events, point: &mut Point) -> Vec<usize> {
    if density.smooth {
        return Vec::new();
    }
    let (program, sample) = (point.program(density.normalised), events.sample(SAMPLE));
    let mut parameters = Vec::new();
    for node in point.integrator.graph.schedule(&[density.normalised]) {
        let graph = &mut point.integrator.graph;
        let switch = match graph.op(node) {
            _ if graph.is_uniform(node) || graph.is_open(node) => continue,
            Op::Compare(..) | Op::Rank(..) | Op::Unary(Unary::Floor | Unary::Ceil | Unary::Round, _) => node,
            Op::Binary(Binary::Fmod, a, b) => {
                let quotient = graph.binary(Binary::Div, a, b);
                graph.unary(Unary::Floor, quotient)
            }
            _ => continue,
        };
        let mut moving = scalars_of(graph, &[switch]);
        let integrals = Scalars::new(&point.integrator, &[switch]).integrals;
        moving.extend(integrals.iter().flat_map(|(integral, _)| &integral.inputs));
        moving.retain(|input| *input < density.parameters && !parameters.contains(input));
        if !moving.is_empty() && jumps(point, &program, switch, &sample) {
            parameters.extend(moving);
        }
    }
    parameters
}
