//! Errors inside strings point at the right characters.

use hadrix_config::Text;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::{assert_refused, file};

#[test]
fn place_is_exact_in_every_kind_of_string() {
    for source in [
        "x = 'a\\ here b'",
        "x = \"µ here\"",
        "x = 'here'",
        "x = '''\n\n  '' here'''",
        "x = \"\"\"\"a\" \\\n\n   \\  \n  here\\\n\"\"\"",
        r#"x = "\t\"\\ \u00B5 \U0001F600 \x41 here\n""#,
    ] {
        let file = file(source);
        let text = file.root().unwrap().get("x").unwrap().text().unwrap();
        let (in_value, in_source) = (text.value.find("here").unwrap(), source.find("here").unwrap());
        let expected = file.error(in_source..in_source + 4, "wrong", None);
        assert_eq!(file.error_in(&text, in_value..in_value + 4, "wrong", None), expected, "{source}");
    }
}

#[test]
fn error_in_an_expression_keeps_its_place_and_its_help() {
    let file = file("cut = '''\npt > 1 and\n  m > 2 Gev'''");
    let text = file.root().unwrap().get("cut").unwrap().text().unwrap();
    let error = hadrix_expr::parse(&text.value).unwrap_err();
    assert_refused(Err::<(), _>(file.expression_error(&text, &error)), &["a.toml:3:9", "`GeV`"]);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn any_span_in_any_text_gives_a_message(
        pieces in vec(select(vec!["a", "µ", "😀", " ", "\n", "\t", "\\", "\\n", "\\u00B5", "'", "\""]), 0..8),
        quote in select(vec!["'", "\"", "'''", "\"\"\""]),
        (start, end) in (0..30_usize, 0..30_usize),
    ) {
        let file = file(&format!("x = {quote}{}{quote}", pieces.concat()));
        let foreign = Text { value: pieces.concat(), span: start..end };
        let text = file.root().and_then(|root| root.get("x").unwrap().text()).unwrap_or(foreign);
        for error in [file.error(start..end, "wrong", None), file.error_in(&text, start..end, "wrong", Some("help"))] {
            prop_assert!(error.to_string().contains("a.toml"));
        }
    }
}
