//! Keys, and values of each type.

use crate::{assert_refused, file};

/// Asks the value of `x = VALUE` for one type.
macro_rules! ask {
    ($value:expr, $method:ident) => {
        file(&format!("x = {}", $value)).root().unwrap().get("x").unwrap().$method()
    };
}

#[test]
fn entries_are_in_the_order_of_the_file() {
    let file = file("z = 1\nm.b = 2\n'a b' = 3\n[k.x]\n[c]\n[k.y]");
    let keys: Vec<&str> = file.root().unwrap().entries().iter().map(|entry| entry.key()).collect();
    assert_eq!(keys, ["z", "m", "a b", "k", "c"]);
}

#[test]
fn unknown_key_gets_the_nearest_or_else_all() {
    let file = file("start = 1\nLimit = 2");
    let root = file.root().unwrap();
    assert_refused(root.check_keys(&["start", "limits"]), &["a.toml:2:1", "did you mean `limits`?"]);
    assert_refused(root.check_keys(&["start", "step"]), &["`Limit`", "start, step"]);
    root.check_keys(&["Limit", "start", "step"]).unwrap();
}

#[test]
fn every_spelling_of_a_number_is_read() {
    let spellings = "[1, +2, -3, 1_000, 0xFF, 0b11, 1_0.5, 1E-3, 9007199254740992, inf, -inf, +inf]";
    let inf = f64::INFINITY;
    let expected = [1.0, 2.0, -3.0, 1e3, 255.0, 3.0, 10.5, 1e-3, 9007199254740992.0, inf, -inf, inf];
    assert_eq!(ask!(spellings, numbers).unwrap(), expected);
}

#[test]
fn number_that_would_change_or_is_none_is_refused() {
    for (value, why) in [("nan", "nan is"), ("-nan", "nan is"), ("1e999", "1.8e308"), ("9007199254740993", "rounded")] {
        assert_refused(ask!(value, number), &["a.toml:1:5", "`x` must be a number", why]);
        assert_refused(ask!(format!("['a', {value}]"), expressions), &["a.toml:1:11", why]);
    }
}

#[test]
fn wrong_type_names_the_key_and_what_is_wanted() {
    assert_refused(ask!("'1.5'", number), &["`x` must be a number", "without quotes"]);
    assert_refused(ask!("[1, '2']", numbers), &["a.toml:1:9", "list of numbers", "without quotes"]);
    assert_refused(ask!("1", numbers), &["square brackets"]);
    assert_refused(ask!("'true'", boolean), &["true or false", "without quotes"]);
    assert_refused(ask!("2024-01-01", text), &["`x` must be text"]);
    assert_refused(file("[[x]]").root().unwrap().get("x").unwrap().table(), &["a table", "single brackets"]);
}
