//! Every mistake gets a message that says where it is.

use hadrix_selections::Config;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::common::{compile, compile_file, many_lines, selecting};

#[track_caller]
fn assert_refused(text: &str, parts: &[&str]) {
    let message = compile(text).map(drop).expect_err(text).to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{parts:?} are not all in\n{message}");
}

#[test]
fn typo_is_located_and_the_nearest_name_suggested() {
    assert_refused(&selecting("'muon and momentun > 1'"), &["lines.toml:3:20", "did you mean `momentum`?"]);
    assert_refused(&selecting("'sqr(momentum) > 1'"), &["lines.toml:3:11", "`sqrt`"]);
    assert_refused(&selecting("'momentum > 1 Gev'"), &["lines.toml:3:24", "`GeV`"]);
    assert_refused("[lines.A]\non = 'Track'\nselect = 'true'", &["lines.toml:2:6", "did you mean `tracks`?"]);
    assert_refused("[lines.A]\non = 'jets'\nselect = 'true'", &["events, tracks, rings, vertices"]);
}

#[test]
fn typo_is_located_in_every_kind_of_string() {
    assert_refused(&selecting("'''\n  muon and\n  momentun > 1'''"), &["lines.toml:5:3"]);
    assert_refused(&selecting("'''\n  muon and\n  momentun > 1'''").replace('\n', "\r\n"), &["lines.toml:5:3"]);
    assert_refused("\u{FEFF}lines.A = { on = 'tracks', select = 'moun' }", &["lines.toml:1:38"]);
    assert_refused(&selecting("'1 µm > 0 and moun'"), &["lines.toml:3:24"]);
    assert_refused(&selecting(r#""muon and\tmoun""#), &["lines.toml:3:21", "`muon`"]);
}

#[test]
fn variable_of_another_container_says_whose_it_is() {
    assert_refused(&selecting("'radius > 1'"), &["lines.toml:3:11", "on = \"rings\""]);
}

#[test]
fn expression_that_is_no_sound_condition_is_refused() {
    for wrong in ["''", "'momentum'", "'momentum > 1 mm'", "'muon + 1 > 0'", "'momentum >'", "'(muon'", "'run = 1'"] {
        assert_refused(&selecting(wrong), &["lines.toml:3:"]);
    }
}

#[test]
fn unknown_missing_and_repeated_keys_are_refused() {
    let line = selecting("'true'");
    assert_refused(&format!("{line}prescal = 0.5"), &["lines.toml:4:1", "did you mean `prescale`?"]);
    assert_refused(&line.replace("lines", "line"), &["lines.toml:1:2", "did you mean `lines`?"]);
    assert_refused("[lines.A]\non = 'tracks'", &["lines.toml:1:8", "has no `select`"]);
    assert_refused("[lines.A]\nselect = 'true'", &["has no `on`"]);
    assert_refused(&line.repeat(2), &["lines.toml:4:", "duplicate"]);
    assert_refused(&format!("{line}select = 'false'"), &["lines.toml:4:1", "duplicate"]);
    assert_refused("# Nothing.", &["lines.toml", "no lines"]);
}

#[test]
fn values_of_the_wrong_type_are_refused() {
    assert_refused(&selecting("true"), &["lines.toml:3:10", "must be text"]);
    assert_refused(&selecting("“muon”"), &["lines.toml:3:10", "straight quotes"]);
    assert_refused(&selecting("\u{A0}'muon'"), &["lines.toml:3:", "non-breaking"]);
    assert_refused(&format!("{}prescale = '0.5'", selecting("'muon'")), &["without quotes"]);
    assert_refused("lines = 3", &["lines.toml:1:9", "must be a table"]);
    assert_refused("[[lines]]\non = 'events'", &["must be a table"]);
    assert_refused("[lines]\non = 'events'\nselect = 'true'", &["[lines.NAME]"]);
    assert_refused("[lines.' ']\non = 'events'\nselect = 'true'", &["printable"]);
}

#[test]
fn prescale_outside_0_to_1_is_refused() {
    for wrong in ["100", "1.000001", "-0.1", "-1", "nan", "inf", "4294967297", "'0.5'", "true", "[1]"] {
        assert_refused(&format!("{}prescale = {wrong}", selecting("'true'")), &["lines.toml:4:12", "from 0 to 1"]);
    }
}

#[test]
fn wrong_postscale_routing_bit_rate_or_event_cut_is_located() {
    let line = selecting("'true'");
    assert_refused(&format!("{line}postscale = 10"), &["lines.toml:4:13", "from 0 to 1"]);
    assert_refused(&format!("{line}routing_bits = [1, 25]"), &["lines.toml:4:16", "25 is reserved"]);
    for wrong in ["[32]", "[-1]", "[1.5]"] {
        assert_refused(&format!("{line}routing_bits = {wrong}"), &["lines.toml:4:16", "0 to 31"]);
    }
    for wrong in ["0", "-1", "inf", "'30 mHz'", "'MHz'", "true"] {
        assert_refused(&format!("input_rate = {wrong}\n{line}"), &["lines.toml:1:14", "positive rate"]);
    }
    assert_refused(&format!("{line}[global_event_cut]"), &["lines.toml:4:2", "no `limit`"]);
    assert_refused(&format!("{line}[global_event_cut]\nlimit = 0.5"), &["lines.toml:5:9", "whole number"]);
}

#[test]
fn faulty_definition_is_located_whether_or_not_a_line_uses_it() {
    let with = |definitions: &str, select: &str| format!("{}[define]\n{definitions}", selecting(select));
    assert_refused(&with("a = 'b'\nb = 'not a'", "'true'"), &["lines.toml:6:10", "a -> b -> a"]);
    assert_refused(&with("a = 'momentun > 1'", "'true'"), &["lines.toml:5:6", "did you mean `momentum`?"]);
    assert_refused(&with("a = 'radius > 1'", "'a'"), &["lines.toml:5:6", "the line `A`", "on = \"rings\""]);
    assert_refused(&with("stiff = 'momentum > 1'", "'stif'"), &["lines.toml:3:11", "did you mean `stiff`?"]);
}

#[test]
fn call_of_a_containers_function_is_checked() {
    assert_refused(&selecting("'energy(1, 2) > 1'"), &["lines.toml:3:11", "takes 1 argument, not 2", "`energy(m)`"]);
    assert_refused(&selecting("'energy(1 mm) > 1'"), &["lines.toml:3:18"]);
    assert_refused(&selecting("'energy(m_muon) > 1 mm'"), &["lines.toml:3:"]);
    assert_refused(&selecting("'enrgy(m_muon) > 1'"), &["lines.toml:3:11", "`energy`"]);
}

#[test]
fn limits_are_errors_that_state_them() {
    assert_refused(&many_lines(1025), &["lines.toml:1025:", "1024 lines"]);
    let long = format!("{}#{}", selecting("'true'"), "x".repeat(1 << 20));
    assert!(compile_file(long.as_bytes()).unwrap_err().to_string().contains("1 MiB"));
}

#[test]
fn deep_nesting_is_an_error_and_not_a_stack_overflow() {
    let deep = |open: &str, close: &str| format!("{}1{}", open.repeat(50_000), close.repeat(50_000));
    let in_expression = [deep("(", ")"), deep("-", ""), deep("abs(", ")")].map(|text| format!("'{text} > 0'"));
    for value in in_expression.into_iter().chain([deep("[", "]"), deep("{a=", "}")]) {
        assert_refused(&selecting(&value), &["lines.toml"]);
    }
    assert_refused(&format!("[lines{}]", ".a".repeat(50_000)), &["lines.toml"]);
}

#[test]
fn file_that_is_not_text_is_named_with_the_cause() {
    let message = |bytes: &[u8]| compile_file(bytes).unwrap_err().to_string();
    assert!(message(b"[lines.A]\n# 5 \xB5m\n").contains("lines.toml: line 2 is not UTF-8"));
    assert!(message(b"\xFF\xFE[\0l").contains("UTF-16"));
    let folder = tempfile::tempdir().unwrap();
    let absent = Config::read(&folder.path().join("absent.toml")).unwrap_err().to_string();
    assert!(absent.contains("absent.toml: cannot read"));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn edited_configuration_gives_lines_or_a_message_with_the_file_name(
        edits in vec((0..80_usize, 0..3_usize, prop_oneof![
            any::<char>().prop_map(String::from),
            select(vec!["", "'", "'''", "\"", "\\", "\n", "\r", "\t", "µ", "[", "{", "(", "`", ".", "=", "\0"]).prop_map(String::from),
        ]), 1..5),
    ) {
        let mut text: Vec<char> = (selecting("\"muon and momentum > 2 GeV\"") + "prescale = 0.5\n").chars().collect();
        for (at, removed, inserted) in edits {
            text.splice(at.min(text.len())..(at + removed).min(text.len()), inserted.chars());
        }
        match compile(&String::from_iter(text)) {
            Ok(lines) => prop_assert_eq!(lines.names().len(), 1),
            Err(error) => prop_assert!(error.to_string().contains("lines.toml"), "{}", error),
        }
    }
}
