//! What the text of one cell means.

use crate::table::ROUNDED;
use crate::text::decode;

/// From 2^53 on, an `f64` does not hold every whole number.
const EXACT_BELOW: f64 = (1_u64 << 53) as f64;

/// In any letter case.
const MISSING: [&str; 13] =
    ["", "nan", "-nan", "+nan", "-nan(ind)", "na", "n/a", "#n/a", "#na", "<na>", "null", "none", "\\n"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Value {
    Missing,
    Number(f64),
    /// A number that would change if it were read, and how.
    Unfit(&'static str),
    Boolean(bool),
    /// Such as `1,234.5`.
    GroupedDigits,
    Text,
}

impl Value {
    /// A comma counts as a decimal mark here. Whether it is one depends on the other cells.
    pub fn of(cell: &[u8]) -> Self {
        if let Some(number) = ordinary(cell) {
            return Self::Number(number);
        }
        let text = decode(cell);
        let text = text.trim();
        if MISSING.iter().any(|missing| text.eq_ignore_ascii_case(missing)) {
            return Self::Missing;
        }
        if let Some(index) = ["false", "true"].iter().position(|word| text.eq_ignore_ascii_case(word)) {
            return Self::Boolean(index == 1);
        }
        if !text.starts_with(|first: char| first.is_ascii_digit() || "+-\u{2212}.,iI".contains(first)) {
            return Self::Text;
        }
        let plain = respell(text);
        match fast_float2::parse::<f64, _>(&plain) {
            Ok(number) if number.is_infinite() && plain.contains(|c: char| c.is_ascii_digit()) => {
                Self::Unfit("is beyond 1.8e308, the largest number")
            }
            Ok(number) if is_rounded_whole(&plain, number) => Self::Unfit(ROUNDED),
            Ok(number) => Self::Number(number),
            Err(_) if is_grouped(&plain) => Self::GroupedDigits,
            Err(_) => Self::Text,
        }
    }
}

/// The value of a number that needs no second look.
#[inline]
pub(super) fn ordinary(cell: &[u8]) -> Option<f64> {
    fast_float2::parse::<f64, _>(cell).ok().filter(|number| number.abs() < EXACT_BELOW)
}

/// Replaces a decimal comma, a typeset minus, and the `D` of Fortran's `1.5D+03`.
fn respell(text: &str) -> String {
    let is_fortran = text.contains("D+") || text.contains("D-");
    let plain = |character| match character {
        ',' => '.',
        '\u{2212}' => '-',
        'D' if is_fortran => 'e',
        other => other,
    };
    text.chars().map(plain).collect()
}

fn is_rounded_whole(text: &str, number: f64) -> bool {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let digits = whole.trim_start_matches(['+', '-', '0']);
    number.abs() >= EXACT_BELOW
        && digits.bytes().all(|byte| byte.is_ascii_digit())
        && fraction.bytes().all(|byte| byte == b'0')
        && digits != format!("{:.0}", number.abs())
}

/// Whether `text`, with its commas respelled, is a number with its thousands set off.
fn is_grouped(text: &str) -> bool {
    let groups: Vec<&str> =
        text.trim_start_matches(['+', '-']).split(['.', '\'', '’', ' ', '\u{A0}', '\u{202F}']).collect();
    groups.iter().all(|group| !group.is_empty() && group.bytes().all(|byte| byte.is_ascii_digit()))
        && matches!(groups[..], [first, second, ..] if first.len() <= 3 && second.len() == 3)
}
