//! Reads a model file.

mod decays;
mod templates;
mod variables;
mod write;

use std::path::{Path, PathBuf};

use hadrix_config::{Entry, File, Table};
use hadrix_expr::suggest;
use variables::{observable, parameter};

use super::formula::Written;
use super::keys::Keys;
use super::{Blinding, Category, Constraint, Cost, Model, ModelBuilder, Observable, Place};
use crate::Error;

const FIT_KEYS: [&str; 8] = ["model", "extended", "cut", "weight", "cost", "counts", "value", "error"];

pub(super) fn read(file: &File) -> Result<Model, Error> {
    read_all(file).map_err(|error| without_secret(file, error))
}

/// An error shows its line, which must not be that of a secret.
fn without_secret(file: &File, error: Error) -> Error {
    let Error::Model(shown) = &error else { return error };
    let is_source = |line: &&str| line.split_once('|').is_some_and(|(number, _)| number.trim().parse::<u32>().is_ok());
    let has_secret = |line: &&str| {
        line.split("secret").skip(1).any(|rest| rest.trim_start_matches([' ', '\t', '"', '\'']).starts_with(['=', ':']))
    };
    let text = shown.to_string();
    if !text.lines().filter(is_source).any(|line| has_secret(&line)) {
        return error;
    }
    let cause = text.lines().next().unwrap_or_default();
    hadrix_config::Error::whole_file(file.name(), format_args!("{cause}, on the line with the secret")).into()
}

fn entries<'f>(table: &Table<'f>, key: &str) -> Result<Vec<Entry<'f>>, Error> {
    Ok(table.get(key).map_or(Ok(Vec::new()), |entry| entry.table().map(|table| table.entries()))?)
}

fn read_all(file: &File) -> Result<Model, Error> {
    let root = file.root()?;
    root.check_keys(&[
        "observables",
        "parameters",
        "define",
        "templates",
        "decays",
        "fit",
        "categories",
        "constraints",
        "blinding",
    ])?;

    let mut builder = ModelBuilder::default();
    for entry in entries(&root, "observables")? {
        builder.observables.push(observable(file, &entry, None)?);
    }
    for entry in entries(&root, "parameters")? {
        builder.parameters.push(parameter(file, &entry)?);
    }
    for entry in entries(&root, "define")? {
        builder.definitions.push((entry.key().to_owned(), place_of(file, &entry), written(file, &entry)?));
    }
    for entry in entries(&root, "templates")? {
        builder.templates.push(templates::template(file, &entry, &builder.observables)?);
    }
    for entry in entries(&root, "decays")? {
        builder.decays.push(decays::read(file, &entry)?);
    }
    for entry in entries(&root, "constraints")? {
        builder.constraints.push(constraint(file, &entry)?);
    }
    builder.blinding = root.get("blinding").map(|entry| blinding(file, &entry)).transpose()?;
    let categories =
        entries(&root, "categories")?.into_iter().map(|entry| category(file, &entry, &builder.observables));
    let categories = categories.collect::<Result<Vec<_>, _>>()?;

    if let Some(fit) = root.get("fit") {
        fit.table()?.check_keys(&FIT_KEYS)?;
        (builder.keys, builder.place) = (keys(file, &fit.table()?)?, place_of(file, &fit));
    } else if categories.is_empty() {
        let message = "there is no [fit] table; add one with a line such as model = \"gaussian(x, mu, sigma)\"";
        return Err(hadrix_config::Error::whole_file(file.name(), message).into());
    }
    builder.finish(categories)
}

fn place_of(file: &File, entry: &Entry<'_>) -> Place {
    Place::Span(file.clone(), entry.key_span())
}

fn required<'f>(file: &File, owner: &Entry<'f>, key: &str, example: &str) -> Result<Entry<'f>, Error> {
    owner.table()?.get(key).ok_or_else(|| {
        let help = format!("for example, {key} = {example}");
        file.error(owner.key_span(), &format!("`{}` has no `{key}`", owner.key()), Some(&help)).into()
    })
}

