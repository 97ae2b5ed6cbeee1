//! Adaptive Gauss-Kronrod quadrature of several functions at once, on an interval.

/// The positive nodes of the 21-point Kronrod rule on [-1, 1], from the end inwards. Every second one is a node of
/// the 10-point Gauss rule.
const NODES: [f64; 10] = [
    0.995_657_163_025_808_1,
    0.973_906_528_517_171_7,
    0.930_157_491_355_708_2,
    0.865_063_366_688_984_5,
    0.780_817_726_586_416_9,
    0.679_409_568_299_024_4,
    0.562_757_134_668_604_7,
    0.433_395_394_129_247_2,
    0.294_392_862_701_460_2,
    0.148_874_338_981_631_22,
];
const KRONROD: [f64; 10] = [
    0.011_694_638_867_371_874,
    0.032_558_162_307_964_725,
    0.054_755_896_574_351_995,
    0.075_039_674_810_919_96,
    0.093_125_454_583_697_6,
    0.109_387_158_802_297_64,
    0.123_491_976_262_065_84,
    0.134_709_217_311_473_34,
    0.142_775_938_577_060_09,
    0.147_739_104_901_338_49,
];
const KRONROD_CENTRE: f64 = 0.149_445_554_002_916_9;
const GAUSS: [f64; 5] = [
    0.066_671_344_308_688_14,
    0.149_451_349_150_580_6,
    0.219_086_362_515_982_04,
    0.269_266_719_309_996_35,
    0.295_524_224_714_752_87,
];

/// Points in a panel: the rule's, and two at each end. Of those one is just inside it, and the other this share of
/// the half width inside.
const POINTS: usize = 25;
const INSET: f64 = 1e-7;

/// A part of the interval.
#[derive(Clone, Debug)]
pub(crate) struct Panel {
    pub ends: [f64; 2],
    pub estimates: Vec<Estimate>,
    /// What the first function may hold between an end and the nearest node, if it changes abruptly there.
    pub unseen: f64,
}

/// What is known of one function on a panel.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Estimate {
    pub integral: f64,
    pub error: f64,
    magnitude: f64,
}

/// The sum over `panels` for the function with this index.
pub(crate) fn total(panels: &[Panel], function: usize) -> Estimate {
    panels.iter().map(|panel| panel.estimates[function]).fold(Estimate::default(), |a, b| Estimate {
        integral: a.integral + b.integral,
        error: a.error + b.error,
        magnitude: a.magnitude + b.magnitude,
    })
}

/// A distance from `x` that rounding cannot hide, in an interval of this width.
pub(crate) fn nudge(x: f64, width: f64) -> f64 {
    8.0 * f64::EPSILON * x.abs().max(width)
}

fn points([low, high]: [f64; 2]) -> [f64; POINTS] {
    let (centre, half) = (0.5 * (low + high), 0.5 * (high - low));
    let mut points = [centre; POINTS];
    for (index, least) in [0.0, INSET * half].into_iter().enumerate() {
        let inset = |end: f64| nudge(end, half).max(least).min(half);
        (points[index], points[POINTS - 1 - index]) = (low + inset(low), high - inset(high));
    }
    for (index, node) in NODES.iter().enumerate() {
        (points[2 + index], points[POINTS - 3 - index]) = (centre - half * node, centre + half * node);
    }
    points
}

fn estimate(values: &[f64], half: f64) -> Estimate {
    let centre = KRONROD_CENTRE * values[POINTS / 2];
    let (mut kronrod, mut gauss, mut magnitude) = (centre, 0.0, centre.abs());
    for (index, weight) in KRONROD.iter().enumerate() {
        let (left, right) = (values[2 + index], values[POINTS - 3 - index]);
        kronrod += weight * (left + right);
        magnitude += weight * (left.abs() + right.abs());
        gauss += if index % 2 == 1 { GAUSS[index / 2] * (left + right) } else { 0.0 };
    }
    Estimate { integral: half * kronrod, error: half * (kronrod - gauss).abs(), magnitude: half * magnitude }
}

