//! A job whose ranks are threads.

use std::fmt::Display;

use hadrix_ranks::{Error, Ranks};

fn end<T, E: Display + From<Error>>(ranks: &Ranks, result: Result<T, E>) -> Result<T, E> {
    result.and_then(|it| Ok(ranks.finish().map(|()| it)?)).inspect_err(|error| ranks.fail(&error.to_string()))
}

/// Runs `lead` on rank 0 and `serve` on the others, and ends the job as a program would.
pub fn on_ranks<T, E: Display + From<Error> + Send>(
    count: usize,
    lead: impl FnOnce(&Ranks) -> Result<T, E>,
    serve: impl Fn(&Ranks) -> Result<(), E> + Sync,
) -> Result<T, E> {
    let (all, serve) = (Ranks::in_threads(count), &serve);
    std::thread::scope(|scope| {
        all[1..].iter().for_each(|ranks| drop(scope.spawn(move || end(ranks, serve(ranks)))));
        end(&all[0], lead(&all[0]))
    })
}
