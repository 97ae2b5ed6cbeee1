//! Rank 0's account of which inputs are finished, and who has the others.

use std::cmp::Reverse;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use hadrix_ranks::{Error as RankError, Letter, Ranks};

use super::{Folder, Record};
use crate::{Error, Observer};

#[derive(Clone, Copy, PartialEq)]
enum State {
    Free,
    Busy(usize),
    /// It has been told to stop, and will answer for this input still.
    Stopping(usize),
    Dismissed,
}

pub(super) struct Rota<'a> {
    ranks: &'a Ranks,
    stop: Arc<AtomicBool>,
    /// For each input.
    records: Vec<Option<Record>>,
    /// The inputs that nobody has yet. The largest is last, and goes first, so that the ranks end together.
    waiting: Vec<usize>,
    /// Of the ranks from 1 on.
    others: Vec<State>,
    /// Bytes that are done, of which the observer has not heard.
    unreported: u64,
}

impl<'a> Rota<'a> {
    /// Waits until the other ranks are ready.
    pub fn new(ranks: &'a Ranks, folder: &Folder, stop: Arc<AtomicBool>) -> Result<Self, Error> {
        let key = folder.job_key();
        for rank in 1..ranks.count() {
            if ranks.receive(rank)?.value::<u64>()? != key {
                return Err(Error::Job(format!(
                    "rank {rank} has another program, other lines, another geometry or other inputs than rank 0; all \
                     ranks must see the same files"
                )));
            }
        }
        let records: Vec<Option<Record>> = (0..folder.inputs()).map(|input| folder.finished(input)).collect();
        let mut waiting: Vec<usize> = (0..records.len()).filter(|&input| records[input].is_none()).collect();
        waiting.sort_by_key(|&input| (folder.input_len(input), Reverse(input)));
        let unreported = records.iter().flatten().map(|record| record.summary().input_bytes).sum();
        Ok(Self { ranks, stop, records, waiting, others: vec![State::Free; ranks.count() - 1], unreported })
    }

    /// Those of the finished inputs, in their order.
    pub fn records(&self) -> impl Iterator<Item = &Record> + Clone {
        self.records.iter().flatten()
    }

    fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    /// The next input to begin.
    pub fn take(&mut self) -> Option<usize> {
        if self.is_stopped() { None } else { self.waiting.pop() }
    }

    /// A rank that gives no record was asked to stop, and so all do.
    pub fn enter(&mut self, input: usize, record: Option<Record>) {
        self.stop.fetch_or(record.is_none(), Ordering::Relaxed);
        self.records[input] = record;
    }

    pub fn is_over(&self) -> bool {
        (self.waiting.is_empty() || self.is_stopped()) && self.others.iter().all(|&state| state == State::Dismissed)
    }

    /// Takes in the other ranks' records, and tells each what to do next.
    pub fn tend(&mut self, observer: &mut dyn Observer) -> Result<(), Error> {
        while let Some((rank, mut letter)) = self.ranks.poll()? {
            let (input, next) = match self.others[rank - 1] {
                State::Busy(input) => (input, State::Free),
                State::Stopping(input) => (input, State::Dismissed),
                State::Free | State::Dismissed => return Err(RankError::Misunderstood.into()),
            };
            let record =
                (!letter.is_empty()).then(|| Record::from_json(&letter.text()?).ok_or(RankError::Misunderstood));
            let record = record.transpose()?;
            self.unreported += record.as_ref().map_or(0, |record| record.summary().input_bytes);
            self.enter(input, record);
            self.others[rank - 1] = next;
        }
        observer.progress(std::mem::take(&mut self.unreported));
        for rank in 1..self.ranks.count() {
            let (next, letter) = match self.others[rank - 1] {
                State::Busy(input) if self.is_stopped() => (State::Stopping(input), Letter::new()),
                State::Free => self
                    .take()
                    .map_or((State::Dismissed, Letter::new()), |input| (State::Busy(input), Letter::new().with(input))),
                _ => continue,
            };
            self.ranks.send(rank, letter)?;
            self.others[rank - 1] = next;
        }
        Ok(())
    }
}
