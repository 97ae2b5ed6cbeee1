//! `hadrix convert` for tables.

use anyhow::{Result, ensure};
use hadrix::plot::words::{count, grouped};
use hadrix::tables::{Field, Location, Reader, Schema, Table, Writer, check_writable};
use serde_json::json;

use super::Args;
use crate::outcome::{Outcome, Warnings};
use crate::{interrupt, output};

/// Whether `name` fits `pattern`, in which `*` stands for any text.
fn fits(pattern: &str, name: &str) -> bool {
    let Some((first, others)) = pattern.split_once('*') else { return pattern == name };
    let (middle, last) = others.rsplit_once('*').unwrap_or(("", others));
    let inside = name.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    inside.and_then(|rest| middle.split('*').try_fold(rest, |rest, part| Some(rest.split_once(part)?.1))).is_some()
}

/// The columns to read, each with its name in the output, and those that a pattern would have taken if it could.
#[derive(Default)]
struct Choice {
    columns: Vec<(String, String)>,
    left_out: Vec<(String, String)>,
}

impl Choice {
    fn new(args: &Args, reader: &Reader) -> Result<Self> {
        let (mut choice, unfit) = (Self::default(), reader.unfit_for(&args.output));
        for asked in args.columns.iter().map(|asked| asked.trim()).chain(args.columns.is_empty().then_some("*")) {
            match asked.split_once('=') {
                _ if reader.has(asked) => choice.add(asked, asked)?,
                Some((new, old)) => choice.add(old.trim(), new.trim())?,
                None if !asked.contains('*') => choice.add(asked, asked)?,
                None => {
                    let names: Vec<&String> = reader.names().iter().filter(|name| fits(asked, name)).collect();
                    ensure!(!names.is_empty(), "--columns: no column matches `{asked}`");
                    for name in names {
                        match unfit.iter().find(|(known, _)| known == name) {
                            Some(reason) => choice.left_out.push(reason.clone()),
                            None if choice.columns.iter().any(|(old, _)| old == name) => {}
                            None => choice.add(name, name)?,
                        }
                    }
                }
            }
        }
        Ok(choice)
    }

    fn add(&mut self, old: &str, new: &str) -> Result<()> {
        match self.columns.iter().find(|(known, _)| known == old) {
            Some((_, known)) => ensure!(known == new, "--columns: `{old}` is asked for under two names"),
            None => self.columns.push((old.to_owned(), new.to_owned())),
        }
        Ok(())
    }
}

pub fn run(args: &Args) -> Result<Outcome> {
    let (path, locations, mut warnings) = (&args.output, Location::expand(&args.inputs)?, Warnings::default());
    check_writable(path)?;
    let file = &Location::of_output(path).path;
    output::check_table(file, locations.iter().map(|location| &location.path))?;
    let reader = Reader::at(&locations)?.threads(args.threads.unwrap_or(0));
    let reader = args.cut.iter().try_fold(reader, |reader, cut| reader.cut(cut))?;
    let Choice { columns, left_out } = Choice::new(args, &reader)?;
    left_out.iter().for_each(|(name, why)| warnings.add_recurring(format_args!("`{name}` is left out, as {why}")));
    let names: Vec<&str> = columns.iter().map(|(old, _)| &**old).collect();

    interrupt::watch();
    let (mut started, mut rows) = (None::<(Writer, Vec<Field>)>, 0);
    let summary = names.iter().copied().fold(reader, Reader::exactly).stream(&names, |batch: Table| {
        ensure!(!interrupt::seen(), "interrupted; {} was not written", path.display());
        if started.is_none() {
            let mut fields: Vec<Field> = batch.fields().cloned().collect();
            fields.iter_mut().zip(&columns).for_each(|(field, (_, new))| field.name.clone_from(new));
            let fields = output::fields_for(file, fields.into_iter(), |note| warnings.add_recurring(note));
            started = Some((Schema::new(path, fields.clone())?.create()?, fields));
        }
        rows += batch.rows() as u64;
        Ok(started.iter_mut().try_for_each(|(writer, _)| writer.append_table(&batch))?)
    })?;
    let (writer, fields) = started.expect("a stream has at least one batch");
    writer.finish()?.commit()?;
    summary.notes.into_iter().for_each(|note| warnings.add(note));

    let (written, width) = (count(rows, "row"), count(fields.len() as u64, "column"));
    let mut text = format!("Wrote {written} of {width} to {}.\n", path.display());
    text.extend(
        args.cut
            .as_ref()
            .map(|_| format!("The cut removed {} of {}.\n", grouped(summary.rows - rows), count(summary.rows, "row"))),
    );
    text.extend((!left_out.is_empty()).then(|| format!("LEFT OUT: {}\n", count(left_out.len() as u64, "column"))));
    let name = file.to_string_lossy().to_lowercase();
    let json = json!({
        "format": name.trim_end_matches(".gz").rsplit('.').next(),
        "rows": rows,
        "rows_read": summary.rows,
        "columns": fields.iter().map(|field| &field.name).collect::<Vec<_>>(),
        "left_out": left_out.iter().map(|(name, reason)| json!({ "name": name, "reason": reason })).collect::<Vec<_>>(),
        "warnings": warnings.finish(),
    });
    Ok(Outcome { text, json, caveat: !left_out.is_empty() })
}
