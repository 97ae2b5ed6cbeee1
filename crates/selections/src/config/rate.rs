//! Reads the input rate.

use hadrix_config::Entry;

use crate::ConfigError;

/// The rate at which bunches collide in LHCb, in Hz.
pub(super) const DEFAULT: f64 = 30e6;

/// `Hz` comes last, since the others end with it.
const UNITS: [(&str, f64); 3] = [("MHz", 1e6), ("kHz", 1e3), ("Hz", 1.0)];

/// In Hz.
pub(super) fn read(entry: Entry<'_>) -> Result<f64, ConfigError> {
    let with_unit = || {
        let text = entry.text().ok()?.value;
        let (number, scale) = UNITS.iter().find_map(|(unit, scale)| text.trim().strip_suffix(unit).zip(Some(scale)))?;
        Some(number.trim().parse::<f64>().ok()? * scale)
    };
    entry.number().ok().or_else(with_unit).filter(|rate| rate.is_finite() && *rate > 0.0).ok_or_else(|| {
        let help = "write a number of Hz, or text with Hz, kHz or MHz, as in input_rate = \"30 MHz\"";
        entry.error("`input_rate` must be a positive rate", Some(help))
    })
}
