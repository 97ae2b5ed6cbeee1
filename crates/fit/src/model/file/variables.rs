//! Reads observables and parameters.

use hadrix_config::{Entry, File};

use super::{required, written};
use crate::Error;
use crate::model::variables::{Bins, MAX_BINS, hull};
use crate::model::{Observable, Parameter, Place};

fn pair(entry: &Entry<'_>, order: &str) -> Result<[f64; 2], Error> {
    let message = format!("`{}` must be two numbers, {order}", entry.key());
    entry.numbers()?.try_into().map_err(|_| entry.error(&message, None).into())
}

const ASCENDING: &str = "the lower first";

fn intervals(entry: &Entry<'_>) -> Result<Vec<[f64; 2]>, Error> {
    let Some(rows) = entry.rows().ok().filter(|rows| !rows.is_empty()) else {
        return Ok(vec![pair(entry, ASCENDING)?]);
    };
    let wrong = |_| entry.error("each interval must be two numbers", Some("as in [[0, 4], [6, 10]]")).into();
    rows.into_iter().map(|row| row.try_into().map_err(wrong)).collect()
}

fn bins(entry: &Entry<'_>) -> Result<Bins, Error> {
    if entry.is_list() {
        return Ok(Bins::Edges(entry.numbers()?));
    }
    match entry.number()? {
        number if number.fract() == 0.0 && (1.0..=MAX_BINS as f64).contains(&number) => {
            Ok(Bins::Equal(number as usize))
        }
        _ => Err(entry
            .error(&format!("`bins` must be a whole number from 1 to {MAX_BINS}"), Some("or a list of edges"))
            .into()),
    }
}

/// What the entry leaves out is as in `common`.
pub(super) fn observable(file: &File, entry: &Entry<'_>, common: Option<&Observable>) -> Result<Observable, Error> {
    let keys = entry.table()?;
    keys.check_keys(&["range", "unit", "bins", "from"])?;
    let intervals = match common.filter(|_| keys.get("range").is_none()) {
        Some(common) => common.intervals.clone(),
        None => intervals(&required(file, entry, "range", "[0, 10]")?)?,
    };
    let unit = keys.get("unit").map(|unit| unit.text()).transpose()?.map(|unit| unit.value);
    Ok(Observable {
        name: entry.key().to_owned(),
        range: hull(&intervals),
        intervals,
        unit: unit.or_else(|| common?.unit.clone()),
        bins: keys.get("bins").as_ref().map(bins).transpose()?.or_else(|| common?.bins.clone()),
        source: keys.get("from").map(|from| written(file, &from)).transpose()?.or_else(|| common?.source.clone()),
        place: Place::Span(file.clone(), entry.key_span()),
    })
}

pub(super) fn parameter(file: &File, entry: &Entry<'_>) -> Result<Parameter, Error> {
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
    let constraint = keys.get("constraint").map(|it| pair(&it, "the centre and the width")).transpose()?;
    let free = Parameter {
        place,
        constraint,
        ..Parameter::new(entry.key(), required(file, entry, "start", "1.5")?.number()?)
    };
    Ok(match keys.get("limits").map(|limits| pair(&limits, ASCENDING)).transpose()? {
        Some([low, high]) => free.limits(low, high),
        None => free,
    })
}
