//! Every variable of the selected candidates, as the rows of one table.

use std::ops::Range;

use bytemuck::Pod;
use hadrix_abi::{ConstPtr, Opaque};
use hadrix_event_model::device::batch::Span;
use hadrix_expr::{Column, Graph, Input, Program, Workspace};
use hadrix_runtime::{HostBuffer, Stream};

use crate::catalog::EVENTS;
use crate::lines::Group;
use crate::names::Names;
use crate::{ColumnType, Lines, SelectError, Selector, SelectorBuffers};

/// A variable's value in one row. A condition is 1 or 0.
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(hidden)]
pub enum Value {
    /// The row's container has no such variable.
    Absent,
    /// A stored `float`.
    F32(f32),
    /// A [`Derived`](crate::Derived) variable.
    F64(f64),
    /// A stored whole number or flag.
    Whole(u64),
}

impl Value {
    fn as_f64(self) -> f64 {
        match self {
            Self::Absent => f64::NAN,
            Self::F32(number) => number.into(),
            Self::F64(number) => number,
            Self::Whole(number) => number as f64,
        }
    }
}

/// One candidate of one line. A line on events has the event as its candidate.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Row<'a> {
    /// The line's name.
    pub line: &'a str,
    /// The line's number of candidates in this event.
    pub line_candidates: u32,
    /// What the line is on.
    pub container: &'a str,
    /// The candidate's place among the event's objects of that container, from 0.
    pub index: u32,
    /// Whether no earlier line has a row for this candidate.
    pub is_first: bool,
    /// A value for each of [`CandidateTable::names`].
    pub values: &'a [Value],
}

/// Where the variables of one group of lines go in a row.
#[derive(Debug)]
struct Places {
    columns: Vec<usize>,
    derived: Vec<usize>,
    /// Computes the derived ones.
    program: Program,
}

/// The columns of a table of candidates: variables of the event, and then those of every container that has a line.
/// Variables of one name share a column.
#[derive(Debug)]
#[doc(hidden)]
pub struct CandidateTable {
    names: Vec<String>,
    /// The catalog's event columns that come first, in that order.
    event_columns: Vec<usize>,
    groups: Vec<Places>,
}

/// Host memory for [`CandidateTable::read`], which one stream keeps from batch to batch.
#[derive(Debug, Default)]
#[doc(hidden)]
pub struct TableMemory {
    words: Option<HostBuffer<u32>>,
    workspaces: Vec<Workspace>,
}

/// Part of an array on the device, as 32-bit words.
struct Stretch {
    first: ConstPtr<u32>,
    words: usize,
}

impl Stretch {
    fn of<T>(array: ConstPtr<T>, range: Range<usize>) -> Self {
        Self { first: array.offset(range.start).cast(), words: range.len() * size_of::<T>() / 4 }
    }

    fn of_column(kind: ColumnType, column: ConstPtr<Opaque>, range: Range<usize>) -> Self {
        if kind == ColumnType::U64 {
            Self::of(column.cast::<u64>(), range)
        } else {
            Self::of(column.cast::<u32>(), range)
        }
    }
}

impl TableMemory {
    /// Copies `stretches` to the host and waits.
    ///
    /// # Safety
    /// They must be memory of the stream's device that nothing else writes.
    unsafe fn fetch(&mut self, stream: &mut Stream, stretches: &[Stretch]) -> Result<Vec<&[u32]>, SelectError> {
        // An even length keeps the next stretch aligned for 64 bits.
        let room = |stretch: &Stretch| stretch.words.next_multiple_of(2);
        let total = stretches.iter().map(room).sum::<usize>();
        let words = match self.words.take().filter(|words| words.len() >= total) {
            Some(words) => words,
            None => HostBuffer::new(stream.device(), total + total / 2)?,
        };
        let mut free = &mut self.words.insert(words)[..];
        let (mut copies, mut queued) = (Vec::new(), Ok(()));
        for stretch in stretches {
            let own;
            (own, free) = free.split_at_mut(room(stretch));
            // SAFETY: the caller's promise, and `own` is not touched until the stream is idle, also after an error.
            queued = queued.and_then(|()| unsafe { stream.download_from(&mut own[..stretch.words], stretch.first) });
            copies.push(&own[..stretch.words]);
        }
        queued.and(stream.wait())?;
        Ok(copies)
    }
}

fn element<T: Pod>(words: &[u32], index: usize) -> T {
    bytemuck::cast_slice(words)[index]
}

