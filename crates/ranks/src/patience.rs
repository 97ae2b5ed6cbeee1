//! Waits without holding a core for long, as MPI's own waits do.

use std::time::{Duration, Instant};

/// Waking from a sleep takes so long that a wait of less than this is better spent awake.
pub(crate) const SHORT: Duration = Duration::from_millis(2);
const LONGEST_SLEEP: Duration = Duration::from_millis(5);

/// Calls `attempt` until it gives something. After `awake` it sleeps in between, which lengthens a wait by at most
/// about 3%.
pub(crate) fn until<T>(awake: Duration, mut attempt: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(result) = attempt() {
            return result;
        }
        match started.elapsed() {
            waited if waited < awake => std::thread::yield_now(),
            waited => std::thread::sleep(LONGEST_SLEEP.min(waited / 32)),
        }
    }
}
