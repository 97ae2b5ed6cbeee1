//! What expressions mean, against closed forms.

use hadrix_expr::UnitPolicy::{Base, Declared};
use hadrix_expr::{ErrorKind, Graph, Unit, parse};

use crate::fixture::{AWKWARD, FUNCTIONS, close, lower, value, value_with};

fn assert_values(cases: &[(&str, f64, f64)]) {
    for &(text, x, want) in cases {
        assert_eq!(value(text, x), Ok(want), "{text} at {x}");
    }
}

#[test]
fn every_expression_of_the_examples_parses() {
    for text in include_str!("examples.txt").split("\n---\n") {
        assert_eq!(parse(text).err(), None, "{text}");
    }
}

#[test]
fn operators_bind_as_on_paper() {
    assert_values(&[
        ("1 + 2 * x", 3.0, 7.0),
        ("x - 2 - 3", 10.0, 5.0),
        ("x / 2 / 4 * 3", 8.0, 3.0),
        ("-x^2", 3.0, -9.0),
        ("2^x^2", 3.0, 512.0),
        ("2 ** -x * 4", 1.0, 2.0),
        ("1 / 2 + .5e1 - +x", 1.0, 4.5),
        ("not x < 1 and false", 0.0, 0.0),
        ("true or false and false", 0.0, 1.0),
        ("2 < x <= 5", 5.0, 1.0),
        ("2 < x <= 5", 6.0, 0.0),
        ("5 > x > 2", 1.0, 0.0),
        ("max(1, x, y) + min(a, 9)", 7.0, 10.0),
        ("cos(pi)", 0.0, -1.0),
        ("`p (fit)` / 1 GeV", 500.0, 0.5),
    ]);
}

#[test]
fn functions_match_an_independent_library() {
    for (name, reference) in FUNCTIONS {
        for x in AWKWARD.into_iter().chain([0.3, -0.7, 1.5, 20.0]) {
            let got = value(&format!("{name}(x)"), x).unwrap();
            assert!(close(got, reference(x), 1e-15), "{name}({x}) = {got}");
        }
    }
}

#[test]
fn nan_fails_comparisons_and_survives_min_and_max() {
    let nan = f64::NAN;
    assert_values(&[
        ("x < 1 or x >= 1 or x == x or is_muon or bit(x, 0)", nan, 0.0),
        ("x != x and not x < 1 and isnan(x * 0) and isnan(x - x)", nan, 1.0),
        ("isnan(min(x, 1)) and isnan(min(1, x)) and isnan(max(x, 1)) and isnan(max(1, x))", nan, 1.0),
        ("if(x > 0, x, 4)", nan, 4.0),
    ]);
}

#[test]
fn bit_reads_twos_complement() {
    for whole in [0i64, 1, 8, 0x8005, -1, -6, (1 << 53) - 1, 1 << 52] {
        for bit in 0..=52 {
            assert_eq!(value(&format!("bit(x, {bit})"), whole as f64), Ok((whole >> bit & 1) as f64));
        }
    }
}

#[test]
fn text_compares_by_dictionary_code() {
    assert_values(&[("kind == 'tracker'", 1.0, 1.0), ("'global' != kind", 0.0, 0.0)]);
}

#[test]
fn calls_and_variables_have_separate_names() {
    assert_values(&[("twice(twice) + twice", 2.0, 6.0)]);
}

#[test]
fn equal_computations_are_one_node() {
    let mut graph = Graph::new();
    for (a, b) in [("x * y + 1", "1 + y * x"), ("x > 2 * 3", "6 < x"), ("--x * 1", "x"), ("x^2", "x * x")] {
        assert_eq!(lower(&mut graph, a), lower(&mut graph, b), "{a} and {b}");
    }
}

#[test]
fn a_folded_function_equals_the_interpreted_one() {
    for x in (1..300).map(|i| f64::from(i) / 7.0) {
        assert_values(&[(&format!("log(x) == log({x}) and exp(x) == exp({x}) and x^3 == {x}^3"), x, 1.0)]);
    }
}

#[test]
fn a_literal_is_exactly_the_scaled_decimal() {
    for whole in 1000..2000 {
        let gev = f64::from(whole) / 1000.0;
        assert_eq!(value(&format!("{gev} GeV"), 0.0), Ok(whole.into()));
        let in_gev = format!("1.{:03}1", whole - 1000).parse().unwrap();
        assert_eq!(value_with(Declared, &format!("M == {whole}.1 MeV"), in_gev), Ok(1.0));
    }
}

#[test]
fn lines_compute_in_base_units() {
    assert_values(&[
        ("2GeV + 5", 0.0, 2005.0),
        ("2 GeV^2", 0.0, 2e6),
        ("(2 GeV)^2", 0.0, 4e6),
        ("60 µm", 0.0, 0.06),
        ("2eV", 0.0, 2e-6),
        ("M", 3.0, 3000.0),
        ("x > 2 GeV", 1999.0, 0.0),
        ("sqrt(pt^2) > 2 GeV", 2001.0, 1.0),
        ("1 / (pt / 1000 - 2)^2 + (26 - pt / 1000) / 2 + log(pt / 1 GeV - 2)", 3000.0, 12.5),
    ]);
}

#[test]
fn in_a_model_a_literal_takes_the_unit_of_what_it_meets() {
    for (text, x, want) in [
        ("2900 MeV < M < 3.2 GeV", 3.0, 1.0),
        ("abs(M - a) < 50 MeV", 3.1, 0.0),
        ("M - 500 MeV", 3.0, 2.5),
        ("M / (1 MeV)", 3.0, 3000.0),
        ("M^2 > (2999 MeV)^2", 3.0, 1.0),
        ("M > 2 * 1600 MeV", 3.0, 0.0),
        ("M * z > 2 GeV * 4 mm", 3.0, 1.0),
        ("theta / 1 rad", 500.0, 0.5),
        ("twice(1500 MeV)", 0.0, 3.0),
    ] {
        assert_eq!(value_with(Declared, text, x), Ok(want), "{text}");
    }
}

#[test]
fn units_that_cannot_be_reconciled_are_refused() {
    let unlike = ["z > 2 GeV", "z + pt", "2 * z > 1 GeV", "eta > 1 mm", "min(z, pt)", "if(true, z, pt)", "10^3 MeV"];
    let undeclared = ["x > 2 GeV", "x * M > 2 GeV", "2 GeV", "log(2 GeV)", "M > pt", "M / pt", "sin(theta)"];
    for (policy, texts) in [(Base, unlike), (Declared, unlike), (Declared, undeclared)] {
        for text in texts {
            let kind = value_with(policy, text, 1.0).map_err(|error| error.kind());
            assert_eq!(kind, Err(ErrorKind::Unit), "{text}");
        }
    }
}

#[test]
fn compound_units_parse_and_print() {
    for (text, printed) in [("1/MeV", "MeV^-1"), ("GeV/c^2", "GeV"), ("mm / ns", "mm*ns^-1"), ("rad", "1")] {
        assert_eq!(Unit::parse(text).unwrap().to_string(), printed);
    }
    for text in ["", "mev", "c", "mm/ns*mm", "GeV^99", "mm^"] {
        assert_eq!(Unit::parse(text), None, "{text}");
    }
}
