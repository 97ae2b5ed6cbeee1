//! Parses TOML into a tree that owns its values and knows where each stands.

use std::ops::Range;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::Error;

/// Bounds the recursion over the tree.
const MAX_DEPTH: usize = 64;

#[derive(Debug)]
pub(crate) struct Member {
    pub key: String,
    pub key_span: Range<usize>,
    pub node: Node,
}

#[derive(Debug)]
pub(crate) struct Node {
    pub value: Value,
    pub span: Range<usize>,
}

#[derive(Debug)]
pub(crate) enum Value {
    Text(String),
    /// A number, or why it cannot be used.
    Number(Result<f64, &'static str>),
    Boolean(bool),
    Date,
    List(Vec<Node>),
    /// In the order of the file.
    Table(Vec<Member>),
}

pub(crate) fn parse(name: &str, source: &str) -> Result<Vec<Member>, Error> {
    let root = DeTable::parse(source).map_err(|error| {
        let span = error.span().unwrap_or(0..0);
        let help = pasted_character(source, span.start).or_else(|| bare_point(source, span.start));
        Error::at(name, source, span, error.message(), help)
    })?;
    members(root.get_ref(), 0)
        .map_err(|span| Error::at(name, source, span, &format!("this is nested more than {MAX_DEPTH} deep"), None))
}

/// Fails with the place where the nesting gets too deep.
fn members(table: &DeTable<'_>, depth: usize) -> Result<Vec<Member>, Range<usize>> {
    let mut members = Vec::new();
    for (key, value) in table {
        members.push(Member { key: key.get_ref().to_string(), key_span: key.span(), node: node(value, depth + 1)? });
    }
    members.sort_by_key(|member| member.key_span.start);
    Ok(members)
}

fn node(parsed: &Spanned<DeValue<'_>>, depth: usize) -> Result<Node, Range<usize>> {
    if depth > MAX_DEPTH {
        return Err(parsed.span());
    }
    let value = match parsed.get_ref() {
        DeValue::String(text) => Value::Text(text.to_string()),
        DeValue::Integer(number) => Value::Number(whole(number.as_str(), number.radix())),
        DeValue::Float(number) => Value::Number(real(number.as_str())),
        DeValue::Boolean(flag) => Value::Boolean(*flag),
        DeValue::Datetime(_) => Value::Date,
        DeValue::Array(items) => Value::List(items.iter().map(|item| node(item, depth + 1)).collect::<Result<_, _>>()?),
        DeValue::Table(table) => Value::Table(members(table, depth)?),
    };
    Ok(Node { value, span: parsed.span() })
}

fn whole(digits: &str, radix: u32) -> Result<f64, &'static str> {
    let exact = i64::from_str_radix(digits, radix).ok().filter(|&number| number as f64 as i128 == i128::from(number));
    exact.map(|number| number as f64).ok_or("this one would be rounded; if that is fine, end it with .0")
}

fn real(text: &str) -> Result<f64, &'static str> {
    match text.parse::<f64>() {
        Ok(number) if number.is_finite() || text.ends_with("inf") => Ok(number),
        Ok(number) if number.is_infinite() => Err("this one is beyond 1.8e308; for infinity, write inf"),
        _ => Err("nan is not one"),
    }
}

/// Advice on what a word processor or a web page may have put into the line of a syntax error.
fn pasted_character(text: &str, at: usize) -> Option<&'static str> {
    let (before, after) = text.split_at_checked(at)?;
    let mut line = before.rsplit('\n').take(1).chain(after.lines().take(1)).flat_map(str::chars);
    if after.starts_with(['“', '”', '‘', '’']) {
        return Some("use straight quotes");
    }
    line.any(|c| c == '\u{200B}' || (c.is_whitespace() && !c.is_ascii()))
        .then_some("this line has a non-breaking or other special space; type an ordinary one")
}

/// Advice on `.5` and `5.`, which most languages take and TOML does not.
fn bare_point(text: &str, at: usize) -> Option<&'static str> {
    let (before, after) = text.split_at_checked(at)?;
    let is_digit = |c: char| c.is_ascii_digit();
    let leads = after.trim_start_matches(['-', '+']).strip_prefix('.').is_some_and(|rest| rest.starts_with(is_digit));
    let trails = before.strip_suffix('.').is_some_and(|rest| rest.ends_with(is_digit));
    (leads != trails).then_some("a decimal point needs a digit on each side, as in 0.5 and 5.0")
}
