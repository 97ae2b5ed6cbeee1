//! Ways to share work among threads.

use std::ops::{Deref, DerefMut};
use std::thread::{Builder, Scope};

use crossbeam_channel::{Receiver, Sender, bounded, unbounded};

use crate::Error;

/// Hands jobs to threads, which end when the last clone of it has been dropped.
pub(crate) struct Pool<Job, Done>(Sender<(Job, Sender<Done>)>);

/// Gives a job's result once it is done, or an error if the job was dropped.
pub(crate) type Ticket<Done> = Receiver<Done>;

impl<Job: Send, Done: Send> Pool<Job, Done> {
    /// Starts a thread for each of `workers`. A worker drops a job by returning `None`.
    pub fn start<'scope>(
        scope: &'scope Scope<'scope, '_>,
        name: &str,
        workers: impl IntoIterator<Item = impl FnMut(Job) -> Option<Done> + Send + 'scope>,
    ) -> Result<Self, Error>
    where
        Job: 'scope,
        Done: 'scope,
    {
        let (sender, receiver) = unbounded::<(Job, Sender<Done>)>();
        let mut started = Err(Error::Job("there are no threads".to_owned()));
        for mut worker in workers {
            let jobs = receiver.clone();
            // Nobody waits for a result once the run has ended.
            let serve = move || jobs.iter().for_each(|(job, reply)| drop(worker(job).map(|done| reply.send(done))));
            // If the system refuses a thread, the others do its share.
            started = started.or(Builder::new()
                .name(name.to_owned())
                .spawn_scoped(scope, serve)
                .map(drop)
                .map_err(no_thread));
        }
        started.map(|()| Self(sender))
    }

    pub fn submit(&self, job: Job) -> Ticket<Done> {
        let (reply, ticket) = bounded(1);
        // If every thread has gone, the ticket says so.
        let _ = self.0.send((job, reply));
        ticket
    }
}

impl<Job, Done> Clone for Pool<Job, Done> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

/// Things that threads borrow, one at a time each.
pub(crate) struct Shared<T>(Sender<T>, Receiver<T>);

/// Goes back when it is dropped.
pub(crate) struct Borrowed<'a, T>(Option<T>, &'a Sender<T>);

impl<T> Shared<T> {
    pub fn new(things: impl IntoIterator<Item = T>) -> Self {
        let (sender, receiver) = unbounded();
        things.into_iter().for_each(|thing| drop(sender.send(thing)));
        Self(sender, receiver)
    }

    /// Waits until one is free.
    pub fn borrow(&self) -> Borrowed<'_, T> {
        Borrowed(self.1.recv().ok(), &self.0)
    }
}

impl<T> Deref for Borrowed<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.as_ref().expect("it is held until the drop")
    }
}

impl<T> DerefMut for Borrowed<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        self.0.as_mut().expect("it is held until the drop")
    }
}

impl<T> Drop for Borrowed<'_, T> {
    fn drop(&mut self) {
        drop(self.0.take().map(|thing| self.1.send(thing)));
    }
}

pub(crate) fn no_thread(cause: std::io::Error) -> Error {
    Error::Job(format!("cannot start a thread: {cause}"))
}

/// Runs `work` for each item on a thread of its own, the first on this one, and returns the results in order. If the
/// system refuses a thread, that item is left out.
pub(crate) fn on_threads<I: Send, R: Send>(items: impl IntoIterator<Item = I>, work: impl Fn(I) -> R + Sync) -> Vec<R> {
    let mut items = items.into_iter();
    let (first, work) = (items.next(), &work);
    std::thread::scope(|scope| {
        let others: Vec<_> =
            items.flat_map(|item| std::thread::Builder::new().spawn_scoped(scope, move || work(item))).collect();
        let own = first.map(work);
        let joined =
            others.into_iter().map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        own.into_iter().chain(joined).collect()
    })
}
