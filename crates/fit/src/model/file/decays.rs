//! Reads and writes a decay.

use std::path::Path;

use hadrix_config::{Entry, File};

use super::write::{self, Pairs, formula, inline, list, number, numbers, pairs, quoted, section};
use super::{choice, entries, keys, optional, paths, place_of, required, written};
use crate::Error;
use crate::dalitz::{Component, Convention, Decay, Frame, LineShape};
use crate::model::formula::Written;
use crate::model::source::Source;

const CONVENTIONS: [(&str, Convention); 2] = [("published", Convention::Published), ("goofit", Convention::GooFit)];
const FRAMES: [(&str, Frame); 2] = [("resonance", Frame::Resonance), ("parent", Frame::Parent)];
const DECAY_KEYS: [&str; 16] = [
    "parent",
    "daughters",
    "observables",
    "radius",
    "parent_radius",
    "convention",
    "frame",
    "identical",
    "square",
    "polar",
    "coherent",
    "efficiency",
    "veto",
    "grid",
    "simulation",
    "components",
];
const COMPONENT_KEYS: [&str; 10] =
    ["shape", "pair", "spin", "coefficient", "cp", "values", "knots", "polar", "normalised_barriers", "symmetrise"];

/// Such as 12, with or without quotes.
fn daughters(entry: &Entry<'_>) -> Result<u32, Error> {
    let quoted = entry.text().ok().and_then(|text| text.value.parse().ok());
    let given = quoted.or_else(|| entry.whole(0..=123).ok());
    given.ok_or_else(|| entry.error(&format!("`{}` must name daughters, as 12 does", entry.key()), None).into())
}

fn exactly<T, const N: usize>(entry: &Entry<'_>, items: Vec<T>, what: &str) -> Result<[T; N], Error> {
    items.try_into().map_err(|_| entry.error(&format!("`{}` must be {what}", entry.key()), None).into())
}

fn component(file: &File, entry: &Entry<'_>) -> Result<Component, Error> {
    let (table, shapes) = (entry.table()?, LineShape::ALL.map(|shape| (shape.name(), shape)));
    let shape = choice(&required(file, entry, "shape", "\"breit_wigner\"")?, "shapes", &shapes)?;
    let own: Vec<&str> =
        shape.parameters().iter().map(|key| key.0).chain(shape.has_spin().then_some("radius")).collect();
    table.check_keys(&[&COMPONENT_KEYS[..], &own].concat())?;
    let complex = |entry: &Entry<'_>, parts: Vec<_>| -> Result<[Written; 2], Error> {
        Ok(exactly(entry, parts, "made of pairs of numbers or formulas")?.map(|text| Written::in_file(file, text)))
    };
    let one = |entry: &Entry<'_>| complex(entry, entry.expressions()?);
    let many = |entry: &Entry<'_>| entry.expression_rows()?.into_iter().map(|row| complex(entry, row)).collect();
    let parameter = |entry: Entry<'_>| Ok((entry.key().to_owned(), written(file, &entry)?));
    Ok(Component {
        pair: optional(&table, "pair", daughters)?,
        spin: optional(&table, "spin", |it| it.whole(0..=1000))?,
        parameters: own.iter().filter_map(|key| table.get(key)).map(parameter).collect::<Result<_, Error>>()?,
        coefficient: optional(&table, "coefficient", one)?,
        cp: optional(&table, "cp", one)?,
        values: optional::<_, Error>(&table, "values", many)?.unwrap_or_default(),
        knots: optional(&table, "knots", |it| it.numbers())?.unwrap_or_default(),
        polar: optional(&table, "polar", |it| it.boolean())?,
        normalised_barriers: optional(&table, "normalised_barriers", |it| it.boolean())?.unwrap_or(true),
        symmetrise: optional(&table, "symmetrise", |it| it.boolean())?.unwrap_or(false),
        place: place_of(file, entry),
        ..Component::new(entry.key(), shape)
    })
}

