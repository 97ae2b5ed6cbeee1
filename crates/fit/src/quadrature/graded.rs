//! An integral that differs from row to row, and may have a narrow peak or a step at a place that does too.
//!
//! The range is cut wherever a [feature](Features) that is a straight line has its zero. Each piece takes a tanh-sinh
//! rule, whose nodes crowd towards both ends, so that it resolves a peak of any width there.

use hadrix_expr::{Array, Expr, Graph, Node, Op};

use super::features::{Features, constant_slope};
use super::rule::tanh_sinh;
use crate::generate::philox;

/// The most cuts that move, and the most edges of a histogram that become cuts.
const MOST_CUTS: usize = 16;
const MOST_EDGES: usize = 1000;

/// The value of `node` for arbitrary inputs, by which two ways to write one formula show as equal.
fn fingerprint(graph: &mut Graph, node: Node) -> Option<f64> {
    let arbitrary = |graph: &mut Graph, node: Node| {
        let Op::Input(input) = graph.op(node) else { return None };
        let counter = match input {
            hadrix_expr::Input::Column(index) => [index, 0, 0, 0],
            hadrix_expr::Input::Scalar(index) => [index, 1, 0, 0],
        };
        Some(graph.constant(0.5 + philox::uniforms(counter, 0)[0]))
    };
    let node = graph.substitute(&[node], arbitrary)[0];
    graph.as_constant(node)
}

/// The places at which to cut: those that move, and those that do not.
fn cuts(graph: &mut Graph, formula: Node, variable: Node) -> (Vec<Node>, Vec<f64>) {
    let order = graph.schedule(&[formula]);
    let Features { conditions, others, edges } = Features::of(graph, &order, variable, |_| true);
    let (mut moving, mut prints) = (Vec::new(), Vec::<f64>::new());
    let mut fixed = if edges.len() <= MOST_EDGES { edges } else { Vec::new() };
    for function in conditions.into_iter().chain(others) {
        let Some(slope) = constant_slope(graph, function, variable) else { continue };
        let offset = graph.substitute(&[function], |graph, node| (node == variable).then(|| graph.constant(0.0)))[0];
        let zero = graph.build(|it| {
            let zero = -it.expr(offset) / it.expr(slope);
            zero.abs().less_than(f64::INFINITY).select(zero, f64::MAX).node()
        });
        let print = fingerprint(graph, zero).unwrap_or(f64::NAN);
        let is_known =
            moving.contains(&zero) || prints.iter().any(|other| (other - print).abs() <= 1e-12 * print.abs());
        match graph.as_constant(zero) {
            Some(place) => fixed.push(place),
            None if is_known || moving.len() == MOST_CUTS => {}
            None => {
                moving.push(zero);
                prints.push(print);
            }
        }
    }
    fixed.sort_by(f64::total_cmp);
    fixed.dedup();
    (moving, fixed)
}

fn sorted(mut values: Vec<Expr<'_>>) -> Vec<Expr<'_>> {
    for end in 1..values.len() {
        for at in (0..end).rev() {
            let (a, b) = (values[at], values[at + 1]);
            (values[at], values[at + 1]) = (a.min(b), a.max(b));
        }
    }
    values
}

/// The integral of `formula` by `variable` over `intervals`, as far as they lie between any `limits`.
pub(crate) fn integral(
    graph: &mut Graph,
    formula: Node,
    variable: Node,
    (intervals, limits): (&[[f64; 2]], Option<[Node; 2]>),
    fineness: u32,
) -> Node {
    let (moving, fixed) = cuts(graph, formula, variable);
    let mut cells = [Vec::new(), Vec::new()];
    for &[low, high] in intervals {
        let inner = fixed.iter().copied().filter(|&cut| low < cut && cut < high);
        cells[0].extend([low].into_iter().chain(inner.clone()));
        cells[1].extend(inner.chain([high]));
    }
    let cells = cells.map(Array::new);
    graph.build(|it| {
        let cuts = sorted(moving.iter().map(|&cut| it.expr(cut)).collect());
        let at = |place: Expr<'_>| {
            let place = place.node();
            it.with_graph(|graph| graph.substitute(&[formula], |_, node| (node == variable).then_some(place))[0])
        };
        it.sum(cells[0].values().len() as u32, |cell| {
            let (mut low, mut high) = (cells[0].at(cell), cells[1].at(cell));
            if let Some([from, to]) = limits {
                low = low.max(it.expr(from));
                high = high.min(it.expr(to)).max(low);
            }
            let ends: Vec<_> =
                [low].into_iter().chain(cuts.iter().map(|cut| cut.max(low).min(high))).chain([high]).collect();
            it.sum(cuts.len() as u32 + 1, |piece| {
                let [from, to] = [0, 1].map(|side| {
                    let later = (1..=cuts.len()).map(|index| (index as f64 - 0.5, ends[index + side]));
                    later.fold(ends[side], |chosen, (before, end)| piece.greater_than(before).select(end, chosen))
                });
                from.compare(hadrix_expr::Comparison::Equal, to).select(0.0, tanh_sinh([from, to], fineness, at))
            })
        })
        .node()
    })
}
