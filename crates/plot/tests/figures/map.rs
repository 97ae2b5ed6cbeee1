//! Coloured cells.

use hadrix_plot::{Cell, Shading};

use crate::fixture::*;

fn cells(values: &[f64]) -> Vec<Cell> {
    values.iter().zip(0..).map(|(&value, at)| Cell { x: [at, at + 1].map(f64::from), y: [20.0, 60.0], value }).collect()
}

#[test]
fn cells_lie_in_their_places_with_the_ends_of_the_scale_as_colours() {
    let svg = Svg::of(&fixed().map("a <b>", cells(&[0.0, f64::NAN, 8.0]), Shading::Linear));
    let colours: Vec<&str> = svg.all("cell").iter().map(|cell| cell.attributes["fill"].as_str()).collect();
    assert_eq!(colours, ["#440154", "#fde725"]);
    let [left, top, right, bottom] = svg.all("cell")[1].sides();
    assert_eq!(
        [[left + 0.3, bottom - 0.3], [right - 0.3, top + 0.3]].map(|it| svg.percent(it)),
        [[20.0, 20.0], [30.0, 60.0]]
    );
    assert_eq!((svg.texts("bar-caption"), svg.texts("bar-number").pop()), (vec!["a <b>"], Some("8")));
}

#[test]
fn pulls_have_a_fixed_scale_and_large_ones_stand_out_in_a_terminal() {
    let figure = automatic().map("Pull", cells(&[0.0, f64::INFINITY, -2.0]), Shading::Pulls);
    assert_eq!(Svg::of(&figure).all("cell")[0].attributes["fill"], "#f0f0f0");
    let text = figure.terminal(60, false);
    assert!(
        text.lines().any(|line| line.contains("··▲▲") && line.ends_with("--")) && text.matches('▼').count() == 1,
        "{text}"
    );
}

#[test]
fn any_cells_give_a_figure() {
    let odd = [f64::NAN, f64::INFINITY, -1e308, 0.0, 1e-320];
    for shading in [Shading::Linear, Shading::Logarithmic, Shading::Pulls] {
        for a in odd {
            let cells = odd.map(|b| Cell { x: [a, b], y: [b, 1.0], value: b });
            let figure = automatic().map("", cells.into(), shading);
            assert!(!figure.svg().contains("NaN") && figure.terminal(40, true).lines().count() > 10);
        }
    }
}
