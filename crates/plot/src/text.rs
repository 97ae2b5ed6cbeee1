//! Makes the caller's text safe to show, and makes it fit.
//!
//! A `measure` gives the width of a character in the unit of `room`: pixels or terminal columns.

/// One line without control characters, or others that XML forbids or that reorder what follows them.
pub fn clean(text: &str) -> String {
    let hidden = |c: char| {
        c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    let words = text.split_whitespace().map(|word| word.replace(hidden, "")).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}

/// The lines of `text` that are not empty once cleaned.
pub fn clean_lines(text: &str) -> impl Iterator<Item = String> {
    text.lines().map(clean).filter(|line| !line.is_empty())
}

pub fn width(text: &str, measure: impl Fn(char) -> f64) -> f64 {
    text.chars().map(measure).sum()
}

/// Cuts out the middle, because labels tend to differ at their ends and a note ends with its value.
pub fn shorten(text: &str, room: f64, measure: impl Fn(char) -> f64 + Copy) -> String {
    if width(text, measure) <= room {
        return text.into();
    }
    let fits = || {
        let mut left = (room - measure('…')) / 2.0;
        move |&c: &char| {
            left -= measure(c);
            left >= 0.0
        }
    };
    let head: String = text.chars().take_while(fits()).collect();
    let tail: usize = text.chars().rev().take_while(fits()).map(char::len_utf8).sum();
    format!("{}…{}", head.trim_end(), text[text.len() - tail..].trim_start())
}

/// Breaks a line between words, shortening any word that is wider than `room`.
pub fn wrap(text: &str, room: f64, measure: impl Fn(char) -> f64 + Copy) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut() {
            Some(line) if width(line, measure) + measure(' ') + width(word, measure) <= room => {
                line.extend([" ", word])
            }
            _ => lines.push(shorten(word, room, measure)),
        }
    }
    lines
}

/// Keeps at most `most` items; if any are lost, the last one says how many.
pub fn abridge<T>(mut items: Vec<T>, most: usize, item: impl FnOnce(String) -> T) -> Vec<T> {
    if items.len() > most {
        let lost = items.drain(most - 1..).count();
        items.push(item(format!("… and {lost} more")));
    }
    items
}
