//! Measures each piece of a stream's work.

use std::time::{Duration, Instant};

use crate::Error;
use crate::cuda::{EventHandle, StreamHandle};

/// A piece of a [`Stream`](crate::Stream)'s work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub enum Work {
    /// A copy to the device.
    Upload,
    /// A copy to the host.
    Download,
    /// The zeroing of a buffer.
    Zero,
    /// The kernel of this name.
    Kernel(&'static str),
}

#[derive(Debug)]
enum Time {
    Known(Duration),
    /// Between the two events at this place.
    Queued(usize),
}

#[derive(Debug, Default)]
pub(crate) struct Timer {
    /// The work so far, while it runs.
    log: Option<Vec<(Work, Time)>>,
    /// They serve again after each start.
    events: Vec<[EventHandle; 2]>,
    events_used: usize,
}

impl Timer {
    pub fn start(&mut self) {
        (self.log, self.events_used) = (Some(Vec::new()), 0);
    }

    /// Calls `queue`, which puts `work` on the stream `gpu`, or without one does it at once.
    pub fn time(
        &mut self,
        gpu: Option<&StreamHandle>,
        work: Work,
        queue: impl FnOnce() -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (Some(log), Some(gpu)) = (&mut self.log, gpu) else { return self.time_on_host(work, queue) };
        if self.events_used == self.events.len() {
            self.events.push([EventHandle::new(&gpu.context)?, EventHandle::new(&gpu.context)?]);
        }
        let [before, after] = &self.events[self.events_used];
        before.record(gpu)?;
        queue()?;
        after.record(gpu)?;
        log.push((work, Time::Queued(self.events_used)));
        self.events_used += 1;
        Ok(())
    }

    pub fn time_on_host<R>(&mut self, work: Work, run: impl FnOnce() -> R) -> R {
        let Some(log) = &mut self.log else { return run() };
        let start = Instant::now();
        let result = run();
        log.push((work, Time::Known(start.elapsed())));
        result
    }

    /// Stops, also if it fails. `wait` waits for the stream.
    pub fn stop(&mut self, wait: impl FnOnce() -> Result<(), Error>) -> Result<Vec<(Work, Duration)>, Error> {
        let log = self.log.take().unwrap_or_default();
        wait()?;
        let read = |(work, time)| match time {
            Time::Known(time) => Ok((work, time)),
            Time::Queued(place) => {
                let [before, after] = &self.events[place];
                Ok((work, after.since(before)?))
            }
        };
        log.into_iter().map(read).collect()
    }
}
