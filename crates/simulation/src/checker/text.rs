//! The pieces of the reports' tables.

use std::fmt;

use super::{Deviation, Rate, Spread};

/// Multiplies a length in mm, and names the result.
pub(super) const MICRONS: (f64, &str) = (1000.0, "um");

fn number(value: Option<f64>, scale: f64) -> String {
    value.map_or_else(|| "-".into(), |value| format!("{:.2}", scale * value))
}

pub(super) fn percent(fraction: Option<f64>) -> String {
    number(fraction, 100.0)
}

/// Starts a line with a rate, unless it is of nothing.
pub(super) fn rate(f: &mut fmt::Formatter<'_>, label: &str, rate: Rate) -> fmt::Result {
    if rate.total == 0 {
        return Ok(());
    }
    let (Rate { count, total }, value, error) = (rate, percent(rate.value()), percent(rate.error()));
    write!(f, "\n{label:35} {count:9} {total:10}  {value:>6} +- {error:>5} %")
}

/// Starts lines with a heading and a row for each spread that has values, multiplied by its scale.
pub(super) fn spreads(f: &mut fmt::Formatter<'_>, rows: &[(String, f64, Spread)]) -> fmt::Result {
    for (row, (label, scale, spread)) in rows.iter().filter(|(.., it)| it.entries + it.not_finite > 0).enumerate() {
        if row == 0 {
            write!(f, "\n{:35}   entries     median            width       rms  tails %", "")?;
        }
        let [median, width, error, rms] =
            [spread.median, spread.width, spread.width_error, spread.rms].map(|value| number(value, *scale));
        let (entries, tails) = (spread.entries, percent(spread.tails));
        write!(f, "\n{label:35} {entries:9} {median:>10} {width:>7} +- {error:>5} {rms:>9} {tails:>8}")?;
        if spread.not_finite > 0 {
            write!(f, "  {} NOT FINITE", spread.not_finite)?;
        }
    }
    Ok(())
}

/// The rows for some lengths, and then for their pulls.
pub(super) fn lengths(named: &[(&str, &Deviation)]) -> Vec<(String, f64, Spread)> {
    let residuals = named.iter().map(|(name, it)| (format!("{name} [{}]", MICRONS.1), MICRONS.0, it.residual));
    residuals.chain(named.iter().map(|(name, it)| (format!("{name} pull"), 1.0, it.pull))).collect()
}
