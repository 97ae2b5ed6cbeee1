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

pub(crate) struct Cpu {
    pool: Option<ThreadPool>,
    rows: usize,
    chunk: usize,
    partials: Vec<f64>,
}

impl Cpu {
    pub fn new(threads: usize, rows: usize) -> Self {
        let threads = threads.min(rows / ROWS_PER_THREAD);
        // If the system refuses the threads, the caller's does the work.
        let pool = (threads > 1).then(|| ThreadPoolBuilder::new().num_threads(threads).build().ok()).flatten();
        Self { pool, rows, chunk: rows.div_ceil(MOST_CHUNKS).next_multiple_of(LEAST_ROWS), partials: Vec::new() }
    }

    /// `fill` gets some rows, and that part of each of `columns`.
    pub fn fill(
        &self,
        columns: &mut [Vec<f64>],
        fill: impl Fn(&mut Workspace, Range<usize>, &mut [&mut [f64]]) + Sync,
    ) {
        let (rows, chunk) = (self.rows, self.chunk.max(1));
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

    /// `columns` must have as many rows as it was made for, and at least one.
    pub fn sum_rows(&mut self, sums: &Sums, columns: Vec<&[f64]>, scalars: &[f64], totals: &mut [f64]) {
        let columns: Vec<_> = columns.into_iter().map(Column::F64).collect();
        self.sum(totals, |workspace, rows, totals| {
            sums.add(workspace, rows, &columns, scalars, totals).expect("a pass names only these inputs");
        });
    }

    /// `add` adds the sums over some rows to the totals that it is given.
    pub fn sum(&mut self, totals: &mut [f64], add: impl Fn(&mut Workspace, Range<usize>, &mut [f64]) + Sync) {
        let (sums, rows, chunk) = (totals.len(), self.rows, self.chunk);
        let mut chunks = rows.div_ceil(chunk);
        let partials = &mut self.partials;
        partials.clear();
        partials.resize(chunks * sums, 0.0);
        let work = |(index, partial): (usize, &mut [f64])| {
            WORKSPACE
                .with_borrow_mut(|workspace| add(workspace, index * chunk..rows.min((index + 1) * chunk), partial));
        };
        match &self.pool {
            Some(pool) => pool.install(|| partials.par_chunks_mut(sums).enumerate().for_each(work)),
            None => partials.chunks_mut(sums).enumerate().for_each(work),
        }
        // In pairs, so that the rounding error grows only with the logarithm of their number.
        while chunks > 1 {
            let kept = chunks.div_ceil(2);
            let (first, second) = partials[..chunks * sums].split_at_mut(kept * sums);
            first.iter_mut().zip(second).for_each(|(total, other)| *total += *other);
            chunks = kept;
        }
        totals.copy_from_slice(&partials[..sums]);
    }
}
