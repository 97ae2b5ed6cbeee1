//! Finds a file's separator and its header.
//!
//! A separator fits if it gives a line of names that is as wide as the rows below it. Whatever is chosen here, every
//! row is later checked against the header, and a row of nothing but data is never taken for a title.

use super::decimal::Proof;
use super::formula::without_guard;
use super::pieces::{MAX_LINE_BYTES, TOO_LONG};
use super::sample::{Row, Sample};
use super::split::Separator;
use super::value::Value;
use crate::Error;
use crate::table::MAX_COLUMNS;
use crate::text::{abridged, decode};

/// In the order of preference, where two fit equally well.
const SEPARATORS: [u8; 4] = *b"\t;,|";

pub(super) struct Layout {
    pub separator: Separator,
    /// Without the empty ones at the end.
    pub names: Vec<String>,
    /// The header's number and text.
    pub header: (u64, Vec<u8>),
    pub is_commented: bool,
    /// The offset and the number of the line after the header.
    pub body: (usize, u64),
    /// The numbers of the lines above the header that are neither empty nor comments.
    pub titles: Vec<u64>,
    /// The usual number of cells in a row, with the empty ones at the end.
    pub width: usize,
    /// Whether the first column holds numbers.
    pub starts_with_numbers: bool,
    pub proof: Proof,
    /// Whether some numbers have no quotes, so that quotes mark text.
    pub quotes_mean_text: bool,
    /// How many cells of the first rows are text. A wrong separator makes text of numbers.
    words: usize,
}

impl Layout {
    /// `head` is the start of the file, or all of it if `is_all`.
    pub fn find(file: &str, head: &[u8], is_all: bool) -> Result<Self, Error> {
        let separators = SEPARATORS.map(Separator::Byte).into_iter().chain([Separator::Spaces]);
        let mut samples: Vec<Sample<'_>> = separators.map(|separator| Sample::new(head, is_all, separator)).collect();
        let spaced = &samples[SEPARATORS.len()];
        let is_spaced_data = !spaced.rows.is_empty() && spaced.rows.iter().all(|row| row.words() == 0);
        let has_spaced_data = spaced.width >= 2 && spaced.rows.iter().any(|row| row.words() == 0);

        let fits =
            samples.iter().filter(|sample| sample.width >= 2).filter_map(|sample| fitting(sample, is_spaced_data));
        let best = fits.min_by_key(|layout| layout.words).or_else(|| {
            let whole = Sample::new(head, is_all, Separator::None);
            // Any file at all can be read as one column of text, so that is only believed if nothing speaks against it.
            let has_data = whole.rows.iter().any(Row::has_data);
            fitting(&whole, is_spaced_data).filter(|layout| has_data || (!has_spaced_data && layout.titles.is_empty()))
        });
        samples.sort_by_key(|sample| sample.width < 2);
        let layout = best.or_else(|| samples.iter().find_map(ragged));
        match layout {
            Some(layout) if layout.header.1.len() > MAX_LINE_BYTES => Err(Error::line(file, layout.header.0, TOO_LONG)),
            Some(layout) if layout.names.len() > MAX_COLUMNS => {
                Err(Error::file(file, format!("it has {} columns, and the limit is {MAX_COLUMNS}", layout.names.len())))
            }
            Some(layout) => Ok(layout),
            None => Err(no_header(file, &samples[0], is_all)),
        }
    }

    fn new(sample: &Sample<'_>, header: &Row<'_>) -> Self {
        let (above, below) = sample.rows.split_at(sample.rows.partition_point(|row| row.number <= header.number));
        let (mut proof, mut quotes_mean_text) = (Proof::new(sample.separator), false);
        for (cell, value) in below.iter().flat_map(|row| row.cells.iter().zip(&row.values)) {
            if let Value::Number(_) = value {
                proof.add(cell.bytes);
            }
            quotes_mean_text |= !cell.is_quoted && !cell.bytes.is_empty() && *value != Value::Text;
        }
        let names = header.cells[..header.filled()].iter().map(|cell| without_guard(cell.text().trim()).to_owned());
        Self {
            separator: sample.separator,
            names: names.collect(),
            header: (header.number, header.text.to_vec()),
            is_commented: above.is_empty(),
            body: header.next,
            titles: above.iter().map(|row| row.number).filter(|&number| number < header.number).collect(),
            width: sample.width,
            starts_with_numbers: 2 * below.iter().filter(|row| row.values[0] != Value::Text).count() >= below.len(),
            proof,
            quotes_mean_text,
            words: below.iter().map(Row::words).sum(),
        }
    }
}