fn optional<T, E: Into<Error>>(
    table: &Table<'_>,
    key: &str,
    read: impl FnOnce(&Entry<'_>) -> Result<T, E>,
) -> Result<Option<T>, Error> {
    table.get(key).as_ref().map(read).transpose().map_err(Into::into)
}

fn choice<T: Copy>(entry: &Entry<'_>, plural: &str, known: &[(&str, T)]) -> Result<T, Error> {
    let name = entry.text()?.value;
    known.iter().find(|it| it.0 == name).map(|it| it.1).ok_or_else(|| {
        let advice = suggest::advice(&name, plural, known.iter().map(|it| it.0));
        entry.error(&format!("unknown {}", entry.key()), advice.as_deref()).into()
    })
}

/// A path in a model file is from that file's folder.
fn beside(file: &File, path: &str) -> PathBuf {
    Path::new(file.name()).with_file_name(path)
}

/// One such path, or a list.
fn paths(file: &File, entry: &Entry<'_>) -> Result<Vec<PathBuf>, Error> {
    let paths = if entry.is_list() { entry.texts()? } else { vec![entry.text()?] };
    Ok(paths.iter().map(|path| beside(file, &path.value)).collect())
}

/// A bare number stands for itself.
fn written(file: &File, entry: &Entry<'_>) -> Result<Written, Error> {
    Ok(Written::in_file(file, entry.expression()?))
}

fn keys(file: &File, table: &Table<'_>) -> Result<Keys, Error> {
    let formula = |key| table.get(key).map(|entry| written(file, &entry)).transpose();
    Ok(Keys {
        cost: optional(table, "cost", |it| choice(it, "costs", &Cost::ALL.map(|cost| (cost.name(), cost))))?,
        extended: table.get("extended").map(|entry| entry.boolean()).transpose()?,
        model: formula("model")?,
        cut: formula("cut")?,
        weight: formula("weight")?,
        counts: formula("counts")?,
        value: formula("value")?,
        error: formula("error")?,
    })
}

fn category(file: &File, entry: &Entry<'_>, common: &[Observable]) -> Result<Category, Error> {
    let table = entry.table()?;
    table.check_keys(&[&["when", "observables"], &FIT_KEYS[..]].concat())?;
    let changed = |entry: &Entry<'_>| observable(file, entry, common.iter().find(|it| it.name == entry.key()));
    Ok(Category {
        name: entry.key().to_owned(),
        when: table.get("when").map(|when| written(file, &when)).transpose()?,
        observables: entries(&table, "observables")?.iter().map(changed).collect::<Result<_, _>>()?,
        keys: keys(file, &table)?,
        place: place_of(file, entry),
    })
}

fn constraint(file: &File, entry: &Entry<'_>) -> Result<Constraint, Error> {
    let table = entry.table()?;
    table.check_keys(&["on", "centres", "widths", "correlation", "covariance"])?;
    let on = required(file, entry, "on", "[\"a\", \"b\"]")?.texts()?;
    let matrix = |key| table.get(key).map(|entry| entry.rows()).transpose();
    Ok(Constraint {
        name: entry.key().to_owned(),
        on: on.into_iter().map(|text| Written::in_file(file, text)).collect(),
        centres: required(file, entry, "centres", "[1.5, 2]")?.numbers()?,
        widths: table.get("widths").map(|entry| entry.numbers()).transpose()?,
        correlation: matrix("correlation")?,
        covariance: matrix("covariance")?,
        place: place_of(file, entry),
    })
}

fn blinding(file: &File, entry: &Entry<'_>) -> Result<Blinding, Error> {
    let secret = |file: &File| Some(file.root().ok()?.get("blinding")?.table().ok()?.get("secret")?.text().ok()?.value);
    let other = entry.table().ok().and_then(|table| table.get("secret_from")?.text().ok());
    let other = other.map(|path| beside(file, &path.value));
    let borrowed = other.as_deref().map(|path| {
        File::read(path).ok().as_ref().and_then(secret).ok_or_else(|| {
            let message =
                format!("in [blinding], `secret_from` is {}, which is no model file with a secret", path.display());
            hadrix_config::Error::whole_file(file.name(), message)
        })
    });
    let borrowed = borrowed.transpose()?;
    let read = || {
        let table = entry.table().ok()?;
        table.check_keys(&[if other.is_some() { "secret_from" } else { "secret" }, "scales"]).ok()?;
        let mut blinding = Blinding::new(borrowed.or_else(|| secret(file))?);
        for scale in table.get("scales")?.table().ok()?.entries() {
            blinding = blinding.parameter(scale.key(), scale.number().ok()?);
        }
        blinding.file = Some(file.name().to_owned());
        blinding.keeper = other.or_else(|| Some(file.name().into()));
        Some(blinding)
    };
    // A misspelt key may hold the secret, so no line is shown.
    let message = "[blinding] must have two keys, as in secret = \"some words\" and scales = { mu = 0.5 }";
    read().ok_or_else(|| hadrix_config::Error::whole_file(file.name(), message).into())
}
