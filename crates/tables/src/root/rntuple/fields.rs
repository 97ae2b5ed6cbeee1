//! Finds the columns of a table in the tree of fields.

use super::envelopes::{Description, Field};
use super::pages;
use crate::Type;
use crate::text::abridged;

const PLAIN: u16 = 0;
const COLLECTION: u16 = 1;
const RECORD: u16 = 2;
const MAX_DEPTH: usize = 64;

/// The streams that may hold something, one for each representation.
type Choices = Vec<usize>;

#[derive(Clone)]
pub(super) enum Lengths {
    Stored(Choices),
    Fixed(u64),
}

pub(super) enum Values {
    Plain(Choices),
    /// The lengths of another field's lists.
    Count(Choices),
    Text {
        ends: Choices,
        characters: Choices,
    },
}

pub(super) struct Leaf {
    pub kind: Type,
    pub lengths: Option<Lengths>,
    pub values: Values,
}

/// For each of the field's streams in one representation, those that it may be.
fn choices(description: &Description, field: &Field) -> Vec<Choices> {
    let representation = |&id: &usize| description.streams[id].representation;
    let groups: Vec<&[usize]> = field.streams.chunk_by(|a, b| representation(a) == representation(b)).collect();
    let width = groups.first().map_or(0, |group| group.len()).min(3);
    (0..width).map(|nth| groups.iter().filter_map(|group| group.get(nth).copied()).collect()).collect()
}

fn are_ends(description: &Description, choices: &Choices) -> bool {
    choices.iter().all(|&id| pages::is_index(&description.streams[id]))
}

fn values(description: &Description, field: &Field) -> Option<(Type, Values)> {
    let types = |choices: &Choices| {
        choices.iter().map(|&id| pages::type_of(&description.streams[id])).collect::<Option<Vec<_>>>()
    };
    let kind = match field.type_name.trim_start_matches("std::") {
        "bool" => Type::Boolean,
        "char" | "int8_t" => Type::I8,
        "byte" | "uint8_t" => Type::U8,
        "int16_t" => Type::I16,
        "uint16_t" => Type::U16,
        "int32_t" => Type::I32,
        "uint32_t" => Type::U32,
        "int64_t" => Type::I64,
        "uint64_t" => Type::U64,
        "float" => Type::F32,
        "double" => Type::F64,
        _ => Type::Text,
    };
    let is_real = |kind: Type| matches!(kind, Type::F32 | Type::F64);
    match &choices(description, field)[..] {
        [ends] if are_ends(description, ends) => Some((Type::U32, Values::Count(ends.clone()))),
        [ends, characters] if field.type_name == "std::string" && are_ends(description, ends) => {
            types(characters).map(|_| (Type::Text, Values::Text { ends: ends.clone(), characters: characters.clone() }))
        }
        [plain] if kind != Type::Text && types(plain)?.into_iter().all(|stored| is_real(stored) == is_real(kind)) => {
            Some((kind, Values::Plain(plain.clone())))
        }
        _ => None,
    }
}

pub(super) fn leaves(description: &Description) -> Vec<(String, Result<Leaf, String>)> {
    let (fields, mut leaves) = (&description.fields, Vec::new());
    let (mut children, mut pending) = (vec![Vec::new(); fields.len()], Vec::new());
    let has_projections = fields.iter().any(|field| field.is_projected);
    for (id, field) in fields.iter().enumerate().rev() {
        match children.get_mut(field.parent).filter(|_| field.parent != id) {
            Some(siblings) => siblings.push(id),
            // ROOT's importer shows each member of such a collection under its old name too.
            None if has_projections && field.name.starts_with("_collection") => {}
            None => pending.push((id, field.name.clone(), None::<Lengths>, 0)),
        }
    }
    while let Some((id, name, lengths, depth)) = pending.pop() {
        let (field, unreadable) = (&fields[id], |what: &str| Err(format!("a {}", abridged(what))));
        let inner = match (field.role, field.repeats, &choices(description, field)[..]) {
            _ if depth == MAX_DEPTH || name.len() > 4096 => Err("a field that is nested too deeply".to_owned()),
            (PLAIN, Some(len @ 1..), []) => Ok(Some(Lengths::Fixed(len))),
            (COLLECTION, None, [ends]) if are_ends(description, ends) => Ok(Some(Lengths::Stored(ends.clone()))),
            // An enum or an atomic has a single field inside.
            (RECORD | PLAIN, None, []) => Ok(None),
            (PLAIN, None, _) => match values(description, field) {
                Some((kind, values)) => {
                    leaves.push((name, Ok(Leaf { kind, lengths, values })));
                    continue;
                }
                None => unreadable(&field.type_name),
            },
            _ => unreadable(&field.type_name),
        };
        match (inner, lengths) {
            (Err(what), _) => leaves.push((name, Err(what))),
            (Ok(Some(_)), Some(_)) => leaves.push((name, Err("a list of lists".to_owned()))),
            (Ok(inner), outer) => pending.extend(children[id].iter().map(|&child| {
                // A base class has a name such as `:_0`, and an item the name `_0`.
                let is_named = field.role == RECORD && !fields[child].name.starts_with(':');
                let name = if is_named { format!("{name}.{}", fields[child].name) } else { name.clone() };
                (child, name, inner.clone().or(outer.clone()), depth + 1)
            })),
        }
    }
    leaves
}
