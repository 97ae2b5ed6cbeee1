//! Runs a job one input at a time, on any number of ranks, and joins what they write.

mod folder;
mod record;
mod rota;

use std::time::{Duration, Instant};

use folder::Folder;
use hadrix_ranks::{Letter, Ranks};
use record::{Notes, Record};
use rota::Rota;

use crate::{Error, Observer, Summary, Trigger};

/// How often rank 0 looks for news when it has no input of its own left.
const NAP: Duration = Duration::from_millis(2);

impl Trigger {
    /// [Runs](Self::run) the job on rank 0, while the other ranks [`serve`](Self::serve) with equal jobs.
    ///
    /// Each input goes whole to the next rank that is free. The outputs and the counts are those of one rank. `observer`
    /// hears of no single events, and gets the notices at the end.
    ///
    /// # Errors
    /// Also if the job has outputs but no folder for their [`parts`](crate::Job::parts), or asks for what cannot be
    /// done in parts.
    pub fn run_across(&mut self, ranks: &Ranks, observer: &mut dyn Observer) -> Result<Summary, Error> {
        if ranks.rank() != 0 {
            return Err(Error::Job("rank 0 leads a job, and the others serve it".to_owned()));
        }
        let (started, folder) = (Instant::now(), Folder::of(&self.plan)?);
        let _lock = folder.lock()?;
        let mut rota = Rota::new(ranks, &folder, self.plan.job.stop.clone())?;
        let earlier = self.total(rota.records());
        let files_skipped = rota.records().count() as u64;

        rota.tend(observer)?;
        while !rota.is_over() {
            match rota.take() {
                Some(input) => {
                    let record = self.run_part(&folder, input, &mut |bytes| {
                        observer.progress(bytes);
                        rota.tend(observer)
                    })?;
                    rota.enter(input, record);
                }
                None => std::thread::sleep(NAP),
            }
            rota.tend(observer)?;
        }
        Record::tell(rota.records(), observer);
        let mut summary = self.total(rota.records());
        summary.interrupted = rota.records().count() < self.plan.job.inputs.len();
        if !summary.interrupted {
            folder.join(&self.plan, rota.records())?;
        }
        (summary.files_skipped, summary.earlier_events) = (files_skipped, earlier.events);
        summary.input_bytes -= earlier.input_bytes;
        summary.seconds = started.elapsed().as_secs_f64();
        Ok(summary)
    }

    /// On a rank other than 0: processes the inputs that [`run_across`](Self::run_across) gives it.
    pub fn serve(&mut self, ranks: &Ranks) -> Result<(), Error> {
        let (folder, stop) = (Folder::of(&self.plan)?, self.plan.job.stop.clone());
        ranks.send(0, Letter::new().with(folder.job_key()))?;
        // An empty letter is the last, and may come while an input is under way.
        let mut is_dismissed = false;
        while !is_dismissed {
            let Some(mut letter) = ranks.next_request()?.filter(|letter| !letter.is_empty()) else { break };
            let record = self.run_part(&folder, letter.value()?, &mut |_| {
                is_dismissed |= ranks.poll()?.is_some();
                stop.fetch_or(is_dismissed, std::sync::atomic::Ordering::Relaxed);
                Ok(())
            })?;
            ranks.send(0, record.map_or(Letter::new(), |record| Letter::new().with_text(&record.to_json())))?;
        }
        Ok(())
    }

    /// Gives `None` if it was stopped. `progress` is called often, with the bytes done since the last time.
    fn run_part(
        &mut self,
        folder: &Folder,
        input: usize,
        progress: &mut (dyn FnMut(u64) -> Result<(), Error> + Send),
    ) -> Result<Option<Record>, Error> {
        let (whole, mut notes) = (self.plan.job.clone(), Notes::new(progress));
        let schema = folder.begin(input, &mut self.plan)?;
        let summary = self.run_whole(&mut notes);
        self.plan.job = whole;
        self.plan.candidates.iter_mut().zip(schema).for_each(|(candidates, schema)| candidates.schema = schema);
        let record = notes.finish(&self.plan.job.inputs[input], summary)?;
        folder.end(input, record)
    }

    fn total<'a>(&self, records: impl Iterator<Item = &'a Record>) -> Summary {
        let mut summary = Summary::for_lines(self.plan.line_count());
        records.for_each(|record| summary.add(&record.summary()));
        summary.distinct_events = summary.events;
        self.labelled(summary)
    }
}
