//! What the names in a line mean, on one container.

use std::collections::HashMap;

use hadrix_expr::syntax::Call;
use hadrix_expr::{Ast, Error, ErrorKind, Graph, Node, Scope, Value};

use crate::catalog::unit;
use crate::{Catalog, ColumnInfo, ColumnType, ContainerKind, Derived};

/// Bounds what calls can grow into, and so the time of compiling and of running.
const MAX_OPERATIONS: usize = 1 << 19;

/// The names that the catalog offers, as nodes of one graph. Its columns are the container's, and its scalars the
/// event's.
pub(crate) struct Names<'a> {
    /// A later one hides an earlier one of its name.
    variables: Vec<(&'a str, Value)>,
    functions: Vec<(&'a Derived, Ast)>,
}

fn stored(graph: &mut Graph, node: Node, column: &ColumnInfo) -> Value {
    match column.kind {
        ColumnType::Flag => Value::boolean(graph.nonzero(node)),
        _ => Value::real(node, unit(&column.unit)),
    }
}

impl<'a> Names<'a> {
    /// Fails with the first of the container's derived variables and functions whose text is at fault.
    pub fn new(
        graph: &mut Graph,
        catalog: &'a Catalog,
        container: Option<&'a ContainerKind>,
    ) -> Result<Self, (&'a Derived, Error)> {
        let mut names = Self { variables: Vec::new(), functions: Vec::new() };
        for constant in &catalog.constants {
            names.variables.push((&constant.name, Value::real(graph.constant(constant.value), unit(&constant.unit))));
        }
        for (column, index) in catalog.event_columns.iter().zip(0..) {
            let node = graph.scalar(index);
            names.variables.push((&column.name, stored(graph, node, column)));
        }
        let Some(container) = container else { return Ok(names) };
        for (column, index) in container.columns.iter().zip(0..) {
            let node = graph.column(index);
            names.variables.push((&column.name, stored(graph, node, column)));
        }
        for derived in &container.derived {
            names.derive(graph, derived).map_err(|error| (derived, error))?;
        }
        Ok(names)
    }

    fn derive(&mut self, graph: &mut Graph, derived: &'a Derived) -> Result<(), Error> {
        let ast = hadrix_expr::parse(&derived.text)?;
        // A function is tried once here, so that a fault in its text is not blamed on a line.
        let arguments = vec![graph.constant(1.0); derived.parameters.len()];
        let value = self.scope(&HashMap::new()).expand(graph, derived, &ast, &arguments)?;
        if derived.parameters.is_empty() {
            self.variables.push((&derived.name, value));
        } else {
            self.functions.push((derived, ast));
        }
        Ok(())
    }

    /// The variable `name` as a number, which is 1 or 0 for a condition.
    pub fn node(&self, graph: &mut Graph, name: &str) -> Option<Node> {
        let value = self.scope(&HashMap::new()).variable(graph, name)?;
        value.as_real().or(value.as_boolean())
    }

    /// These names, and the `own` ones, which hide them.
    pub fn scope<'s>(&'s self, own: &'s HashMap<&'s str, Value>) -> NameScope<'s> {
        NameScope { own, variables: &self.variables, functions: &self.functions }
    }
}

pub(crate) struct NameScope<'a> {
    own: &'a HashMap<&'a str, Value>,
    variables: &'a [(&'a str, Value)],
    functions: &'a [(&'a Derived, Ast)],
}

impl NameScope<'_> {
    /// The value of a catalog's text. It sees its parameters in place of the `own` names.
    fn expand(&self, graph: &mut Graph, derived: &Derived, ast: &Ast, arguments: &[Node]) -> Result<Value, Error> {
        let parameters = derived.parameters.iter().zip(arguments);
        let own = parameters.map(|((name, of), &node)| (name.as_str(), Value::real(node, unit(of).base()))).collect();
        let mut scope = NameScope { own: &own, ..*self };
        Ok(match &derived.unit {
            Some(of) => Value::real(graph.lower_real_in(ast, &mut scope, unit(of))?, unit(of).base()),
            None => Value::boolean(graph.lower_condition(ast, &mut scope)?),
        })
    }
}

impl Scope for NameScope<'_> {
    fn variable(&mut self, _: &mut Graph, name: &str) -> Option<Value> {
        let offered = || self.variables.iter().rfind(|(known, _)| *known == name).map(|(_, value)| value);
        self.own.get(name).or_else(offered).copied()
    }

    fn names(&self) -> Vec<String> {
        let mut own: Vec<&str> = self.own.keys().copied().collect();
        own.sort_unstable();
        own.into_iter().chain(self.variables.iter().rev().map(|(name, _)| *name)).map(String::from).collect()
    }

    fn call(&mut self, graph: &mut Graph, call: &Call) -> Result<Option<Value>, Error> {
        let Some(at) = self.functions.iter().rposition(|(function, _)| function.name == call.name) else {
            return Ok(None);
        };
        let (function, ast) = &self.functions[at];
        let error = |kind, message: String| Error::new(kind, call.name_span.clone(), message);
        let (wanted, given) = (function.parameters.len(), call.arguments.len());
        if wanted != given {
            let plural = if wanted == 1 { "" } else { "s" };
            let message = format!("`{}` takes {wanted} argument{plural}, not {given}", call.name);
            return Err(error(ErrorKind::Argument, message).with_help(format!("write `{}`", function.signature())));
        }
        if graph.node_count() > MAX_OPERATIONS {
            let message = format!("the lines on this container take more than {MAX_OPERATIONS} operations");
            return Err(error(ErrorKind::Limit, message));
        }
        let arguments = call.arguments.iter().zip(&function.parameters);
        let arguments = arguments.map(|(argument, (_, of))| graph.lower_real_in(argument, self, unit(of)));
        let arguments = arguments.collect::<Result<Vec<_>, _>>()?;
        let earlier = NameScope { functions: &self.functions[..at], ..*self };
        // The places in the function's own text mean nothing in the line's.
        let value = earlier.expand(graph, function, ast, &arguments);
        value.map(Some).map_err(|inner| error(inner.kind(), format!("in `{}`: {inner}", function.signature())))
    }

    fn functions(&self) -> Vec<String> {
        self.functions.iter().map(|(function, _)| function.name.clone()).collect()
    }

    fn nan_is_unequal(&self) -> bool {
        false
    }
}
