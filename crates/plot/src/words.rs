//! Numbers and tables as text for people, for the other hadrix crates.

/// A number with its thousands set off, such as `12,345`.
pub fn grouped(number: u64) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), number % 1000),
    }
}

/// Such as `1 event` or `2,000 events`.
pub fn count(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// At most this many significant digits, with an exponent only for a very large or small number.
///
/// ```
/// use hadrix_plot::words::significant;
///
/// assert_eq!([significant(0.1 + 0.2, 6), significant(-1.23456e-9, 3)], ["0.3", "-1.23e-9"]);
/// ```
pub fn significant(number: f64, digits: usize) -> String {
    let rounded: f64 = format!("{number:.*e}", digits.max(1) - 1).parse().unwrap_or(number);
    if rounded == 0.0 || (1e-5..1e10).contains(&rounded.abs()) { rounded.to_string() } else { format!("{rounded:e}") }
}

/// `number` up to the second digit of `error`, or up to the units if that is further.
///
/// ```
/// use hadrix_plot::words::to_error;
///
/// assert_eq!([to_error(3.093416, 0.00051), to_error(8228.08, 112.6)], ["3.09342", "8228"]);
/// assert_eq!([to_error(1.23456e-12, 2e-15), to_error(0.0996, 0.0996)], ["1.2346e-12", "0.10"]);
/// ```
pub fn to_error(number: f64, error: f64) -> String {
    let exponent =
        |x: f64| format!("{:.1e}", x).rsplit('e').next().and_then(|digits| digits.parse::<i32>().ok()).unwrap_or(0);
    if !error.is_normal() || !number.is_finite() {
        return significant(number, 7);
    }
    let last = exponent(error) - 1;
    if last >= -9 && number.abs().max(error) < 1e10 {
        format!("{number:.*}", (-last).max(0) as usize)
    } else {
        format!("{number:.*e}", (exponent(number) - last).clamp(1, 16) as usize)
    }
}

/// Lines up rows under a heading. The first `left` columns are aligned left, and the rest right. A row may be
/// shorter than the heading.
pub fn table(
    heading: impl IntoIterator<Item: ToString>,
    left: usize,
    rows: impl IntoIterator<Item: IntoIterator<Item = String>>,
) -> String {
    let heading: Vec<String> = heading.into_iter().map(|cell| cell.to_string()).collect();
    let rows: Vec<Vec<String>> = [heading].into_iter().chain(rows.into_iter().map(Vec::from_iter)).collect();
    align(&rows, left)
}

/// Apart from [`table`], which is compiled again for each caller.
fn align(rows: &[Vec<String>], left: usize) -> String {
    let width = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max().unwrap_or(0)
    };
    let widths: Vec<usize> = (0..rows[0].len()).map(width).collect();
    let mut text = String::new();
    for row in rows {
        let cells = row.iter().zip(&widths).enumerate().map(|(column, (cell, width))| {
            let padding = " ".repeat(width - cell.chars().count());
            if column < left { format!("{cell}{padding}") } else { format!("{padding}{cell}") }
        });
        text += cells.collect::<Vec<_>>().join("  ").trim_end();
        text.push('\n');
    }
    text
}
