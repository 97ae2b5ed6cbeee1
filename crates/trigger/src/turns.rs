//! Lets threads use one value in a fixed order.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

/// A value that the holders of turns 0, 1, 2 ... use one after another. A thread that waits for its turn takes no new
/// work, which bounds the results in flight.
pub(crate) struct Turns<T> {
    state: Mutex<State<T>>,
    changed: Condvar,
}

struct State<T> {
    /// `None` once stopped.
    turn: Option<u64>,
    value: T,
}

/// Locks a mutex even if another thread panicked with it. That panic is raised again when the thread is joined.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<T> Turns<T> {
    pub fn new(value: T) -> Self {
        Self { state: Mutex::new(State { turn: Some(0), value }), changed: Condvar::new() }
    }

    /// Waits for a turn and uses the value, without ending the turn. Returns `None` if the turns have been stopped.
    pub fn during<R>(&self, turn: u64, work: impl FnOnce(&mut T) -> R) -> Option<R> {
        let waited = self.changed.wait_while(lock(&self.state), |state| state.turn.is_some_and(|now| now != turn));
        let mut state = waited.unwrap_or_else(PoisonError::into_inner);
        state.turn.is_some().then(|| work(&mut state.value))
    }

    /// Ends the present turn.
    pub fn pass(&self) {
        self.set(|turn| turn.map(|turn| turn + 1));
    }

    /// Ends this turn and all later ones.
    pub fn stop(&self) {
        self.set(|_| None);
    }

    fn set(&self, next: impl FnOnce(Option<u64>) -> Option<u64>) {
        let mut state = lock(&self.state);
        state.turn = next(state.turn);
        self.changed.notify_all();
    }

    /// Stops the turns if its thread panics, so that no other waits for ever.
    pub fn stop_on_panic(&self) -> impl Drop {
        struct Guard<'a, T>(&'a Turns<T>);
        impl<T> Drop for Guard<'_, T> {
            fn drop(&mut self) {
                if std::thread::panicking() {
                    self.0.stop();
                }
            }
        }
        Guard(self)
    }

    pub fn into_inner(self) -> T {
        self.state.into_inner().unwrap_or_else(PoisonError::into_inner).value
    }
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
