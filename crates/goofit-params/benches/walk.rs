//! Times one event's evaluation with cursors against GooFit's older scheme of index arrays.
//!
//! All schemes call through function pointers, check their bounds and share the arithmetic.
//! `cargo bench -p hadrix-goofit-params` evaluates 1000 events an iteration, so µs read as ns per event.

use std::hint::black_box;

use criterion::{Criterion, Throughput};
use hadrix_goofit_params::{Container, Cursor, Node, Variable};

const EVENTS: usize = 1000;
const NORMALISATION: f64 = 0.75;
const ORIGIN: f64 = -1.0;

/// A shape, with the numbers of its variables.
enum Model {
    Gaussian([u32; 2]),
    Exponential(u32),
    Sum(Vec<(u32, Model)>),
}

fn value(variable: u32) -> f64 {
    0.5 + 0.01 * f64::from(variable)
}

fn gaussian(x: f64, mean: f64, sigma: f64) -> f64 {
    (-0.5 * (x - mean) * (x - mean) / (sigma * sigma)).exp()
}

fn exponential(x: f64, rate: f64, origin: f64) -> f64 {
    (-rate * (x - origin)).exp()
}

/// `functions` are those of a Gaussian, an exponential and a sum.
fn node<F: Copy>(model: &Model, functions: [F; 3]) -> Node<F> {
    let [gaussian, exponential, sum] = functions.map(Node::new);
    let node = match model {
        Model::Gaussian(variables) => gaussian.parameters(variables.map(Variable)).observables([0]),
        Model::Exponential(rate) => exponential.parameters([Variable(*rate)]).constants([ORIGIN]).observables([0]),
        Model::Sum(terms) => sum
            .parameters(terms.iter().map(|term| Variable(term.0)))
            .children(terms.iter().map(|term| node(&term.1, functions))),
    };
    node.normalisations(1)
}

/// The metric is never called: the time is that of the density alone.
fn flatten<F: Copy>(model: &Model, functions: [F; 3]) -> Container<F> {
    let mut container =
        Container::flatten(node(model, functions), Node::new(functions[0]), |variable| value(variable.0))
            .expect("the models are within the limits");
    for function in 0..container.functions().len() - 1 {
        container.set_normalisation(function, 0, NORMALISATION);
    }
    container
}

/// Functions index the four arrays themselves and read no count that they know, as GooFit's do.
mod bare {
    use hadrix_goofit_params::{Container, Cursor};

    #[derive(Clone, Copy)]
    pub struct Function(fn(&Container<Function>, &mut Cursor, &[f64]) -> f64);

    pub const FUNCTIONS: [Function; 3] = [Function(gaussian), Function(exponential), Function(sum)];

    pub fn call(arrays: &Container<Function>, at: &mut Cursor, event: &[f64]) -> f64 {
        arrays.normalisations()[at.normalisation as usize + 1]
            * arrays.functions()[at.function as usize].0(arrays, at, event)
    }

    fn advance(at: &mut Cursor, parameters: u32, constants: u32, observables: u32) {
        at.function += 1;
        at.parameter += parameters + 1;
        at.constant += constants + 1;
        at.observable += observables + 1;
        at.normalisation += 2;
    }

    fn observable(arrays: &Container<Function>, at: &Cursor, event: &[f64]) -> f64 {
        event[arrays.observables()[at.observable as usize + 1] as u32 as usize]
    }

    fn gaussian(arrays: &Container<Function>, at: &mut Cursor, event: &[f64]) -> f64 {
        let x = observable(arrays, at, event);
        let [mean, sigma] = [1, 2].map(|index| arrays.parameters()[at.parameter as usize + index]);
        advance(at, 2, 0, 1);
        super::gaussian(x, mean, sigma)
    }

    fn exponential(arrays: &Container<Function>, at: &mut Cursor, event: &[f64]) -> f64 {
        let x = observable(arrays, at, event);
        let (rate, origin) =
            (arrays.parameters()[at.parameter as usize + 1], arrays.constants()[at.constant as usize + 1]);
        advance(at, 1, 1, 1);
        super::exponential(x, rate, origin)
    }