/// A peak at an end can be too narrow for any node to touch. It shows as a step from the end to the first node, or,
/// if it is zero at the end itself, as a rise that is far steeper than that between the nodes.
fn unseen(values: &[f64], half: f64) -> f64 {
    let side = |[end, inset, first, second]: [f64; 4]| {
        let steps = [((end - first).abs(), 4.0), ((end - inset).abs(), 1e4 * INSET)];
        let abrupt = steps.into_iter().filter(|(step, most)| step.is_finite() && *step > most * (first - second).abs());
        abrupt.map(|(step, _)| step * half * (1.0 - NODES[0])).fold(0.0, f64::max)
    };
    side(std::array::from_fn(|index| values[index])) + side(std::array::from_fn(|index| values[POINTS - 1 - index]))
}

/// Splits the panels between `edges` until each function's error, relative to the integral of its magnitude, is
/// within its tolerance, or there are `most` panels.
///
/// `evaluate` gets points and returns the first function's values at all of them, then the second's, and so on.
pub(crate) fn integrate(
    edges: &[f64],
    tolerances: &[f64],
    most: usize,
    mut evaluate: impl FnMut(&[f64]) -> Vec<f64>,
) -> Vec<Panel> {
    split(edges, tolerances, most, &mut evaluate)
}

/// Not generic, so that it is compiled once.
fn split(edges: &[f64], tolerances: &[f64], most: usize, evaluate: &mut dyn FnMut(&[f64]) -> Vec<f64>) -> Vec<Panel> {
    let span = edges[edges.len() - 1] - edges[0];
    let mut fresh: Vec<[f64; 2]> = edges.windows(2).map(|pair| [pair[0], pair[1]]).collect();
    let mut panels = Vec::new();
    while !fresh.is_empty() {
        let at: Vec<f64> = fresh.iter().flat_map(|&ends| points(ends)).collect();
        let values = evaluate(&at);
        for (index, ends) in fresh.drain(..).enumerate() {
            let half = 0.5 * (ends[1] - ends[0]);
            let of = |function: usize| &values[function * at.len() + index * POINTS..][..POINTS];
            let estimates = (0..tolerances.len()).map(|function| estimate(of(function), half)).collect();
            panels.push(Panel { ends, estimates, unseen: unseen(of(0), half) });
        }
        let totals: Vec<Estimate> = (0..tolerances.len()).map(|function| total(&panels, function)).collect();
        if panels.len() >= most || !totals[0].integral.is_finite() {
            break;
        }
        let count = panels.len() as f64;
        let allowed = |function: usize| tolerances[function] * totals[function].magnitude;
        panels.retain(|panel| {
            let [low, high] = panel.ends;
            let too_coarse = |function: usize| {
                totals[function].error > allowed(function)
                    && panel.estimates[function].error > allowed(function) / count
            };
            let divisible = high - low > 128.0 * nudge(low, 1e-6 * span);
            let splits = divisible && (panel.unseen > allowed(0) || (0..tolerances.len()).any(too_coarse));
            if splits {
                fresh.extend([[low, 0.5 * (low + high)], [0.5 * (low + high), high]]);
            }
            !splits
        });
    }
    panels
}

#[cfg(test)]
mod tests {
    use super::*;

    fn integral(edges: &[f64], most: usize, function: impl Fn(f64) -> f64) -> Estimate {
        total(&integrate(edges, &[1e-11], most, |at| at.iter().map(|&x| function(x)).collect()), 0)
    }

    #[test]
    fn one_panel_is_exact_to_degree_31_and_sees_no_error_to_degree_19() {
        for degree in 0..=31 {
            let found = integral(&[0.0, 1.0], 1, |x| x.powi(degree));
            assert!((found.integral * f64::from(degree + 1) - 1.0).abs() < 4e-15, "degree {degree}");
            assert_eq!(found.error < 1e-15, degree <= 19, "degree {degree}");
        }
    }

    #[test]
    fn a_singular_end_is_integrated_within_the_stated_error() {
        let found = integral(&[0.0, 1.0], 1000, |x| 0.5 / x.sqrt());
        assert!((found.integral - 1.0).abs() < found.error && found.error < 1e-8, "{found:?}");
    }

    #[test]
    fn a_peak_on_an_edge_is_found_though_no_node_touches_it() {
        let found = integral(&[-1.0, 0.25, 1.0], 1000, |x| 1.0 + 1e7 * (-((x - 0.25) / 1e-7).powi(2)).exp());
        assert!((found.integral - 2.0 - std::f64::consts::PI.sqrt()).abs() < 1e-8, "{found:?}");
    }
}
