//! Runs the lines on the CPU, whose device memory is the host's.

use hadrix_abi::{ConstPtr, Opaque};
use hadrix_event_model::device::batch::{Batch, Span};
use hadrix_event_model::device::select::LineOutput;
use hadrix_expr::{Column, Program, Workspace};
use smallvec::SmallVec;

use crate::{ColumnType, ContainerData, EventData, Lines};

/// # Safety
/// `column` must be a host address with elements of type `T` at all of `rows`, which nothing writes during `'a`.
unsafe fn slice<'a, T>(column: ConstPtr<T>, rows: Span) -> &'a [T] {
    let first = column.offset(rows.begin as usize).on_host();
    // SAFETY: the caller's promise.
    unsafe { std::slice::from_raw_parts(first, rows.count as usize) }
}

/// # Safety
/// As for [`slice`], with elements of type `kind`.
unsafe fn column<'a>(kind: ColumnType, column: ConstPtr<Opaque>, rows: Span) -> Column<'a> {
    // SAFETY: the caller's promise.
    unsafe {
        match kind {
            ColumnType::F32 => Column::F32(slice(column.cast(), rows)),
            ColumnType::U32 | ColumnType::Flag => Column::U32(slice(column.cast(), rows)),
            ColumnType::U64 => Column::U64(slice(column.cast(), rows)),
        }
    }
}

/// Where a batch's inputs and decisions are.
pub(crate) struct Memory<'a> {
    pub batch: Batch,
    pub events: &'a EventData,
    pub containers: &'a [Option<ContainerData>],
    pub table: &'a [LineOutput],
}

/// One stream's interpreters, one for each group of lines.
#[derive(Debug)]
pub(crate) struct Interpreter {
    groups: Vec<(Program, Workspace)>,
    scalars: Vec<f64>,
}

impl Interpreter {
    pub fn new(lines: &Lines) -> Self {
        let programs = lines.groups.iter().map(|group| Program::compile(&group.graph, &group.outputs));
        let with_workspace = |program: Program| {
            let workspace = program.workspace();
            (program, workspace)
        };
        Self { groups: programs.map(with_workspace).collect(), scalars: vec![0.0; lines.catalog.event_columns.len()] }
    }

    /// Does for one event what the generated kernel does.
    ///
    /// # Safety
    /// `memory` must be the CPU's, as [`Selector::enqueue`](crate::Selector::enqueue) requires it, with this event.
    pub unsafe fn run(&mut self, lines: &Lines, memory: &Memory<'_>, event: u32) -> Result<(), hadrix_expr::RunError> {
        let own_row = Span { begin: event, count: 1 };
        // SAFETY: the caller's promise, here and below. Kernels on the CPU have finished when their launch returns.
        if unsafe { slice(memory.batch.status.into(), own_row) } != [0_u32] {
            return Ok(());
        }
        for (index, info) in
            lines.catalog.event_columns.iter().enumerate().filter(|(index, _)| lines.uses_event_column(*index))
        {
            // SAFETY: as above.
            self.scalars[index] = match unsafe { column(info.kind, memory.events.columns[index], own_row) } {
                Column::F32(values) => values[0].into(),
                Column::U32(values) => values[0].into(),
                Column::U64(values) => values[0] as f64,
                _ => f64::NAN,
            };
        }
        let mut first_line = 0;
        for (group, (program, workspace)) in lines.groups.iter().zip(&mut self.groups) {
            let (mut rows, mut columns) = (own_row, SmallVec::<[Column<'_>; 64]>::new());
            if let Some((index, Some(data))) = group.container.map(|index| (index, &memory.containers[index])) {
                // SAFETY: as above.
                rows = unsafe { slice(data.rows, own_row) }[0];
                let infos = lines.catalog.containers[index].columns.iter().zip(&data.columns);
                // SAFETY: as above.
                columns.extend(infos.map(|(info, address)| unsafe { column(info.kind, *address, rows) }));
            }
            program.run(workspace, rows.count as usize, &columns, &self.scalars, |output, first, values| {
                let line = first_line + output;
                let first = memory.table[line].decisions.offset(rows.begin as usize + first).on_host();
                // SAFETY: a line has a decision for each row of its container, and nothing else refers to them now.
                let decisions = unsafe { std::slice::from_raw_parts_mut(first, values.len()) };
                // The outputs come in order, so the first line of a word clears it.
                let (bit, kept) = (1 << (line % 32), if output == 0 || line % 32 == 0 { 0 } else { u32::MAX });
                for (decision, value) in decisions.iter_mut().zip(values) {
                    *decision = *decision & kept | if *value != 0.0 { bit } else { 0 };
                }
            })?;
            first_line += group.lines.len();
        }
        Ok(())
    }
}