/// `is_spaced_data` says that the rows hold nothing but data when they are split at spaces.
fn fitting(sample: &Sample<'_>, is_spaced_data: bool) -> Option<Layout> {
    let Sample { rows, width, separator, .. } = sample;
    let any_data = rows.iter().any(Row::has_data);
    let body = rows.iter().filter(|row| row.cells.len() == *width && (row.has_data() || !any_data));
    let filled = body.map(Row::filled).max()?;
    let is_wide = |row: &Row<'_>| (filled..=*width).contains(&row.filled());
    let is_unsplit = |row: &Row<'_>| {
        *separator == Separator::None
            && !row.cells[0].is_quoted
            && row.text.iter().any(|byte| SEPARATORS.contains(byte))
    };
    let is_names = |row: &Row<'_>| is_wide(row) && !row.has_data() && !is_unsplit(row);
    let above = |header: &Row<'_>, next: usize| {
        rows.get(next).is_none_or(|row| row.cells.len() >= filled).then(|| Layout::new(sample, header))
    };

    // A title such as `Run,165617` can be as wide as a row, but it has a word in it.
    let first_data = rows.iter().position(|row| row.has_data() && row.words() == 0).unwrap_or(rows.len());
    if let Some(first) = rows[..first_data].iter().position(is_names) {
        let end = (first..rows.len()).find(|&index| rows[index].has_data() && is_wide(&rows[index]));
        let candidates: Vec<usize> =
            (first..end.unwrap_or(first + 1)).filter(|&index| is_names(&rows[index])).collect();
        let (last, earlier) = candidates.split_last()?;
        let index = *earlier.iter().find(|&&index| !could_be_title(sample, index)).unwrap_or(last);
        return above(&rows[index], index + 1);
    }

    // NumPy's header is free text, so it may have spaces where the rows have commas. But `# mass (GeV)` above `3,14`
    // is one column.
    let ways = [*separator, Separator::Spaces];
    let ways = &ways[..if is_spaced_data || *separator == Separator::None { 1 } else { 2 }];
    let mut comments = sample.comments.iter().rev().flat_map(|row| ways.iter().flat_map(|&way| row.uncommented(way)));
    if let Some(names) = comments.find(is_names) {
        return above(&names, 0);
    }

    // Some names may be numbers, if another is a word above a number.
    let index = rows.iter().position(is_wide).filter(|&index| index < first_data && !is_unsplit(&rows[index]))?;
    let mut pairs = rows[index].values.iter().zip(&rows.get(index + 1)?.values);
    above(&rows[index], index + 1).filter(|_| pairs.any(|pair| matches!(pair, (Value::Text, Value::Number(_)))))
}

/// Whether a line that could be the header is more likely a title, given that a later one could be the header too.
fn could_be_title(sample: &Sample<'_>, index: usize) -> bool {
    let row = &sample.rows[index];
    let is_set_apart = sample.rows[index + 1].number > row.next.1;
    is_set_apart || sample.separator == Separator::Spaces || (sample.width <= 2 && row.text.contains(&b' '))
}

/// Takes the line above the first data for the header, so that reading names the first row that does not match it.
fn ragged(sample: &Sample<'_>) -> Option<Layout> {
    let first_data = sample.rows.iter().position(Row::has_data).unwrap_or(1);
    let header = sample.rows.iter().take(first_data).max_by_key(|row| row.filled())?;
    (header.cells.len() >= 2).then(|| Layout::new(sample, header))
}

fn no_header(file: &str, sample: &Sample<'_>, is_all: bool) -> Error {
    match (sample.unfinished, sample.rows.first()) {
        (Some((line, bytes)), _) if bytes > MAX_LINE_BYTES => Error::line(file, line, TOO_LONG),
        (_, Some(first)) => {
            let problem = "there is no header; add a line with a name for each column above the first row";
            Error::line(file, first.number, format!("{problem}, `{}`", abridged(&decode(first.text))))
        }
        _ if !is_all => Error::file(file, "there is no header in its first 4 MiB"),
        _ if sample.comments.is_empty() => Error::file(file, "it is empty"),
        _ => Error::file(file, "it holds only comments"),
    }
}
