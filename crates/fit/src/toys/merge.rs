//! Brings the toys of all ranks to rank 0, in order.
//!
//! Of `n` ranks, rank `r` has the toys `r`, `r + n` and so on. It sends a batch and waits for word to go on, so no rank
//! gets far ahead of the slowest.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use hadrix_ranks::{Error as RankError, Letter, Ranks};

use super::Toy;
use super::lane::FAILURES;
use crate::Error;

/// A batch goes off when it has this many toys, or when this long has passed since the last.
const BATCH: usize = 256;
const INTERVAL: Duration = Duration::from_millis(50);

/// The toys of a rank other than 0, on their way there.
pub(super) struct Outbox<'a> {
    ranks: &'a Ranks,
    letter: Letter,
    toys: usize,
    sent: Instant,
}

impl<'a> Outbox<'a> {
    pub fn new(ranks: &'a Ranks) -> Self {
        Self { ranks, letter: Letter::new(), toys: 0, sent: Instant::now() }
    }

    /// Says whether rank 0 wants more.
    pub fn add(&mut self, toy: &Toy, is_last: bool) -> Result<ControlFlow<()>, Error> {
        let failure = FAILURES.iter().position(|&kind| Some(kind) == toy.failure).unwrap_or(FAILURES.len());
        let letter = std::mem::take(&mut self.letter).with([toy.index, toy.events, failure]).with(toy.seed);
        (self.letter, self.toys) = (letter.with(toy.nll).with_list(&toy.estimates), self.toys + 1);
        if !is_last && self.toys < BATCH && self.sent.elapsed() < INTERVAL {
            return Ok(ControlFlow::Continue(()));
        }
        self.ranks.send(0, std::mem::take(&mut self.letter))?;
        let goes_on = self.ranks.receive(0)?.value::<u8>()? != 0;
        (self.toys, self.sent) = (0, Instant::now());
        Ok(if goes_on { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
    }
}

/// The toys that have come from the other ranks.
pub(super) struct Inbox<'a> {
    ranks: &'a Ranks,
    /// For each rank: those not yet taken, and the index of the first that has not come.
    from: Vec<(VecDeque<Toy>, usize)>,
}

impl<'a> Inbox<'a> {
    pub fn new(ranks: &'a Ranks) -> Self {
        Self { ranks, from: (0..ranks.count()).map(|rank| (VecDeque::new(), rank)).collect() }
    }

    fn fetch(&mut self, rank: usize, goes_on: bool) -> Result<(), RankError> {
        let (mut letter, (toys, next)) = (self.ranks.receive(rank)?, &mut self.from[rank]);
        while !letter.is_empty() {
            let ([index, events, failure], seed) = (letter.value::<[usize; 3]>()?, letter.value()?);
            let (nll, estimates) = (letter.value()?, letter.list()?);
            toys.push_back(Toy { index, seed, events, failure: FAILURES.get(failure).copied(), nll, estimates });
            *next += self.ranks.count();
        }
        self.ranks.send(rank, Letter::new().with(u8::from(goes_on)))
    }

    /// Waits for the toy of this index, which must be the next of its rank.
    pub fn take(&mut self, index: usize) -> Result<Toy, Error> {
        let rank = index % self.ranks.count();
        if self.from[rank].0.is_empty() {
            self.fetch(rank, true)?;
        }
        Ok(self.from[rank].0.pop_front().filter(|toy| toy.index == index).ok_or(RankError::Misunderstood)?)
    }

    /// Stops the ranks that have not sent all their share of so many toys.
    pub fn close(mut self, toys: usize) -> Result<(), Error> {
        let busy: Vec<usize> = (1..self.from.len()).filter(|&rank| self.from[rank].1 < toys).collect();
        Ok(busy.into_iter().try_for_each(|rank| self.fetch(rank, false))?)
    }
}
