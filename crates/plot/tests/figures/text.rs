//! The caller's text stays text.

use hadrix_plot::{Axis, Figure};

use crate::fixture::{Svg, fixed, line, point};

fn everywhere(text: &str) -> Figure {
    let figure = Figure::new(Axis::new(text), Axis::new(text)).title(text).note(text).warning(text);
    figure.points(text, vec![point(1.0, 1.0)])
}

const PLACES: [&str; 6] = ["x-caption", "y-caption", "title", "note", "warning", "legend"];

#[test]
fn markup_is_shown_as_it_was_written() {
    let text = "<b>&lt;\"']]>";
    let svg = Svg::of(&everywhere(text));
    assert_eq!(PLACES.map(|class| svg.texts(class)), [[text]; 6]);
}

#[test]
fn control_characters_are_dropped_from_both_outputs() {
    let figure = everywhere("a\x1b[1m\0\u{9b}\u{202e}\u{ffff}b\tc");
    let svg = Svg::of(&figure);
    assert_eq!(PLACES.map(|class| svg.texts(class)), [["a[1mb c"]; 6]);
    assert_eq!(figure.terminal(80, false).matches("a[1mb c").count(), 6);
}

#[test]
fn a_unit_follows_its_label_in_brackets() {
    let svg = Svg::of(&fixed());
    assert_eq!([svg.texts("x-caption"), svg.texts("y-caption")], [["m [GeV]"], ["Events"]]);
}

#[test]
fn a_long_label_keeps_both_its_ends() {
    let svg = Svg::of(&fixed().curve(line(&format!("start {} end", "x".repeat(200)), 1.0, 1.0)));
    let label = svg.texts("legend")[0];
    assert!(label.starts_with("start") && label.contains('…') && label.ends_with("end") && label.len() < 40);
}

#[test]
fn long_notes_and_warnings_are_wrapped_and_lose_nothing() {
    let text = "the width of the second Gaussian of the signal in the control channel = 12.3456 ± 0.0789 MeV";
    let svg = Svg::of(&fixed().note(text).warning(text));
    for lines in [svg.texts("note"), svg.texts("warning")] {
        assert!(lines.len() > 1);
        assert_eq!(lines.join(" "), text);
    }
}
