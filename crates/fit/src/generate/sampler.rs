//! Draws the events of one category, by accepting and rejecting points under an envelope.
//!
//! `cuda/toys.cuh` draws the same events from the same random numbers.

use std::borrow::Cow;
use std::ops::Range;

use hadrix_expr::{Node, Program};
use rayon::ThreadPool;
use rayon::prelude::*;

use super::envelope::{Envelope, Invalid, Target};
use super::philox;
use crate::Error;
use crate::report::{grouped, significant, strata};

/// Events that are drawn together, and between two looks at whether the ceiling has held.
const BLOCK: usize = 2048;
const BATCH: usize = 256 * BLOCK;
const MOST_RESTARTS: usize = 50;
/// With a looser envelope than this, drawing would take too long.
const MOST_TRIES_PER_EVENT: f64 = 1000.0;
/// The envelope is made for two to this power of the rows of conditions, and for the extremes of each column.
const HALVINGS: usize = 6;

#[derive(Default)]
struct Drawn {
    columns: Vec<Vec<f64>>,
    tries: usize,
    /// Cells whose ceiling was too low, and the density there.
    too_low: Vec<(usize, f64)>,
}

/// Its events have the observables, then the columns of the pool, and then any weight that follows from those.
pub(crate) struct Sampler {
    pub(super) target: Target,
    pub envelope: Envelope,
    /// What events take from the rows of some data: the conditions, and perhaps a weight.
    pub pool: Vec<Vec<f64>>,
    pub weight: Option<(Node, Program)>,
    /// Those of the observables and the conditions.
    names: Vec<String>,
}

/// A few rows of `columns` that span all.
pub(super) fn spanning(columns: &[Vec<f64>]) -> Vec<Vec<f64>> {
    let slices: Vec<&[f64]> = columns.iter().map(Vec::as_slice).collect();
    let mut rows: Vec<usize> = strata(&slices, |_| 1.0, HALVINGS).into_iter().map(|(row, _)| row).collect();
    for column in columns {
        let order = |a: &usize, b: &usize| column[*a].total_cmp(&column[*b]);
        rows.extend([(0..column.len()).min_by(order), (0..column.len()).max_by(order)].into_iter().flatten());
    }
    columns.iter().map(|column| rows.iter().map(|&row| column[row]).collect()).collect()
}

fn invalid(names: &[String], Invalid { at, value }: Invalid) -> Error {
    let place: Vec<_> = names.iter().zip(at).map(|(name, x)| format!("{name} = {}", significant(x, 6))).collect();
    Error::InvalidStart(format!("the density is {} at {}", significant(value, 3), place.join(", ")))
}

fn too_rough() -> Error {
    Error::Unsuitable("the density has peaks that are too narrow or too many to draw events from it exactly".to_owned())
}

impl Sampler {
    pub(super) fn new(
        mut target: Target,
        names: Vec<String>,
        pool: Vec<Vec<f64>>,
        weight: Option<Node>,
    ) -> Result<Self, Error> {
        let conditions = spanning(&pool[..names.len() - target.point.integrator.ranges.len()]);
        let envelope = Envelope::new(&mut target, &conditions).ok_or_else(too_rough)?;
        let envelope = envelope.map_err(|at| invalid(&names, at))?;
        Ok(Self { weight: weight.map(|node| (node, target.point.program(node))), target, envelope, pool, names })
    }

    pub fn observables(&self) -> usize {
        self.target.point.integrator.ranges.len()
    }

    /// The density that it draws from and the graph of that, if it is one of the observables themselves.
    pub fn density(&self) -> Option<(Node, &crate::density::Point)> {
        self.target.unfoldings.is_empty().then_some((self.target.node, &self.target.point))
    }

    /// Draws this many events only to raise the ceilings that prove too low.
    pub fn harden(&mut self, events: usize) -> Result<(), Error> {
        let mut envelope = Cow::Borrowed(&self.envelope);
        self.draw_all(&mut envelope, events, u64::MAX, None)?;
        self.envelope = envelope.into_owned();
        Ok(())
    }

    pub fn sample(&self, events: usize, seed: u64, threads: Option<&ThreadPool>) -> Result<Vec<Vec<f64>>, Error> {
        let mut columns = self.draw_all(&mut Cow::Borrowed(&self.envelope), events, seed, threads)?;
        self.target.unfold(&mut columns);
        columns.extend(self.weight.as_ref().map(|(_, program)| self.target.point.run(program, &columns)));
        Ok(columns)
    }