pub(super) fn read(file: &File, entry: &Entry<'_>) -> Result<Decay, Error> {
    let table = entry.table()?;
    table.check_keys(&DECAY_KEYS)?;
    let masses = required(file, entry, "daughters", "[0.49761, 0.13957, 0.13957]")?;
    let parent = required(file, entry, "parent", "1.86484")?.number()?;
    let mut decay = Decay::new(entry.key(), parent, exactly(&masses, masses.numbers()?, "three masses")?);
    if let Some(names) = table.get("observables") {
        decay.observables = exactly(&names, names.texts()?, "two names")?.map(|name| name.value);
    }
    if let Some(simulation) = table.get("simulation") {
        simulation.table()?.check_keys(&["file", "cut", "weight"])?;
        decay.simulation = Some(Source::Files(paths(file, &required(file, &simulation, "file", "\"flat.root\"")?)?));
        decay.keys = keys(file, &simulation.table()?)?;
    }
    let cells = |entry: &Entry<'_>| {
        let counts = entry.numbers()?.into_iter().map(|count| if count.fract() == 0.0 { count as usize } else { 0 });
        exactly(entry, counts.collect(), "two numbers of cells")
    };
    let radius = |key| optional(&table, key, |it| it.number());
    Ok(Decay {
        radii: [radius("radius")?, radius("parent_radius")?],
        convention: optional(&table, "convention", |it| choice(it, "conventions", &CONVENTIONS))?.unwrap_or_default(),
        frame: optional(&table, "frame", |it| choice(it, "frames", &FRAMES))?.unwrap_or_default(),
        identical: optional(&table, "identical", daughters)?,
        square: optional(&table, "square", daughters)?.unwrap_or(decay.square),
        polar: optional(&table, "polar", |it| it.boolean())?.unwrap_or(false),
        coherent: optional(&table, "coherent", |it| it.boolean())?.unwrap_or(true),
        efficiency: optional(&table, "efficiency", |it| written(file, it))?,
        veto: optional(&table, "veto", |it| written(file, it))?,
        grid: optional(&table, "grid", cells)?,
        components: entries(&table, "components")?.iter().map(|it| component(file, it)).collect::<Result<_, _>>()?,
        place: place_of(file, entry),
        ..decay
    })
}

/// The name of a choice, unless it is the default.
fn chosen<T: PartialEq>(value: T, known: &[(&str, T)]) -> Option<String> {
    known[1..].iter().find(|it| it.1 == value).map(|it| quoted(it.0))
}

fn component_keys(component: &Component) -> Pairs {
    let Component { shape, pair, spin, parameters, coefficient, cp, values, knots, polar, .. } = component;
    let complex = |parts: &[Written; 2]| list(parts.iter().map(formula));
    let mut keys = pairs([
        ("shape", Some(quoted(shape.name()))),
        ("pair", pair.map(|it| it.to_string())),
        ("spin", spin.map(|it| it.to_string())),
    ]);
    keys.extend(parameters.iter().map(|(key, value)| (key.clone(), Some(formula(value)))));
    keys.extend(pairs([
        ("coefficient", coefficient.as_ref().map(complex)),
        ("cp", cp.as_ref().map(complex)),
        ("knots", (!knots.is_empty()).then(|| numbers(knots))),
        ("values", (!values.is_empty()).then(|| list(values.iter().map(complex)))),
        ("polar", polar.map(|it| it.to_string())),
        ("normalised_barriers", (!component.normalised_barriers).then(|| false.to_string())),
        ("symmetrise", component.symmetrise.then(|| true.to_string())),
    ]));
    keys
}

pub(super) fn text(decay: &Decay, folder: &Path) -> Result<String, String> {
    let simulation = match &decay.simulation {
        Some(Source::Files(paths)) => {
            Some(inline([pairs([("file", Some(write::ways_to(paths, folder)?))]), write::keys(&decay.keys)].concat()))
        }
        Some(_) => {
            return Err(format!("the simulation of `{}` is in memory; write it to a file and use that", decay.name));
        }
        None => None,
    };
    let own = pairs([
        ("parent", Some(number(decay.parent))),
        ("daughters", Some(numbers(decay.daughters))),
        ("observables", Some(list(decay.observables.iter().map(|name| quoted(name))))),
        ("radius", decay.radii[0].map(number)),
        ("parent_radius", decay.radii[1].map(number)),
        ("convention", chosen(decay.convention, &CONVENTIONS)),
        ("frame", chosen(decay.frame, &FRAMES)),
        ("identical", decay.identical.map(|it| it.to_string())),
        ("square", (decay.square != 12).then(|| decay.square.to_string())),
        ("polar", decay.polar.then(|| true.to_string())),
        ("coherent", (!decay.coherent).then(|| false.to_string())),
        ("efficiency", decay.efficiency.as_ref().map(formula)),
        ("veto", decay.veto.as_ref().map(formula)),
        ("grid", decay.grid.map(|cells| format!("{cells:?}"))),
        ("simulation", simulation),
    ]);
    let components = decay.components.iter().map(|it| (it.name.clone(), Some(inline(component_keys(it)))));
    Ok(section(&["decays", &decay.name], own) + &section(&["decays", &decay.name, "components"], components.collect()))
}
