//! Where points, curves and pulls land.

use hadrix_plot::{Axis, Curve, Figure, Point};

use crate::fixture::{Svg, automatic, fixed, line, point, pull};

#[test]
fn a_point_and_its_bars_land_at_their_values() {
    let svg = Svg::of(&fixed().points("", vec![point(2.5, 40.0)]));
    assert_eq!(svg.percent(svg.all("point")[0].centre()), [25.0, 40.0]);
    assert_eq!(svg.lines("error-bars"), [[[20.0, 40.0], [30.0, 40.0]], [[25.0, 35.0], [25.0, 50.0]]]);
}

#[test]
fn a_log_axis_spaces_decades_evenly_and_shows_only_the_bar_of_an_empty_bin() {
    let figure = Figure::new(Axis::new("").range(0.0, 10.0), Axis::new("").range(1.0, 1e4).log(true));
    let svg = Svg::of(&figure.points("", vec![point(2.0, 1000.0), point(6.0, 0.0)]));
    let centres: Vec<_> = svg.all("point").iter().map(|point| svg.percent(point.centre())).collect();
    assert_eq!(centres, [[20.0, 75.0]]);
    assert_eq!(svg.lines("error-bars")[2], [[60.0, 0.0], [60.0, 25.0]]);
}

#[test]
fn a_curve_is_clipped_to_the_frame_and_broken_where_it_is_not_finite() {
    let vertices =
        vec![[-2.0, 0.0], [2.0, 50.0], [4.0, 150.0], [6.0, 50.0], [7.0, f64::NAN], [8.0, 10.0], [12.0, 30.0]];
    let pieces = Svg::of(&fixed().curve(Curve::new("", vertices))).lines("curve");
    assert_eq!(pieces[0], [[0.0, 25.0], [20.0, 50.0], [30.0, 100.0]]);
    assert_eq!(pieces[1..], [[[50.0, 100.0], [60.0, 50.0]], [[80.0, 10.0], [100.0, 20.0]]]);
}

#[test]
fn a_negative_component_is_inside_the_frame_below_a_zero_line() {
    let svg = Svg::of(&automatic().curve(line("", 90.0, 90.0)).curve(line("", -30.0, -30.0).component()));
    let [component, zero] = ["component", "zero"].map(|class| svg.lines(class)[0][0][1]);
    assert!(2.0 < component && component < zero, "{component}, {zero}");
}

#[test]
fn a_component_is_left_out_where_it_lies_along_zero() {
    let peak = Curve::new("", vec![[0.0, 0.0], [4.0, 0.0], [5.0, 50.0], [6.0, 0.0], [10.0, 0.0]]).component();
    assert_eq!(Svg::of(&fixed().curve(peak)).lines("component"), [[[40.0, 0.0], [50.0, 50.0], [60.0, 0.0]]]);
}

#[test]
fn the_automatic_range_runs_from_bin_edge_to_bin_edge_and_from_zero() {
    let svg = Svg::of(&automatic().points("", vec![point(1.5, 40.0), point(4.5, 80.0)]));
    let bars = svg.lines("error-bars");
    assert_eq!([bars[0][0][0], bars[2][1][0]], [0.0, 100.0]);
    assert!((90.0..99.0).contains(&bars[3][1][1]));
    assert_eq!(svg.texts("y-number")[0], "0");
}

#[test]
fn the_automatic_range_of_y_follows_only_what_is_within_x() {
    let figure = Figure::new(Axis::new("").range(4.0, 5.0), Axis::new(""));
    let svg = Svg::of(&figure.points("", vec![point(9.0, 1e6)]).curve(line("", 0.0, 100.0)));
    assert_eq!(svg.texts("y-number").last(), Some(&"50"));
}

#[test]
fn a_curves_tail_does_not_drag_a_log_axis_down() {
    let data = vec![Point { below: 1.0, ..point(1.0, 5.0) }, point(9.0, 5000.0)];
    let figure = Figure::new(Axis::new(""), Axis::new("").log(true)).points("", data).curve(line("", 1e-200, 5000.0));
    assert_eq!(Svg::of(&figure).texts("y-number"), ["1", "10", "10^2", "10^3"]);
}

#[test]
fn a_pull_is_a_bar_from_zero_and_one_off_the_scale_has_an_arrowhead() {
    let svg = Svg::of(&fixed().pulls(vec![pull(1.0, 2.5), pull(5.0, f64::NEG_INFINITY), pull(7.0, f64::NAN)]));
    let [_, top, right, bottom] = svg.all("frame")[1].sides();
    let bars = svg.all("pull");
    let [_, end, _, start] = bars[0].sides();
    assert_eq!((bars.len(), start, end), (2, top.midpoint(bottom), top + 0.25 * (bottom - top)));
    let tips: Vec<_> = svg.all("off-scale").iter().map(|head| head.pieces()[0][0]).collect();
    assert_eq!(tips, [[right / 2.0, bottom]]);
}

#[test]
fn the_numbers_of_the_two_panels_do_not_touch() {
    let svg = Svg::of(&fixed().pulls(vec![pull(1.0, 0.0)]));
    let (zero, highest) = (svg.all("y-number")[0], svg.all("pull-number")[2]);
    assert_eq!((zero.text.as_str(), highest.text.as_str()), ("0", "3"));
    assert!(highest.number("y") - zero.number("y") > 1.2 * zero.number("font-size"));
}
