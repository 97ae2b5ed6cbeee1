//! Sums over an index and look-ups, against plain Rust.

use hadrix_expr::{Array, Binary, Builder, Column, Expr, Graph, Input, Node, Op, Sums, Workspace};

use crate::fixture::{close, run, same_bits};

/// What the tests of emitted code take for the scalar too.
pub const A: f64 = 1.5;

type Formula = for<'a> fn(&'a Builder, [Expr<'a>; 3]) -> Expr<'a>;
type Case = (&'static str, Formula, fn(f64, f64, f64) -> f64);

fn sum(count: u32, term: impl Fn(f64) -> f64) -> f64 {
    (0..count).fold(0.0, |sum, index| sum + term(index.into()))
}

fn entry(index: f64) -> f64 {
    1.0 / (1.0 + index)
}

fn long() -> Array {
    (0..1000).map(|index| entry(index.into())).collect()
}

/// Each is a function of `x`, `y` and `a`, of exactly rounded operations.
pub const CASES: [Case; 10] = [
    ("per row", |it, [x, y, a]| it.sum(7, |i| x / (y + i * a)), |x, y, a| sum(7, |i| x / (y + i * a))),
    (
        "uniform, over several blocks",
        |it, [x, _, a]| x * it.sum(777, |i| (long().at(i) + a).sqrt()),
        |x, _, a| x * sum(777, |i| (entry(i) + a).sqrt()),
    ),
    ("of the index alone", |it, [x, ..]| x * it.sum(5, |i| i), |x, _, _| x * 10.0),
    ("of one term", |it, [x, y, _]| it.sum(1, |i| x * y + i), |x, y, _| x * y),
    (
        "three deep",
        |it, [x, y, a]| it.sum(3, |i| (it.sum(4, |j| y / it.sum(2, |k| x * i + a * j * j + k + y)) + i).sqrt()),
        |x, y, a| sum(3, |i| (sum(4, |j| y / sum(2, |k| x * i + a * j * j + k + y)) + i).sqrt()),
    ),
    (
        "uniform, three deep",
        |it, [x, _, a]| x + it.sum(300, |i| 1.0 / it.sum(3, |j| it.sum(5, |k| a / (1.0 + j + k)) * (1.0 + i))),
        |x, _, a| x + sum(300, |i| 1.0 / sum(3, |j| sum(5, |k| a / (1.0 + j + k)) * (1.0 + i))),
    ),
    (
        "an inner sum without columns",
        |it, [x, y, a]| it.sum(4, |i| x / (y + it.sum(260, |j| a / (1.0 + i + j)))),
        |x, y, a| sum(4, |i| x / (y + sum(260, |j| a / (1.0 + i + j)))),
    ),
    (
        "one that needs another of its length",
        |it, [x, y, _]| it.sum(6, |i| (x + i) / (y * i + it.sum(6, |j| (x + j) * y))),
        |x, y, _| sum(6, |i| (x + i) / (y * i + sum(6, |j| (x + j) * y))),
    ),
    (
        "a branch, whose other side is NaN",
        |it, [x, y, a]| it.sum(5, |i| (x * i).greater_than(99.0).select((-a * y).sqrt() * i, x * x * a / (i + y))),
        |x, y, a| sum(5, |i| x * x * a / (i + y)),
    ),
    (
        "look-ups by a column",
        |it, [x, y, a]| it.sum(3, |i| long().at(x * 700.0 + i) * y * a) + Array::new([0.1, 0.5, 0.5, 1.0]).rank(x),
        |x, y, a| {
            let rank = [0.1, 0.5, 0.5, 1.0].iter().filter(|&&edge| edge <= x).count() as f64;
            sum(3, |i| entry((x * 700.0 + i).floor().min(999.0)) * y * a) + rank
        },
    ),
];

pub fn build(graph: &mut Graph, formula: Formula) -> Node {
    let inputs = [graph.column(0), graph.column(1), graph.scalar(0)];
    graph.build(|it| formula(it, inputs.map(|node| it.expr(node))).node())
}

/// More than a block of them.
pub fn rows() -> (Vec<f64>, Vec<f64>) {
    (0..301).map(|row| (0.1003 + 0.00571 * f64::from(row), 2.0 - 0.003 * f64::from(row))).unzip()
}

#[test]
fn sums_have_the_bits_of_plain_loops_alone_and_together() {
    let (mut graph, (xs, ys)) = (Graph::new(), rows());
    let nodes = CASES.map(|case| build(&mut graph, case.1));
    let together = run(&graph, &nodes, &xs, &ys, A);
    for (index, (name, _, plain)) in CASES.into_iter().enumerate() {
        let alone = run(&graph, &[nodes[index]], &xs, &ys, A).remove(0);
        for row in 0..xs.len() {
            let want = plain(xs[row], ys[row], A);
            assert_eq!([alone[row], together[index][row]], [want; 2], "{name}, row {row}");
        }
        let (mut total, columns) = ([0.0], [Column::F64(&xs), Column::F64(&ys)]);
        let sums = Sums::compile(&graph, &[nodes[index]]);
        sums.add(&mut Workspace::default(), 0..xs.len(), &columns, &[A], &mut total).unwrap();
        assert!(close(total[0], alone.iter().sum(), 1e-14), "{name}");
    }
}

#[test]
fn first_and_second_derivatives_of_sums_match_finite_differences() {
    const STEP: f64 = 1e-6;
    for (name, formula, _) in CASES {
        let mut graph = Graph::new();
        let (node, variables) = (build(&mut graph, formula), [graph.column(0), graph.column(1), graph.scalar(0)]);
        for function in [vec![node], graph.gradient(node, &variables)].concat() {
            let slopes = graph.gradient(function, &variables);
            let at = |node, by: usize, step: f64| {
                let mut point = [0.3005, 0.8, A];
                point[by] += step;
                run(&graph, &[node], &[point[0]], &[point[1]], point[2])[0][0]
            };
            for (by, &slope) in slopes.iter().enumerate() {
                let (got, want) =
                    (at(slope, by, 0.0), (at(function, by, STEP) - at(function, by, -STEP)) / (2.0 * STEP));
                assert!((got - want).abs() < 1e-6 * (1.0 + want.abs()), "{name}, by {by}: {got}, not {want}");
            }
        }
    }
}

#[test]
fn equal_sums_are_one_node_and_survive_an_import() {
    let (xs, ys) = rows();
    for (name, formula, plain) in CASES {
        let (mut graph, mut other) = (Graph::new(), Graph::new());
        let node = build(&mut graph, formula);
        assert_eq!(build(&mut graph, formula), node, "{name}");
        // So that the graphs number their arrays differently.
        let x = other.column(0);
        other.lookup(&Array::new([9.0, 8.0]), x);
        let copy = other.import(&graph, &[node], |_, _| None);
        assert_eq!(run(&other, &copy, &xs, &ys, A)[0][7], plain(xs[7], ys[7], A), "{name}");
    }
}

#[test]
fn a_sum_that_is_substituted_into_a_loop_keeps_its_own_index() {
    let (xs, ys) = rows();
    for (name, formula, plain) in CASES {
        let mut graph = Graph::new();
        let (node, y) = (build(&mut graph, formula), graph.column(1));
        let outer = graph.sum(3, |graph, index| {
            let moved = graph.binary(Binary::Add, y, index);
            graph.substitute(&[node], |_, node| (node == y).then_some(moved))[0]
        });
        let (got, want) = (run(&graph, &[outer], &xs, &ys, A)[0][5], sum(3, |i| plain(xs[5], ys[5] + i, A)));
        assert!(close(got, want, 1e-15), "{name}: {got}, not {want}");
    }
}

#[test]
fn a_sum_is_uniform_if_its_terms_have_no_column_but_the_terms_are_not() {
    let mut graph = Graph::new();
    let [per_row, uniform] = [graph.column(0), graph.scalar(0)]
        .map(|input| graph.sum(4, |graph, index| graph.binary(Binary::Mul, input, index)));
    let Op::Sum { body, .. } = graph.op(uniform) else { panic!("not a sum") };
    assert_eq!([per_row, uniform, body].map(|node| graph.is_uniform(node)), [false, true, false]);
    assert_eq!([per_row, uniform, body].map(|node| graph.is_open(node)), [false, false, true]);
    assert_eq!(graph.inputs(&[uniform]), [Input::Scalar(0)]);
    let empty = graph.sum(0, |_, _| per_row);
    assert_eq!(graph.as_constant(empty), Some(0.0));
}

#[test]
fn a_look_up_rounds_down_and_stays_in_its_array() {
    let (mut graph, array) = (Graph::new(), Array::new([10.0, 20.0, 30.0]));
    let x = graph.column(0);
    let outputs = [graph.lookup(&array, x), graph.rank(&array, x), graph.lookup(&Array::new([]), x)];
    let xs = [f64::NEG_INFINITY, -0.5, 0.99, 1.0, 2.5, 20.0, 1e300, f64::NAN];
    let [entries, ranks, none] = run(&graph, &outputs, &xs, &xs, A).try_into().unwrap();
    assert_eq!(entries[..7], [10.0, 10.0, 10.0, 20.0, 30.0, 30.0, 30.0]);
    assert_eq!(ranks[..7], [0.0, 0.0, 0.0, 0.0, 0.0, 2.0, 3.0]);
    assert!([entries[7], ranks[7], none[0]].iter().all(|&value| same_bits(value, f64::NAN)));
}

#[test]
fn sums_that_nest_too_deep_are_nan() {
    fn nested(graph: &mut Graph, depth: usize, total: Node) -> Node {
        let body = |graph: &mut Graph, index| {
            let total = graph.binary(Binary::Add, total, index);
            nested(graph, depth - 1, total)
        };
        if depth == 0 { total } else { graph.sum(1, body) }
    }
    let mut graph = Graph::new();
    let one = graph.constant(1.0);
    let [deepest, beyond] = [32, 33].map(|depth| nested(&mut graph, depth, one));
    assert_eq!(graph.as_constant(deepest), Some(1.0));
    assert!(graph.as_constant(beyond).unwrap().is_nan());
}
