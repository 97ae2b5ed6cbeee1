//! The numbers along an axis.

use hadrix_plot::{Axis, Figure};

use crate::fixture::{Svg, fixed};

/// The numbers of x, and then their correction if there is one.
fn numbers(low: f64, high: f64, log: bool) -> String {
    let svg = Svg::of(&Figure::new(Axis::new("").range(low, high).log(log), Axis::new("")));
    [svg.texts("x-number"), svg.texts("x-correction")].concat().join(" ")
}

#[test]
fn ordinary_ranges_get_round_numbers_written_in_full() {
    assert_eq!(numbers(5000.0, 5600.0, false), "5000 5100 5200 5300 5400 5500 5600");
    assert_eq!(numbers(1864.1, 1864.5, false), "1864.1 1864.2 1864.3 1864.4 1864.5");
    assert_eq!(numbers(-0.3, 0.31, false), "−0.3 −0.2 −0.1 0 0.1 0.2 0.3");
}

#[test]
fn very_large_and_very_small_numbers_share_a_factor() {
    assert_eq!(numbers(0.0, 1.2e7, false), "0 2 4 6 8 10 12 ×10⁶");
    assert_eq!(numbers(0.0, 3e-9, false), "0 0.5 1.0 1.5 2.0 2.5 3.0 ×10⁻⁹");
}

#[test]
fn a_narrow_range_far_from_zero_has_its_common_part_taken_out() {
    assert_eq!(numbers(1e9 - 2.0, 1e9 + 4.0, false), "−2 −1 0 1 2 3 4 +10⁹");
    assert_eq!(numbers(3.096_900_0, 3.096_900_6, false), "0 100 200 300 400 500 600 ×10⁻⁹ +3.0969");
}

#[test]
fn a_log_axis_is_numbered_however_few_or_many_decades_it_spans() {
    assert_eq!(numbers(200.0, 800.0, true), "200 300 400 500 600 700 800");
    assert_eq!(numbers(2.0, 90.0, true), "2 5 10 20 50");
    assert_eq!(numbers(0.1, 1e3, true), "10^−1 1 10 10^2 10^3");
    assert_eq!(numbers(1e-20, 1e10, true), "10^−20 10^−15 10^−10 10^−5 1 10^5 10^10");
}

#[test]
fn a_range_without_width_is_widened_and_a_reversed_one_is_turned_round() {
    assert_eq!(numbers(50.0, 50.0, false), "45 46 47 48 49 50 51 52 53 54 55");
    assert_eq!(numbers(6.0, 0.0, false), "0 1 2 3 4 5 6");
}

#[test]
fn each_number_stands_at_a_long_tick_with_short_ones_between() {
    let svg = Svg::of(&fixed());
    let from_below: Vec<_> = svg.lines("ticks").into_iter().filter(|t| t[0][1] == 0.0 && t[1][1] > 0.0).collect();
    let long: Vec<_> = from_below.iter().filter(|tick| tick[1][1] > 1.5).map(|tick| tick[0][0]).collect();
    assert_eq!((long.len(), from_below.len()), (11, 51));
    for (number, tick) in svg.all("x-number").into_iter().zip(long) {
        assert_eq!([svg.percent([number.number("x"), 0.0])[0], tick], [10.0 * number.text.parse::<f64>().unwrap(); 2]);
    }
}