    /// A ceiling that proves too low has biased every event so far, so all are drawn again under a higher one.
    fn draw_all(
        &self,
        envelope: &mut Cow<'_, Envelope>,
        events: usize,
        seed: u64,
        threads: Option<&ThreadPool>,
    ) -> Result<Vec<Vec<f64>>, Error> {
        let mut columns = vec![Vec::new(); self.observables() + self.pool.len()];
        for column in &mut columns {
            column
                .try_reserve_exact(events)
                .map_err(|_| Error::Unsuitable(format!("{} events do not fit into memory", grouped(events))))?;
        }
        let (mut tries, mut restarts) = (0, 0);
        loop {
            let (expected, done) = (envelope.total(), columns[0].len());
            if done == events {
                // Each event takes as many tries as the envelope's integral, unless part of the density lies above it.
                let spread = (events as f64 * expected * (expected - 1.0).abs()).sqrt();
                let agrees = (tries as f64 - events as f64 * expected).abs() <= 6.0 * spread + 30.0 * expected;
                return if agrees { Ok(columns) } else { Err(too_rough()) };
            }
            if !(0.9..MOST_TRIES_PER_EVENT).contains(&expected) || restarts > MOST_RESTARTS {
                return Err(too_rough());
            }
            let firsts: Vec<usize> = (done..events.min(done + BATCH)).step_by(BLOCK).collect();
            let draw = |&first: &usize| self.draw(envelope, first..events.min(first + BLOCK), events, seed);
            let blocks: Vec<_> = match threads {
                Some(threads) => threads.install(|| firsts.par_iter().map(draw).collect()),
                None => firsts.iter().map(draw).collect(),
            };
            let mut too_low = Vec::new();
            for block in blocks {
                let block = block?;
                columns.iter_mut().zip(&block.columns).for_each(|(all, new)| all.extend_from_slice(new));
                too_low.extend(block.too_low);
                tries += block.tries;
            }
            if !too_low.is_empty() {
                envelope.to_mut().raise(&too_low);
                columns.iter_mut().for_each(Vec::clear);
                (tries, restarts) = (0, restarts + 1);
            }
        }
    }

    /// As many events as the pool has rows take those in order. Any other number take them at random.
    fn pooled(&self, events: Range<usize>, all: usize, seed: u64) -> impl Iterator<Item = Vec<f64>> {
        self.pool.iter().map(move |column| {
            let at_random =
                |event: usize| (philox::uniforms([event as u32, 0, 0, 2], seed)[0] * column.len() as f64) as usize;
            events.clone().map(|event| column[if all == column.len() { event } else { at_random(event) }]).collect()
        })
    }

    /// These of `all` events.
    fn draw(&self, envelope: &Envelope, events: Range<usize>, all: usize, seed: u64) -> Result<Drawn, Error> {
        let (Envelope { cumulative, ceilings, sides }, dimensions, total) =
            (envelope, self.observables(), envelope.total());
        let mut drawn = Drawn { columns: vec![vec![0.0; events.len()]; dimensions], ..Drawn::default() };
        drawn.columns.extend(self.pooled(events.clone(), all, seed));
        let mut pending: Vec<usize> = (0..events.len()).collect();
        for attempt in 0..(100.0 * total) as u32 + 100 {
            let mut proposals: Vec<Vec<f64>> = (0..dimensions).map(|_| Vec::with_capacity(pending.len())).collect();
            let mut propose = |&event: &usize| {
                let uniforms =
                    |pair: usize| philox::uniforms([(events.start + event) as u32, attempt, pair as u32, 0], seed);
                let [which, height] = uniforms(0);
                let cell = cumulative.partition_point(|&below| below <= which * total).min(cumulative.len() - 1);
                for (axis, &[low, high]) in sides[cell * dimensions..][..dimensions].iter().enumerate() {
                    proposals[axis].push((low + (high - low) * uniforms(1 + axis / 2)[axis % 2]).min(high.next_down()));
                }
                (cell, height)
            };
            let chosen: Vec<(usize, f64)> = pending.iter().map(&mut propose).collect();
            let conditions = &drawn.columns[dimensions..self.names.len()];
            proposals.extend(conditions.iter().map(|column| pending.iter().map(|&event| column[event]).collect()));
            let values = self.target.evaluate(&proposals).map_err(|at| invalid(&self.names, at))?;
            drawn.tries += pending.len();
            let mut rejected = Vec::new();
            for (row, (&event, (cell, height))) in pending.iter().zip(chosen).enumerate() {
                drawn.too_low.extend((values[row] > ceilings[cell]).then_some((cell, values[row])));
                if height * ceilings[cell] < values[row] {
                    (0..dimensions).for_each(|axis| drawn.columns[axis][event] = proposals[axis][row]);
                } else {
                    rejected.push(event);
                }
            }
            pending = rejected;
            if pending.is_empty() {
                return Ok(drawn);
            }
        }
        Err(too_rough())
    }
}
