//! The legend and the notes.

use std::collections::HashSet;

use hadrix_plot::{Axis, Curve, Figure};

use crate::fixture::{Element, Svg, automatic, fixed, line};

/// The top left of the first block, in percentages of the frame.
fn corner(figure: &Figure) -> [f64; 2] {
    let svg = Svg::of(figure);
    svg.assert_key_is_clear();
    let [left, top, ..] = svg.all("key")[0].sides();
    svg.percent([left, top])
}

fn with_components(count: u32) -> Figure {
    (0..count).fold(automatic(), |figure, n| figure.curve(line(&format!("R{n}"), 1.0, f64::from(n)).component()))
}

#[test]
fn the_legend_takes_the_corner_that_the_data_leave_free() {
    let [falling, rising] = [line("Fit", 100.0, 0.0), line("Fit", 0.0, 100.0)].map(|l| corner(&fixed().curve(l)));
    assert!(falling[0] > 50.0 && rising[0] < 10.0 && falling[1] > 90.0 && rising[1] > 90.0);
}

#[test]
fn flat_data_get_headroom_for_the_legend() {
    let figure = automatic().curve(line("Fit", 100.0, 100.0)).note("a\nb\nc");
    let [left, top] = corner(&figure);
    assert!(left < 100.0 && top > 90.0);
    assert!(Svg::of(&figure).lines("curve")[0][0][1] < 85.0);
}

#[test]
fn a_fixed_range_is_kept_and_the_legend_moves_instead() {
    let high = fixed().curve(line("Fit", 94.0, 94.0));
    assert!(corner(&high)[1] < 20.0);
    let both = high.curve(line("", 6.0, 6.0));
    assert!(corner(&both)[0] > 100.0);
    assert_eq!(Svg::of(&both).lines("curve")[0][0], [0.0, 94.0]);
}

#[test]
fn thirty_components_and_fifteen_notes_are_all_listed_on_the_page_beside_the_frame() {
    let figure = (0..15).fold(with_components(30), |figure, n| figure.note(&format!("p{n} = 1.0 ± 0.1")));
    let svg = Svg::of(&figure);
    assert_eq!((svg.all("legend").len(), svg.all("note").len()), (30, 15));
    let shift = svg.0.iter().find_map(|element| element.attributes.get("transform")).unwrap();
    let shift: Vec<f64> = shift.split(['(', ' ', ')']).filter_map(|part| part.parse().ok()).collect();
    for [left, _, right, bottom] in svg.all("key").iter().map(|block| block.sides()) {
        assert!(left > svg.frame()[2]);
        assert!(right + shift[0] < svg.0[0].number("width") && bottom + shift[1] < svg.0[0].number("height"));
    }
}

#[test]
fn thirty_five_components_all_look_different() {
    let svg = Svg::of(&with_components(35));
    let look = |path: &&Element| ["stroke", "stroke-dasharray"].map(|a| path.attributes[a].clone());
    assert_eq!(svg.all("component").iter().map(look).collect::<HashSet<_>>().len(), 35);
}

#[test]
fn entries_beyond_the_limit_are_counted() {
    let svg = Svg::of(&with_components(100));
    assert_eq!((svg.all("legend").len(), svg.texts("note")), (39, vec!["… and 61 more"]));
}

#[test]
fn an_unlabelled_curve_has_no_entry() {
    let figure = Figure::new(Axis::new(""), Axis::new("")).curve(Curve::new("", vec![[0.0, 1.0], [1.0, 2.0]]));
    assert!(Svg::of(&figure).all("key").is_empty());
}
