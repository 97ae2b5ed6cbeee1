//! The rows of a sum that one rank has, and how the sums of all ranks become one.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use hadrix_ranks::{Letter, Ranks};

use super::cpu::{add_in_pairs, chunk_of};
use crate::Error;
use crate::events::Rows;

/// What rank 0 asks of another. Each letter starts with one of these, and the number of a share.
pub(crate) const LOAD: u64 = 0;
pub(crate) const SUM: u64 = 1;
pub(crate) const FORGET: u64 = 2;

/// Every rank has whole chunks of the rows, and a CPU gives a sum for each. Rank 0 adds them as it would its own, so on
/// CPUs the totals are the same in every bit for any number of ranks.
pub(crate) struct Share {
    pub rows: Arc<Rows>,
    pub chunk: usize,
    /// Those that have the later rows, and the number by which they know them.
    others: Option<(Ranks, Range<usize>, u64)>,
}

impl Share {
    /// With no rank to ask for more.
    pub fn alone(rows: Arc<Rows>, chunk: usize) -> Self {
        Self { rows, chunk, others: None }
    }

    pub fn whole(rows: &Arc<Rows>) -> Self {
        Self::alone(rows.clone(), chunk_of(rows.len()))
    }

    /// Rank 0's share, its number, and the rows of each further rank that gets any.
    pub fn split(all: &Arc<Rows>, ranks: &Ranks) -> (Self, u64, Vec<Range<usize>>) {
        static SHARES: AtomicU64 = AtomicU64::new(0);
        let number = SHARES.fetch_add(1, Ordering::Relaxed);
        let chunk = chunk_of(all.len());
        let chunks = all.len().div_ceil(chunk);
        let count = ranks.count().min(chunks);
        if count < 2 {
            return (Self::whole(all), number, Vec::new());
        }
        let start = |rank: usize| all.len().min(chunks * rank / count * chunk);
        let others = Some((ranks.clone(), 1..count, number));
        let own = Self { rows: all.range(0..start(1)).into(), chunk, others };
        (own, number, (1..count).map(|rank| start(rank)..start(rank + 1)).collect())
    }

    /// Fills the `totals` of a pass over all rows. `own` gives the partial sums of this rank's.
    pub fn sum(
        &self,
        (pass, scalars): (usize, &[f64]),
        totals: &mut [f64],
        own: impl FnOnce() -> Result<Vec<f64>, Error>,
    ) -> Result<(), Error> {
        let Some((ranks, others, number)) = &self.others else {
            add_in_pairs(own()?, totals);
            return Ok(());
        };
        let request = Letter::new().with([SUM, *number]).with([pass, totals.len()]).with_list(scalars);
        others.clone().try_for_each(|rank| ranks.send(rank, request.clone()))?;
        // The answers are taken in any case, so that none is mistaken for that to a later request.
        let own = own();
        let theirs = others.clone().map(|rank| ranks.receive(rank)?.list()).collect::<Result<Vec<_>, _>>()?;
        add_in_pairs([own?, theirs.concat()].concat(), totals);
        Ok(())
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        if let Some((ranks, others, number)) = &self.others {
            // If the job has ended, there is nothing to free.
            others.clone().for_each(|rank| drop(ranks.send(rank, Letter::new().with([FORGET, *number]))));
        }
    }
}
