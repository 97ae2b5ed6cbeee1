//! Keeps each wave's value for each event, and works it out again only when the wave's own parameters change.

use std::sync::Arc;

use hadrix_abi::Source;
use hadrix_expr::cuda::{Arrays, Input, Precision};
use hadrix_expr::{Column, Graph, Node, Program};

use super::Cpu;
use crate::Error;
use crate::amplitude::{SHARED, Wave};
use crate::events::Rows;

pub(super) const KERNEL: &str = "fill_waves";
pub(super) const HEADER: Source = Source::embedded("fit/waves.cuh", include_str!("../../cuda/waves.cuh"));

/// A wave that has columns of its own after those of the events.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Cached {
    pub wave: Arc<Wave>,
    pub parameters: Vec<Node>,
    pub shared: [f64; SHARED],
    /// The columns of its squared masses.
    pub sources: [u32; 2],
    /// The places among `parameters` of those by which it has slopes.
    pub moving: Vec<usize>,
}

impl Cached {
    /// They hold the real and the imaginary part of its value, and then those of each slope.
    pub fn columns(&self) -> usize {
        2 + 2 * self.moving.len()
    }
}

/// The arithmetic of all waves of one form. Its scalars are the parameters, and then the masses and the radii.
struct Routine {
    graph: Graph,
    outputs: Vec<Node>,
    program: Program,
}

impl Routine {
    fn of(Cached { wave, parameters, moving, .. }: &Cached) -> Self {
        let mut graph = Graph::new();
        let scalars: Vec<Node> = (0..parameters.len() + SHARED).map(|index| graph.scalar(index as u32)).collect();
        let columns = [graph.column(0), graph.column(1)];
        let value = wave.nodes(&mut graph, columns, &scalars[parameters.len()..], &scalars[..parameters.len()]);
        let variables: Vec<Node> = moving.iter().map(|&place| scalars[place]).collect();
        let [re, im] = value.map(|part| graph.gradient(part, &variables));
        let outputs: Vec<Node> = value.into_iter().chain(re.into_iter().zip(im).flat_map(<[Node; 2]>::from)).collect();
        Self { program: Program::compile(&graph, &outputs), graph, outputs }
    }
}

/// How to fill the columns of one wave.
pub(super) struct Job<'a> {
    routine: usize,
    cached: &'a Cached,
    /// Among the cached columns.
    first: usize,
    scalars: &'a [f64],
}

impl Job<'_> {
    /// The scalars of [`KERNEL`], for events with so many columns.
    pub fn arguments(&self, columns: usize) -> Vec<f64> {
        let [s12, s13] = self.cached.sources.map(f64::from);
        [&[self.routine as f64, s12, s13, (columns + self.first) as f64], self.scalars].concat()
    }
}

/// The waves of a model, in the order of their columns.
#[derive(Default)]
pub(crate) struct Waves {
    /// Each with its routine.
    all: Vec<(Cached, usize)>,
    routines: Vec<Routine>,
}

impl Waves {
    pub fn new(cached: &[Cached]) -> Self {
        let mut waves = Self::default();
        for one in cached {
            let is_alike = |other: &Cached| {
                other.wave == one.wave && other.moving == one.moving && other.parameters.len() == one.parameters.len()
            };
            let routine = waves.all.iter().find(|other| is_alike(&other.0)).map(|other| other.1).unwrap_or_else(|| {
                waves.routines.push(Routine::of(one));
                waves.routines.len() - 1
            });
            waves.all.push((one.clone(), routine));
        }
        waves
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn columns(&self) -> usize {
        self.all.iter().map(|(cached, _)| cached.columns()).sum()
    }

    /// How many they have together: each wave's parameters, masses and radii.
    pub fn scalars(&self) -> usize {
        self.all.iter().map(|(cached, _)| cached.parameters.len() + SHARED).sum()
    }

    /// The waves whose `scalars` are not the `latest`, which then are.
    pub(super) fn stale<'a>(&'a self, scalars: &'a [f64], latest: &mut Vec<f64>) -> Vec<Job<'a>> {
        let (mut jobs, mut first, mut start) = (Vec::new(), 0, 0);
        for &(ref cached, routine) in &self.all {
            let own = start..start + cached.parameters.len() + SHARED;
            if latest.get(own.clone()) != Some(&scalars[own.clone()]) {
                jobs.push(Job { routine, cached, first, scalars: &scalars[own.clone()] });
            }
            (first, start) = (first + cached.columns(), own.end);
        }
        scalars.clone_into(latest);
        jobs
    }

    /// The text of [`KERNEL`], which needs [`HEADER`]. It is empty if there is no wave.
    pub(super) fn cuda(&self, arrays: &mut Arrays) -> String {
        let case = |(index, Routine { graph, outputs, .. }): (usize, &Routine)| {
            let code = arrays.emit(graph, outputs, Precision::F64, |input| match input {
                Input::Column(index) => format!("event.square({index})"),
                Input::Scalar(index) => format!("event.scalar({index})"),
            });
            let stores: String =
                code.outputs.iter().zip(0..).map(|(it, at)| format!("event.store({at}, {it});\n")).collect();
            format!(
                "case {index}:\nhx::for_each_event(args, [](const hx::WaveEvent& event) {{\n{}{stores}}});\nbreak;\n",
                code.statements
            )
        };
        let cases: String = self.routines.iter().enumerate().map(case).collect();
        if cases.is_empty() {
            cases
        } else {
            format!(
                "#include \"{}\"\nHX_WAVES({KERNEL}) {{\nswitch (hx::routine(args)) {{\n{cases}}}\n}}\n",
                HEADER.name
            )
        }
    }
}

/// The cached columns on the CPU.
#[derive(Default)]
pub(crate) struct Store {
    columns: Vec<Vec<f64>>,
    latest: Vec<f64>,
}

impl Store {
    pub fn new(waves: &Waves, rows: usize) -> Result<Self, Error> {
        let column = |_| {
            let mut column = Vec::new();
            column.try_reserve_exact(rows).map_err(|_| {
                let gigabytes = (waves.columns() * rows * size_of::<f64>()) as f64 / 1e9;
                Error::Unsuitable(format!(
                    "the amplitudes of all events need {gigabytes:.1} GB, which do not fit into memory"
                ))
            })?;
            column.resize(rows, 0.0);
            Ok(column)
        };
        Ok(Self { columns: (0..waves.columns()).map(column).collect::<Result<_, Error>>()?, latest: Vec::new() })
    }

    /// The columns of `rows`, which must be the same in each call, and then those of the waves for these scalars.
    pub fn columns<'a>(&'a mut self, waves: &Waves, scalars: &[f64], rows: &'a Rows, cpu: &Cpu) -> Vec<&'a [f64]> {
        let mut columns = rows.columns();
        for Job { routine, cached, first, scalars } in waves.stale(scalars, &mut self.latest) {
            cpu.fill(&mut self.columns[first..first + cached.columns()], |workspace, rows, targets| {
                let sources = cached.sources.map(|source| Column::F64(&columns[source as usize][rows.clone()]));
                let store = |output: usize, first, block: &[f64]| {
                    targets[output][first..][..block.len()].copy_from_slice(block)
                };
                let run = waves.routines[routine].program.run(workspace, rows.len(), &sources, scalars, store);
                run.expect("a routine reads only these");
            });
        }
        columns.extend(self.columns.iter().map(Vec::as_slice));
        columns
    }
}
