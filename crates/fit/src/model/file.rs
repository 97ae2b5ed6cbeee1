//! Reads a model file.

use hadrix_config::{Entry, File, Table};

use super::formula::Written;
use super::variables::MAX_BINS;
use super::{Model, ModelBuilder, Observable, Parameter, Place};
use crate::Error;

pub(super) fn read(file: &File) -> Result<Model, Error> {
    let root = file.root()?;
    root.check_keys(&["observables", "parameters", "define", "fit", "categories"])?;
    refuse(file, &root, "categories", "simultaneous fits")?;
    let entries = |key| root.get(key).map_or(Ok(Vec::new()), |entry| entry.table().map(|table| table.entries()));

    let mut builder = ModelBuilder::default();
    for entry in entries("observables")? {
        builder.observables.push(observable(file, &entry)?);
    }
    for entry in entries("parameters")? {
        builder.parameters.push(parameter(file, &entry)?);
    }
    for entry in entries("define")? {
        builder.definitions.push((
            entry.key().to_owned(),
            Place::Span(file.clone(), entry.key_span()),
            written(file, &entry)?,
        ));
    }

    let Some(fit) = root.get("fit") else {
        let message = "there is no [fit] table; add one with a line such as model = \"gaussian(x, mu, sigma)\"";
        return Err(hadrix_config::Error::whole_file(file.name(), message).into());
    };
    let keys = fit.table()?;
    keys.check_keys(&["model", "extended", "cut", "weight", "cost"])?;
    refuse(file, &keys, "weight", "weighted events")?;
    if let Some(cost) = keys.get("cost") {
        match cost.text()?.value.as_str() {
            "unbinned" => {}
            "binned" | "chi2" => refuse(file, &keys, "cost", "binned fits")?,
            _ => return Err(cost.error("unknown cost", Some("expected \"unbinned\"")).into()),
        }
    }
    builder.extended = keys.get("extended").map_or(Ok(false), |entry| entry.boolean())?;
    builder.cut = keys.get("cut").map(|entry| written(file, &entry)).transpose()?;
    builder.finish(written(file, &required(file, &fit, "model", "\"gaussian(x, mu, sigma)\"")?)?)
}

/// A key of the format whose feature is missing must not be passed over.
fn refuse(file: &File, table: &Table<'_>, key: &str, feature: &str) -> Result<(), Error> {
    let Some(entry) = table.get(key) else { return Ok(()) };
    Err(file.error(entry.key_span(), &format!("this version of hadrix does not support {feature}"), None).into())
}

fn required<'f>(file: &File, owner: &Entry<'f>, key: &str, example: &str) -> Result<Entry<'f>, Error> {
    owner.table()?.get(key).ok_or_else(|| {
        let help = format!("for example, {key} = {example}");
        file.error(owner.key_span(), &format!("`{}` has no `{key}`", owner.key()), Some(&help)).into()
    })
}

/// A bare number stands for itself.
fn written(file: &File, entry: &Entry<'_>) -> Result<Written, Error> {
    Ok(Written::File(file.clone(), entry.expression()?))
}

fn pair(entry: &Entry<'_>) -> Result<[f64; 2], Error> {
    let message = format!("`{}` must be two numbers, the lower first", entry.key());
    entry.numbers()?.try_into().map_err(|_| entry.error(&message, None).into())
}

fn observable(file: &File, entry: &Entry<'_>) -> Result<Observable, Error> {
    let keys = entry.table()?;
    keys.check_keys(&["range", "unit", "bins", "from"])?;
    let bins = |bins: Entry<'_>| match bins.number()? {
        number if number.fract() == 0.0 && (1.0..=MAX_BINS as f64).contains(&number) => Ok(number as usize),
        _ => Err(bins.error(&format!("`bins` must be a whole number from 1 to {MAX_BINS}"), None)),
    };
    Ok(Observable {
        name: entry.key().to_owned(),
        range: pair(&required(file, entry, "range", "[0, 10]")?)?,
        unit: keys.get("unit").map(|unit| unit.text()).transpose()?.map(|unit| unit.value),
        bins: keys.get("bins").map(bins).transpose()?,
        source: keys.get("from").map(|from| written(file, &from)).transpose()?,
        place: Place::Span(file.clone(), entry.key_span()),
    })
}

fn parameter(file: &File, entry: &Entry<'_>) -> Result<Parameter, Error> {
    let place = Place::Span(file.clone(), entry.key_span());
    if entry.is_number() {
        return Ok(Parameter { place, ..Parameter::fixed(entry.key(), entry.number()?) });
    }
    if !entry.is_table() {
        let message = "a parameter is a number, which is fixed, or a table such as { start = 1, limits = [0, 5] }";
        return Err(entry.error(message, entry.is_text().then_some("a formula belongs under [define]")).into());
    }
    let keys = entry.table()?;
    if let Some(fixed) = keys.get("fixed") {
        let help = format!("a bare number is fixed, as in {} = 1.5", entry.key());
        return Err(file.error(fixed.key_span(), "unknown key `fixed`", Some(&help)).into());
    }
    keys.check_keys(&["start", "limits", "constraint"])?;
    refuse(file, &keys, "constraint", "constraints")?;
    let free = Parameter { place, ..Parameter::new(entry.key(), required(file, entry, "start", "1.5")?.number()?) };
    Ok(match keys.get("limits").map(|limits| pair(&limits)).transpose()? {
        Some([low, high]) => free.limits(low, high),
        None => free,
    })
}