    fn sum(arrays: &Container<Function>, at: &mut Cursor, event: &[f64]) -> f64 {
        let block = &arrays.parameters()[at.parameter as usize..];
        let count = block[0] as u32;
        advance(at, count, 0, 0);
        block[1..][..count as usize].iter().map(|weight| weight * call(arrays, at, event)).sum()
    }
}

/// Functions go through a `Walk`, whose slices read their lengths from the counts.
mod walked {
    use hadrix_goofit_params::{Counts, Walk};

    #[derive(Clone, Copy)]
    pub struct Function(fn(&mut Walk<'_, Function>, &[f64]) -> f64);

    /// With `KNOWN`, functions state their counts to advance; without it, they read them.
    pub fn functions<const KNOWN: bool>() -> [Function; 3] {
        [Function(gaussian::<KNOWN>), Function(exponential::<KNOWN>), Function(sum::<KNOWN>)]
    }

    pub fn call(walk: &mut Walk<'_, Function>, event: &[f64]) -> f64 {
        walk.normalisations()[0] * walk.function().0(walk, event)
    }

    fn advance<const KNOWN: bool>(walk: &mut Walk<'_, Function>, parameters: u32, constants: u32, observables: u32) {
        if KNOWN {
            walk.advance_by(Counts { parameters, constants, observables, normalisations: 1 });
        } else {
            walk.advance();
        }
    }

    fn observable(walk: &Walk<'_, Function>, event: &[f64]) -> f64 {
        event[walk.observables().next().expect("a leaf has one observable") as usize]
    }

    fn gaussian<const KNOWN: bool>(walk: &mut Walk<'_, Function>, event: &[f64]) -> f64 {
        let (x, parameters) = (observable(walk, event), walk.parameters());
        advance::<KNOWN>(walk, 2, 0, 1);
        super::gaussian(x, parameters[0], parameters[1])
    }

    fn exponential<const KNOWN: bool>(walk: &mut Walk<'_, Function>, event: &[f64]) -> f64 {
        let (x, rate, origin) = (observable(walk, event), walk.parameters()[0], walk.constants()[0]);
        advance::<KNOWN>(walk, 1, 1, 1);
        super::exponential(x, rate, origin)
    }

    fn sum<const KNOWN: bool>(walk: &mut Walk<'_, Function>, event: &[f64]) -> f64 {
        let weights = walk.parameters();
        advance::<KNOWN>(walk, weights.len() as u32, 0, 0);
        weights.iter().map(|weight| weight * call(walk, event)).sum()
    }
}

/// Each value is stored once, and every node has an array of the indices of the values it needs.
mod indexed {
    use super::{Model, NORMALISATION, ORIGIN};

    type Function = fn(&Tables, &[u32], &[f64]) -> f64;

    /// A node's function, the start of its indices and its normalisation.
    pub type Callee = [u32; 3];

    pub struct Tables {
        functions: Vec<Function>,
        indices: Vec<u32>,
        parameters: Vec<f64>,
        constants: Vec<f64>,
        normalisations: Vec<f64>,
    }

    pub fn flatten(model: &Model, variables: u32) -> (Tables, Callee) {
        let mut tables = Tables {
            functions: vec![gaussian, exponential, sum],
            indices: Vec::new(),
            parameters: (0..variables).map(super::value).collect(),
            constants: Vec::new(),
            normalisations: Vec::new(),
        };
        let root = add(&mut tables, model);
        (tables, root)
    }

    fn add(tables: &mut Tables, model: &Model) -> Callee {
        let (function, indices) = match model {
            Model::Gaussian([mean, sigma]) => (0, vec![0, *mean, *sigma]),
            Model::Exponential(rate) => {
                tables.constants.push(ORIGIN);
                (1, vec![0, *rate, tables.constants.len() as u32 - 1])
            }
            Model::Sum(terms) => {
                let mut indices = vec![terms.len() as u32];
                for (weight, term) in terms {
                    indices.push(*weight);
                    indices.extend(add(tables, term));
                }
                (2, indices)
            }
        };
        let callee = [function, tables.indices.len() as u32, tables.normalisations.len() as u32];
        tables.indices.extend(indices);
        tables.normalisations.push(NORMALISATION);
        callee
    }

    pub fn call(tables: &Tables, callee: Callee, event: &[f64]) -> f64 {
        let [function, start, normalisation] = callee.map(|index| index as usize);
        tables.normalisations[normalisation] * tables.functions[function](tables, &tables.indices[start..], event)
    }

    fn gaussian(tables: &Tables, indices: &[u32], event: &[f64]) -> f64 {
        let parameter = |index: usize| tables.parameters[indices[index] as usize];
        super::gaussian(event[indices[0] as usize], parameter(1), parameter(2))
    }

    fn exponential(tables: &Tables, indices: &[u32], event: &[f64]) -> f64 {
        let (rate, origin) = (tables.parameters[indices[1] as usize], tables.constants[indices[2] as usize]);
        super::exponential(event[indices[0] as usize], rate, origin)
    }

    fn sum(tables: &Tables, indices: &[u32], event: &[f64]) -> f64 {
        let terms = &indices[1..].as_chunks().0[..indices[0] as usize];
        terms
            .iter()
            .map(|&[weight, ref callee @ ..]: &[u32; 4]| {
                tables.parameters[weight as usize] * call(tables, *callee, event)
            })
            .sum()
    }
}

/// Builds models in which every variable is new.
#[derive(Default)]
struct Builder {
    variables: u32,
}

impl Builder {
    fn variable(&mut self) -> u32 {
        self.variables += 1;
        self.variables - 1
    }

    fn sum(&mut self, terms: Vec<Model>) -> Model {
        Model::Sum(terms.into_iter().map(|term| (self.variable(), term)).collect())
    }

    /// A sum of Gaussians and one exponential: `peaks + 2` nodes.
    fn spectrum(&mut self, peaks: usize) -> Model {
        let mut terms: Vec<_> = (0..peaks).map(|_| Model::Gaussian([self.variable(), self.variable()])).collect();
        terms.push(Model::Exponential(self.variable()));
        self.sum(terms)
    }
}

fn total(events: &[[f64; 1]], density: impl Fn(&[f64]) -> f64) -> f64 {
    events.iter().map(|event| density(event)).sum()
}

fn time(criterion: &mut Criterion, name: &str, model: &Model, variables: u32) {
    let events: Vec<_> = (0..EVENTS).map(|event| [event as f64 / EVENTS as f64]).collect();
    let (tables, root) = indexed::flatten(model, variables);
    let indexed = || total(&events, |event| indexed::call(black_box(&tables), root, event));

    let mut group = criterion.benchmark_group(name);
    group.throughput(Throughput::Elements(EVENTS as u64));
    group.bench_function("index_arrays", |bencher| bencher.iter(indexed));

    let container = flatten(model, bare::FUNCTIONS);
    let bare = || total(&events, |event| bare::call(black_box(&container), &mut Cursor::default(), event));
    assert_eq!(bare(), indexed(), "the schemes must compute the same thing");
    group.bench_function("bare_cursors", |bencher| bencher.iter(bare));

    for (name, functions) in
        [("walk_advance_by", walked::functions::<true>()), ("walk_advance", walked::functions::<false>())]
    {
        let container = flatten(model, functions);
        let walked = || total(&events, |event| walked::call(&mut black_box(&container).walk(), event));
        assert_eq!(walked(), indexed(), "the schemes must compute the same thing");
        group.bench_function(name, |bencher| bencher.iter(walked));
    }
}

fn main() {
    let mut builder = Builder::default();
    let small = builder.spectrum(1);
    let spectra = [2, 2, 2, 2, 2, 2, 3].map(|peaks| builder.spectrum(peaks));
    let large = builder.sum(spectra.into());

    let mut criterion = Criterion::default().configure_from_args();
    time(&mut criterion, "3_nodes", &small, builder.variables);
    time(&mut criterion, "30_nodes", &large, builder.variables);
    criterion.final_summary();
}
