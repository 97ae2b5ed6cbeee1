//! Draws events from a model.

mod envelope;
pub(crate) mod philox;
mod ridges;
mod sampler;

use hadrix_tables::Table;
use rayon::ThreadPoolBuilder;
use sampler::Sampler;

use crate::model::{CATEGORY_COLUMN, Channel};
use crate::report::grouped;
use crate::{Error, Model};

const MAX_EVENTS: usize = 1_000_000_000;

/// Draws events from a model at its starting values. The same seed gives the same events on any number of threads.
#[derive(Clone, Debug)]
#[must_use]
pub struct Generator {
    model: Model,
    events: Option<usize>,
    seed: u64,
    threads: usize,
}

impl Model {
    /// A generator with seed 0, on every core.
    pub fn generator(&self) -> Generator {
        Generator { model: self.clone().for_generated(), events: None, seed: 0, threads: 0 }
    }
}

impl Generator {
    /// Draws exactly this many. Without it, the model must be extended, and gives the mean of a Poisson count.
    ///
    /// Categories that are all extended share the events at random, by their yields. Otherwise each that is not
    /// extended gets this many, and the others a Poisson count.
    pub fn events(self, events: usize) -> Self {
        Self { events: Some(events), ..self }
    }

    /// Chooses the sample.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Uses this many threads, or every core if it is 0.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// A table with a column for each observable. With categories it has the column `category` too, and an
    /// observable that a category does without is NaN there.
    ///
    /// # Errors
    /// If the model is negative somewhere, uses a column that is no observable, or has more than 6 observables.
    pub fn generate(&self) -> Result<Table, Error> {
        let channels: Vec<Channel> =
            self.model.channels.iter().map(|it| Channel { when: None, ..it.clone() }).collect();
        let samplers = channels.iter().zip(0..).map(|(channel, index)| Sampler::new(channel, self.seed_of(index)));
        let samplers = samplers.collect::<Result<Vec<_>, _>>()?;
        let counts = self.counts(&samplers.iter().map(Sampler::total).collect::<Vec<_>>())?;
        let pool = ThreadPoolBuilder::new().num_threads(self.threads).build();
        let pool = pool.map_err(|error| Error::Unsuitable(format!("cannot start the threads: {error}")))?;

        let mut columns = vec![Vec::new(); self.model.observables.len()];
        for ((sampler, channel), &count) in samplers.iter().zip(&channels).zip(&counts) {
            let mut drawn = pool.install(|| sampler.sample(count))?;
            for (column, observable) in columns.iter_mut().zip(&self.model.observables) {
                match channel.observable_names().position(|name| name == observable.name) {
                    Some(place) if column.is_empty() => *column = std::mem::take(&mut drawn[place]),
                    Some(place) => column.append(&mut drawn[place]),
                    None => column.extend(std::iter::repeat_n(f64::NAN, count)),
                }
            }
        }
        let mut named = self.model.observables.iter().zip(columns);
        let table = named.try_fold(Table::new(), |table, (observable, values)| table.with(&observable.name, values))?;
        let categories = self.model.categories().zip(counts).flat_map(|(name, count)| std::iter::repeat_n(name, count));
        Ok(if channels[0].name.is_some() { table.with_text(CATEGORY_COLUMN, categories)? } else { table })
    }

    /// The first category has the seed itself, and the others have keys that no nearby seed has.
    fn seed_of(&self, category: usize) -> u64 {
        let [low, high, ..] = philox::block([category as u32, 0, 0, u32::MAX], self.seed);
        if category == 0 { self.seed } else { u64::from(high) << 32 | u64::from(low) }
    }

    /// The number of events in each category, given their integrals.
    fn counts(&self, totals: &[f64]) -> Result<Vec<usize>, Error> {
        let too_many = || Error::Unsuitable(format!("at most {} events can be generated at once", grouped(MAX_EVENTS)));
        let count = |(index, (channel, &total)): (usize, (&Channel, &f64))| match self.events {
            Some(events) if !channel.extended => Ok(events),
            None if !channel.extended => Err(Error::Unsuitable(
                channel.about("the model is not extended, so it needs a number of events".to_owned()),
            )),
            _ if total <= MAX_EVENTS as f64 => {
                Ok(philox::poisson(total, philox::uniforms([u32::MAX; 4], self.seed_of(index))[0]))
            }
            _ => Err(too_many()),
        };
        let counts = match self.events.filter(|_| self.model.is_extended()) {
            Some(events) if events > MAX_EVENTS => return Err(too_many()),
            Some(events) => self.share_out(events, totals),
            None => self.model.channels.iter().zip(totals).enumerate().map(count).collect::<Result<_, _>>()?,
        };
        let all = counts.iter().try_fold(0_usize, |all, &count| all.checked_add(count));
        if all.is_some_and(|all| all <= MAX_EVENTS) { Ok(counts) } else { Err(too_many()) }
    }

    fn share_out(&self, events: usize, totals: &[f64]) -> Vec<usize> {
        if totals.len() == 1 {
            return vec![events];
        }
        let below: Vec<f64> = totals
            .iter()
            .scan(0.0, |sum, total| {
                *sum += total;
                Some(*sum)
            })
            .collect();
        let (mut counts, last) = (vec![0; totals.len()], totals.len() - 1);
        for event in 0..events as u32 {
            let which = philox::uniforms([event, 0, 0, 1], self.seed)[0] * below[last];
            counts[below.partition_point(|&sum| sum <= which).min(last)] += 1;
        }
        counts
    }
}
