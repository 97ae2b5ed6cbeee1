//! Remembers the file and line of every row, in little memory.

/// Rows on evenly spaced lines of one file. A tidy file is a single run.
#[derive(Clone, Copy, Debug)]
struct Run {
    file: usize,
    row: usize,
    line: u64,
    step: u64,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Places {
    files: Vec<String>,
    runs: Vec<Run>,
    rows: usize,
}

impl Places {
    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn start_file(&mut self, name: &str) {
        self.files.push(name.to_owned());
    }

    /// Adds a row of the latest file, below the row before it.
    pub fn push(&mut self, line: u64) {
        let (file, row) = (self.files.len() - 1, self.rows);
        self.rows += 1;
        match self.runs.last_mut().filter(|run| run.file == file) {
            Some(run) if row == run.row + 1 => run.step = line - run.line,
            Some(run) if run.line_of(row) == line => {}
            _ => self.runs.push(Run { file, row, line, step: 1 }),
        }
    }

    pub fn describe(&self, row: usize) -> String {
        match self.runs[..self.runs.partition_point(|run| run.row <= row)].last() {
            Some(run) if row < self.rows => format!("{}, line {}", self.files[run.file], run.line_of(row)),
            _ => format!("row {row}"),
        }
    }
}

impl Run {
    fn line_of(&self, row: usize) -> u64 {
        self.line + (row - self.row) as u64 * self.step
    }
}
