//! Lets the integrals of a fit on a GPU use the host's cores, which would be idle.

use std::cell::Cell;

use rayon::prelude::*;

thread_local! {
    static MAY_SPREAD: Cell<bool> = const { Cell::new(false) };
}

/// Calls `work`, and meanwhile lets [`map`] on this thread use every core if they `are_free`.
pub(crate) fn with_cores<T>(are_free: bool, work: impl FnOnce() -> T) -> T {
    let before = MAY_SPREAD.replace(are_free);
    let result = work();
    MAY_SPREAD.set(before);
    result
}

/// What `each` gives for 0 to `count`, in order.
pub(super) fn map<T: Send>(count: usize, each: impl Fn(usize) -> T + Send + Sync) -> Vec<T> {
    if count > 1 && MAY_SPREAD.get() {
        (0..count).into_par_iter().map(each).collect()
    } else {
        (0..count).map(each).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_leaves_the_thread_only_while_the_cores_are_free() {
        let run = || map(5, |index| (index, rayon::current_thread_index().is_some()));
        assert_eq!(with_cores(true, run), [0, 1, 2, 3, 4].map(|index| (index, true)));
        assert_eq!(run(), [0, 1, 2, 3, 4].map(|index| (index, false)));
    }
}
