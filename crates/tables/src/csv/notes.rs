//! What was odd about the files, told once however often it happened.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Oddity {
    Title,
    CommentedHeader,
    Comment,
    EmptyRow,
    RepeatedHeader,
    BrokenCell,
    NoLineEnd,
    NoRows,
    Summary,
    DecimalCommas,
    DoubtfulPoints,
}

impl Oddity {
    fn describe(self) -> &'static str {
        match self {
            Self::Title => "skipped as a title above the header",
            Self::CommentedHeader => "the columns' names are taken from this comment",
            Self::Comment => "skipped as a comment among the rows",
            Self::EmptyRow => "skipped, since all its cells are empty",
            Self::RepeatedHeader => "skipped as a repeat of the header",
            Self::BrokenCell => "a quoted cell takes in the next line",
            Self::NoLineEnd => "the last line has no line end; check that the file is not cut off",
            Self::NoRows => "there is a header but no rows",
            Self::Summary => "read as an event like any other, though it may sum up the other rows",
            Self::DoubtfulPoints => "points as in 1.234 are read as decimal marks, and not as marks between thousands",
            Self::DecimalCommas => "commas in numbers are read as decimal marks",
        }
    }
}

/// Each oddity's first place, and how often it came after that.
#[derive(Debug, Default)]
pub(super) struct Notes(Vec<(Oddity, String, u64)>);

impl Notes {
    pub fn add(&mut self, oddity: Oddity, file: &str, line: Option<u64>) {
        match self.0.iter_mut().find(|(known, ..)| *known == oddity) {
            Some((.., more)) => *more += 1,
            None => {
                self.0.push((oddity, line.map_or_else(|| file.to_owned(), |line| format!("{file}, line {line}")), 0))
            }
        }
    }

    /// Adds those of the rows that follow.
    pub fn append(&mut self, later: Self) {
        for (oddity, place, count) in later.0 {
            match self.0.iter_mut().find(|(known, ..)| *known == oddity) {
                Some((.., more)) => *more += 1 + count,
                None => self.0.push((oddity, place, count)),
            }
        }
    }

    pub fn into_sentences(self) -> impl Iterator<Item = String> {
        self.0.into_iter().map(|(oddity, place, more)| match more {
            0 => format!("{place}: {}", oddity.describe()),
            _ => format!("{place}, and {more} more: {}", oddity.describe()),
        })
    }
}
