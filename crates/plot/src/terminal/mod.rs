//! Lays a figure out as lines of text.

mod grid;
mod map;
mod marks;
mod page;

use self::grid::Grid;
use self::page::{Page, shorten, span, width, wrap};
use crate::Figure;
use crate::geometry::Panel;
use crate::ranges::PULLS;
use crate::style::{ALARM, INK};
use crate::ticks::Ticks;

/// The rows that the main panel and the pull strip share, counting the rule between them.
const ROWS: usize = 19;
const PULL_ROWS: usize = 5;
/// The widest label in the legend.
const LABEL: usize = 32;

impl Figure {
    /// The figure as about 24 lines of Unicode text, each ending in a newline; a long legend or notes add more.
    ///
    /// No line is wider than `columns`, which is taken to be between 40 and 400. With `colour`, the text
    /// contains ANSI escape sequences; without it, there are none and the picture is otherwise the same.
    pub fn terminal(&self, columns: usize, colour: bool) -> String {
        let columns = columns.clamp(40, 400);
        let mut page = Page::new(columns, colour);
        let rows = if self.pulls.is_empty() { ROWS } else { ROWS - PULL_ROWS - 1 };
        let [x, y] = self.scales();
        let y_ticks = Ticks::new(y, 7, |_| 2.0 / rows as f64);
        let y_labels: Vec<_> = y_ticks.major.iter().map(|(value, label)| (*value, label.text())).collect();
        let gutter = y_labels.iter().map(|(_, label)| width(label)).fold("Pull 0".len(), usize::max);
        let inner = columns - gutter - 2;

        page.text(0, &self.title, INK);
        for line in self.warnings.iter().flat_map(|warning| wrap(warning, columns - 6)) {
            page.text(0, &format!("!! {line} !!"), ALARM);
        }
        page.text(0, &caption(&self.y.caption(), &y_ticks, columns), INK);

        let mut grid = Grid::new(inner, rows);
        let panel = Panel { frame: grid.frame(), x, y };
        let shades = self.map.as_ref().map(|it| map::draw(&mut grid, &panel, it));
        let legend = marks::draw_data(&mut grid, &panel, self);
        write_panel(&mut page, &grid, &panel, &y_labels, gutter);
        if !self.pulls.is_empty() {
            page.text(gutter + 1, &format!("├{}", "─".repeat(inner)), INK);
            let mut grid = Grid::new(inner, PULL_ROWS);
            let panel = Panel { frame: grid.frame(), x, y: PULLS };
            marks::draw_pulls(&mut grid, &panel, &self.pulls);
            let mut labels = marks::GUIDES.map(|guide| (guide, format!("{guide:+}").replace('-', "−"))).to_vec();
            labels.push((0.0, "Pull 0".into()));
            write_panel(&mut page, &grid, &panel, &labels, gutter);
        }

        let x_ticks = Ticks::new(x, 10, |label| (width(label) + 3) as f64 / inner as f64);
        write_x_axis(&mut page, &grid, &panel, &x_ticks, gutter);
        let x_caption = caption(&self.x.caption(), &x_ticks, inner);
        page.text(columns - inner.midpoint(width(&x_caption)), &x_caption, INK);
        page.flow(legend.iter().map(|entry| {
            [span(&entry.sample, entry.colour), span(&format!(" {}", shorten(entry.label, LABEL)), INK)].concat()
        }));
        page.flow(shades.iter().chain(&self.notes).flat_map(|note| wrap(note, columns)).map(|line| span(&line, INK)));
        page.finish()
    }
}

/// An axis's caption and the correction of its numbers, which is never the part that is shortened.
fn caption(text: &str, ticks: &Ticks, room: usize) -> String {
    let correction = if ticks.correction.is_empty() { String::new() } else { format!(" ({})", ticks.correction) };
    shorten(text, room.saturating_sub(width(&correction))) + &correction
}

/// Writes the grid's rows, each after its number, if it has one, and the y axis.
fn write_panel(page: &mut Page, grid: &Grid, panel: &Panel, labels: &[(f64, String)], gutter: usize) {
    for row in 0..grid.rows() {
        let edge = match labels.iter().find(|(y, _)| grid.cell_at([0.0, panel.y_at(*y)])[1] == row) {
            Some((_, label)) => format!("{label:>gutter$} ┤"),
            None => format!("{:gutter$} │", ""),
        };
        page.line(&[span(&edge, INK), grid.row(row).collect()].concat());
    }
}

/// Writes the x axis and its numbers. A number that would touch the one before it is left out, with its tick.
fn write_x_axis(page: &mut Page, grid: &Grid, panel: &Panel, ticks: &Ticks, gutter: usize) {
    let mut rule = vec!['─'; page.columns - gutter - 2];
    let mut numbers = String::new();
    for (x, label) in &ticks.major {
        let (column, label) = (grid.cell_at([panel.x_at(*x), 0.0])[0], label.text());
        let start = (gutter + 2 + column).saturating_sub(width(&label) / 2).min(page.columns - width(&label));
        if start > width(&numbers) {
            rule[column] = '┬';
            numbers += &(" ".repeat(start - width(&numbers)) + &label);
        }
    }
    page.text(gutter + 1, &format!("└{}", String::from_iter(rule)), INK);
    page.text(0, &numbers, INK);
}
