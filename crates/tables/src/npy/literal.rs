//! The part of Python's literals that the header of an npy file uses.

const MAX_DEPTH: usize = 32;

pub(super) enum Literal {
    Text(String),
    /// A number, `True` or `False`.
    Word(String),
    /// A tuple, a list, or the keys and the values of a dictionary in turn.
    Sequence(Vec<Literal>),
}

fn escaped(rest: &mut &str) -> Option<char> {
    let letter = next(rest)?;
    let digits = match letter {
        'x' => 2,
        'u' => 4,
        'U' => 8,
        'n' => return Some('\n'),
        'r' => return Some('\r'),
        't' => return Some('\t'),
        other => return Some(other),
    };
    let code;
    (code, *rest) = rest.split_at_checked(digits)?;
    char::from_u32(u32::from_str_radix(code, 16).ok()?)
}

fn next(rest: &mut &str) -> Option<char> {
    let first = rest.chars().next()?;
    *rest = &rest[first.len_utf8()..];
    Some(first)
}

fn value(rest: &mut &str, depth: usize) -> Option<Literal> {
    let word_len = rest.find(|c: char| !c.is_ascii_alphanumeric())?;
    if word_len > 0 {
        let word;
        (word, *rest) = rest.split_at(word_len);
        return Some(Literal::Word(word.to_owned()));
    }
    let (mut text, mut items) = (String::new(), Vec::new());
    match next(rest)? {
        quote @ ('\'' | '"') => loop {
            match next(rest)? {
                '\\' => text.push(escaped(rest)?),
                end if end == quote => return Some(Literal::Text(text)),
                other => text.push(other),
            }
        },
        '(' | '[' | '{' if depth < MAX_DEPTH => loop {
            *rest = rest.trim_start_matches([' ', '\n', ',', ':']);
            if let Some(after) = rest.strip_prefix([')', ']', '}']) {
                *rest = after;
                return Some(Literal::Sequence(items));
            }
            items.push(value(rest, depth + 1)?);
        },
        _ => None,
    }
}

impl Literal {
    pub fn parse(mut text: &str) -> Option<Self> {
        value(&mut text, 0)
    }

    pub fn items(&self) -> &[Self] {
        if let Self::Sequence(items) = self { items } else { &[] }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        let mut pairs = self.items().as_chunks().0.iter();
        pairs.find(|[known, _]| matches!(known, Self::Text(known) if known == key)).map(|[_, value]| value)
    }

    pub fn shape(&self) -> Option<Vec<usize>> {
        // Python 2 ends a long number with `L`.
        let len =
            |item: &Self| if let Self::Word(word) = item { word.trim_end_matches('L').parse().ok() } else { None };
        if let Self::Sequence(items) = self { items.iter().map(len).collect() } else { None }
    }
}
