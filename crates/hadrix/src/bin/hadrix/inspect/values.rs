//! What `hadrix inspect` says of the values of one column.

use std::collections::HashMap;

use hadrix::plot::words::grouped;
use hadrix::tables::{Column, Field, Type};
use serde_json::{Value, json};

/// How many of a text column's values are listed, and how many distinct ones are counted.
const COMMONEST: usize = 5;
const MOST_TEXTS: usize = 1 << 20;

/// Of all batches so far.
pub struct Values {
    field: Field,
    range: Option<[f64; 2]>,
    /// That of whole numbers of 64 bits.
    whole_range: Option<[i128; 2]>,
    missing: u64,
    infinite: u64,
    /// How many are false, and how many true.
    flags: [u64; 2],
    texts: HashMap<String, u64>,
    has_more_texts: bool,
    lengths: Option<[usize; 2]>,
    items: u64,
}

fn widen<T: Copy + PartialOrd>(range: &mut Option<[T; 2]>, values: impl Iterator<Item = T>) {
    let widened = |range: Option<[T; 2]>, it| {
        let [low, high] = range.unwrap_or([it; 2]);
        Some([if it < low { it } else { low }, if it > high { it } else { high }])
    };
    *range = values.fold(*range, widened);
}

/// A whole number in full, and any other to seven digits.
fn brief(number: f64) -> String {
    if number.fract() == 0.0 && number.abs() < 1e16 {
        return number.to_string();
    }
    let rounded: f64 = format!("{number:.6e}").parse().unwrap_or(number);
    if (1e-4..1e7).contains(&rounded.abs()) { rounded.to_string() } else { format!("{rounded:e}") }
}

/// At most `longest` characters, none of which can upset a terminal.
pub fn printable(text: &str, longest: usize) -> String {
    let shown: String = text.chars().take(longest).map(|c| if c.is_control() { '\u{FFFD}' } else { c }).collect();
    if text.chars().nth(longest).is_some() { shown + "..." } else { shown }
}

impl Values {
    pub fn new(field: &Field) -> Self {
        let (range, whole_range, missing, infinite, flags, texts, has_more_texts, lengths, items) = Default::default();
        Self {
            field: field.clone(),
            range,
            whole_range,
            missing,
            infinite,
            flags,
            texts,
            has_more_texts,
            lengths,
            items,
        }
    }

    pub fn add(&mut self, column: &Column, dictionary: &[String]) {
        match column {
            Column::Numbers(values) => {
                widen(&mut self.range, values.iter().copied().filter(|value| value.is_finite()));
                self.missing += values.iter().filter(|value| value.is_nan()).count() as u64;
                self.infinite += values.iter().filter(|value| value.is_infinite()).count() as u64;
            }
            Column::Signed(values) => widen(&mut self.whole_range, values.iter().map(|&value| value.into())),
            Column::Unsigned(values) => widen(&mut self.whole_range, values.iter().map(|&value| value.into())),
            Column::Booleans(flags) => flags.iter().for_each(|&flag| self.flags[usize::from(flag)] += 1),
            Column::Text(codes) => {
                for text in codes.iter().map(|&code| &dictionary[code as usize]) {
                    match (self.texts.len() < MOST_TEXTS, self.texts.get_mut(text)) {
                        (_, Some(rows)) => *rows += 1,
                        (true, None) => drop(self.texts.insert(text.clone(), 1)),
                        (false, None) => self.has_more_texts = true,
                    }
                }
            }
            Column::Lists { ends, items } => {
                widen(&mut self.lengths, ends.iter().zip([&0].into_iter().chain(ends)).map(|(end, start)| end - start));
                self.items += ends.last().map_or(0, |&end| end as u64);
                self.add(items, dictionary);
            }
            _ => {}
        }
    }

    fn numbers(&self) -> (Vec<String>, Value) {
        let exact = |whole: i128| i64::try_from(whole).map_or_else(|_| json!(whole as u64), Value::from);
        let (words, [min, max]) = match self.whole_range {
            Some(range) => (Some(range.map(|end| end.to_string())), range.map(exact)),
            None => (self.range.map(|range| range.map(brief)), [0, 1].map(|end| json!(self.range.map(|it| it[end])))),
        };
        let odd =
            [(self.missing, "MISSING"), (self.infinite, "INFINITE")].into_iter().filter(|(number, _)| *number != 0);
        let odd = odd.map(|(number, what)| format!("{} {what}", grouped(number)));
        let json = json!({ "min": min, "max": max, "missing": self.missing, "infinite": self.infinite });
        (words.map(|ends| ends.join(" to ")).into_iter().chain(odd).collect(), json)
    }

    fn texts(&self) -> (Vec<String>, Value) {
        let mut counts: Vec<(&String, u64)> = self.texts.iter().map(|(text, &rows)| (text, rows)).collect();
        counts.sort_unstable_by_key(|&(text, rows)| (std::cmp::Reverse(rows), text));
        let more = counts.drain(counts.len().min(COMMONEST)..).count() as u64;
        let mut parts: Vec<String> =
            counts.iter().map(|&(text, rows)| format!("\"{}\" ({})", printable(text, 24), grouped(rows))).collect();
        parts.extend(
            (more > 0).then(|| format!("and {}{} more", if self.has_more_texts { "over " } else { "" }, grouped(more))),
        );
        let commonest: Vec<Value> = counts.iter().map(|(text, rows)| json!({ "value": text, "rows": rows })).collect();
        (parts, json!({ "distinct": (!self.has_more_texts).then_some(self.texts.len()), "commonest": commonest }))
    }

    /// The type, the values in words, and both as JSON. CSV has no types but those that show in its values.
    pub fn describe(&self, is_csv: bool) -> (String, String, Value) {
        let [no, yes] = self.flags;
        let (kind, (mut parts, details)) = match self.field.item {
            Type::Boolean => (
                "boolean",
                (vec![format!("{} true, {} false", grouped(yes), grouped(no))], json!({ "true": yes, "false": no })),
            ),
            Type::Text => ("text", self.texts()),
            _ => ("number", self.numbers()),
        };
        let stored = (!is_csv).then(|| self.field.describe());
        let mut json = json!({ "name": self.field.name, "type": kind, "stored": stored, "list": self.field.is_list });
        details.as_object().into_iter().flatten().for_each(|(key, value)| json[key] = value.clone());
        if let Some([shortest, longest]) = self.lengths {
            parts.push(format!("{shortest} to {longest} in a row, {} in all", grouped(self.items)));
            (json["min_length"], json["max_length"], json["items"]) =
                (shortest.into(), longest.into(), self.items.into());
        }
        (stored.unwrap_or(kind.to_owned()), parts.join(", "), json)
    }
}
