//! Super-pixel clustering against a plain flood fill.

use hadrix_event_model::VeloChannel;
use hadrix_raw_layout::BankType;
use hadrix_simulation::{reference_clusters, super_pixel_banks};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::common::{BUILT_IN, Event, assert_hits, by_sensor, cases, everywhere, on_fast_devices};

/// A super-pixel's sensor, column, row and pattern.
pub type Cell = (u32, u32, u32, u8);

pub fn pixels(cells: &[Cell]) -> Vec<VeloChannel> {
    let fired = |&(sensor, column, row, pattern): &Cell| {
        let bits = (0..8).filter(move |bit| pattern >> bit & 1 == 1);
        bits.map(move |bit| VeloChannel::new(sensor, 2 * column + bit / 4, 4 * row + bit % 4).unwrap())
    };
    cells.iter().flat_map(fired).collect()
}

/// The cells as they come, with the isolation bit on every other one, right or wrong.
pub fn untidy_banks(cells: &[Cell]) -> Event {
    let word = |(&(sensor, column, row, pattern), index): (&Cell, u32)| {
        (sensor, index << 31 | column << 14 | row << 8 | u32::from(pattern))
    };
    by_sensor(BankType::VP, cells.iter().zip(0..).map(word))
}

/// Cells crowded at the edges of chips, of columns and of neighbouring sensors. Some are empty, and some repeated.
fn crowded() -> impl Strategy<Value = Vec<Cell>> {
    let sparse = any::<[u8; 2]>().prop_map(|[a, b]| a & b);
    let pattern = prop_oneof![any::<u8>(), sparse, select(vec![0, 0x09, 0x81, 0x18, 0x99, 0x50, 0x0A])];
    let places = (select(vec![0, 1, 207]), select(vec![0, 1, 126, 127, 128, 255, 256, 382, 383]));
    let cell = (places, select(vec![0, 1, 2, 61, 62, 63]), pattern);
    vec(cell.prop_map(|((sensor, column), row, pattern)| (sensor, column, row, pattern)), 0..250)
}

proptest! {
    #![proptest_config(cases(4))]

    #[test]
    fn crowded_pixels_give_the_reference_clusters_however_tidy_the_banks(events in vec(crowded(), 3)) {
        let banks: Vec<Event> = events.iter().flat_map(|c| [super_pixel_banks(pixels(c)), untidy_banks(c)]).collect();
        let found = everywhere(&BUILT_IN, &banks);
        for index in 0..banks.len() {
            assert_hits(&found, index, &reference_clusters(&BUILT_IN, pixels(&events[index / 2])));
        }
    }

    #[test]
    fn many_crowded_events_give_the_reference_clusters(events in vec(crowded(), 60)) {
        let found = on_fast_devices(&BUILT_IN, &events.iter().map(|cells| untidy_banks(cells)).collect::<Vec<_>>());
        for (index, cells) in events.iter().enumerate() {
            assert_hits(&found, index, &reference_clusters(&BUILT_IN, pixels(cells)));
        }
    }
}

#[test]
fn every_pattern_alone_and_beside_each_neighbour_gives_the_reference_clusters() {
    let neighbours = [(0, 1), (1, -1), (1, 0), (1, 1)];
    let event = |(right, up): (u32, i32), other: u8| -> Vec<Cell> {
        let pair = |pattern: u8| {
            let (sensor, column, row) = (u32::from(pattern % 4), 5 * u32::from(pattern / 4), 10_u32);
            [(sensor, column, row, pattern), (sensor, column + right, row.strict_add_signed(up), other)]
        };
        (0..=255).flat_map(pair).collect()
    };
    let others = [0, 0x01, 0x02, 0x04, 0x08, 0x10, 0x80, 0x09, 0x05, 0x0A, 0x81, 0x18, 0xFF];
    let events: Vec<_> = neighbours.iter().flat_map(|&place| others.map(|other| event(place, other))).collect();
    let found = on_fast_devices(&BUILT_IN, &events.iter().map(|c| super_pixel_banks(pixels(c))).collect::<Vec<_>>());
    for (index, cells) in events.iter().enumerate() {
        assert_hits(&found, index, &reference_clusters(&BUILT_IN, pixels(cells)));
    }
}

#[test]
fn clusters_of_any_size_and_shape_stay_whole() {
    let sensor = |keep: fn(u32, u32) -> bool| -> Vec<VeloChannel> {
        let all = (0..768).flat_map(|column| (0..256).map(move |row| (column, row)));
        all.filter(|&(c, r)| keep(c, r)).map(|(c, r)| VeloChannel::new(100, c, r).unwrap()).collect()
    };
    let block = sensor(|column, _| column >= 600);
    // Its teeth meet only in the last column, so their trees merge late.
    let comb = sensor(|column, row| column == 767 || (column > 700 && row % 2 == 0));
    let diagonal = sensor(|column, row| column == 500 - row);
    let shapes = [block, comb, diagonal];
    let found = everywhere(&BUILT_IN, &shapes.clone().map(super_pixel_banks));
    for (index, shape) in shapes.into_iter().enumerate() {
        let expected = reference_clusters(&BUILT_IN, shape);
        assert_eq!(expected.len(), 1);
        assert_hits(&found, index, &expected);
    }
}
