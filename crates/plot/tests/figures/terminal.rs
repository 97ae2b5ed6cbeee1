//! The figure as text.

use hadrix_plot::{Figure, Point};

use crate::fixture::{fixed, line, point, pull};

fn figure() -> Figure {
    let figure = fixed().points("Data", vec![Point { below: 0.0, above: 0.0, ..point(4.0, 60.0) }]);
    let figure = figure.curve(line("Fit", 90.0, 70.0)).curve(line("Background", 20.0, 20.0).component());
    figure.pulls(vec![pull(2.0, 9.0), pull(8.0, -9.0)]).note("N = 60").warning("NOT CONVERGED")
}

/// The row and column at which `text` first appears.
fn find(page: &str, text: &str) -> [usize; 2] {
    let found = page.lines().enumerate().find_map(|(row, line)| Some([row, line[..line.find(text)?].chars().count()]));
    found.unwrap_or_else(|| panic!("no {text} in\n{page}"))
}

#[test]
fn a_point_is_in_the_row_and_column_of_its_numbers() {
    let page = figure().terminal(80, false);
    assert_eq!(find(&page, "•"), [find(&page, "60 ┤")[0], find(&page, " 4 ")[1] + 1], "{page}");
}

#[test]
fn without_colour_a_component_is_known_by_its_letter() {
    let page = figure().terminal(80, false);
    assert!(page.contains("⠂a⠐ Background"));
    assert!(page.lines().nth(find(&page, "20 ┤")[0]).unwrap().contains('a'), "{page}");
}

#[test]
fn pulls_off_the_scale_point_the_way_they_went() {
    let page = figure().terminal(80, false);
    let zero = find(&page, "Pull 0")[0];
    assert_eq!(find(&page, "▲"), [zero - 2, find(&page, " 2 ")[1] + 1], "{page}");
    assert_eq!(find(&page, "▼")[0], zero + 2);
}

#[test]
fn the_page_is_about_a_screen_and_has_the_unit_the_notes_and_the_warning() {
    let page = figure().terminal(80, false);
    assert!((22..=26).contains(&page.lines().count()));
    assert!(["m [GeV]", "N = 60", "!! NOT CONVERGED !!"].iter().all(|text| page.contains(text)), "{page}");
}

#[test]
fn colour_adds_escape_sequences_and_nothing_else() {
    let coloured = figure().terminal(80, true);
    let mut parts = coloured.split('\x1b');
    let stripped: String = parts.next().into_iter().chain(parts.map(|part| part.split_once('m').unwrap().1)).collect();
    assert_ne!(coloured, stripped);
    assert_eq!(stripped, figure().terminal(80, false));
}
