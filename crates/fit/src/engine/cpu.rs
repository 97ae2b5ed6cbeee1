//! Spreads a pass over the CPU's threads, with sums that do not depend on how many there are.

use std::cell::RefCell;
use std::ops::Range;

use hadrix_expr::{Column, Sums, Workspace};
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// The fewest rows in a chunk, and the most chunks.
const LEAST_ROWS: usize = 2048;
const MOST_CHUNKS: usize = 4096;

/// Waking a thread costs as much as this many rows.
const ROWS_PER_THREAD: usize = 16_384;

thread_local! {
    static WORKSPACE: RefCell<Workspace> = RefCell::default();
}

type Adder<'a> = dyn Fn(&mut Workspace, Range<usize>, &mut [f64]) + Sync + 'a;

pub(crate) struct Cpu {
    pool: Option<ThreadPool>,
    rows: usize,
    chunk: usize,
}

/// The rows in each chunk of a sum over so many.
pub(super) fn chunk_of(rows: usize) -> usize {
    rows.div_ceil(MOST_CHUNKS).max(1).next_multiple_of(LEAST_ROWS)
}

/// `partials` has a value for each of `totals`, for one chunk after another. With none, the totals stay as they are.
pub(super) fn add_in_pairs(mut partials: Vec<f64>, totals: &mut [f64]) {
    let (sums, mut chunks) = (totals.len(), partials.len() / totals.len());
    // The rounding error then grows only with the logarithm of their number.
    while chunks > 1 {
        let kept = chunks.div_ceil(2);
        let (first, second) = partials[..chunks * sums].split_at_mut(kept * sums);
        first.iter_mut().zip(second).for_each(|(total, other)| *total += *other);
        chunks = kept;
    }
    totals.iter_mut().zip(partials).for_each(|(total, sum)| *total = sum);
}

impl Cpu {
    pub fn new(threads: usize, rows: usize) -> Self {
        Self::with_chunk(threads, rows, chunk_of(rows))
    }

    pub fn with_chunk(threads: usize, rows: usize, chunk: usize) -> Self {
        let threads = threads.min(rows / ROWS_PER_THREAD);
        // If the system refuses the threads, the caller's does the work.
        let pool = (threads > 1).then(|| ThreadPoolBuilder::new().num_threads(threads).build().ok()).flatten();
        Self { pool, rows, chunk }
    }

    /// `fill` gets some rows, and that part of each of `columns`.
    pub fn fill(
        &self,
        columns: &mut [Vec<f64>],
        fill: impl Fn(&mut Workspace, Range<usize>, &mut [&mut [f64]]) + Sync,
    ) {
        let (rows, chunk) = (self.rows, self.chunk);
        let mut chunks: Vec<Vec<&mut [f64]>> = (0..rows.div_ceil(chunk)).map(|_| Vec::new()).collect();
        for column in columns {
            chunks.iter_mut().zip(column.chunks_mut(chunk)).for_each(|(parts, part)| parts.push(part));
        }
        let work = |(index, parts): (usize, &mut Vec<&mut [f64]>)| {
            WORKSPACE.with_borrow_mut(|workspace| fill(workspace, index * chunk..rows.min((index + 1) * chunk), parts));
        };
        match &self.pool {
            Some(pool) => pool.install(|| chunks.par_iter_mut().enumerate().for_each(work)),
            None => chunks.iter_mut().enumerate().for_each(work),
        }
    }

    /// `columns` must have as many rows as it was made for.
    pub fn sum_rows(&self, sums: &Sums, columns: Vec<&[f64]>, scalars: &[f64], totals: &mut [f64]) {
        add_in_pairs(self.partial_sums(sums, columns, scalars, totals.len()), totals);
    }

    /// The same, with so many sums for each chunk.
    pub fn partial_sums(&self, sums: &Sums, columns: Vec<&[f64]>, scalars: &[f64], count: usize) -> Vec<f64> {
        let columns: Vec<_> = columns.into_iter().map(Column::F64).collect();
        self.for_each_chunk(count, &|workspace, rows, totals| {
            sums.add(workspace, rows, &columns, scalars, totals).expect("a pass names only these inputs");
        })
    }

    /// So many sums for each chunk. `add` adds those over some rows to the totals that it is given.
    pub fn for_each_chunk(&self, sums: usize, add: &Adder<'_>) -> Vec<f64> {
        let (rows, chunk) = (self.rows, self.chunk);
        let mut partials = vec![0.0; rows.div_ceil(chunk) * sums];
        let work = |(index, partial): (usize, &mut [f64])| {
            WORKSPACE
                .with_borrow_mut(|workspace| add(workspace, index * chunk..rows.min((index + 1) * chunk), partial));
        };
        match &self.pool {
            Some(pool) => pool.install(|| partials.par_chunks_mut(sums).enumerate().for_each(work)),
            None => partials.chunks_mut(sums).enumerate().for_each(work),
        }
        partials
    }
}
