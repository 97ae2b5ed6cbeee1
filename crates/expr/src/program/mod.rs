//! The interpreter, which applies one operation at a time to a block of rows.

mod compile;
mod sums;

use std::fmt;
use std::ops::Range;

use crate::kernels::{self, Operand};
use crate::{Array, Binary, Comparison, Unary};
pub use sums::Sums;

/// Rows in a block: enough to hide the cost of a step, and few enough to stay in cache.
const BLOCK: usize = 256;

/// Rows in the widest vector. Steps run on a multiple of this, to avoid a scalar tail.
const LANES: usize = 8;

/// The values of one column. All are converted to `f64`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Column<'a> {
    /// Single-precision numbers.
    F32(&'a [f32]),
    /// Double-precision numbers.
    F64(&'a [f64]),
    /// Whole numbers, flags or codes of text.
    U32(&'a [u32]),
    /// Whole numbers. One that `f64` cannot hold exactly is an error; all up to 2^53 fit.
    U64(&'a [u64]),
}

/// Inputs that do not suit a [`Program`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RunError {
    /// A column that the program reads was not given.
    #[error("the expression reads column {column}, but {given} columns were given")]
    MissingColumn {
        /// The index that the program reads.
        column: usize,
        /// The number of columns given.
        given: usize,
    },
    /// A column that the program reads has too few rows.
    #[error("column {column} has {length} rows, but {rows} are needed")]
    ShortColumn {
        /// The column's index.
        column: usize,
        /// The rows that it has.
        length: usize,
        /// The rows asked for.
        rows: usize,
    },
    /// A scalar that the program reads was not given.
    #[error("the expression reads scalar {scalar}, but {given} scalars were given")]
    MissingScalar {
        /// The index that the program reads.
        scalar: usize,
        /// The number of scalars given.
        given: usize,
    },
    /// A whole number would be rounded.
    #[error("row {row} of column {column} is {value}, which a 64-bit float cannot hold exactly")]
    InexactInteger {
        /// The column's index.
        column: usize,
        /// The first such row.
        row: usize,
        /// The number in that row.
        value: u64,
    },
}

/// Nodes of a [`Graph`](crate::Graph), ready to be evaluated in `f64` on the CPU.
///
/// Threads can share a program, each with a [`Workspace`] of its own.
#[derive(Clone, Debug, Default)]
pub struct Program {
    /// The first contents of the slots: constants, and zeros to be overwritten.
    slots: Vec<f64>,
    /// Each scalar that is read, and its slot.
    scalars: Vec<(usize, usize)>,
    columns: Vec<usize>,
    /// What is done once in a call.
    hoisted: Vec<Step>,
    /// What is done for each block.
    steps: Vec<Step>,
    registers: usize,
}

/// The scratch memory of [`Program::run`].
///
/// It keeps nothing between calls. One made for another program works too, and grows to fit.
#[derive(Clone, Default)]
pub struct Workspace {
    slots: Vec<f64>,
    registers: Vec<Register>,
}

#[derive(Clone)]
#[repr(align(64))]
struct Register([f64; BLOCK]);

/// Takes an output's index, a first row, and the values of the output's two nodes from that row on.
type Sink<'a> = dyn FnMut(usize, usize, [&[f64]; 2]) + 'a;

#[derive(Clone, Copy, Debug)]
enum Source {
    Slot(usize),
    Register(usize),
}

impl Source {
    fn index(self) -> usize {
        let (Self::Slot(index) | Self::Register(index)) = self;
        index
    }
}

#[derive(Clone, Debug)]
enum Work {
    Unary(Unary, Source),
    Binary(Binary, Source, Source),
    Compare(Comparison, Source, Source),
    Bit(u8, Source),
    Not(Source),
    Select([Source; 3]),
    Lookup(Array, Source),
    Rank(Array, Source),
}

#[derive(Clone, Debug)]
enum Step {
    Load {
        column: usize,
        register: usize,
    },
    Compute {
        work: Work,
        register: usize,
    },
    Once {
        work: Work,
        slot: usize,
    },
    Output {
        output: usize,
        sources: [Source; 2],
    },
    /// Sums for each row, with the index in a slot and the totals in registers.
    Repeat {
        count: usize,
        index: usize,
        totals: Vec<usize>,
        body: Vec<Step>,
    },
    /// Sums that are the same for all rows, with blocks of indices in a register and the totals in slots.
    Across {
        count: usize,
        index: usize,
        totals: Vec<usize>,
        body: Vec<Step>,
    },
    Add {
        term: Source,
        total: Source,
    },
}

impl Program {
    /// Scratch memory with which [`Program::run`] allocates nothing.
    pub fn workspace(&self) -> Workspace {
        let mut workspace = Workspace::default();
        self.prepare(&mut workspace);
        workspace
    }

    /// Evaluates every output for the first `rows` rows.
    ///
    /// `sink` receives an output's index, a first row, and the values from that row on.
    /// Blocks of rows arrive in order, and within a block so do the outputs. Booleans are
    /// 0.0 and 1.0. A row's values do not depend on its place or on the other rows.
    ///
    /// # Errors
    /// If an input that the outputs need is missing, short or inexact, before any call of
    /// `sink`. Columns that they do not need may be empty.
    pub fn run(
        &self,
        workspace: &mut Workspace,
        rows: usize,
        columns: &[Column<'_>],
        scalars: &[f64],
        mut sink: impl FnMut(usize, usize, &[f64]),
    ) -> Result<(), RunError> {
        self.run_pairs(workspace, 0..rows, columns, scalars, &mut |output, first, [values, _]| {
            sink(output, first, values);
        })
    }

    fn run_pairs(
        &self,
        workspace: &mut Workspace,
        rows: Range<usize>,
        columns: &[Column<'_>],
        scalars: &[f64],
        sink: &mut Sink<'_>,
    ) -> Result<(), RunError> {
        self.check(rows.clone(), columns)?;
        self.prepare(workspace);
        for &(scalar, slot) in &self.scalars {
            let given = scalars.len();
            workspace.slots[slot] = *scalars.get(scalar).ok_or(RunError::MissingScalar { scalar, given })?;
        }
        self.run_steps(&self.hoisted, workspace, 0..0, columns, sink);
        for first in rows.clone().step_by(BLOCK) {
            self.run_steps(&self.steps, workspace, first..rows.end.min(first + BLOCK), columns, sink);
        }
        Ok(())
    }

    fn check(&self, Range { start, end: rows }: Range<usize>, columns: &[Column<'_>]) -> Result<(), RunError> {
        for &column in &self.columns {
            let given = columns.len();
            let values = columns.get(column).ok_or(RunError::MissingColumn { column, given })?;
            let length = values.len();
            if length < rows {
                return Err(RunError::ShortColumn { column, length, rows });
            }
            if let Column::U64(values) = values
                && let Some(row) = first_inexact(&values[start.min(rows)..rows]).map(|row| start + row)
            {
                return Err(RunError::InexactInteger { column, row, value: values[row] });
            }
        }
        Ok(())
    }

    fn prepare(&self, workspace: &mut Workspace) {
        workspace.slots.clone_from(&self.slots);
        // Two registers more than the steps name, to spread outputs that have only a slot.
        if workspace.registers.len() < self.registers + 2 {
            workspace.registers.resize(self.registers + 2, Register([0.0; BLOCK]));
        }
    }

    fn run_steps(
        &self,
        steps: &[Step],
        workspace: &mut Workspace,
        block: Range<usize>,
        columns: &[Column<'_>],
        sink: &mut Sink<'_>,
    ) {
        let rows = block.len();
        let padded = rows.next_multiple_of(LANES);
        for step in steps {
            let Workspace { slots, registers } = workspace;
            match *step {
                Step::Load { column, register } => {
                    let (out, padding) = registers[register].0[..padded].split_at_mut(rows);
                    columns[column].load(block.clone(), out);
                    // Stale values could be ones on which arithmetic is slow.
                    padding.fill(out[0]);
                }
                Step::Compute { ref work, register } => {
                    let (out, memory) = Memory::around(slots, registers, register);
                    memory.compute(work, &mut out[..padded]);
                }
                Step::Once { ref work, slot } => {
                    let memory = Memory { slots, below: &[], above: &[] };
                    slots[slot] = kernels::once(|out| memory.compute(work, out));
                }
                Step::Repeat { count, index, ref totals, ref body } => {
                    totals.iter().for_each(|&total| registers[total].0[..padded].fill(0.0));
                    for turn in 0..count {
                        workspace.slots[index] = turn as f64;
                        self.run_steps(body, workspace, block.clone(), columns, sink);
                    }
                }
                Step::Across { count, index, ref totals, ref body } => {
                    totals.iter().for_each(|&total| slots[total] = 0.0);
                    for first in (0..count).step_by(BLOCK) {
                        let turns = first..count.min(first + BLOCK);
                        let indices = &mut workspace.registers[index].0[..turns.len().next_multiple_of(LANES)];
                        indices.iter_mut().zip(first..).for_each(|(index, turn)| *index = turn.min(count - 1) as f64);
                        self.run_steps(body, workspace, turns, columns, sink);
                    }
                }
                Step::Add { term, total: Source::Register(total) } => {
                    let (totals, memory) = Memory::around(slots, registers, total);
                    kernels::accumulate(&mut totals[..padded], memory.read(term));
                }
                // A term depends on the index, so it is in a register too.
                Step::Add { term, total: Source::Slot(total) } => {
                    slots[total] = registers[term.index()].0[..rows].iter().fold(slots[total], |sum, term| sum + term);
                }
                Step::Output { output, sources } => {
                    let registers_of = |side: usize| match sources[side] {
                        Source::Register(register) => register,
                        Source::Slot(slot) => {
                            registers[self.registers + side].0[..rows].fill(slots[slot]);
                            self.registers + side
                        }
                    };
                    let held = [0, 1].map(registers_of);
                    sink(output, block.start, held.map(|register| &registers[register].0[..rows]));
                }
            }
        }
    }
}

/// What a step can read: the slots, and the registers on each side of the one that it writes.
struct Memory<'a> {
    slots: &'a [f64],
    below: &'a [Register],
    above: &'a [Register],
}

impl<'a> Memory<'a> {
    /// A register to write, and all else to read.
    #[inline]
    fn around(slots: &'a [f64], registers: &'a mut [Register], register: usize) -> (&'a mut [f64; BLOCK], Self) {
        let (below, rest) = registers.split_at_mut(register);
        let (out, above) = rest.split_at_mut(1);
        (&mut out[0].0, Self { slots, below, above })
    }

    #[inline]
    fn read(&self, source: Source) -> Operand<'_> {
        match source {
            Source::Slot(slot) => Operand::Same(self.slots[slot]),
            Source::Register(register) => Operand::Rows(match self.below.get(register) {
                Some(register) => &register.0,
                None => &self.above[register - self.below.len() - 1].0,
            }),
        }
    }

    #[inline]
    fn compute(&self, work: &Work, out: &mut [f64]) {
        match *work {
            Work::Lookup(ref array, index) => kernels::lookup(array.values(), out, self.read(index)),
            Work::Rank(ref array, value) => kernels::rank(array.values(), out, self.read(value)),
            Work::Unary(op, a) => kernels::unary(op, out, self.read(a)),
            Work::Binary(op, a, b) => kernels::binary(op, out, self.read(a), self.read(b)),
            Work::Compare(op, a, b) => kernels::compare(op, out, self.read(a), self.read(b)),
            Work::Bit(index, a) => kernels::bit(index, out, self.read(a)),
            Work::Not(a) => kernels::binary(Binary::Sub, out, Operand::Same(1.0), self.read(a)),
            Work::Select([c, a, b]) => kernels::select(out, self.read(c), self.read(a), self.read(b)),
        }
    }
}

impl Column<'_> {
    fn len(&self) -> usize {
        match self {
            Self::F32(values) => values.len(),
            Self::F64(values) => values.len(),
            Self::U32(values) => values.len(),
            Self::U64(values) => values.len(),
        }
    }

    fn load(&self, rows: Range<usize>, out: &mut [f64]) {
        match self {
            Self::F32(values) => kernels::widen_f32(out, &values[rows]),
            Self::F64(values) => out.copy_from_slice(&values[rows]),
            Self::U32(values) => kernels::widen_u32(out, &values[rows]),
            Self::U64(values) => kernels::widen_u64(out, &values[rows]),
        }
    }
}

fn first_inexact(values: &[u64]) -> Option<usize> {
    let inexact = |value: &u64| value.leading_zeros() + value.trailing_zeros() < 64 - f64::MANTISSA_DIGITS;
    let all_small = values.iter().fold(0, |bits, value| bits | value) >> f64::MANTISSA_DIGITS == 0;
    if all_small { None } else { values.iter().position(inexact) }
}

impl fmt::Debug for Workspace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Workspace").field("slots", &self.slots.len()).field("registers", &self.registers.len()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Graph;

    #[test]
    fn a_long_sum_of_columns_needs_three_registers() {
        let mut graph = Graph::new();
        let columns: Vec<_> = (0..1000).map(|index| graph.column(index)).collect();
        let sum = columns.into_iter().reduce(|a, b| graph.binary(Binary::Add, a, b)).unwrap();
        assert_eq!(Program::compile(&graph, &[sum]).registers, 3);
    }

    #[test]
    fn a_sum_and_its_slopes_share_one_loop_with_nothing_in_it_that_could_be_outside() {
        let mut graph = Graph::new();
        let (x, a, b) = (graph.column(0), graph.scalar(0), graph.scalar(1));
        let value = graph.build(|it| {
            let [x, a, b] = [x, a, b].map(|node| it.expr(node));
            it.sum(9, |index| (x.erf() * index + a.erfc()).exp() * (b + index)).log().node()
        });
        let outputs = [vec![value], graph.gradient(value, &[a, b])].concat();
        let program = Program::compile(&graph, &outputs);
        let loops: Vec<_> = program.steps.iter().filter(|step| matches!(step, Step::Repeat { .. })).collect();
        let text = format!("{loops:?}");
        assert_eq!((loops.len(), text.matches("Exp").count(), text.matches("Erf").count()), (1, 1, 0), "{text}");
    }

    #[test]
    fn work_on_scalars_alone_leaves_the_row_loop() {
        let mut graph = Graph::new();
        let (x, a, b) = (graph.column(0), graph.scalar(0), graph.scalar(1));
        let ratio = graph.binary(Binary::Div, a, b);
        let factor = graph.unary(Unary::Erf, ratio);
        let product = graph.binary(Binary::Mul, x, factor);
        let program = Program::compile(&graph, &[product]);
        assert_eq!(program.hoisted.len(), 2);
        assert!(matches!(program.steps[..], [Step::Load { .. }, Step::Compute { .. }, Step::Output { .. }]));
    }
}
