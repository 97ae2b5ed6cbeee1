//! Finds the name that a mistyped one was meant to be.

/// Edit distance is quadratic, and nobody types names this long.
const LONGEST_COMPARED: usize = 256;

/// A name of at least this length may be short for a longer one.
const LEAST_START: usize = 4;

/// The most names that a message lists.
const LONGEST_LIST: usize = 24;

/// The candidate closest to `typed`, if any is close. Case only breaks ties.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if typed.len() > LONGEST_COMPARED {
        return None;
    }
    let folded = typed.to_lowercase();
    let length = folded.chars().count();
    let tolerance = (length + 1) / 3;
    // Such as `gauss` for `gaussian`.
    let is_start_of = |candidate: &str| length >= LEAST_START && candidate.to_lowercase().starts_with(&folded);
    candidates
        .into_iter()
        .filter(|candidate| candidate.len() <= LONGEST_COMPARED)
        .map(|candidate| (strsim::osa_distance(&folded, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, candidate)| distance <= tolerance || is_start_of(candidate))
        .min_by_key(|&(distance, candidate)| (distance, strsim::osa_distance(typed, candidate)))
        .map(|(_, candidate)| candidate)
}

/// Advice to write `meant`.
pub fn did_you_mean(meant: &str) -> String {
    format!("did you mean `{meant}`?")
}

/// A sentence that lists what there is to choose from, unless there is nothing.
pub fn choices<'a>(what: &str, names: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let mut names = names.into_iter();
    let listed: Vec<&str> = names.by_ref().take(LONGEST_LIST).collect();
    let rest = match names.count() {
        0 => String::new(),
        more => format!(" and {more} more"),
    };
    (!listed.is_empty()).then(|| format!("the {what} are {}{rest}", listed.join(", ")))
}

/// Advice on a name that is not among `names`: the [`nearest`] if one is near, and otherwise the [`choices`].
pub fn advice<'a>(typed: &str, what: &str, names: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let names: Vec<&str> = names.into_iter().collect();
    nearest(typed, names.iter().copied()).map(did_you_mean).or_else(|| choices(what, names))
}
