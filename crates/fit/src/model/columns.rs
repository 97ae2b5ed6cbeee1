//! Which columns of the data a model needs, and for what.

use std::collections::HashSet;

use hadrix_expr::syntax::Syntax;
use hadrix_expr::{Ast, Comparison, suggest};
use hadrix_tables::{Column, Table};

use super::{CATEGORY_COLUMN, Channel, Formula, Place};
use crate::Error;

/// A use of a column of the data.
pub(crate) struct ColumnUse<'a> {
    pub name: &'a str,
    pub place: Place,
}

fn names_outside_isnan(ast: &Ast) -> impl Iterator<Item = &str> {
    let is_isnan = |part: &&Ast| matches!(part.syntax(), Syntax::Call(call) if call.name == "isnan");
    let skipped: Vec<_> = ast.parts().filter(is_isnan).map(Ast::span).collect();
    ast.parts().filter_map(move |part| match part.syntax() {
        Syntax::Name(name) if !skipped.iter().any(|call| call.contains(&part.span().start)) => Some(name.as_str()),
        _ => None,
    })
}

impl Channel {
    pub(crate) fn require_table(&self, table: &Table) -> Result<(), Error> {
        let names: Vec<String> = table.names().map(String::from).collect();
        self.require_columns("the table", |name| table.column(name).is_some(), &names)?;
        let is_list = |found: &ColumnUse<'_>| matches!(table.column(found.name), Some(Column::Lists { .. }));
        self.column_uses().into_iter().find(is_list).map_or(Ok(()), |ColumnUse { name, place }| {
            let help = format!("use an item, as in {name}[0], or len({name})");
            Err(place.error(&format!("the column `{name}` has a list in each row"), Some(&help)))
        })
    }

    /// Every quoted text in its formulas.
    pub(crate) fn texts(&self) -> impl Iterator<Item = &str> {
        self.formulas_in_use().into_iter().flat_map(|(formula, _)| formula.ast.texts())
    }

    /// The first use of each column that a fit needs.
    pub(crate) fn column_uses(&self) -> Vec<ColumnUse<'_>> {
        let declared: HashSet<&str> = self.declared_names().collect();
        let plain = self.observables.iter().zip(&self.sources).filter(|(_, source)| source.is_none());
        let mut uses: Vec<_> = plain
            .map(|(observable, _)| ColumnUse { name: &observable.name, place: observable.place.clone() })
            .collect();
        let mut seen: HashSet<&str> = uses.iter().map(|found| found.name).collect();
        for (formula, computes) in self.formulas_in_use() {
            for (name, span) in formula.ast.variables() {
                if (computes == Some(name) || !declared.contains(name)) && seen.insert(name) {
                    uses.push(ColumnUse { name, place: formula.place(span) });
                }
            }
        }
        uses
    }

    /// The observables that the cut or the category tests, by name or through all that they are computed from.
    pub(crate) fn observables_in_cut(&self) -> Vec<&str> {
        let tested = self.when.iter().chain(&self.cut).flat_map(|cut| self.inputs_of(cut)).collect();
        let is_tested = |source: &Formula| self.inputs_of(source).is_subset(&tested);
        let named = self.observables.iter().map(|observable| observable.name.as_str()).zip(&self.sources);
        named
            .filter(|(name, source)| tested.contains(name) || source.as_ref().is_some_and(is_tested))
            .map(|(name, _)| name)
            .collect()
    }

    fn is_observable(&self, name: &str) -> bool {
        self.observables.iter().any(|observable| observable.name == name)
    }

    /// The observables and the columns that `formula` uses, directly or through definitions. `isnan(x)` is no use.
    fn inputs_of<'a>(&'a self, formula: &'a Formula) -> HashSet<&'a str> {
        let formulas = self.definitions.needed_by([formula]).into_iter().map(|(_, formula)| formula).chain([formula]);
        let mut names: HashSet<_> = formulas.flat_map(|formula| names_outside_isnan(&formula.ast)).collect();
        for name in self.declared_names().filter(|name| !self.is_observable(name)) {
            names.remove(name);
        }
        names
    }

    /// The formulas that a fit evaluates, each with the observable that it computes.
    pub(super) fn formulas_in_use(&self) -> Vec<(&Formula, Option<&str>)> {
        let computed: HashSet<&str> = self.definitions.computed().collect();
        let for_rows = self.definitions.with_observables(self.observable_names(), self.row_formulas()).into_iter();
        let mut formulas: Vec<_> = for_rows.map(|(name, formula)| (formula, computed.get(name).copied())).collect();
        formulas.extend(self.row_formulas().chain(self.formulas()).map(|formula| (formula, None)));
        formulas.extend(self.definitions.needed_by(self.formulas()).into_iter().map(|(_, formula)| (formula, None)));
        formulas
    }

    /// The columns that a fit needs, if `source` has them all.
    pub(super) fn require_columns(
        &self,
        source: &str,
        has: impl Fn(&str) -> bool,
        names: &[String],
    ) -> Result<Vec<&str>, Error> {
        let uses = self.column_uses();
        let Some(ColumnUse { name, place }) = uses.iter().find(|found| !has(found.name)) else {
            return Ok(uses.iter().map(|found| found.name).collect());
        };
        let columns = names.iter().map(String::as_str);
        let is_observable = self.is_observable(name);
        let declared = self.declared_names().filter(|_| !is_observable);
        let generated = self.clone().for_generated();
        let looks_generated = names.iter().all(|name| self.is_observable(name) || name == CATEGORY_COLUMN)
            && generated.column_uses().iter().all(|it| has(it.name));
        let help = match suggest::nearest(name, columns.clone().chain(declared)) {
            _ if looks_generated => Some("for a table that `hadrix generate` wrote, add --generated".to_owned()),
            Some(meant) => Some(suggest::did_you_mean(meant)),
            None if self.is_equated_with_a_name(name) => Some(format!("if this is text, write '{name}'")),
            None => suggest::choices("columns", columns),
        };
        let message = match is_observable {
            true => format!("{source} has no column `{name}`"),
            false => format!("`{name}` is not declared in the model, and {source} has no column of that name"),
        };
        Err(place.error(&message, help.as_deref()))
    }

    /// Each comparison in use: its first side, and the others with their operators.
    fn comparisons(&self) -> impl Iterator<Item = (&Ast, &[(Comparison, Ast)])> {
        let parts = self.formulas_in_use().into_iter().flat_map(|(formula, _)| formula.ast.parts());
        parts.filter_map(|part| match part.syntax() {
            Syntax::Compare(first, rest) => Some((&**first, &rest[..])),
            _ => None,
        })
    }

    /// Whether `name` stands where `GG` does in `kind == GG`.
    fn is_equated_with_a_name(&self, name: &str) -> bool {
        self.comparisons().any(|(first, rest)| match rest {
            [(Comparison::Equal | Comparison::NotEqual, second)] => {
                matches!((first.syntax(), second.syntax()), (Syntax::Name(_), Syntax::Name(other)) if other == name)
            }
            _ => false,
        })
    }

    /// The names that stand beside quoted text in a comparison. An observable is a number all the same.
    pub(super) fn compared_with_text(&self) -> Vec<&str> {
        let mut names: Vec<_> =
            self.formulas_in_use().into_iter().flat_map(|it| it.0.ast.compared_with_text()).collect();
        let plain = self.observables.iter().zip(&self.sources).filter(|(_, source)| source.is_none());
        names.retain(|name| plain.clone().all(|(observable, _)| observable.name != *name));
        names
    }
}
