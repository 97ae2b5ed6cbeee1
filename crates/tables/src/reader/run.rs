//! Goes through the files, and hands on their batches in order.

use std::collections::{HashMap, HashSet};

use super::refine::{Keep, Refiner};
use super::{Reader, Summary, distinct};
use crate::columnar::Plan;
use crate::csv::Collector;
use crate::error::Halt;
use crate::memory::keep_freed_buffers;
use crate::pool::Pool;
use crate::source::Source;
use crate::text::abridged;
use crate::{Error, Field, Format, Table, Type};

fn mismatch(file: &str, found: &Field, before: &Field) -> Error {
    let problem = format!("it is {} here, but {} in the files before", found.describe(), before.describe());
    Error::Column { file: file.to_owned(), column: abridged(&found.name), problem }
}

impl Reader {
    /// Checks that every file has a stored column, and says whether its type must be widened to suit them all.
    pub(super) fn field(&self, name: &str) -> Result<bool, Error> {
        let (mut first, mut is_widened) = (None::<Field>, false);
        for part in &self.parts {
            let Some(field) = part.find(name)?.1 else { continue };
            let first = first.get_or_insert_with(|| field.clone());
            if first.is_list != field.is_list || (first.item == Type::Text) != (field.item == Type::Text) {
                return Err(mismatch(&part.name, &field, first));
            }
            is_widened |= first.item != field.item;
        }
        let has_csv = self.formats().any(|format| format == Format::Csv);
        Ok(is_widened || has_csv && first.is_some_and(|field| field.item != Type::Boolean))
    }

    /// Not generic, so that its callers do not each compile all the reading again. A `sink` that asks it to halt gets
    /// the summary so far.
    pub(super) fn run(
        &mut self,
        names: &[&str],
        keep: Option<Keep<'_>>,
        is_survey: bool,
        sink: &mut dyn FnMut(Table) -> Result<(), Halt>,
    ) -> Result<Summary, Error> {
        let in_cut = self.cuts.iter().flat_map(|cut| &cut.names).map(String::as_str);
        let stored: Vec<&str> = names.iter().copied().chain(in_cut).flat_map(|name| self.sources(name)).collect();
        let (stored, mut widened) = (distinct(&stored), HashSet::new());
        // A column that only the last file lacks must not cost the time to read all the others.
        for &name in &stored {
            widened.extend(self.field(name)?.then_some(name));
        }
        let first = &self.parts[0].header.names;
        let as_text =
            self.as_text.iter().map(String::as_str).chain(self.cuts.iter().flat_map(|cut| cut.compared_with_text()));
        let as_text: HashSet<usize> = as_text.flat_map(|name| first.matches(name)).collect();
        let columns =
            stored.iter().map(|&name| (name, first.matches(name).iter().any(|index| as_text.contains(index))));
        let mut collector = Collector::new(columns, is_survey);

        let (as_text, exact, cuts) = (&self.as_text[..], &self.exact, &self.cuts[..]);
        let refiner = Refiner { names, widened, as_text, exact, cuts, keep, is_survey };
        let refine = |batch: Result<Table, Error>| refiner.refine(batch?);
        let mut summary = Summary { notes: std::mem::take(&mut self.notes), ..Summary::default() };
        let mut fields: HashMap<String, Field> = HashMap::new();
        let mut pass_on = |file: &str, (batch, rows): (Table, usize)| {
            for field in batch.fields() {
                match fields.get(&field.name) {
                    Some(before) if before != field => return Err(mismatch(file, field, before).into()),
                    Some(_) => {}
                    None => drop(fields.insert(field.name.clone(), field.clone())),
                }
            }
            summary.rows += rows as u64;
            sink(batch)
        };

        let (mut for_csv, mut respelled) = (None, HashSet::new());
        for at in 0..self.parts.len() {
            let is_last_csv = self.parts.get(at + 1).is_none_or(|next| next.format != Format::Csv);
            let part = &mut self.parts[at];
            let columns = stored.iter().map(|name| part.find(name)).collect::<Result<Vec<_>, _>>()?;
            for (&name, (index, _)) in stored.iter().zip(&columns) {
                let found = &part.header.names.all()[*index];
                if found != name && respelled.insert((name, found.clone())) {
                    summary.notes.push(format!("{}: the column `{found}` is taken for `{name}`", part.name));
                }
            }
            let read = match part.open()? {
                (Source::Text(csv), _) => {
                    let indices: Vec<usize> = columns.iter().map(|column| column.0).collect();
                    let pool = for_csv.get_or_insert_with(|| Pool::new(self.threads, usize::MAX));
                    csv.read(&indices, &mut collector, is_last_csv, pool, &refine, |it| pass_on(&part.name, it))
                }
                (Source::Columns(file), was_open) => {
                    keep_freed_buffers();
                    let columns = columns.into_iter().filter_map(|(index, field)| Some((index, field?)));
                    let plan = Plan::new(&*file, &part.name, columns.collect());
                    let decode = |job| plan.decode(job);
                    let give_up = |name: &str, error| match is_survey {
                        true => {
                            summary.unreadable.push((name.to_owned(), error));
                            Ok(())
                        }
                        false => Err(error),
                    };
                    // Each thread holds on to the memory of a job, which must stay a small share of the whole.
                    let jobs = plan.jobs();
                    let read = Pool::new(self.threads, (jobs.len() / 5).max(jobs.len().min(4))).scope(|workers| {
                        let batches = plan.batches(workers.map(jobs.into_iter(), &decode), give_up);
                        // Batches that wait for a thread take memory, so without a cut none does.
                        let refiners = workers.only_if(!cuts.is_empty() || keep.is_some());
                        refiners.map(batches, &refine).try_for_each(|refined| pass_on(&part.name, refined?))
                    });
                    part.source = was_open.then_some(Source::Columns(file));
                    read
                }
            };
            match read {
                Ok(()) => {}
                Err(Halt::Asked) => return Ok(summary),
                Err(Halt::Failed(error)) => return Err(error),
            }
        }
        collector.finish(&mut summary);
        summary.notes.extend(cuts.iter().flat_map(|cut| cut.notes()));
        Ok(summary)
    }
}
