//! One rank's view of a job.

use std::collections::VecDeque;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::launcher::Launch;
use crate::patience::{SHORT, until};
use crate::post::{Channels, Kind, Packet, Post};
use crate::{Error, Letter};

/// How long a rank that has failed waits for rank 0 to notice.
const GRACE: Duration = Duration::from_secs(10);

struct Mailbox {
    post: Box<dyn Post>,
    letters: VecDeque<(usize, Letter)>,
    has_finished: Vec<bool>,
    failure: Option<Error>,
    is_closed: bool,
}

impl Mailbox {
    /// Takes in what has come.
    fn sort(&mut self) -> Result<(), Error> {
        while let Some(Packet { from, kind, bytes }) = (!self.is_closed).then(|| self.post.poll()).flatten() {
            match kind {
                Kind::Letter => self.letters.push_back((from, Letter::of(bytes))),
                Kind::Farewell => self.has_finished[from] = true,
                Kind::Failure => {
                    let message = String::from_utf8_lossy(&bytes).into_owned();
                    self.failure.get_or_insert(Error::Failed { rank: from, message });
                }
            }
        }
        self.failure.clone().map_or(Ok(()), Err)
    }

    fn take(&mut self, from: Option<usize>) -> Result<Option<(usize, Letter)>, Error> {
        self.sort()?;
        let place = self.letters.iter().position(|letter| from.is_none_or(|from| letter.0 == from));
        match (place, from.filter(|&from| self.has_finished[from] || self.is_closed)) {
            (None, Some(from)) => Err(Error::Finished(from)),
            _ => Ok(place.and_then(|place| self.letters.remove(place))),
        }
    }
}

/// The ranks of a job, as one of them sees it. Clones mean the same rank.
///
/// Each rank must end with [`finish`](Self::finish) or [`fail`](Self::fail). If one under MPI drops its last clone
/// before that, as in a panic, all processes end.
#[derive(Clone)]
pub struct Ranks {
    rank: usize,
    count: usize,
    local_rank: usize,
    uses_mpi: bool,
    mailbox: Arc<Mutex<Mailbox>>,
}

impl Ranks {
    fn new(post: Box<dyn Post>, rank: usize, count: usize) -> Self {
        let (letters, has_finished) = (VecDeque::new(), vec![false; count]);
        let mailbox = Arc::new(Mutex::new(Mailbox { post, letters, has_finished, failure: None, is_closed: false }));
        Self { rank, count, local_rank: rank, uses_mpi: false, mailbox }
    }

    /// A job of one rank.
    pub fn alone() -> Self {
        Self::in_threads(1).remove(0)
    }

    /// The ranks of a job within this process, in order. Give each to a thread of its own.
    pub fn in_threads(count: usize) -> Vec<Self> {
        Channels::between(count).enumerate().map(|(rank, post)| Self::new(Box::new(post), rank, count)).collect()
    }

    /// Joins the job that `mpirun` or `srun` has started. Without those, or if `HADRIX_MPI` is 0, it is
    /// [`alone`](Self::alone) and does not start MPI.
    ///
    /// # Errors
    /// If several processes were started but cannot be joined, so that each would do all the work.
    pub fn launched() -> Result<Self, Error> {
        let Launch { offers_mpi, processes } = Launch::find(|name| std::env::var(name).ok());
        #[cfg(feature = "mpi")]
        if offers_mpi {
            let mut post = crate::mpi::Mpi::join()?;
            let (rank, count, local_rank) = (post.rank, post.count, post.local_rank);
            if count > 1 || processes == 1 {
                return Ok(Self { local_rank, uses_mpi: true, ..Self::new(Box::new(post), rank, count) });
            }
            post.close();
        }
        let cause = match offers_mpi {
            _ if processes == 1 => return Ok(Self::alone()),
            _ if !cfg!(feature = "mpi") => "this program was built without the feature `mpi`",
            true => "their launcher is not that of the MPI library with which this program was built",
            false => "srun offers them no MPI; try srun --mpi=pmix",
        };
        Err(Error::Launch(format!("{processes} processes were started, but {cause}")))
    }

