//! Turns the expressions of the lines on one container into nodes, and points at what is wrong with them.

use std::collections::HashMap;

use hadrix_expr::suggest::advice;
use hadrix_expr::{Error, ErrorKind, Graph, Node, Scope, Value};

use crate::config::{Formula, LineConfig};
use crate::names::Names;
use crate::{Catalog, Config, ConfigError};

pub(crate) struct Lowerer<'a> {
    config: &'a Config,
    catalog: &'a Catalog,
    pub graph: Graph,
    names: Names<'a>,
    /// The definitions that the lines so far have needed. Each is lowered once.
    defined: HashMap<&'a str, Value>,
}

impl<'a> Lowerer<'a> {
    pub fn new(config: &'a Config, catalog: &'a Catalog, container: Option<usize>) -> Result<Self, ConfigError> {
        let (mut graph, kind) = (Graph::new(), container.map(|index| &catalog.containers[index]));
        let names = Names::new(&mut graph, catalog, kind).map_err(|(derived, error)| {
            let container = kind.map_or("", |kind| &kind.name);
            let message = format!("the catalog's `{}` of `{container}` is at fault: {error}", derived.signature());
            ConfigError::whole_file(config.file.name(), message)
        })?;
        Ok(Self { config, catalog, graph, names, defined: HashMap::new() })
    }

    /// The line's decision.
    pub fn decision(&mut self, line: &LineConfig) -> Result<Node, ConfigError> {
        self.define_for(line, &line.select)?;
        let decision = self.graph.lower_condition(&line.select.ast, &mut self.names.scope(&self.defined));
        decision.map_err(|error| self.locate(&line.select, &error, &error.to_string()))
    }

    fn define_for(&mut self, line: &LineConfig, formula: &Formula) -> Result<(), ConfigError> {
        for (name, formula) in self.config.definitions.needed_by(formula, |name| self.defined.contains_key(name)) {
            let value = self.graph.lower(&formula.ast, &mut self.names.scope(&self.defined)).map_err(|error| {
                let message = format!("{error}, where the line `{}` uses `{name}` on {}", line.name, line.on.value);
                self.locate(formula, &error, &message)
            })?;
            self.defined.insert(name, value);
        }
        Ok(())
    }

    fn locate(&self, formula: &Formula, error: &Error, message: &str) -> ConfigError {
        let name = formula.text.value.get(error.span()).filter(|_| error.kind() == ErrorKind::Name);
        let help = name.and_then(|name| self.advice_on(name.trim_matches('`')));
        self.config.file.error_in(&formula.text, error.span(), message, help.as_deref().or(error.help()))
    }

    /// Advice that takes more than the names at hand: those of other containers, and the definitions not yet used.
    fn advice_on(&self, name: &str) -> Option<String> {
        let scope = self.names.scope(&self.defined);
        let at_hand = [scope.names(), scope.functions()].concat();
        if at_hand.iter().any(|known| known == name) {
            return None;
        }
        let owner = self.catalog.containers.iter().find(|kind| kind.names().any(|known| known == name));
        if let Some(kind) = owner {
            return Some(format!("this belongs to lines with on = \"{}\"", kind.name));
        }
        let definitions = self.config.definitions.entries.iter().map(|(name, _)| name);
        let meant = hadrix_expr::suggest::nearest(name, at_hand.iter().chain(definitions).map(String::as_str))?;
        self.config.definitions.contains(meant).then(|| hadrix_expr::suggest::did_you_mean(meant))
    }
}

/// Refuses a name that no container has, also in a definition that no line uses.
pub(crate) fn check_definitions(config: &Config, catalog: &Catalog) -> Result<(), ConfigError> {
    let constants = catalog.constants.iter().map(|constant| constant.name.as_str());
    let offered: Vec<&str> = (catalog.containers.iter().flat_map(|kind| kind.names()))
        .chain(catalog.event_columns.iter().map(|column| column.name.as_str()))
        .chain(constants)
        .collect();
    let definitions = &config.definitions;
    for (_, formula) in &definitions.entries {
        let mut variables = formula.ast.variables().into_iter();
        if let Some((name, span)) = variables.find(|(name, _)| !definitions.contains(name) && !offered.contains(name)) {
            let known = definitions.entries.iter().map(|(name, _)| name.as_str()).chain(offered);
            let help = advice(name, "names", known);
            return Err(config.file.error_in(&formula.text, span, &format!("unknown name `{name}`"), help.as_deref()));
        }
    }
    Ok(())
}
