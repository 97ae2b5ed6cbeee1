//! Fixed rules of quadrature, as parts of the graph, for integrals that differ from row to row.

use std::f64::consts::PI;

use hadrix_expr::{Array, Binary, Expr, Graph, Node};

/// The positive nodes of the 8-point Gauss-Legendre rule on [-1, 1], with their weights.
const HALF: [[f64; 2]; 4] = [
    [0.183_434_642_495_649_8, 0.362_683_783_378_362],
    [0.525_532_409_916_329, 0.313_706_645_877_887_3],
    [0.796_666_477_413_626_7, 0.222_381_034_453_374_5],
    [0.960_289_856_497_536_3, 0.101_228_536_290_376_3],
];

/// The rule has `2^fineness` equal panels.
pub(crate) fn nodes(fineness: u32) -> usize {
    (2 * HALF.len()) << fineness
}

/// The integral of `formula` by `variable`, by that rule. The ends may use that too, which there keeps its meaning.
pub(crate) fn integral(
    graph: &mut Graph,
    formula: Node,
    variable: Node,
    [low, high]: [Node; 2],
    fineness: u32,
) -> Node {
    let panels = f64::from(1 << fineness);
    let of_panel = |panel: u32| {
        let both = HALF.into_iter().flat_map(|[node, weight]| [(-node, weight), (node, weight)]);
        both.map(move |(node, weight)| ((f64::from(panel) + 0.5 + 0.5 * node) / panels, 0.5 * weight / panels))
    };
    let (shares, weights): (Vec<f64>, Vec<f64>) = (0..1 << fineness).flat_map(of_panel).unzip();
    let width = graph.binary(Binary::Sub, high, low);
    let mean = graph.sum(shares.len() as u32, |graph, index| {
        let [share, weight] = [shares, weights].map(|values| graph.lookup(&Array::new(&values[..]), index));
        let at = graph.build(|it| (it.expr(low) + it.expr(width) * it.expr(share)).node());
        let value = graph.substitute(&[formula], |_, node| (node == variable).then_some(at))[0];
        graph.binary(Binary::Mul, weight, value)
    });
    graph.binary(Binary::Mul, width, mean)
}

/// The integral of `function` by the tanh-sinh rule of `24 * 2^fineness + 1` nodes, which come within 2e-14 of the ends.
pub(crate) fn tanh_sinh<'a>(
    [low, high]: [Expr<'a>; 2],
    fineness: u32,
    function: impl FnOnce(Expr<'a>) -> Expr<'a>,
) -> Expr<'a> {
    let (last, step) = (12_i32 << fineness, 0.25 / f64::from(1 << fineness));
    let node = |index: i32| {
        let t = step * f64::from(index);
        let [share, rest] = [-PI, PI].map(|sign| 1.0 / (1.0 + (sign * t.sinh()).exp()));
        (share, step * PI * t.cosh() * share * rest)
    };
    let (shares, weights): (Vec<f64>, Vec<f64>) = (-last..=last).map(node).unzip();
    let (count, shares, weights, width) = (shares.len() as u32, Array::new(shares), Array::new(weights), high - low);
    width * low.builder().sum(count, |index| weights.at(index) * function(low + width * shares.at(index)))
}
