//! What happens when a container has too little room, or describes itself wrongly.

use std::sync::Arc;

use hadrix::raw_layout::reports::RoutingBits;
use hadrix::runtime::{Arena, Device, Error, Module, Program};
use hadrix::selections::ContainerKind;
use hadrix::trigger::{Extension, Filler};
use hadrix_example_container::TrackPairs;
use hadrix_test_support::{cpu, devices};

use crate::common::{EVENTS, Run, pairs, run};

const LINE: &str = "lines.Pair = { on = 'pairs', select = 'true' }";
const OPENING: f64 = 0.02;

fn with_room(device: &Device, room: usize, batch: usize) -> Run {
    run(device, LINE, &[Arc::new(TrackPairs { room: room as u32, ..TrackPairs::new("pairs", OPENING) })], batch)
        .unwrap()
}

/// A run with ample room, and the place and number of pairs of its busiest event.
fn ample() -> (Run, usize, usize) {
    let whole = with_room(&cpu(), 10_000, 8);
    let counts = whole.tracks.iter().map(|tracks| pairs(tracks, OPENING).len());
    let (busiest, most) = counts.enumerate().max_by_key(|&(_, count)| count).unwrap();
    assert!(whole.summary.lines[0].candidates > most as u64, "the events must not fit together");
    (whole, busiest, most)
}

#[test]
fn full_pool_splits_the_batch_and_leaves_the_output_unchanged() {
    let (whole, _, most) = ample();
    for device in devices() {
        let split = with_room(&device, most, 8);
        assert_eq!(split.summary.marked, 0);
        assert!(split.output == whole.output && split.candidates == whole.candidates, "on {device:?}");
    }
}

#[test]
fn event_that_cannot_fit_alone_is_marked_and_its_mates_are_not() {
    let (whole, busiest, most) = ample();
    let alone = with_room(&cpu(), most - 1, 1);
    for device in devices() {
        let tight = with_room(&device, most - 1, 8);
        assert_eq!(tight.summary.marked, 1);
        assert!(tight.output == alone.output, "on {device:?}");
        let (found, expected) = (tight.written(), whole.written());
        assert_eq!(found[busiest].header().trigger_mask[0], 1 << RoutingBits::LARGE_EVENT);
        assert!((0..EVENTS).filter(|&i| i != busiest).all(|i| found[i].banks().eq(expected[i].banks())));
    }
}

/// Pairs whose description has been tampered with.
#[derive(Debug)]
struct Misdescribed(TrackPairs, fn(&mut ContainerKind));

impl Extension for Misdescribed {
    fn kind(&self) -> ContainerKind {
        let mut kind = self.0.kind();
        self.1(&mut kind);
        kind
    }

    fn program(&self) -> Program {
        self.0.program()
    }

    fn allocate(&self, module: &Module, arena: &mut Arena, max_events: usize) -> Result<Box<dyn Filler>, Error> {
        self.0.allocate(module, arena, max_events)
    }
}

fn refusal(device: &Device, tamper: fn(&mut ContainerKind)) -> String {
    let extension = Misdescribed(TrackPairs::new("pairs", OPENING), tamper);
    run(device, LINE, &[Arc::new(extension)], 8).err().expect("the run must fail").to_string()
}

#[test]
fn too_small_a_declared_view_is_an_error() {
    for device in devices() {
        let message = refusal(&device, |kind| kind.views.bytes = 8);
        assert!(message.contains("larger than the size that it declares"), "{message}");
    }
}

#[test]
fn wrong_columns_parts_or_name_are_errors() {
    assert!(refusal(&cpu(), |kind| kind.columns.truncate(1)).contains("`pairs` do not match"));
    assert!(refusal(&cpu(), |kind| kind.views.parts_from.push("rings".into())).contains("needs the container `rings`"));
    assert!(refusal(&cpu(), |kind| kind.name = "velo_tracks".into()).contains("two containers are called"));
}
