//! Where the numbers of a template, or of a decay's simulation, come from.

use std::path::PathBuf;
use std::sync::Arc;

use hadrix_tables::Table;

use super::formula::Written;
use super::keys::Keys;
use super::{ModelBuilder, Observable, Place, Purpose};
use crate::Error;
use crate::events::Events;

#[derive(Clone, Debug)]
pub(super) enum Source {
    Contents(Vec<f64>),
    Files(Vec<PathBuf>),
    Table(Arc<Table>),
}

impl Source {
    pub fn paths(&self) -> &[PathBuf] {
        if let Self::Files(paths) = self { paths } else { &[] }
    }
}

/// The values along each axis of the rows that lie within them and pass the cut, and then their weights.
pub(super) fn rows_of(
    source: &Source,
    axes: Vec<Observable>,
    keys: &Keys,
    definitions: &[(String, Place, Written)],
    notes: &mut Vec<String>,
) -> Result<Vec<Vec<f64>>, Error> {
    let builder = ModelBuilder {
        observables: axes,
        definitions: definitions.to_vec(),
        keys: keys.clone(),
        ..ModelBuilder::default()
    };
    let model = builder.build("1")?;
    let table = match source {
        Source::Table(table) => table.clone(),
        _ => model.read_for(&[0], source.paths(), Purpose::Template, 0, None)?.into(),
    };
    notes.extend_from_slice(table.notes());
    let channel = &model.channels[0];
    channel.require_table(&table)?;
    let (events, _) = Events::select(channel, &table, &[], false)?;
    let mut columns: Vec<_> =
        events.columns()[..channel.observables.len()].iter().map(|column| column.to_vec()).collect();
    columns.push(events.contents(channel).map(|[weight, _]| weight).collect());
    Ok(columns)
}
