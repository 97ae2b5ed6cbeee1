//! Checks a configuration against a catalog, and turns its lines into expression graphs.

use hadrix_expr::suggest::advice;
use hadrix_expr::{Graph, Input, Node};

use crate::catalog::EVENTS;
use crate::config::LineConfig;
use crate::lower::{Lowerer, check_definitions};
use crate::{Catalog, Config, ConfigError};

/// The lines on one container, or on events. They share a graph, so what they have in common is computed once.
#[derive(Debug, Default)]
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

/// The place in the catalog of the container that a line is on, or `None` for events.
fn container_of(config: &Config, catalog: &Catalog, line: &LineConfig) -> Result<Option<usize>, ConfigError> {
    let container = catalog.find(&line.on.value);
    if container.is_none() && line.on.value != EVENTS {
        let known = [EVENTS].into_iter().chain(catalog.containers.iter().map(|kind| kind.name.as_str()));
        let message = format!("there is no container called `{}`", line.on.value);
        let help = advice(&line.on.value, "containers", known);
        return Err(config.file.error(line.on.span.clone(), &message, help.as_deref()));
    }
    Ok(container)
}

/// The groups, in the order of their first lines.
fn groups(config: &Config, catalog: &Catalog) -> Result<Vec<Group>, ConfigError> {
    let mut groups: Vec<(Group, Lowerer<'_>)> = Vec::new();
    for (index, line) in config.lines.iter().enumerate() {
        let container = container_of(config, catalog, line)?;
        let at = groups.iter().position(|(group, _)| group.container == container).unwrap_or(groups.len());
        if at == groups.len() {
            groups.push((Group { container, ..Group::default() }, Lowerer::new(config, catalog, container)?));
        }
        let (group, lowerer) = &mut groups[at];
        group.lines.push(index);
        group.outputs.push(lowerer.decision(line)?);
    }
    Ok(groups.into_iter().map(|(group, lowerer)| Group { graph: lowerer.graph, ..group }).collect())
}

impl Lines {
    /// # Errors
    /// At the first unknown container or variable, or other fault in an expression.
    pub fn compile(config: &Config, catalog: &Catalog) -> Result<Self, ConfigError> {
        let groups = groups(config, catalog)?;
        check_definitions(config, catalog)?;

        let mut event_columns_used = vec![false; catalog.event_columns.len()];
        for input in groups.iter().flat_map(|group| group.graph.inputs(&group.outputs)) {
            if let Input::Scalar(index) = input {
                event_columns_used[index as usize] = true;
            }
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

    /// What they were checked against.
    pub fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    /// The lines' names, in the order of their IDs.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.config.lines.iter().map(|line| line.name.as_str())
    }

    /// The routing bits that the line at this place in the configuration sets when it fires, as the first-level
    /// trigger's word.
    pub fn routing_bits(&self, line: usize) -> u32 {
        self.config.lines.get(line).map_or(0, |line| line.routing_bits)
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