fn value(kind: ColumnType, words: &[u32], index: usize) -> Value {
    match kind {
        ColumnType::F32 => Value::F32(element(words, index)),
        ColumnType::U32 | ColumnType::Flag => Value::Whole(words[index].into()),
        ColumnType::U64 => Value::Whole(element(words, index)),
    }
}

fn column(kind: ColumnType, words: &[u32], rows: Range<usize>) -> Column<'_> {
    match kind {
        ColumnType::F32 => Column::F32(&bytemuck::cast_slice(words)[rows]),
        ColumnType::U32 | ColumnType::Flag => Column::U32(&words[rows]),
        ColumnType::U64 => Column::U64(&bytemuck::cast_slice(words)[rows]),
    }
}

/// What is needed of one group of lines in a batch.
struct Wanted {
    /// Its lines' places in the device's table.
    entries: Range<usize>,
    /// Each event's rows, if any of these lines fired in it.
    rows: Vec<Option<Range<usize>>>,
    /// The first row that is copied.
    first_row: usize,
    /// The place among the stretches of its first word of decisions, and of its first column.
    decisions: usize,
    columns: usize,
}

impl CandidateTable {
    /// `event_columns` names the places in [`Catalog::event_columns`](crate::Catalog::event_columns) of those to
    /// include. A derived variable that needs any other is left out.
    ///
    /// # Panics
    /// If the catalog has no such place.
    pub fn new(lines: &Lines, event_columns: Vec<usize>) -> Self {
        let catalog = &lines.catalog;
        let mut names: Vec<String> =
            event_columns.iter().map(|&index| catalog.event_columns[index].name.clone()).collect();
        let mut place_of = |name: &String| {
            names.iter().position(|known| known == name).unwrap_or_else(|| {
                names.push(name.clone());
                names.len() - 1
            })
        };
        let places = |group: &Group| {
            let (mut graph, kind) = (Graph::new(), group.container.map(|index| &catalog.containers[index]));
            let columns = kind.iter().flat_map(|kind| &kind.columns).map(|column| place_of(&column.name)).collect();
            let known = Names::new(&mut graph, catalog, kind).expect("the lines were compiled with these names");
            let (mut derived, mut outputs) = (Vec::new(), Vec::new());
            for variable in kind.iter().flat_map(|kind| &kind.derived).filter(|it| it.parameters.is_empty()) {
                let is_at_hand = |input: &Input| match input {
                    Input::Scalar(index) => event_columns.contains(&(*index as usize)),
                    Input::Column(_) => true,
                };
                if let Some(node) = known.node(&mut graph, &variable.name)
                    && graph.inputs(&[node]).iter().all(is_at_hand)
                {
                    derived.push(place_of(&variable.name));
                    outputs.push(node);
                }
            }
            Places { columns, derived, program: Program::compile(&graph, &outputs) }
        };
        let groups = lines.groups.iter().map(places).collect();
        Self { names, event_columns, groups }
    }

