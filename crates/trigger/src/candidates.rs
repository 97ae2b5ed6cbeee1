//! The table with a row for each candidate of each line.

use std::path::Path;

use hadrix_selections::{CandidateTable, Lines, Row, Value};
use hadrix_tables::{Cell, Rows, Schema, Type};

use crate::Error;
use crate::variables::{EVENT_VARIABLES, Origin};

/// The event's variables that lead a row.
const IDENTITY: [&str; 2] = ["run", "event"];
/// The columns that follow them, and say whose row it is.
const OWNER: [(&str, Type); 5] = [
    ("line", Type::Text),
    ("container", Type::Text),
    ("candidate", Type::U32),
    ("first_line", Type::U8),
    ("n_candidates", Type::U32),
];

#[derive(Debug)]
pub(crate) struct Candidates {
    pub table: CandidateTable,
    pub schema: Schema,
}

impl Candidates {
    /// `is_known` says which of the event's variables the lines' stages fill.
    pub fn new(path: &Path, lines: &Lines, is_known: impl Fn(Origin) -> bool) -> Result<Self, Error> {
        let mut of_events: Vec<usize> =
            (0..EVENT_VARIABLES.len()).filter(|&at| is_known(EVENT_VARIABLES[at].2)).collect();
        of_events.sort_by_key(|&at| !IDENTITY.contains(&EVENT_VARIABLES[at].0));
        let table = CandidateTable::new(lines, of_events);
        let (identity, rest) = table.names().split_at(IDENTITY.len());
        // A variable is absent from the rows of other containers, and only floats can say so.
        let rest = rest.iter().map(|name| (&**name, Type::F64));
        let fields = identity.iter().map(|name| (&**name, Type::U64)).chain(OWNER).chain(rest);
        Ok(Self { schema: Schema::new(path, fields)?, table })
    }

    pub fn encode(&self, rows: &mut Rows, row: Row<'_>) -> Result<(), Error> {
        let cell = |value: &Value| match *value {
            Value::Absent => Cell::Missing,
            Value::F32(number) => Cell::Single(number),
            Value::F64(number) => Cell::Number(number),
            Value::Whole(number) => Cell::Whole(number),
        };
        let owner: [Cell<'_>; OWNER.len()] = [
            Cell::Text(row.line),
            Cell::Text(row.container),
            Cell::Whole(row.index.into()),
            Cell::Whole(row.is_first.into()),
            Cell::Whole(row.line_candidates.into()),
        ];
        let (identity, rest) = row.values.split_at(IDENTITY.len());
        Ok(self.schema.encode(rows, identity.iter().map(cell).chain(owner).chain(rest.iter().map(cell)))?)
    }
}
