//! Errors point at the fault and say how to mend it.

use hadrix_expr::{Graph, UnitPolicy, parse};

use crate::fixture::Names;

/// Each case is a condition, the part at fault, and words of the message or its help.
fn assert_faults(cases: &[(&str, &str, &str)]) {
    for &(text, part, words) in cases {
        let scope = &mut Names::new(UnitPolicy::Base);
        let error = parse(text).and_then(|ast| Graph::new().lower_condition(&ast, scope)).expect_err(text);
        let said = format!("{error}; {}", error.help().unwrap_or_default());
        assert_eq!(&text[error.span()], part, "{text}: {said}");
        assert!(said.contains(words), "{text}: {said}");
    }
}

#[test]
fn a_typo_is_pointed_at_with_the_nearest_name() {
    assert_faults(&[
        ("x > 1 and (ptt) > 2", "ptt", "mean `pt`"),
        ("PT > 2", "PT", "mean `pt`"),
        ("m > 2", "m", "mean `M`"),
        ("sqr(x) > 2", "sqr", "mean `sqrt`"),
        ("twcie(x) > 2", "twcie", "mean `twice`"),
        ("ln(x) > 2", "ln", "mean `log`"),
        ("pt > 2 gev", "gev", "mean `GeV`"),
        ("pt > 2 Mev", "Mev", "mean `MeV`"),
        ("x > 1 AND y > 1", "AND", "mean `and`"),
        ("x > 1 OR y > 1", "OR", "mean `or`"),
        ("True", "True", "mean `true`"),
        ("momentum > 1", "momentum", "are pt, M"),
        ("kind == 'Global'", "'Global'", "mean 'global'"),
        ("pt > 2 * GeV", "GeV", "`1 GeV`"),
    ]);
}

#[test]
fn symbols_of_other_languages_are_translated() {
    assert_faults(&[
        ("x > 1 && y > 1", "&&", "`and`"),
        ("x > 1 || y > 1", "||", "`or`"),
        ("!is_muon", "!", "`not`"),
        ("x = 1", "=", "`==`"),
        ("x > −1", "−", "ASCII minus"),
        ("kind == ‘global’", "‘", "straight"),
        ("x & 8", "&", "bit("),
    ]);
}

#[test]
fn broken_syntax_is_located() {
    assert_faults(&[
        ("", "", "empty"),
        ("x >", ">", "expected a value"),
        ("(x > 1", "(", "never closed"),
        ("x > 1)", ")", "no `(`"),
        ("x > 1,5", ",", "point"),
        ("1 < x > 2", ">", "chain"),
        ("x > 1e999", "1e999", "does not fit"),
        ("x > 1e-999", "1e-999", "does not fit"),
        ("x == 9007199254740993", "9007199254740993", "exactly"),
        ("kind == 'a", "'", "never closed"),
        ("2 (x) > 1", "(", "`*`"),
    ]);
}

#[test]
fn types_and_arguments_are_checked() {
    assert_faults(&[
        ("x + 1", "x + 1", "expected a condition"),
        ("(x > 1) + 1 > 0", "(x > 1)", "if(condition"),
        ("is_muon == 1", "is_muon == 1", "by itself"),
        ("kind < 'global'", "kind < 'global'", "`==`"),
        ("log(x, 2) > 0", "log(x, 2)", "1 argument"),
        ("bit(x, 53)", "53", "0 to 52"),
        ("bit(x, y)", "y", "constant"),
        ("x > 0 and z > 2 GeV", "z > 2 GeV", "a length (mm) and an energy"),
    ]);
}