    /// The columns' names.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Fetches the candidates of the batch of `events` that was last [finished](Selector::finish), and calls `visit`
    /// with each row. They are ordered by event, by container as the lines first name them, by object, and by line.
    ///
    /// # Safety
    /// - `selector` must run the lines that made this table, and `memory` must serve no other table.
    /// - What [`Selector::enqueue`] asks must still hold, also of this table's event columns.
    /// - The batch must not have been flagged.
    pub unsafe fn read<E: From<SelectError>>(
        &self,
        selector: &Selector,
        stream: &mut Stream,
        buffers: &SelectorBuffers,
        memory: &mut TableMemory,
        events: usize,
        mut visit: impl FnMut(Row<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        let (lines, catalog) = (selector.lines(), &selector.lines().catalog);
        let counts: Vec<&[u32]> =
            (0..events).map_while(|event| Some(selector.gathered(buffers, event)?.counts)).collect();
        if counts.iter().copied().flatten().all(|&count| count == 0) {
            return Ok(());
        }
        // SAFETY: the caller's promise.
        let (wanted, stretches) = unsafe { self.find(lines, stream, buffers, memory, &counts) }?;
        let mut workspaces = std::mem::take(&mut memory.workspaces);
        workspaces.extend(self.groups[workspaces.len()..].iter().map(|places| places.program.workspace()));
        // SAFETY: likewise, and each stretch ends within the rows of some event.
        let copies = unsafe { memory.fetch(stream, &stretches) }?;

        let (mut scalars, mut values) = (vec![f64::NAN; catalog.event_columns.len()], Vec::new());
        for (event, counts) in counts.iter().enumerate() {
            for (((group, places), wanted), workspace) in
                lines.groups.iter().zip(&self.groups).zip(&wanted).zip(&mut workspaces)
            {
                let Some(rows) = &wanted.rows[event] else { continue };
                values.clear();
                for (&index, words) in self.event_columns.iter().zip(&copies) {
                    values.push(value(catalog.event_columns[index].kind, words, event));
                    scalars[index] = values[values.len() - 1].as_f64();
                }
                values.resize(self.names.len(), Value::Absent);
                let kind = group.container.map(|index| &catalog.containers[index]);
                let stored = kind.iter().flat_map(|kind| &kind.columns).zip(&copies[wanted.columns..]);
                for (index, row) in (0..).zip(rows.start - wanted.first_row..rows.end - wanted.first_row) {
                    let selects = |&(entry, _): &(usize, _)| {
                        let word = copies[wanted.decisions + entry / 32 - wanted.entries.start / 32][row];
                        counts[entry] != 0 && word >> (entry % 32) & 1 == 1
                    };
                    let mut chosen = wanted.entries.clone().zip(&group.lines).filter(selects).peekable();
                    if chosen.peek().is_none() {
                        continue;
                    }
                    let mut columns = Vec::with_capacity(places.columns.len());
                    for ((info, words), &place) in stored.clone().zip(&places.columns) {
                        values[place] = value(info.kind, words, row);
                        columns.push(column(info.kind, words, row..row + 1));
                    }
                    let keep = |output: usize, _, found: &[f64]| values[places.derived[output]] = Value::F64(found[0]);
                    places.program.run(workspace, 1, &columns, &scalars, keep).map_err(SelectError::from)?;
                    for (earlier, (entry, &line)) in chosen.enumerate() {
                        visit(Row {
                            line: &lines.config.lines[line].name,
                            line_candidates: counts[entry],
                            container: kind.map_or(EVENTS, |kind| &kind.name),
                            index,
                            is_first: earlier == 0,
                            values: &values,
                        })?;
                    }
                }
            }
        }
        memory.workspaces = workspaces;
        Ok(())
    }

    /// What to copy, given each event's `counts` of candidates. The event columns are the first stretches.
    ///
    /// # Safety
    /// As for [`read`](Self::read).
    unsafe fn find(
        &self,
        lines: &Lines,
        stream: &mut Stream,
        buffers: &SelectorBuffers,
        memory: &mut TableMemory,
        counts: &[&[u32]],
    ) -> Result<(Vec<Wanted>, Vec<Stretch>), SelectError> {
        let (catalog, events) = (&lines.catalog, 0..counts.len());
        let data = |group: &Group| group.container.and_then(|index| buffers.containers[index].as_ref());
        let spans: Vec<Stretch> =
            lines.groups.iter().filter_map(data).map(|data| Stretch::of(data.rows, events.clone())).collect();
        // SAFETY: the caller's promise.
        let mut spans = unsafe { memory.fetch(stream, &spans) }?.into_iter();

        let of_events = |&index: &usize| {
            Stretch::of_column(catalog.event_columns[index].kind, buffers.events.columns[index], events.clone())
        };
        let mut stretches: Vec<Stretch> = self.event_columns.iter().map(of_events).collect();
        if stretches.iter().any(|stretch| stretch.first == ConstPtr::NULL) {
            return Err(SelectError::Mismatch(EVENTS.to_owned()));
        }
        let (mut all, mut entries) = (Vec::new(), 0..0);
        for group in &lines.groups {
            entries = entries.end..entries.end + group.lines.len();
            let spans = data(group).and_then(|_| spans.next());
            let own_rows = |event| spans.map_or(event..event + 1, |words| element::<Span>(words, event).range());
            let fired = |event: usize| counts[event][entries.clone()].iter().any(|&count| count != 0);
            let rows: Vec<_> = events.clone().map(|event| fired(event).then(|| own_rows(event))).collect();
            let copied = rows.iter().flatten().cloned().reduce(|a, b| a.start.min(b.start)..a.end.max(b.end));
            let copied = copied.unwrap_or(0..0);

            let decisions = stretches.len();
            let words = entries.clone().filter(|&entry| entry == entries.start || entry % 32 == 0);
            stretches.extend(words.map(|entry| Stretch::of(buffers.table[entry].decisions.into(), copied.clone())));
            let columns = stretches.len();
            if let Some((index, data)) = group.container.zip(data(group)) {
                let stored = catalog.containers[index].columns.iter().zip(&data.columns);
                stretches.extend(stored.map(|(info, &column)| Stretch::of_column(info.kind, column, copied.clone())));
            }
            all.push(Wanted { entries: entries.clone(), rows, first_row: copied.start, decisions, columns });
        }
        Ok((all, stretches))
    }
}
