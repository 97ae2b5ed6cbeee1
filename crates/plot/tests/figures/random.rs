//! Random figures, with ordinary and with awkward values.

use hadrix_plot::{Axis, Curve, Figure, Point, Pull};
use proptest::array::{uniform2, uniform3, uniform5};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use unicode_width::UnicodeWidthChar;

use crate::fixture::{Element, Svg};

fn number() -> impl Strategy<Value = f64> {
    const AWKWARD: [f64; 12] = [
        0.0,
        -0.0,
        1.0,
        1.0 + 1e-11,
        -1e-300,
        1e300,
        5e-324,
        f64::MAX,
        f64::MIN,
        f64::NAN,
        f64::INFINITY,
        f64::NEG_INFINITY,
    ];
    prop_oneof![6 => -20.0..100.0, 2 => select(&AWKWARD), 1 => prop::num::f64::ANY]
}

fn text() -> impl Strategy<Value = String> {
    prop_oneof!["[a-z <&\n]{0,20}", "[W質 ]{0,150}", vec(any::<char>(), 0..12).prop_map(String::from_iter)]
}

fn axis() -> impl Strategy<Value = Axis> {
    (text(), text(), prop::option::of(uniform2(number())), any::<bool>()).prop_map(|(label, unit, range, log)| {
        let axis = Axis::new(&label).unit(&unit).log(log);
        range.into_iter().fold(axis, |axis, [low, high]| axis.range(low, high))
    })
}

fn figure() -> impl Strategy<Value = Figure> {
    let point =
        uniform5(number()).prop_map(|[x, half_width, y, below, above]| Point { x, half_width, y, below, above });
    let pull = uniform3(number()).prop_map(|[x, half_width, value]| Pull { x, half_width, value });
    let curve = (text(), vec(uniform2(number()), 0..5), any::<bool>()).prop_map(|(label, vertices, component)| {
        let curve = Curve::new(&label, vertices);
        if component { curve.component() } else { curve }
    });
    (axis(), axis(), uniform5(text()), vec(point, 0..4), vec(curve, 0..4), vec(pull, 0..3)).prop_map(
        |(x, y, [title, label, note, other, warning], points, curves, pulls)| {
            let figure = Figure::new(x, y).title(&title).note(&note).note(&other).warning(&warning);
            curves.into_iter().fold(figure.points(&label, points).pulls(pulls), Figure::curve)
        },
    )
}

/// The value of a linear axis's number or offset, such as `−1.5×10⁻⁹`.
fn read(text: &str) -> f64 {
    let split = text.find(|c| "⁻⁰¹²³⁴⁵⁶⁷⁸⁹".contains(c)).unwrap_or(text.len());
    let digit = |c| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().position(|other| other == c).map_or('-', |digit| (b'0' + digit as u8) as char);
    let (digits, exponent) = (text[..split].replace('−', "-"), String::from_iter(text[split..].chars().map(digit)));
    if exponent.is_empty() {
        return digits.parse().unwrap();
    }
    let mantissa = digits.strip_suffix("10").unwrap().trim_start_matches('+').trim_end_matches('×');
    format!("{}e{exponent}", if mantissa.is_empty() { "1" } else { mantissa }).parse().unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_figure_is_valid_svg_with_its_data_in_the_frame_and_uncovered(figure in figure()) {
        let svg = Svg::of(&figure);
        for (name, value) in svg.0.iter().flat_map(|element| &element.attributes) {
            prop_assert!(!value.contains("NaN") && !value.contains("inf"), "{name}={value}");
            prop_assert!(!(["width", "height", "r", "font-size"].contains(&name.as_str()) && value.starts_with('-')));
        }
        let vertices = ["curve", "component", "error-bars"].map(|class| svg.lines(class).concat()).concat();
        prop_assert!(vertices.as_flattened().iter().all(|percent| (0.0..=100.0).contains(percent)), "{vertices:?}");
        prop_assert!(!svg.all("x-number").is_empty() && !svg.all("y-number").is_empty());
        svg.assert_key_is_clear();
    }

    #[test]
    fn any_figure_fits_the_terminal_and_sends_it_no_control_character(figure in figure(), columns in 0..130usize) {
        for line in figure.terminal(columns, false).split('\n') {
            let width: Option<usize> = line.chars().map(UnicodeWidthChar::width).sum();
            prop_assert!(width.is_some_and(|width| width <= columns.max(40)), "{line:?}");
        }
    }

    #[test]
    fn every_number_with_its_correction_is_the_value_at_its_place(
        start in -10.0..10.0_f64,
        size in -30..30,
        narrowness in -1.0..10.0_f64,
    ) {
        let (low, width) = (start * 10_f64.powi(size), 10_f64.powf(f64::from(size) - narrowness));
        let svg = Svg::of(&Figure::new(Axis::new("").range(low, low + width), Axis::new("")));
        let (mut factor, mut offset) = (1.0, 0.0);
        for part in svg.texts("x-correction").concat().split_whitespace() {
            match part.strip_prefix('×') {
                Some(power) => factor = read(power),
                None => offset = read(part),
            }
        }
        let numbers: Vec<&Element> = svg.all("x-number");
        prop_assert!(numbers.len() >= 2);
        for number in numbers {
            let fraction = (read(&number.text) * factor + offset - low) / width;
            prop_assert!((fraction - number.number("x") / svg.frame()[2]).abs() < 1e-3, "{}", number.text);
        }
    }
}
