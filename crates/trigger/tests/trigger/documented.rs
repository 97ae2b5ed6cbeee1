//! The manual's tables are those of the code.

use std::collections::BTreeSet;

use hadrix_selections::{ColumnInfo, ColumnType, Config, Lines};
use hadrix_trigger::{DEFAULT_CONFIG, catalog};

const MANUAL: &str = include_str!("../../../../docs/lines.md");

/// The rows of the table whose heading starts so.
fn table(heading: &str) -> impl Iterator<Item = Vec<&'static str>> {
    let rows = MANUAL.lines().skip_while(move |line| !line.starts_with(heading)).skip(2);
    rows.take_while(|row| !row.is_empty()).map(|row| row.trim_matches('|').split('|').map(str::trim).collect())
}

fn quoted(cell: &str) -> impl Iterator<Item = &str> {
    cell.split('`').skip(1).step_by(2)
}

#[test]
fn table_of_variables_is_the_catalog() {
    let catalog = catalog(&Config::parse(DEFAULT_CONFIG, "default.toml").unwrap(), &[]).unwrap();
    let mut offered = BTreeSet::new();
    let stored = |on: &str, it: &ColumnInfo| {
        [on, &it.name, if it.kind == ColumnType::Flag { "condition" } else { &it.unit }, &it.meaning].map(String::from)
    };
    offered.extend(catalog.event_columns.iter().map(|column| stored("events", column)));
    for kind in &catalog.containers {
        offered.extend(kind.columns.iter().map(|column| stored(&kind.name, column)));
        for it in &kind.derived {
            let unit = it.unit.as_deref().unwrap_or("condition");
            offered.insert([&kind.name, &it.signature(), unit, &it.meaning].map(String::from));
        }
    }
    for it in &catalog.constants {
        offered.insert(["", &it.name, &it.unit, &format!("{}: {}", it.meaning, it.value)].map(String::from));
    }

    let mut listed: BTreeSet<[String; 4]> = BTreeSet::new();
    for row in table("| Of | Variable") {
        let [of, name, unit, meaning] = row[..] else { panic!("{row:?} has not four cells") };
        let containers: &[&str] = match of {
            "Event" => &["events"],
            "VELO track" => &["velo_tracks"],
            "VELO-UT or long track" => &["velo_ut_tracks", "long_tracks"],
            "Long track" => &["long_tracks"],
            "Vertex" => &["vertices"],
            "Constant" => &[""],
            other => panic!("`{other}` is nothing that has variables"),
        };
        for (on, name) in containers.iter().flat_map(|on| quoted(name).map(move |name| (*on, name))) {
            let Some(number) = name.strip_prefix("NAME_") else {
                listed.insert([on, name, unit, meaning].map(String::from));
                continue;
            };
            for [_, name, unit, _] in listed.clone().into_iter().filter(|[on, ..]| on == "long_tracks") {
                listed.insert([on.to_owned(), format!("{name}_{number}"), unit, format!("`{name}` of track {number}")]);
            }
        }
    }
    let (missing, stale): (Vec<_>, Vec<_>) =
        (offered.difference(&listed).collect(), listed.difference(&offered).collect());
    assert!(missing.is_empty() && stale.is_empty(), "docs/lines.md lacks {missing:#?}\nand should not have {stale:#?}");
}

#[test]
fn table_of_standard_lines_names_each_in_order() {
    let config = Config::parse(DEFAULT_CONFIG, "default.toml").unwrap();
    let lines = Lines::compile(&config, &catalog(&config, &[]).unwrap()).unwrap();
    let listed: Vec<&str> = table("| Line | On").flat_map(|row| quoted(row[0])).collect();
    assert_eq!(listed, lines.names().collect::<Vec<_>>());
}

#[test]
fn each_example_of_a_configuration_compiles() {
    let blocks = MANUAL.split("```toml").skip(1).map(|rest| rest.split("```").next().unwrap());
    let configurations: Vec<&str> = blocks.filter(|block| block.contains("[lines.")).collect();
    assert!(configurations.len() >= 2);
    for text in configurations {
        let config = Config::parse(text, "the manual").unwrap();
        Lines::compile(&config, &catalog(&config, &[]).unwrap()).unwrap_or_else(|error| panic!("{error}"));
    }
}
