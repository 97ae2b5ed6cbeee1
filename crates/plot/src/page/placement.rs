//! Finds room for the legend and the notes where they cover no data.
//!
//! The order of preference is a free corner, a corner freed by raising the top of the y axis, and
//! then the space beside the frame, which is always free.

use super::axes::TICK;
use super::font::Font;
use super::key::Block;
use super::marks::{MARKER, segments};
use crate::Figure;
use crate::geometry::{Panel, Position, Rect};

/// The font sizes to try in the frame, each with the most that the y axis may be stretched for it.
const INSIDE: [(f64, f64); 2] = [(22.0, 1.25), (19.0, 1.55)];
const STRETCH_STEP: f64 = 0.05;
/// The space between a block and any data.
const CLEARANCE: f64 = MARKER + 8.0;
const COLUMN_GAP: f64 = 26.0;

/// Blocks, each with its place.
pub type Placed = Vec<(Block, Rect)>;

/// Places the blocks in the frame if it can, and returns the panel with the y scale that this needs.
pub fn inside(figure: &Figure, panel: Panel) -> Option<(Panel, Placed)> {
    let top_is_fixed = figure.y.fixed()[1].is_some();
    // A block under the data hides the shape of the distribution, so raising the top is preferred.
    let corners = if top_is_fixed { 4 } else { 2 };
    let inner = panel.frame.grown(-TICK - 6.0);
    let room = Rect { left: inner.left + 8.0, right: inner.right - 4.0, ..inner };
    INSIDE.into_iter().find_map(|(size, most)| {
        let [legend, notes] = [Block::legend, Block::notes].map(|block| block(figure, Font::new(size)));
        let steps = if top_is_fixed { 0 } else { ((most - 1.0) / STRETCH_STEP).round() as u32 };
        (0..=steps).find_map(|step| {
            let y = if step == 0 { panel.y } else { panel.y.stretched(1.0 + f64::from(step) * STRETCH_STEP) };
            let panel = Panel { y, ..panel };
            let data = segments(&panel, figure);
            in_corners(&legend, &notes, |block| free_corners(block, room, corners, &data)).map(|key| (panel, key))
        })
    })
}

/// The first `corners` corners of `room`, top right first, in which `block` is clear of `data`.
fn free_corners(block: &Block, room: Rect, corners: usize, data: &[[Position; 2]]) -> Vec<Rect> {
    let [width, height] = block.size();
    if width > room.width() || height > room.height() {
        return Vec::new();
    }
    let (right, bottom) = (room.right - width, room.bottom - height);
    let places = [[right, room.top], [room.left, room.top], [right, bottom], [room.left, bottom]];
    let rects = places[..corners].iter().map(|&corner| Rect::new(corner, [width, height]));
    rects.filter(|rect| data.iter().all(|&segment| rect.grown(CLEARANCE).clip(segment).is_none())).collect()
}

/// Gives the legend and the notes a corner each, or else one corner together.
fn in_corners(legend: &Block, notes: &Block, free: impl Fn(&Block) -> Vec<Rect>) -> Option<Placed> {
    if !legend.is_empty() && !notes.is_empty() {
        let for_notes = free(notes);
        for first in free(legend) {
            if let Some(&second) = for_notes.iter().find(|second| !second.overlaps(&first.grown(COLUMN_GAP))) {
                return Some(vec![(legend.clone(), first), (notes.clone(), second)]);
            }
        }
    }
    let both = legend.above(notes);
    if both.is_empty() { Some(Vec::new()) } else { free(&both).first().map(|&rect| vec![(both, rect)]) }
}

/// Places the blocks in columns that start at `corner` and are at most `height` tall.
pub fn beside(figure: &Figure, [mut left, top]: Position, height: f64) -> Placed {
    let columns = |size| {
        let font = Font::new(size);
        Block::legend(figure, font).above(&Block::notes(figure, font)).columns(height)
    };
    let columns = [22.0, 19.0].into_iter().map(columns).find(|all| all.len() <= 1).unwrap_or_else(|| columns(18.0));
    let place = |block: Block| {
        let rect = Rect::new([left + COLUMN_GAP, top], block.size());
        left = rect.right;
        (block, rect)
    };
    columns.into_iter().map(place).collect()
}