    /// This rank's number, from 0.
    pub fn rank(&self) -> usize {
        self.rank
    }

    /// The number of ranks.
    pub fn count(&self) -> usize {
        self.count
    }

    /// This rank's number among those on its machine.
    pub fn local_rank(&self) -> usize {
        self.local_rank
    }

    /// Whether an MPI launcher started the job, even with one rank.
    pub fn uses_mpi(&self) -> bool {
        self.uses_mpi
    }

    fn mailbox(&self) -> MutexGuard<'_, Mailbox> {
        self.mailbox.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Sends a letter. Those from one rank to another arrive in order. A long one may wait for its receiver.
    ///
    /// # Panics
    /// If there is no such rank.
    pub fn send(&self, to: usize, letter: Letter) -> Result<(), Error> {
        let mut mailbox = self.mailbox();
        mailbox.sort()?;
        if mailbox.has_finished[to] || mailbox.is_closed {
            return Err(Error::Finished(to));
        }
        mailbox.post.send(to, Kind::Letter, letter.bytes);
        Ok(())
    }

    /// Waits for the next letter from a rank.
    ///
    /// # Errors
    /// If that rank has finished. On rank 0, also as soon as any rank has failed.
    ///
    /// # Panics
    /// If there is no such rank.
    pub fn receive(&self, from: usize) -> Result<Letter, Error> {
        until(SHORT, || self.mailbox().take(Some(from)).transpose()).map(|(_, letter)| letter)
    }

    /// Waits for the next letter from rank 0, or gives `None` once that has finished.
    pub fn next_request(&self) -> Result<Option<Letter>, Error> {
        match self.receive(0) {
            Err(Error::Finished(_)) => Ok(None),
            other => other.map(Some),
        }
    }

    /// The next letter from any rank, with its sender, if one has come. It does not wait.
    pub fn poll(&self) -> Result<Option<(usize, Letter)>, Error> {
        self.mailbox().take(None)
    }

    /// Ends this rank's part in the job, and waits until all have.
    ///
    /// # Errors
    /// If another has failed. The job must then still be ended, with [`fail`](Self::fail).
    pub fn finish(&self) -> Result<(), Error> {
        let others = if self.rank == 0 { 1..self.count } else { 0..1 };
        let mut mailbox = self.mailbox();
        if !mailbox.is_closed {
            others.clone().for_each(|to| mailbox.post.send(to, Kind::Farewell, Vec::new()));
            until(SHORT, || {
                mailbox.sort().map(|()| others.clone().all(|it| mailbox.has_finished[it]).then_some(())).transpose()
            })?;
            mailbox.post.close();
            mailbox.is_closed = true;
        }
        Ok(())
    }

    /// Ends the job because this rank cannot go on.
    ///
    /// Rank 0 should have shown its error before. Any other rank sends `message` to rank 0, which gets it as
    /// [`Error::Failed`]; if that has not ended the job after ten seconds, the message goes to standard error. Under
    /// MPI with several ranks, all processes end with the status 1, and this does not return.
    pub fn fail(&self, message: &str) {
        let (mut mailbox, started) = (self.mailbox(), Instant::now());
        if std::mem::replace(&mut mailbox.is_closed, true) {
            return;
        } else if self.count == 1 {
            return mailbox.post.close();
        }
        let Mailbox { post, .. } = &mut *mailbox;
        match (self.rank, self.uses_mpi) {
            (0, true) => {}
            (0, false) => (1..self.count).for_each(|to| post.send(to, Kind::Failure, message.into())),
            (_, false) => post.send(0, Kind::Failure, message.into()),
            (rank, true) => {
                post.send(0, Kind::Failure, message.into());
                // Rank 0 may be in the middle of sending to this one.
                until(SHORT, || (post.poll().is_none() && started.elapsed() > GRACE).then_some(()));
                eprintln!("error: {}", Error::Failed { rank, message: message.to_owned() });
            }
        }
        post.abort();
    }
}

impl fmt::Debug for Ranks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "rank {} of {}", self.rank, self.count)
    }
}
