//! Remembers the file and the line or entry of every row, in little memory.

use std::ops::Range;
use std::sync::Arc;

/// The rows of one file, as runs of consecutive numbers. A tidy file is a single run, and after a cut a row takes two
/// bytes at most, as a rule.
#[derive(Clone, Debug)]
struct File {
    /// Such as `data.csv, line`.
    label: Arc<str>,
    /// For each run but the last, the gap before it and its length, in groups of seven bits.
    closed: Vec<u8>,
    closed_end: u64,
    last: Range<u64>,
}

impl File {
    fn runs(&self) -> impl Iterator<Item = Range<u64>> {
        let mut numbers = self
            .closed
            .split_inclusive(|byte| byte & 0x80 == 0)
            .map(|groups| groups.iter().rev().fold(0, |number, group| number << 7 | u64::from(group & 0x7F)));
        let mut end = 0;
        let closed = std::iter::from_fn(move || {
            let start = end + numbers.next()?;
            end = start + numbers.next()?;
            Some(start..end)
        });
        closed.chain([self.last.clone()])
    }

    fn push(&mut self, run: Range<u64>) {
        if run.start != self.last.end {
            for mut number in [self.last.start - self.closed_end, self.last.end - self.last.start] {
                while number >= 0x80 {
                    self.closed.push(number as u8 | 0x80);
                    number >>= 7;
                }
                self.closed.push(number as u8);
            }
            (self.closed_end, self.last.start) = (self.last.end, run.start);
        }
        self.last.end = run.end;
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Places(Vec<File>);

impl Places {
    /// Adds rows with these numbers.
    pub fn push(&mut self, label: &Arc<str>, run: Range<u64>) {
        match self.0.last_mut() {
            Some(file) if Arc::ptr_eq(&file.label, label) && file.last.end <= run.start => file.push(run),
            _ => self.0.push(File { label: label.clone(), closed: Vec::new(), closed_end: 0, last: run }),
        }
    }

    pub fn append(&mut self, other: &Self) {
        other.0.iter().for_each(|file| file.runs().for_each(|run| self.push(&file.label, run)));
    }

    fn rows(&self) -> impl Iterator<Item = (&Arc<str>, u64)> {
        self.0.iter().flat_map(|file| file.runs().flatten().map(|number| (&file.label, number)))
    }

    /// Those of the rows that are kept.
    pub fn filtered(&self, keep: &[bool]) -> Self {
        let mut kept = Self::default();
        let rows = self.rows().zip(keep).filter(|(_, keep)| **keep);
        rows.for_each(|((label, number), _)| kept.push(label, number..number + 1));
        kept
    }

    pub fn describe(&self, row: usize) -> String {
        let mut left = row as u64;
        for (file, run) in self.0.iter().flat_map(|file| file.runs().map(move |run| (file, run))) {
            match left.checked_sub(run.end - run.start) {
                Some(beyond) => left = beyond,
                None => return format!("{} {}", file.label, run.start + left),
            }
        }
        format!("row {row}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_far_row_is_found_without_counting_to_it() {
        let (mut places, label) = (Places::default(), "a.root, entry".into());
        [3..5, 10..1 << 60].into_iter().for_each(|run| places.push(&label, run));
        assert_eq!(places.describe(1), "a.root, entry 4");
        assert_eq!(places.describe(1 << 59), format!("a.root, entry {}", (1_u64 << 59) + 8));
    }
}
