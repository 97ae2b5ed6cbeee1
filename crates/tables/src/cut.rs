//! A condition on the rows, in the expression language.

use std::sync::atomic::{AtomicBool, Ordering};

use hadrix_expr::{Ast, Graph, Program, Scope, Unit, UnitPolicy, Value};

use crate::text::abridged;
use crate::{Column, Error, Table};

#[derive(Debug)]
pub(crate) struct Cut {
    text: String,
    ast: Ast,
    pub names: Vec<String>,
    /// Each quoted text, and whether the data have had it.
    texts: Vec<(String, AtomicBool)>,
}

/// The batch's columns are those of [`Cut::names`].
struct Columns<'a>(&'a Table);

impl Scope for Columns<'_> {
    fn variable(&mut self, graph: &mut Graph, name: &str) -> Option<Value> {
        let index = self.0.names().position(|known| known == name)?;
        let node = graph.column(index as u32);
        Some(match self.0.columns[index].1 {
            Column::Booleans(_) => Value::boolean(node),
            Column::Text(_) => Value::text(node, 0),
            _ => Value::real(node, Unit::UNKNOWN),
        })
    }

    fn names(&self) -> Vec<String> {
        self.0.names().map(String::from).collect()
    }

    fn dictionary(&self, _: u32) -> &[String] {
        self.0.dictionary()
    }

    fn unit_policy(&self) -> UnitPolicy {
        UnitPolicy::Declared
    }

    fn nan_is_unequal(&self) -> bool {
        false
    }
}

fn explain(text: &str, error: &hadrix_expr::Error) -> Error {
    let at = text[..error.span().start].chars().count() + 1;
    let help = error.help().map(|help| format!("; {help}")).unwrap_or_default();
    Error::Cut { cut: abridged(text), problem: format!("at character {at}: {error}{help}") }
}

impl Cut {
    pub fn parse(text: &str) -> Result<Self, Error> {
        let ast = hadrix_expr::parse(text).map_err(|error| explain(text, &error))?;
        let mut names: Vec<String> = ast.variables().into_iter().map(|(name, _)| name.to_owned()).collect();
        names.sort_unstable();
        names.dedup();
        let texts = ast.texts().map(|text| (text.to_owned(), false.into())).collect();
        Ok(Self { text: text.to_owned(), ast, names, texts })
    }

    pub fn compared_with_text(&self) -> Vec<&str> {
        self.ast.compared_with_text()
    }

    /// Which rows of a batch with just the columns of [`names`](Self::names) pass.
    pub fn test(&self, mut batch: Table) -> Result<Vec<bool>, Error> {
        let refuse = |problem| Error::Cut { cut: abridged(&self.text), problem };
        for (text, is_seen) in &self.texts {
            let known = batch.dictionary.len();
            is_seen.fetch_or((batch.code_of(text) as usize) < known, Ordering::Relaxed);
        }
        if let Some(field) = batch.fields().find(|field| field.is_list) {
            let name = abridged(&field.name);
            return Err(refuse(format!(
                "`{name}` has a list in each row; use an item, as in {name}[0], or len({name})"
            )));
        }
        let mut graph = Graph::new();
        let holds =
            graph.lower_condition(&self.ast, &mut Columns(&batch)).map_err(|error| explain(&self.text, &error))?;
        let numbers = |(_, column): (_, Column)| match column {
            Column::Numbers(numbers) => numbers,
            other => other.words(crate::Type::Text).into_iter().map(|word| word as f64).collect(),
        };
        let columns: Vec<Vec<f64>> = batch.columns.into_iter().map(numbers).collect();
        let columns: Vec<_> = columns.iter().map(|values| hadrix_expr::Column::F64(values)).collect();
        let (program, mut keep) = (Program::compile(&graph, &[holds]), Vec::with_capacity(batch.rows));
        let sink = |_, _, block: &[f64]| keep.extend(block.iter().map(|&value| value == 1.0));
        program.run(&mut program.workspace(), batch.rows, &columns, &[], sink).map_err(|it| refuse(it.to_string()))?;
        Ok(keep)
    }

    /// A note for each text that no row had, which is often a typo.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        let unseen = self.texts.iter().filter(|(_, is_seen)| !is_seen.load(Ordering::Relaxed));
        unseen.map(|(text, _)| format!("no row has the text '{}' that the cut compares with", abridged(text)))
    }
}
