//! The part of a conversion that runs on many threads: unpacking, fitting and encoding.

use super::fitting::{self, Fit};
use super::pieces::Item;
use super::{Dropped, Error, Obstacle, Options, Summary, Target};
use crate::any::Event;
use crate::source::{is_readout, system};
use crate::{Bank, BankType, mdf, mep};

/// What is ready to be written.
pub(super) enum Ready {
    /// An encoded MDF record.
    Record(Vec<u8>),
    /// An event for a MEP, and how each of its banks fits.
    Event(Event, Vec<Fit>),
}

/// The result of a piece of work, in the input's order.
#[derive(Default)]
pub(super) struct Done {
    pub results: Vec<Result<Ready, Error>>,
    /// It counts only what is ready.
    pub summary: Summary,
}

impl Done {
    pub fn of(piece: Vec<Item>, options: &Options) -> Self {
        let records = piece.iter().filter_map(|item| if let Item::Record(it) = item { Some(it.clone()) } else { None });
        let mut unpacked = mdf::unpack_all(records.collect()).into_iter();
        let mut done = Self::default();
        for item in piece {
            match item {
                Item::Record(_) => match unpacked.next() {
                    Some(Ok(events)) => done.add_record(events, options),
                    Some(Err(error)) => done.results.push(Err(error.into())),
                    None => unreachable!("each record has a result"),
                },
                Item::Slice(slice) => slice.events().for_each(|event| done.add_event(Event::Mep(event), options)),
                Item::EndOfRun => done.summary.ends_of_run += 1,
                Item::Failure(error) => done.results.push(Err(error.into())),
            }
        }
        done
    }

    fn add_record(&mut self, events: mdf::Events, options: &Options) {
        let Target::Mdf(write) = options.target else {
            return events.for_each(|event| self.add_event(Event::Mdf(event), options));
        };
        let events: Vec<mdf::Event> = events.collect();
        let (mut record, first) = (Vec::new(), &events[0]);
        let encoded = if first.crossing().is_some() {
            let crossings = events.iter().filter_map(|event| Some((event.crossing()?.bx, event.banks())));
            mdf::encode_group(&mut record, &first.header(), crossings, write)
        } else {
            mdf::encode_record(&mut record, &first.header(), first.banks(), write)
        };
        self.summary.events += if encoded.is_ok() { events.len() as u64 } else { 0 };
        let failure = |cause| Error::Record { place: Event::Mdf(first.clone()).place(), cause };
        self.results.push(encoded.map(|()| Ready::Record(record)).map_err(failure));
    }

    /// Adds an event that changes its format, or its packet.
    fn add_event(&mut self, event: Event, options: &Options) {
        let result = match options.target {
            Target::Mdf(write) => self.encode(&event, write, options).map(Ready::Record),
            Target::Mep(_) => self.fit(&event, options).map(|fits| Ready::Event(event, fits)),
        };
        self.summary.events += u64::from(result.is_ok());
        self.results.push(result);
    }

    fn encode(&mut self, event: &Event, write: mdf::WriteOptions, options: &Options) -> Result<Vec<u8>, Error> {
        let fits: Vec<Fit> = event.banks().map(fitting::into_mdf).collect();
        self.leave_out(event, &fits, options)?;
        let header = event.odin().as_ref().map(mdf::Header::from).unwrap_or_default();
        let mut record = Vec::new();
        mdf::encode_record(&mut record, &header, fitting::fitted(event.banks(), &fits), write)
            .map_err(|cause| Error::Record { place: event.place(), cause })?;
        Ok(record)
    }

    fn fit(&mut self, event: &Event, options: &Options) -> Result<Vec<Fit>, Error> {
        let banks: Vec<Bank<'_>> = event.banks().collect();
        let fits = fitting::into_mep(&banks, options.source_rule);
        match fits.iter().flatten().filter(|&&id| system(id) == 0).count() {
            1 => self.leave_out(event, &fits, options)?,
            count => return Err(Error::Packet { place: event.place(), cause: mep::BuildError::OdinSources(count) }),
        }
        let changed = banks
            .iter()
            .zip(&fits)
            .filter_map(|(bank, fit)| fit.ok().filter(|&id| id != bank.source_id).map(|id| (bank.kind, system(id))));
        for run in changed.collect::<Vec<_>>().chunk_by(PartialEq::eq) {
            *self.summary.renumbered.entry(run[0]).or_default() += run.len() as u64;
        }
        let has_mask = |event: &mdf::Event| event.header().trigger_mask != mdf::Header::default().trigger_mask;
        self.summary.trigger_masks += u64::from(matches!(event, Event::Mdf(event) if has_mask(event)));
        Ok(fits)
    }

    /// Counts the banks that do not fit, if they may be dropped.
    fn leave_out(&mut self, event: &Event, fits: &[Fit], options: &Options) -> Result<(), Error> {
        let place = event.place();
        // The reader has taken a group's own bank apart. It has three words for each crossing.
        let group = place.crossing.filter(|crossing| crossing.index == 0);
        let group = group.map(|crossing| ((BankType::TAE_HEADER, Obstacle::Grouping), 12 * crossing.count));
        let misfits = event.banks().zip(fits);
        let misfits =
            misfits.filter_map(|(bank, fit)| Some(((bank.kind, fit.err()?), bank.payload.len()))).chain(group);
        if options.drop_banks {
            misfits.for_each(|(key, len)| self.summary.count_dropped(key, Dropped { banks: 1, bytes: len as u64 }));
            return Ok(());
        }
        // A MEP has no checksum, and one flipped bit in a type must not end the conversion.
        let is_false = |(bank, fit): &(Bank<'_>, &Fit)| {
            matches!(fit, Err(Obstacle::Report | Obstacle::Grouping | Obstacle::Bookkeeping))
                && is_readout(bank.source_id)
        };
        if matches!(event, Event::Mep(_))
            && let Some((Bank { source_id, kind, .. }, _)) = event.banks().zip(fits).find(is_false)
        {
            return Err(Error::FragmentType { place, source_id, kind });
        }
        let mut banks: Vec<_> = misfits.map(|(key, _)| key).collect();
        banks.sort_by_key(|&(kind, obstacle)| (obstacle, kind));
        banks.dedup();
        if banks.is_empty() { Ok(()) } else { Err(Error::Banks { place, format: options.target.format(), banks }) }
    }
}
