//! `hadrix inspect` for a table: its trees, and their columns.

use std::collections::HashMap;
use std::path::Path;

use anyhow::Result;
use hadrix::plot::words::{count, table};
use hadrix::tables::{Format, Location, Object, Reader};
use serde_json::{Value, json};

use super::values::{Values, printable};
use crate::outcome::{Outcome, Warnings};

/// How many bytes of a file's start tell its format.
pub const START: u64 = 48;
/// Endings of tables, also of those that the reader can only name.
const ENDINGS: [&str; 6] = ["csv", "tsv", "root", "parquet", "npy", "xlsx"];

/// Whether a file is meant as a table, and not as raw data.
pub fn is_table(path: &Path, start: &[u8]) -> bool {
    let ending = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_gzip_or_utf16 = matches!(start, [0x1F, 0x8B, 8, ..] | [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]);
    // An MDF record starts with its size, three times, which could be any of those marks by chance.
    let is_record = matches!(start.as_chunks::<4>().0, [a, b, c, ..] if a == b && b == c);
    let is_text = !start.is_empty() && !start.contains(&0);
    let is_binary = [&b"root\0"[..], b"PAR1", b"\x93NUMPY"].iter().any(|mark| start.starts_with(mark));
    ENDINGS.contains(&&*ending)
        || (!["mdf", "mep"].contains(&&*ending) && (is_text || ((is_gzip_or_utf16 || is_binary) && !is_record)))
}

fn describe(name: &str, reader: Reader, warnings: &mut Warnings) -> Result<Outcome> {
    let (format, mut names) = (reader.formats().next().unwrap_or(Format::Csv), reader.names().to_vec());
    let mut found: HashMap<String, Values> = HashMap::new();
    let summary = reader.survey(|batch| {
        for (field, (name, column)) in batch.fields().zip(batch.columns()) {
            found.entry(name.to_owned()).or_insert_with(|| Values::new(field)).add(column, batch.dictionary());
        }
    })?;
    summary.notes.into_iter().for_each(|note| warnings.add(note));
    names.retain(|name| summary.unreadable.iter().all(|(bad, _)| bad != name));

    let readable = names.iter().filter_map(|name| Some((name, found.get(name)?.describe(format == Format::Csv))));
    let others = summary.unreadable.iter().map(|(name, error)| {
        warnings.add_recurring(error);
        let json = json!({ "name": name, "type": "unreadable", "error": error.to_string() });
        (name, ("unreadable".to_owned(), "UNREADABLE".to_owned(), json))
    });
    let split = |(name, (kind, text, json)): (&String, _)| ([printable(name, 80), kind, text], json);
    let (rows, columns): (Vec<_>, Vec<Value>) = readable.chain(others).map(split).unzip();
    let (height, width) = (count(summary.rows, "row"), count(columns.len() as u64, "column"));
    let text = format!(
        "{name}: {format}, {height} of {width}\n\n{}",
        table(["Column", "Type", "Values"], 3, rows.into_iter())
    );
    let json = json!({ "format": format.to_string().to_lowercase(), "rows": summary.rows, "columns": columns });
    Ok(Outcome { text, json, caveat: !summary.unreadable.is_empty() })
}

/// Lists the objects of a ROOT file, and describes each tree. The keys of an only tree are at the top of the JSON too.
fn describe_root(file: &Location, objects: &[Object], warnings: &mut Warnings) -> Result<Outcome> {
    let rows = objects.iter().map(|it| [printable(&it.path, 80), printable(&it.class, 40), it.cycle.to_string()]);
    let listing = table(["Object", "Class", "Cycle"], 2, rows);
    let mut text = format!("{file}: ROOT, {}\n\n{listing}", count(objects.len() as u64, "object"));
    let (mut trees, mut caveat) = (Vec::new(), false);
    let is_tree = |object: &&Object| matches!(object.format, Some(Format::TTree | Format::RNTuple));
    for object in objects.iter().filter(is_tree) {
        let mut location = file.clone();
        location.object = Some(object.path.clone());
        let name = printable(&location.to_string(), 400);
        let mut tree = match Reader::at(&[location]).map_err(Into::into).and_then(|it| describe(&name, it, warnings)) {
            Ok(tree) => tree,
            Err(error) if objects.iter().filter(is_tree).count() == 1 => return Err(error),
            Err(error) => {
                warnings.add_recurring(&error);
                Outcome {
                    text: format!("{name}: UNREADABLE\n"),
                    json: json!({ "error": error.to_string() }),
                    caveat: true,
                }
            }
        };
        (text, caveat, tree.json["name"]) = (text + "\n" + &tree.text, caveat || tree.caveat, json!(object.path));
        trees.push(tree.json);
    }
    let only = |key: &str| if let [tree] = &trees[..] { tree[key].clone() } else { Value::Null };
    let objects: Vec<Value> =
        objects.iter().map(|it| json!({ "name": it.path, "class": it.class, "cycle": it.cycle })).collect();
    let json = json!({ "format": "root", "rows": only("rows"), "columns": only("columns"), "objects": objects, "trees": trees });
    Ok(Outcome { text, json, caveat })
}

fn with_warnings(describe: impl FnOnce(&mut Warnings) -> Result<Outcome>) -> Result<Outcome> {
    let mut warnings = Warnings::default();
    let mut outcome = describe(&mut warnings)?;
    outcome.json["warnings"] = warnings.finish().into();
    Ok(outcome)
}

pub fn of_stream(name: &str, stream: impl std::io::Read + Send + 'static) -> Result<Outcome> {
    with_warnings(|warnings| describe(name, Reader::from_stream(name, stream)?, warnings))
}

/// Several files are one data set.
pub fn of_files(name: &str, files: &[Location]) -> Result<Outcome> {
    with_warnings(|warnings| match files {
        [file @ Location { object: None, .. }] if let Some(objects) = Object::list(file)? => {
            describe_root(file, &objects, warnings)
        }
        _ => describe(name, Reader::at(files)?, warnings),
    })
}
