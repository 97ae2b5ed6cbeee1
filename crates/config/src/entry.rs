//! One key, and its value as the type that is wanted.

use std::ops::{Range, RangeInclusive};

use crate::tree::{Member, Node, Value};
use crate::{Error, File, Table, Text};

const DROP_QUOTES: &str = "write it without quotes";

/// A key of a [`Table`] and its value. Asking for the wrong type gives an error that names the key and the type.
#[derive(Clone, Copy, Debug)]
pub struct Entry<'f> {
    pub(crate) file: &'f File,
    pub(crate) member: &'f Member,
}

impl<'f> Entry<'f> {
    /// The key, without quotes.
    pub fn key(&self) -> &'f str {
        &self.member.key
    }

    /// Where the key stands.
    pub fn key_span(&self) -> Range<usize> {
        self.member.key_span.clone()
    }

    /// Where the value stands. For a table with a heading, that is the heading.
    pub fn span(&self) -> Range<usize> {
        self.member.node.span.clone()
    }

    /// An error that underlines the value.
    pub fn error(&self, message: &str, help: Option<&str>) -> Error {
        self.file.error(self.span(), message, help)
    }

    /// Whether the value is a table.
    pub fn is_table(&self) -> bool {
        matches!(self.value(), Value::Table(_))
    }

    /// Whether the value is written as a number, even one that [`number`](Self::number) refuses.
    pub fn is_number(&self) -> bool {
        matches!(self.value(), Value::Number(_))
    }

    /// Whether the value is a list.
    pub fn is_list(&self) -> bool {
        matches!(self.value(), Value::List(_))
    }

    /// Whether the value is a string.
    pub fn is_text(&self) -> bool {
        matches!(self.value(), Value::Text(_))
    }

    /// The value as a table.
    pub fn table(&self) -> Result<Table<'f>, Error> {
        match self.value() {
            Value::Table(members) => Ok(Table { file: self.file, members }),
            Value::List(items) if items.iter().any(|item| matches!(item.value, Value::Table(_))) => {
                Err(self.must_be("a table", Some("this is a list of tables; write one, with single brackets")))
            }
            _ => Err(self.must_be("a table", None)),
        }
    }

    /// The value as a string.
    pub fn text(&self) -> Result<Text, Error> {
        match self.value() {
            Value::Text(value) => Ok(Text { value: value.clone(), span: self.span() }),
            _ => Err(self.must_be("text in quotes", None)),
        }
    }

    /// The value as a number, which may be infinite but is never NaN. A whole number is never rounded.
    pub fn number(&self) -> Result<f64, Error> {
        number(&self.member.node).map_err(|help| self.must_be("a number", help))
    }

    /// The value as a whole number within `range`.
    pub fn whole(&self, range: RangeInclusive<u32>) -> Result<u32, Error> {
        let wanted = format!("a whole number from {} to {}", range.start(), range.end());
        let number = number(&self.member.node).map_err(|help| self.must_be(&wanted, help))?;
        let whole = Some(number as u32).filter(|whole| f64::from(*whole) == number && range.contains(whole));
        whole.ok_or_else(|| self.must_be(&wanted, None))
    }

    /// The value as a list of what [`number`](Self::number) takes.
    pub fn numbers(&self) -> Result<Vec<f64>, Error> {
        self.numbers_of(&self.member.node, "a list of numbers", "[1, 2.5]")
    }

    /// The value as a list of such lists.
    pub fn rows(&self) -> Result<Vec<Vec<f64>>, Error> {
        let (wanted, example) = ("a list of lists of numbers", "[[1, 2], [3, 4]]");
        let rows = self.items_of(&self.member.node, wanted, example)?;
        rows.iter().map(|row| self.numbers_of(row, wanted, example)).collect()
    }

    /// The value as a list of strings.
    pub fn texts(&self) -> Result<Vec<Text>, Error> {
        let wanted = "a list of texts in quotes";
        let text = |item: &Node| match &item.value {
            Value::Text(value) => Ok(Text { value: value.clone(), span: item.span.clone() }),
            _ => Err(self.refuse(item, wanted, None)),
        };
        self.items_of(&self.member.node, wanted, "[\"a\", \"b\"]")?.iter().map(text).collect()
    }

    pub(crate) fn items_of<'n>(&self, list: &'n Node, wanted: &str, example: &str) -> Result<&'n [Node], Error> {
        let Value::List(items) = &list.value else {
            let help = format!("write it in square brackets, as in {example}");
            return Err(self.refuse(list, wanted, Some(&help)));
        };
        Ok(items)
    }

    fn numbers_of(&self, list: &Node, wanted: &str, example: &str) -> Result<Vec<f64>, Error> {
        let items = self.items_of(list, wanted, example)?;
        items.iter().map(|item| number(item).map_err(|help| self.refuse(item, wanted, help))).collect()
    }

    /// The value as `true` or `false`.
    pub fn boolean(&self) -> Result<bool, Error> {
        match self.value() {
            Value::Boolean(flag) => Ok(*flag),
            Value::Text(text) if text.parse::<bool>().is_ok() => Err(self.must_be("true or false", Some(DROP_QUOTES))),
            _ => Err(self.must_be("true or false", None)),
        }
    }

    fn value(&self) -> &'f Value {
        &self.member.node.value
    }

    pub(crate) fn must_be(&self, wanted: &str, help: Option<&str>) -> Error {
        self.refuse(&self.member.node, wanted, help)
    }

    /// Underlines `part`, which is the value or an item of it.
    pub(crate) fn refuse(&self, part: &Node, wanted: &str, help: Option<&str>) -> Error {
        self.file.error(part.span.clone(), &format!("`{}` must be {wanted}", self.key()), help)
    }
}

/// Fails with advice, if there is any.
pub(crate) fn number(node: &Node) -> Result<f64, Option<&'static str>> {
    match &node.value {
        Value::Number(number) => number.map_err(Some),
        Value::Text(text) if text.trim().parse::<f64>().is_ok() => Err(Some(DROP_QUOTES)),
        _ => Err(None),
    }
}
