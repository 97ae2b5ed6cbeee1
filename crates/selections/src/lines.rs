//! Checks a configuration against a catalog, and turns its lines into expression graphs.

use hadrix_expr::suggest::advice;
use hadrix_expr::{Graph, Node, Scope, Unit, Value};

use crate::catalog::EVENTS;
use crate::{Catalog, ColumnInfo, ColumnType, Config, ConfigError};

/// The lines on one container, or on events. They share a graph, so what they have in common is computed once.
#[derive(Debug)]
pub(crate) struct Group {
    /// The place in the catalog, or `None` for events.
    pub container: Option<usize>,
    /// Its columns are the container's, and its scalars the event's.
    pub graph: Graph,
    /// Each line's place in the configuration.
    pub lines: Vec<usize>,
    /// Each line's decision.
    pub outputs: Vec<Node>,
}

/// A configuration whose every name is known to a catalog.
#[derive(Debug)]
pub struct Lines {
    pub(crate) catalog: Catalog,
    pub(crate) config: Config,
    pub(crate) groups: Vec<Group>,
    event_columns_used: Vec<bool>,
    containers_used: Vec<bool>,
}

struct Variables<'a> {
    columns: &'a [ColumnInfo],
    event_columns: &'a [ColumnInfo],
    event_columns_used: &'a mut [bool],
}

impl Scope for Variables<'_> {
    fn variable(&mut self, graph: &mut Graph, name: &str) -> Option<Value> {
        let find = |columns: &[ColumnInfo]| columns.iter().position(|column| column.name == name);
        let (node, column) = if let Some(index) = find(self.columns) {
            (graph.column(index as u32), &self.columns[index])
        } else {
            let index = find(self.event_columns)?;
            self.event_columns_used[index] = true;
            (graph.scalar(index as u32), &self.event_columns[index])
        };
        Some(match (column.kind, column.unit.as_str()) {
            (ColumnType::Flag, _) => Value::boolean(graph.nonzero(node)),
            (_, "") => Value::real(node, Unit::NONE),
            (_, unit) => Value::real(node, Unit::parse(unit).unwrap_or(Unit::UNKNOWN)),
        })
    }

    fn names(&self) -> Vec<String> {
        self.columns.iter().chain(self.event_columns).map(|column| column.name.clone()).collect()
    }
}

impl Lines {
    /// # Errors
    /// At the first unknown container or variable, or other fault in an expression.
    pub fn compile(config: &Config, catalog: &Catalog) -> Result<Self, ConfigError> {
        let mut groups: Vec<Group> = Vec::new();
        let mut event_columns_used = vec![false; catalog.event_columns.len()];
        for (index, line) in config.lines.iter().enumerate() {
            let container = catalog.find(&line.on.value);
            if container.is_none() && line.on.value != EVENTS {
                let known = [EVENTS].into_iter().chain(catalog.containers.iter().map(|kind| kind.name.as_str()));
                let message = format!("there is no container called `{}`", line.on.value);
                let help = advice(&line.on.value, "containers", known);
                return Err(config.file.error(line.on.span.clone(), &message, help.as_deref()));
            }
            let at = groups.iter().position(|group| group.container == container).unwrap_or_else(|| {
                groups.push(Group { container, graph: Graph::new(), lines: Vec::new(), outputs: Vec::new() });
                groups.len() - 1
            });
            let mut variables = Variables {
                columns: container.map_or(&[], |container| &catalog.containers[container].columns),
                event_columns: &catalog.event_columns,
                event_columns_used: &mut event_columns_used,
            };
            let decision = hadrix_expr::parse(&line.select.value)
                .and_then(|syntax| groups[at].graph.lower_condition(&syntax, &mut variables))
                .map_err(|error| {
                    // A variable of another container is no typo.
                    let name = line
                        .select
                        .value
                        .get(error.span())
                        .filter(|name| !variables.names().iter().any(|known| known == name));
                    let owner = catalog
                        .containers
                        .iter()
                        .find(|kind| kind.columns.iter().any(|column| Some(&*column.name) == name));
                    let help = owner.map(|kind| format!("this is a variable of lines with on = \"{}\"", kind.name));
                    config.file.error_in(
                        &line.select,
                        error.span(),
                        &error.to_string(),
                        help.as_deref().or(error.help()),
                    )
                })?;
            groups[at].lines.push(index);
            groups[at].outputs.push(decision);
        }

        let mut containers_used = vec![false; catalog.containers.len()];
        let mut pending: Vec<usize> = groups.iter().filter_map(|group| group.container).collect();
        while let Some(index) = pending.pop() {
            if !std::mem::replace(&mut containers_used[index], true) {
                for part in &catalog.containers[index].views.parts_from {
                    let missing = format!("`{}` needs the container `{part}`", catalog.containers[index].name);
                    pending
                        .push(catalog.find(part).ok_or_else(|| ConfigError::whole_file(config.file.name(), missing))?);
                }
            }
        }
        Ok(Self { catalog: catalog.clone(), config: config.clone(), groups, event_columns_used, containers_used })
    }

    /// The lines' names, in the order of their IDs.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.config.lines.iter().map(|line| line.name.as_str())
    }

    /// Whether any line reads this one of [`Catalog::event_columns`].
    pub fn uses_event_column(&self, index: usize) -> bool {
        self.event_columns_used.get(index) == Some(&true)
    }

    /// Whether this one of [`Catalog::containers`] must be filled, for a line or for another container's parts.
    pub fn uses_container(&self, index: usize) -> bool {
        self.containers_used.get(index) == Some(&true)
    }

    /// Each line's place in the configuration, in the order of the device's table: group by group.
    pub(crate) fn table_order(&self) -> impl Iterator<Item = usize> {
        self.groups.iter().flat_map(|group| group.lines.iter().copied())
    }
}
