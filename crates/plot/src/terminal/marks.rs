//! Draws points, curves and pulls on a grid, so that they can be told apart without colour.

use std::collections::HashSet;

use super::grid::{Grid, trace};
use crate::geometry::{Panel, Position};
use crate::ranges::{LARGE_PULL, PULLS};
use crate::style::{ALARM, Colour, GUIDE, PULL};
use crate::{Figure, Pull};

const MARKERS: [char; 4] = ['•', '◦', '×', '◇'];
/// The pulls at which the strip has a dotted line. They are the middles of its second and fourth rows.
pub const GUIDES: [f64; 2] = [-2.0, 2.0];

/// An entry of the legend.
pub struct Entry<'a> {
    pub sample: String,
    pub colour: Colour,
    pub label: &'a str,
}

/// Draws the figure's points and curves, and returns their legend. A component is dotted and carries a letter.
pub fn draw_data<'a>(grid: &mut Grid, panel: &Panel, figure: &'a Figure) -> Vec<Entry<'a>> {
    let dots = |curve| panel.pieces(curve).iter().flat_map(|piece| trace(piece)).collect::<Vec<_>>();
    let curves: Vec<_> = figure.curves.iter().map(|(curve, style)| (curve, style.colour, dots(curve))).collect();
    for (is_component, spacing) in [(true, 3), (false, 1)] {
        for (_, colour, dots) in curves.iter().filter(|(curve, ..)| curve.is_component == is_component) {
            dots.iter().step_by(spacing).for_each(|&dot| grid.dot(dot, *colour));
        }
    }

    let mut legend = Vec::new();
    for (series, marker) in figure.series.iter().zip(MARKERS.into_iter().cycle()) {
        let (colour, crosses) = (series.style.colour, series.points.iter().map(|point| panel.cross(point)));
        for cross in crosses {
            if let Some(bar) = cross.vertical {
                draw_error_bar(grid, bar, colour);
            }
            if let Some(centre) = cross.centre {
                grid.symbol(grid.cell_at(centre), marker, colour);
            }
        }
        legend.push(Entry { sample: marker.into(), colour, label: &series.label });
    }

    let solid = curves.iter().filter(|(curve, ..)| !curve.is_component).flat_map(|(.., dots)| dots);
    let solid = solid.map(|&dot| grid.cell_at(dot)).collect();
    let mut letters = ('a'..='z').chain('A'..='Z').cycle();
    for (curve, colour, dots) in curves {
        let mut sample = "⠒⠒⠒".into();
        if curve.is_component
            && let Some(letter) = letters.next()
        {
            draw_letter(grid, &dots, &solid, letter, colour);
            sample = format!("⠂{letter}⠐");
        }
        legend.push(Entry { sample, colour, label: &curve.label });
    }
    legend.retain(|entry| !entry.label.is_empty());
    legend
}

/// Fills the blank cells whose middles the bar covers.
fn draw_error_bar(grid: &mut Grid, [[x, bottom], [_, top]]: [Position; 2], colour: Colour) {
    let column = grid.cell_at([x, top])[0];
    for row in 0..grid.rows() {
        if (top..=bottom).contains(&(4.0 * row as f64 + 1.5)) && grid.is_blank([column, row]) {
            grid.symbol([column, row], '│', colour);
        }
    }
}

/// Puts the letter at the highest part of the curve that no symbol hides, and off the `solid` cells if it can.
fn draw_letter(grid: &mut Grid, dots: &[Position], solid: &HashSet<[usize; 2]>, letter: char, colour: Colour) {
    let rank = |cell: &[usize; 2]| (solid.contains(cell), cell[1]);
    let mut cells: Vec<_> = dots.iter().map(|&dot| grid.cell_at(dot)).filter(|&cell| !grid.has_symbol(cell)).collect();
    let Some(best) = cells.iter().map(rank).min() else { return };
    cells.retain(|cell| rank(cell) == best);
    grid.symbol(cells[cells.len() / 2], letter, colour);
}

/// Draws a bar for each pull, which ends in an arrowhead if it is off the scale.
pub fn draw_pulls(grid: &mut Grid, panel: &Panel, pulls: &[Pull]) {
    for pull in pulls.iter().filter(|pull| panel.x.contains(pull.x)) {
        let (x, colour) = (panel.x_at(pull.x), if pull.value.abs() > LARGE_PULL { ALARM } else { PULL });
        // Zero lies between two rows of dots, and a bar starts in the one on its own side.
        let start = panel.y_at(0.0) - 0.5_f64.copysign(pull.value);
        let end = panel.y_at(pull.value.clamp(PULLS.low, PULLS.high));
        let left = panel.x_at(pull.x - pull.half_width).ceil().min(x.round()).max(0.0);
        let right = panel.x_at(pull.x + pull.half_width).floor().max(x.round()).min(panel.frame.right);
        for x in left as usize..=right as usize {
            trace(&[[x as f64, start], [x as f64, end]]).into_iter().for_each(|dot| grid.dot(dot, colour));
        }
        if !PULLS.contains(pull.value) {
            grid.symbol(grid.cell_at([x, end]), if pull.value > 0.0 { '▲' } else { '▼' }, ALARM);
        }
    }
    for guide in GUIDES {
        let [last, row] = grid.cell_at([panel.frame.right, panel.y_at(guide)]);
        for column in 0..=last {
            if grid.is_blank([column, row]) {
                grid.symbol([column, row], '┄', GUIDE);
            }
        }
    }
}
