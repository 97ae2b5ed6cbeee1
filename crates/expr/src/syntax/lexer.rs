//! Splits text into tokens, and explains the symbols that belong to other languages.

use std::ops::Range;

use crate::{Binary, Comparison, Error, ErrorKind};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Token<'a> {
    Number(&'a str),
    Word(&'a str),
    QuotedName(&'a str),
    Text(&'a str),
    Arithmetic(Binary),
    Compare(Comparison),
    And,
    Or,
    Not,
    Open,
    Close,
    OpenIndex,
    CloseIndex,
    Comma,
    End,
}

pub(super) const BRACKETS: &str = "group with `(` and `)`; put a name with brackets in backticks";

/// Longer symbols come before their prefixes.
const SYMBOLS: [(&str, Token<'static>); 17] = [
    ("**", Token::Arithmetic(Binary::Pow)),
    ("<=", Token::Compare(Comparison::LessOrEqual)),
    (">=", Token::Compare(Comparison::GreaterOrEqual)),
    ("==", Token::Compare(Comparison::Equal)),
    ("!=", Token::Compare(Comparison::NotEqual)),
    ("<", Token::Compare(Comparison::Less)),
    (">", Token::Compare(Comparison::Greater)),
    ("+", Token::Arithmetic(Binary::Add)),
    ("-", Token::Arithmetic(Binary::Sub)),
    ("*", Token::Arithmetic(Binary::Mul)),
    ("/", Token::Arithmetic(Binary::Div)),
    ("^", Token::Arithmetic(Binary::Pow)),
    ("(", Token::Open),
    (")", Token::Close),
    ("[", Token::OpenIndex),
    ("]", Token::CloseIndex),
    (",", Token::Comma),
];

/// Symbols that people bring from elsewhere. These are tried first, so `!` is handled apart.
const FOREIGN: [(&[&str], &str); 16] = [
    (&["&&"], "write `and`"),
    (&["||"], "write `or`"),
    (&["&"], "write `and`, or `bit(x, n)` to test a bit"),
    (&["|"], "write `or`, or `abs(x)` for a magnitude"),
    (&["~"], "write `not`"),
    (&["=>", "≥"], "write `>=`"),
    (&["=<", "≤"], "write `<=`"),
    (&["<>", "≠"], "write `!=`"),
    (&["\u{2212}", "\u{2013}", "\u{2014}", "\u{2010}", "\u{2011}"], "write the ASCII minus, `-`"),
    (&["\u{2018}", "\u{2019}", "\u{201c}", "\u{201d}", "\""], "put text in straight single quotes: 'text'"),
    (&["×", "·", "⋅"], "write `*`"),
    (&["²", "³"], "write a power with `^`"),
    (&["%"], "write `fmod(a, b)` for a remainder"),
    (&["?", ":"], "write `if(condition, a, b)` for a choice; put a name with `:` in backticks"),
    (&["{", "}"], BRACKETS),
    (&["#", "//"], "an expression cannot hold a comment"),
];

/// The tokens of `text`. The last is [`Token::End`], with the span of the one before.
pub(super) fn tokens(text: &str) -> Result<Vec<(Token<'_>, Range<usize>)>, Error> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    let mut span = 0..text.len();
    while let Some(first) = rest.chars().next() {
        let start = text.len() - rest.len();
        let (token, length) = token(rest, first, start)?;
        span = start..start + length;
        tokens.push((token, span.clone()));
        rest = rest[length..].trim_start();
    }
    tokens.push((Token::End, span));
    Ok(tokens)
}

/// The token with which `rest` begins, and its length.
fn token(rest: &str, first: char, start: usize) -> Result<(Token<'_>, usize), Error> {
    let error = |length, message| Error::new(ErrorKind::Syntax, start..start + length, message);
    if rest.strip_prefix('.').unwrap_or(rest).starts_with(|c: char| c.is_ascii_digit()) {
        let length = number_length(rest.as_bytes());
        return Ok((Token::Number(&rest[..length]), length));
    }
    if starts_word(first) {
        let word = &rest[..word_length(rest)];
        let token = match word {
            "and" => Token::And,
            "or" => Token::Or,
            "not" => Token::Not,
            _ => Token::Word(word),
        };
        return Ok((token, word.len()));
    }
    if matches!(first, '\'' | '`') {
        let Some((inside, _)) = rest[1..].split_once(first) else {
            let help = format!("end it with a straight {first}");
            return Err(error(1, "this quote is never closed".into()).with_help(help));
        };
        let token = if first == '`' { Token::QuotedName(inside) } else { Token::Text(inside) };
        return Ok((token, inside.len() + 2));
    }
    let foreign = |symbol: &str, help: &str| {
        error(symbol.len(), format!("`{symbol}` has no meaning in an expression")).with_help(help)
    };
    for (symbols, help) in FOREIGN {
        if let Some(symbol) = symbols.iter().find(|symbol| rest.starts_with(**symbol)) {
            return Err(foreign(symbol, help));
        }
    }
    if let Some((symbol, token)) = SYMBOLS.iter().find(|entry| rest.starts_with(entry.0)) {
        return Ok((*token, symbol.len()));
    }
    Err(match first {
        '!' => foreign("!", "write `not`"),
        '=' => foreign("=", "write `==` to compare"),
        _ => error(first.len_utf8(), format!("unexpected character `{}`", first.escape_debug()))
            .with_help("put a name with unusual characters in backticks"),
    })
}

fn number_length(bytes: &[u8]) -> usize {
    let digits = |from: usize| from + bytes[from..].iter().take_while(|b| b.is_ascii_digit()).count();
    let mut end = digits(0);
    if bytes.get(end) == Some(&b'.') {
        end = digits(end + 1);
    }
    // An `e` without digits after it starts a unit, as in `2eV`.
    match bytes[end..] {
        [b'e' | b'E', b'0'..=b'9', ..] => digits(end + 1),
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => digits(end + 2),
        _ => end,
    }
}

fn starts_word(c: char) -> bool {
    c.is_alphabetic() || c == '_'
}

/// A word may hold dots, as the names of ROOT's branches do.
fn word_length(text: &str) -> usize {
    let continues = |&(at, c): &(usize, char)| {
        starts_word(c) || c.is_ascii_digit() || (c == '.' && text[at + 1..].starts_with(starts_word))
    };
    text.char_indices().find(|entry| !continues(entry)).map_or(text.len(), |(at, _)| at)
}

/// `name` as it must be typed: in backticks, unless it is a plain word.
pub(crate) fn spelling(name: &str) -> String {
    let plain = name.starts_with(starts_word)
        && word_length(name) == name.len()
        && !matches!(name, "and" | "or" | "not" | "true" | "false" | "pi");
    if plain { name.into() } else { format!("`{name}`") }
}
