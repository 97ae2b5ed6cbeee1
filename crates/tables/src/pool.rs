//! Does the work of an iterator on several threads, and keeps its order.

use std::collections::VecDeque;
use std::sync::mpsc;

use rayon::{ThreadPool, ThreadPoolBuilder};

/// Threads of its own, so that a caller who is in another pool cannot wait for itself.
pub(crate) struct Pool(Option<ThreadPool>);

#[derive(Clone, Copy)]
pub(crate) struct Workers<'a, 's>(Option<&'a rayon::Scope<'s>>, usize);

impl Pool {
    /// 0 is every core, and it starts no more than `useful`. With one, or if none will start, the caller does the work.
    pub fn new(threads: usize, useful: usize) -> Self {
        let threads = if threads == 0 { std::thread::available_parallelism().map_or(1, usize::from) } else { threads };
        let threads = threads.min(useful);
        Self((threads > 1).then(|| ThreadPoolBuilder::new().num_threads(threads).build().ok()).flatten())
    }

    pub fn scope<'s, R>(&self, body: impl FnOnce(Workers<'_, 's>) -> R) -> R {
        match &self.0 {
            Some(pool) => pool.in_place_scope(|scope| body(Workers(Some(scope), pool.current_num_threads() + 2))),
            None => body(Workers(None, 1)),
        }
    }
}

impl<'s> Workers<'_, 's> {
    /// Otherwise the caller does the work.
    pub fn only_if(self, is_worth_it: bool) -> Self {
        Self(self.0.filter(|_| is_worth_it), self.1)
    }

    /// Takes only a few more jobs ahead than there are threads.
    pub fn map<J: Send + 's, R: Send + 's, W: Fn(J) -> R + Sync, I: Iterator<Item = J>>(
        self,
        jobs: I,
        work: &'s W,
    ) -> impl Iterator<Item = R> {
        let (mut jobs, mut waiting) = (jobs.fuse(), VecDeque::new());
        std::iter::from_fn(move || {
            let Self(Some(scope), ahead) = self else { return jobs.next().map(work) };
            for job in jobs.by_ref().take(ahead - waiting.len()) {
                let (sender, receiver) = mpsc::sync_channel(1);
                // Nobody listens after an error.
                scope.spawn(move |_| drop(sender.send(work(job))));
                waiting.push_back(receiver);
            }
            // Only a panic leaves no result, and the scope passes that on.
            waiting.pop_front()?.recv().ok()
        })
    }
}
