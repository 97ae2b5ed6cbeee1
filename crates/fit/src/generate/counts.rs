//! How many rows each category of a generated sample gets, and from which random numbers.

use super::philox;
use super::source::{Source, Way};
use crate::Error;
use crate::report::grouped;

const MAX_EVENTS: usize = 1_000_000_000;

/// The first category has the seed itself, and the others have keys that no nearby seed has.
pub(crate) fn seed_of(category: usize, seed: u64) -> u64 {
    let [low, high, ..] = philox::block([category as u32, 0, 0, u32::MAX], seed);
    if category == 0 { seed } else { u64::from(high) << 32 | u64::from(low) }
}

#[derive(Clone, Copy)]
enum Count {
    Fixed(usize),
    Poisson(f64),
}

pub(crate) struct Counts {
    each: Vec<Count>,
    /// A number of events that the categories share by their means.
    shared: Option<usize>,
}

impl Counts {
    pub fn new(sources: &[Source], events: Option<usize>) -> Result<Self, Error> {
        let count = |source: &Source| match (&source.way, events.or(source.rows_of_data)) {
            (Way::Points(rows), _) => Ok(Count::Fixed(rows.len())),
            _ if source.channel.extended => Ok(Count::Poisson(source.expected)),
            (_, Some(events)) => Ok(Count::Fixed(events)),
            _ => Err(Error::Unsuitable(
                source.channel.about("the model is not extended, so it needs a number of events".to_owned()),
            )),
        };
        let each = sources.iter().map(count).collect::<Result<Vec<_>, _>>()?;
        let counts = Self { shared: events.filter(|_| sources.iter().all(|it| it.channel.extended)), each };
        match counts.means().iter().sum::<f64>() {
            all if (0.0..=MAX_EVENTS as f64).contains(&all) => Ok(counts),
            _ => Err(Error::Unsuitable(format!("at most {} events can be generated at once", grouped(MAX_EVENTS)))),
        }
    }

    pub fn means(&self) -> Vec<f64> {
        let means = self.each.iter().map(|count| match *count {
            Count::Fixed(events) => events as f64,
            Count::Poisson(mean) => mean,
        });
        let total: f64 = means.clone().sum();
        means.map(|mean| self.shared.map_or(mean, |events| mean / total * events as f64)).collect()
    }

    pub fn draw(&self, seed: u64) -> Vec<usize> {
        let count = |(index, count): (usize, &Count)| match *count {
            Count::Fixed(events) => events,
            Count::Poisson(mean) => philox::poisson(mean, philox::uniforms([u32::MAX; 4], seed_of(index, seed))[0]),
        };
        match self.shared {
            None => self.each.iter().enumerate().map(count).collect(),
            Some(events) if self.each.len() == 1 => vec![events],
            Some(events) => self.share_out(events, seed),
        }
    }

    fn share_out(&self, events: usize, seed: u64) -> Vec<usize> {
        let mut below = self.means();
        (1..below.len()).for_each(|index| below[index] += below[index - 1]);
        let (mut counts, last) = (vec![0; below.len()], below.len() - 1);
        for event in 0..events as u32 {
            let which = philox::uniforms([event, 0, 0, 1], seed)[0] * below[last];
            counts[below.partition_point(|&sum| sum <= which).min(last)] += 1;
        }
        counts
    }
}
