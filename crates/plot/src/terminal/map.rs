//! Draws a map with a character for each shade.

use super::grid::Grid;
use crate::Shading;
use crate::geometry::Panel;
use crate::map::Map;
use crate::ranges::LARGE_PULL;
use crate::style::{ALARM, INK};
use crate::words::significant;

const SHADES: [char; 5] = ['·', '░', '▒', '▓', '█'];
/// For pulls below -3, below -1, up to 1, up to 3 and beyond.
const SIGNS: [char; 5] = ['▼', '-', '·', '+', '▲'];

/// Returns the line that explains the characters.
pub fn draw(grid: &mut Grid, panel: &Panel, map: &Map) -> String {
    let is_pulls = map.shading == Shading::Pulls;
    // Where cells share a character, the one that stands out most is drawn last.
    let mut cells: Vec<_> = map.cells.iter().collect();
    cells.sort_by(|a, b| a.value.abs().total_cmp(&b.value.abs()));
    for cell in cells {
        let (symbol, colour) = if is_pulls {
            let rank = [-LARGE_PULL, -1.0, 1.0, LARGE_PULL].partition_point(|&edge| edge < cell.value);
            (SIGNS[rank], if cell.value.abs() > LARGE_PULL { ALARM } else { INK })
        } else {
            (SHADES[((map.share(cell.value) * SHADES.len() as f64) as usize).min(SHADES.len() - 1)], INK)
        };
        if panel.x.contains(cell.x[0].midpoint(cell.x[1])) && panel.y.contains(cell.y[0].midpoint(cell.y[1])) {
            let [a, b] = [0, 1].map(|end| grid.cell_at([panel.x_at(cell.x[end]), panel.y_at(cell.y[end])]));
            let [columns, rows] =
                [0, 1].map(|axis| a[axis].min(b[axis])..a[axis].max(b[axis]).max(a[axis].min(b[axis]) + 1));
            rows.for_each(|row| columns.clone().for_each(|column| grid.symbol([column, row], symbol, colour)));
        }
    }
    let [low, high] = [map.scale.low, map.scale.high].map(|end| significant(end, 3));
    match is_pulls {
        true => format!("{}: ▼ below −3, - below −1, + above 1, ▲ above 3", map.label),
        false => format!("{}: {low} {} {high}", map.label, String::from_iter(SHADES)),
    }
}
