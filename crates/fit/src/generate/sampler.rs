//! Draws the events of one category, by accepting and rejecting points under an envelope.

use std::ops::Range;

use hadrix_tables::Table;
use rayon::prelude::*;

use super::envelope::{self, Envelope, Invalid, MAX_OBSERVABLES};
use super::philox;
use crate::density::{Density, Point};
use crate::model::Channel;
use crate::report::{grouped, significant};
use crate::{Cost, Error, validity};

/// Events that are drawn together, and between two looks at whether the ceiling has held.
const BLOCK: usize = 2048;
const BATCH: usize = 256 * BLOCK;
const MOST_RESTARTS: usize = 50;
/// With a looser envelope than this, drawing would take too long.
const MOST_TRIES_PER_EVENT: f64 = 1000.0;

#[derive(Default)]
struct Drawn {
    columns: Vec<Vec<f64>>,
    tries: usize,
    /// Cells whose ceiling was too low, and the density there.
    too_low: Vec<(usize, f64)>,
}

/// A channel at its starting values.
pub(super) struct Sampler<'a> {
    model: &'a Channel,
    density: Density,
    point: Point,
    seed: u64,
}

impl<'a> Sampler<'a> {
    pub fn new(model: &'a Channel, seed: u64) -> Result<Self, Error> {
        if model.cost == Cost::LeastSquares {
            return Err(Error::Unsuitable(
                "a curve for least squares is no density, so no events can be drawn from it".to_owned(),
            ));
        }
        if let Some(found) = model.column_uses().get(model.observables.len()) {
            let help = hadrix_expr::suggest::nearest(found.name, model.declared_names())
                .map(hadrix_expr::suggest::did_you_mean);
            let message = format!("`{}` is not declared, and there is no data to take it from", found.name);
            return Err(found
                .place
                .error(&message, Some(help.as_deref().unwrap_or("to generate it, make it an observable"))));
        }
        if model.observables.len() > MAX_OBSERVABLES {
            return Err(Error::Unsuitable(format!("events can be generated in at most {MAX_OBSERVABLES} observables")));
        }
        let density = Density::new(model, &Table::new())?;
        let point = density.at(&model.starts());
        let centre: Vec<[f64; 1]> = model.observables.iter().map(|it| [0.5 * (it.range[0] + it.range[1])]).collect();
        if let Some(diagnosis) = validity::broken_requirement(model, &density, &point, &centre) {
            return Err(Error::InvalidStart(model.about(diagnosis.cause)));
        }
        Ok(Self { model, density, point, seed })
    }

    /// The integral of its formula.
    pub fn total(&self) -> f64 {
        self.point.values(&[self.density.total])[0]
    }

    /// A column for each of its observables.
    pub fn sample(&self, events: usize) -> Result<Vec<Vec<f64>>, Error> {
        let mut point = self.point.clone();
        let envelope = Envelope::new(&mut point, self.density.normalised).ok_or_else(too_rough)?;
        self.draw_all(envelope.map_err(|at| self.invalid(&at))?, events)
    }

    fn invalid(&self, Invalid { at, value }: &Invalid) -> Error {
        let place = self
            .model
            .observables
            .iter()
            .zip(at)
            .map(|(observable, &x)| format!("{} = {}", observable.name, significant(x, 6)));
        Error::InvalidStart(format!(
            "the density is {} at {}",
            significant(*value, 3),
            place.collect::<Vec<_>>().join(", ")
        ))
    }

    /// A ceiling that proves too low has biased every event so far, so all are drawn again under a higher one.
    fn draw_all(&self, mut envelope: Envelope<'_>, events: usize) -> Result<Vec<Vec<f64>>, Error> {
        let mut columns = vec![Vec::new(); self.model.observables.len()];
        for column in &mut columns {
            column
                .try_reserve_exact(events)
                .map_err(|_| Error::Unsuitable(format!("{} events do not fit into memory", grouped(events))))?;
        }
        let (mut tries, mut restarts) = (0, 0);
        loop {
            let running = |total: &mut f64, cell: &envelope::Cell| {
                *total += cell.ceiling * cell.volume();
                Some(*total)
            };
            let cumulative: Vec<f64> = envelope.cells.iter().scan(0.0, running).collect();
            let (expected, done) = (cumulative[cumulative.len() - 1], columns[0].len());
            if done == events {
                // Each event takes as many tries as the envelope's integral, unless part of the density lies above it.
                let spread = (events as f64 * expected * (expected - 1.0).abs()).sqrt();
                let agrees = (tries as f64 - events as f64 * expected).abs() <= 6.0 * spread + 30.0 * expected;
                return if agrees { Ok(columns) } else { Err(too_rough()) };
            }
            if !(0.9..MOST_TRIES_PER_EVENT).contains(&expected) || restarts > MOST_RESTARTS {
                return Err(too_rough());
            }
            let blocks: Vec<usize> = (done..events.min(done + BATCH)).step_by(BLOCK).collect();
            let blocks =
                blocks.into_par_iter().map(|first| self.draw(&envelope, &cumulative, first..events.min(first + BLOCK)));
            let blocks = blocks.collect::<Vec<_>>().into_iter().collect::<Result<Vec<Drawn>, Error>>()?;
            for block in &blocks {
                columns.iter_mut().zip(&block.columns).for_each(|(all, new)| all.extend_from_slice(new));
                tries += block.tries;
            }
            for &(cell, value) in blocks.iter().flat_map(|block| &block.too_low) {
                envelope.cells[cell].ceiling = envelope.cells[cell].ceiling.max(2.0 * value);
                columns.iter_mut().for_each(Vec::clear);
                tries = 0;
            }
            restarts += usize::from(tries == 0);
        }
    }

    fn draw(&self, envelope: &Envelope<'_>, cumulative: &[f64], events: Range<usize>) -> Result<Drawn, Error> {
        let (dimensions, total) = (self.model.observables.len(), cumulative[cumulative.len() - 1]);
        let mut drawn = Drawn { columns: vec![vec![0.0; events.len()]; dimensions], ..Drawn::default() };
        let mut pending: Vec<usize> = events.clone().collect();
        for attempt in 0..(100.0 * total) as u32 + 100 {
            let mut proposals = vec![Vec::with_capacity(pending.len()); dimensions];
            let mut propose = |&event: &usize| {
                let uniforms = |pair: usize| philox::uniforms([event as u32, attempt, pair as u32, 0], self.seed);
                let [which, height] = uniforms(0);
                let cell = cumulative.partition_point(|&below| below <= which * total).min(cumulative.len() - 1);
                for (axis, &[low, high]) in envelope.cells[cell].sides.iter().enumerate() {
                    proposals[axis].push((low + (high - low) * uniforms(1 + axis / 2)[axis % 2]).min(high.next_down()));
                }
                (cell, height)
            };
            let chosen: Vec<(usize, f64)> = pending.iter().map(&mut propose).collect();
            let values = envelope.evaluate(&proposals).map_err(|at| self.invalid(&at))?;
            drawn.tries += pending.len();
            let mut rejected = Vec::new();
            for (row, (&event, (cell, height))) in pending.iter().zip(chosen).enumerate() {
                let ceiling = envelope.cells[cell].ceiling;
                drawn.too_low.extend((values[row] > ceiling).then_some((cell, values[row])));
                if height * ceiling < values[row] {
                    drawn
                        .columns
                        .iter_mut()
                        .zip(&proposals)
                        .for_each(|(column, proposal)| column[event - events.start] = proposal[row]);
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

fn too_rough() -> Error {
    Error::Unsuitable("the density has peaks that are too narrow or too many to draw events from it exactly".to_owned())
}
