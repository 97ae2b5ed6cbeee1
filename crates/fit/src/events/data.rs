//! Which table each category takes its rows from.

use std::ptr;

use hadrix_tables::Table;

use super::{Events, Fate, Selected, Selection, Tally};
use crate::density::Density;
use crate::{Error, Model};

/// The tables of a fit. A `&Table` or a `&Selected` converts to one that all categories share.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Data<'a> {
    common: Option<&'a Table>,
    own: Vec<(String, &'a Table)>,
    /// Those of the tables that have lost rows already.
    selected: Vec<&'a Selected<'a>>,
}

impl<'a> From<&'a Table> for Data<'a> {
    fn from(table: &'a Table) -> Self {
        Self { common: Some(table), ..Self::default() }
    }
}

impl<'a> From<&'a Selected<'a>> for Data<'a> {
    fn from(rows: &'a Selected<'a>) -> Self {
        Self { selected: vec![rows], ..Self::from(&rows.table) }
    }
}

impl<'a> Data<'a> {
    /// Gives a category a table of its own. Its `when`, if it has one, still applies.
    pub fn with(mut self, category: impl Into<String>, table: impl Into<Self>) -> Self {
        let Self { common, own, selected } = table.into();
        self.own.extend(common.map(|table| (category.into(), table)).into_iter().chain(own));
        self.selected.extend(selected);
        self
    }

    /// The table of each of the model's channels.
    pub(crate) fn tables(&self, model: &Model) -> Result<Vec<&'a Table>, Error> {
        let mut own = vec![None; model.channels.len()];
        for (name, table) in &self.own {
            if own[model.category_index(name)?].replace(*table).is_some() {
                return Err(Error::Unsuitable(format!("the category `{name}` is given two tables")));
            }
        }
        let sharing = own.iter().filter(|table| table.is_none()).count();
        let table = |(channel, own): (&crate::model::Channel, Option<&'a Table>)| {
            let name = channel.name.as_deref().unwrap_or("fit");
            let help = format!("add a condition with `when`, or give it a file of its own as {name}=FILE");
            match (own, self.common) {
                (Some(own), _) => Ok(own),
                (None, Some(common)) if channel.when.is_some() || sharing == 1 => Ok(common),
                (None, Some(_)) => {
                    Err(channel.place.error(&format!("nothing says which rows are of `{name}`"), Some(&help)))
                }
                (None, None) => Err(Error::NoEvents(format!("`{name}` has no table"))),
            }
        };
        model.channels.iter().zip(own).map(table).collect()
    }

    fn selected(&self, table: &Table) -> Option<&'a Selected<'a>> {
        self.selected.iter().copied().find(|rows| ptr::eq(&rows.table, table))
    }

    /// The rows of its table that a channel has not kept.
    fn dropped(&self, model: &Model, channel: usize, table: &Table) -> Result<Tally, Error> {
        let Some(rows) = self.selected(table) else { return Ok(Tally::default()) };
        let tally = ptr::eq(rows.model, model).then(|| rows.dropped.channels[channel]).flatten();
        tally.ok_or_else(|| Error::Unsuitable("these rows were selected for another model or category".to_owned()))
    }

    /// Each channel's events, and what became of the rows of all tables. No row may be fitted twice.
    pub(crate) fn select_all(&self, model: &Model, densities: &[Density]) -> Result<(Vec<Events>, Selection), Error> {
        let tables = self.tables(model)?;
        let (mut all, mut merged) = (Vec::new(), Vec::<(&Table, Vec<Fate>)>::new());
        for ((channel, &table), density) in model.channels.iter().zip(&tables).zip(densities) {
            let dropped = self.dropped(model, all.len(), table)?;
            let (events, fates) =
                Events::select_after(dropped, channel, table, &density.conditions, model.channels.len() > 1)?;
            all.push(events);
            let Some((_, so_far)) = merged.iter_mut().find(|(other, _)| ptr::eq(*other, table)) else {
                merged.push((table, fates));
                continue;
            };
            if let Some(row) = (0..fates.len()).find(|&row| fates[row] == Fate::Fitted && so_far[row] == Fate::Fitted) {
                let has_row = |&other: &usize| {
                    let again = Events::select(&model.channels[other], table, &densities[other].conditions, true);
                    ptr::eq(tables[other], table) && again.is_ok_and(|(_, fates)| fates[row] == Fate::Fitted)
                };
                let [first, second] = [(0..all.len()).find(has_row).unwrap_or(0), all.len() - 1]
                    .map(|index| model.channels[index].name.as_deref().unwrap_or_default());
                let message =
                    format!("the categories `{first}` and `{second}` both have the row at {}", table.place(row));
                return Err(channel
                    .place
                    .error(&message, Some("an event that is fitted twice makes the errors too small")));
            }
            so_far.iter_mut().zip(fates).for_each(|(best, fate)| *best = fate.min(*best));
        }
        let dropped = merged.iter().filter_map(|(table, _)| self.selected(table)).map(|rows| rows.dropped.all);
        let kept: Tally = merged.iter().flat_map(|(_, fates)| fates.iter().copied()).collect();
        let selection = dropped.fold(kept, |all, more| all + more).of_all();
        if selection.events == 0 {
            let Selection { rows, uncategorised, cut, outside, .. } = selection;
            let reason = format!(
                "of {rows} rows, {uncategorised} are in no category, {cut} fail a cut and {outside} lie outside a range"
            );
            return Err(Error::NoEvents(reason));
        }
        Ok((all, selection))
    }
}
