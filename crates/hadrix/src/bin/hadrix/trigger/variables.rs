//! `hadrix trigger --list-variables`.

use hadrix::plot::words::table;
use hadrix::selections::{Catalog, ColumnInfo, ColumnType, ContainerKind};
use serde_json::{Map, Value, json};

use crate::outcome::Outcome;

#[derive(PartialEq)]
struct Variable<'a> {
    name: String,
    /// `None` for a condition.
    unit: Option<&'a str>,
    meaning: &'a str,
}

fn stored(column: &ColumnInfo) -> Variable<'_> {
    let unit = (column.kind != ColumnType::Flag).then_some(column.unit.as_str());
    Variable { name: column.name.clone(), unit, meaning: &column.meaning }
}

fn variables(kind: &ContainerKind) -> Vec<Variable<'_>> {
    let derived =
        kind.derived.iter().map(|it| Variable { name: it.signature(), unit: it.unit.as_deref(), meaning: &it.meaning });
    derived.chain(kind.columns.iter().map(stored)).collect()
}

pub fn list(catalog: &Catalog) -> Outcome {
    let mut all = vec![("events", catalog.event_columns.iter().map(stored).collect::<Vec<_>>())];
    all.extend(catalog.containers.iter().map(|kind| (kind.name.as_str(), variables(kind))));

    let (mut text, mut containers) = (String::new(), Map::new());
    for (place, (name, own)) in all.iter().enumerate() {
        let rows = own.iter().map(|it| [&it.name, it.unit.unwrap_or("condition"), it.meaning].map(String::from));
        let listed = || table(["Variable", "Unit", "Meaning"], 3, rows);
        text += &match all[..place].iter().find(|(_, other)| other == own) {
            Some((other, _)) => format!("Lines on {name} have the same variables as those on {other}.\n\n"),
            None if place == 0 => format!("Every line, on {name} or on a container:\n\n{}\n", listed()),
            None => format!("Lines on {name}:\n\n{}\n", listed()),
        };
        let described = own.iter().map(|it| {
            let kind = if it.unit.is_some() { "number" } else { "condition" };
            (it.name.clone(), json!({ "type": kind, "unit": it.unit.unwrap_or_default(), "meaning": it.meaning }))
        });
        containers.insert((*name).to_owned(), Value::Object(described.collect()));
    }

    let constants = &catalog.constants;
    let rows = constants.iter().map(|it| [it.name.clone(), format!("{} {}", it.value, it.unit), it.meaning.clone()]);
    text += &table(["Constant", "Value", "Meaning"], 3, rows);
    let constants: Map<String, Value> = (constants.iter())
        .map(|it| (it.name.clone(), json!({ "value": it.value, "unit": it.unit, "meaning": it.meaning })))
        .collect();
    Outcome { text, json: json!({ "variables": containers, "constants": constants }), caveat: false }
}
