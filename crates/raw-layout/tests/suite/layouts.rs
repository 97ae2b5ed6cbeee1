//! The Allen and MEP layouts.

use hadrix_raw_layout::layout::{Batch, BatchError, Layout, PackError, Packer};
use hadrix_raw_layout::{Bank, BankType};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::common::{bank, hex, mutate, mutations, pack, seeded};

const LAYOUTS: [Layout; 2] = [Layout::Allen, Layout::Mep];

fn example() -> [Vec<Bank<'static>>; 2] {
    [vec![bank(73, 0x1001, &[1; 5]), bank(73, 0x1002, &[2; 4])], vec![bank(73, 0x1001, &[]), bank(73, 0x1002, &[3; 8])]]
}

fn arrays(layout: Layout, events: &[Vec<Bank<'_>>]) -> [Vec<u8>; 4] {
    let (packed, buffer) = pack(&mut Packer::new(), layout, events);
    [packed.data, packed.offsets, packed.sizes, packed.types].map(|range| buffer[range].to_vec())
}

fn banks_of<'a>(batch: &Batch<'a>, event: usize) -> Vec<Bank<'a>> {
    let read = |b| {
        let payload = batch.payload(event, b).unwrap();
        assert_eq!(batch.size(event, b), Ok(payload.len()));
        bank(batch.bank_type(event, b).unwrap().0, batch.source_id(event, b).unwrap(), payload)
    };
    (0..batch.bank_count(event).unwrap()).map(read).collect()
}

/// The type and source of each bank of each event, after packing.
fn order(layout: Layout, events: &[&[(u8, u16)]]) -> Vec<Vec<(u8, u16)>> {
    let events: Vec<_> = events.iter().map(|e| e.iter().map(|&(kind, id)| bank(kind, id, &[1])).collect()).collect();
    let (packed, buffer) = pack(&mut Packer::new(), layout, &events);
    let batch = Batch::new(&packed, &buffer).unwrap();
    (0..batch.events())
        .map(|e| banks_of(&batch, e).iter().map(|bank| (bank.kind.0, bank.source_id)).collect())
        .collect()
}

#[test]
fn allen_layout_of_two_small_events_has_the_known_words() {
    let data = "2 0 C 14 1001 1010101 1 1002 2020202  2 0 4 10 1001 1002 3030303 3030303";
    assert_eq!(arrays(Layout::Allen, &example()), [data, "0 24 44", "6 8 A 40005 80000", "C E 10 49494949"].map(hex));
}

#[test]
fn mep_layout_of_two_small_events_has_the_known_words() {
    let (data, offsets) = ("1010101 1 2020202 3030303 3030303", "2 2 1001 1002 0 8 8 C 8 14");
    assert_eq!(arrays(Layout::Mep, &example()), [data, offsets, "6 8 A 5 80004", "C E 10 49494949"].map(hex));
}

#[test]
fn event_without_banks_gets_an_empty_block() {
    assert_eq!(arrays(Layout::Allen, &[vec![]]), ["0 0", "0 8", "4 4", "8 8"].map(hex));
}

#[test]
fn old_source_ids_are_ordered_by_type_and_then_source() {
    let found = order(Layout::Allen, &[&[(13, 2), (50, 1), (13, 0)]]);
    assert_eq!(found, [[(13, 0), (13, 2), (50, 1)]]);
}

#[test]
fn run_3_error_bank_keeps_its_place_and_super_pixels_come_first() {
    let found = order(Layout::Allen, &[&[(73, 0x1003), (92, 0x1002), (63, 0x1800), (73, 0x1001)]]);
    assert_eq!(found, [[(63, 0x1800), (73, 0x1001), (92, 0x1002), (73, 0x1003)]]);
}

#[test]
fn mep_layout_marks_missing_fragments_and_doubles_repeated_sources() {
    let found = order(Layout::Mep, &[&[(63, 5), (73, 5)], &[], &[(92, 5), (63, 2)]]);
    assert_eq!(found, [[(255, 2), (63, 5), (73, 5)], [(255, 2), (255, 5), (255, 5)], [(63, 2), (92, 5), (255, 5)]]);
}

#[test]
fn buffer_one_byte_short_is_refused_untouched() {
    for layout in LAYOUTS {
        let needed = pack(&mut Packer::new(), layout, &example()).0.len();
        let mut buffer = vec![0xEE; needed - 1];
        let result = Packer::new().pack(layout, &example().concat(), &[2, 4], &mut buffer);
        assert_eq!(result, Err(PackError::NoRoom { needed }));
        assert!(buffer.iter().all(|&byte| byte == 0xEE));
    }
}

#[test]
fn event_ends_must_cover_the_banks_in_order() {
    for ends in [&[][..], &[2], &[2, 5], &[3, 2, 4]] {
        let result = Packer::new().pack(Layout::Allen, &example().concat(), ends, &mut [0; 1024]);
        assert!(matches!(result, Err(PackError::EventEnds { banks: 4, .. })), "{ends:?}");
    }
}

#[test]
fn neither_a_size_nor_an_offset_wraps() {
    let payload = vec![0; 65536];
    for layout in LAYOUTS {
        let result = Packer::new().pack(layout, &[bank(63, 4, &payload)], &[1], &mut []);
        assert_eq!(result, Err(PackError::PayloadTooLarge { event: 0, source_id: 4, len: 65536 }));
        let result = Packer::new().pack(layout, &vec![bank(63, 4, &payload[1..]); 65536], &[65536], &mut []);
        assert!(matches!(result, Err(PackError::TooLarge { .. })), "{result:?}");
    }
}

#[test]
fn mep_grid_of_unrelated_sources_is_refused_before_it_is_built() {
    let banks: Vec<_> = (0..=u16::MAX).map(|source| bank(63, source, &[])).collect();
    let ends: Vec<_> = (1..=banks.len()).collect();
    assert!(matches!(Packer::new().pack(Layout::Mep, &banks, &ends, &mut []), Err(PackError::TooLarge { .. })));
}

#[test]
fn batch_refuses_events_and_banks_that_it_lacks() {
    for layout in LAYOUTS {
        let (packed, buffer) = pack(&mut Packer::new(), layout, &example());
        let batch = Batch::new(&packed, &buffer).unwrap();
        assert_eq!(batch.bank_count(2), Err(BatchError::NoSuchEvent { event: 2, events: 2 }));
        assert_eq!(batch.size(0, 2), Err(BatchError::NoSuchBank { event: 0, bank: 2, banks: 2 }));
        assert!(Batch::new(&packed, &buffer[..packed.types.end - 1]).is_err());
    }
}

type Events = Vec<Vec<(u8, u16, Vec<u8>)>>;

/// Few sources, so that they repeat within events and between them. No byte equals the stale ones of [`pack`].
fn any_events() -> impl Strategy<Value = Events> {
    let source = prop::sample::select(&[0, 1, 0x1000, 0x1001, 0xFFFF][..]);
    vec(vec((prop::sample::select(&[63, 73, 92][..]), source, vec(0..200u8, 0..10)), 0..5), 0..6)
}

fn borrow(events: &Events) -> Vec<Vec<Bank<'_>>> {
    events.iter().map(|event| event.iter().map(|(kind, id, payload)| bank(*kind, *id, payload)).collect()).collect()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn both_layouts_hold_each_types_banks_in_the_same_order(events in any_events()) {
        let events = borrow(&events);
        for layout in LAYOUTS {
            let (packed, buffer) = pack(&mut Packer::new(), layout, &events);
            let batch = Batch::new(&packed, &buffer).unwrap();
            prop_assert_eq!(batch.events(), events.len());
            for (index, mut expected) in events.iter().cloned().enumerate() {
                let mut found = banks_of(&batch, index);
                found.retain(|bank| bank.kind != BankType::ABSENT || !bank.payload.is_empty());
                found.sort_by_key(|bank| bank.kind);
                expected.sort_by_key(|bank| (bank.kind, bank.source_id));
                prop_assert_eq!(found, expected);
            }
        }
    }

    #[test]
    fn output_depends_neither_on_stale_memory_nor_on_earlier_batches(earlier in any_events(), events in any_events()) {
        let events = borrow(&events);
        let (banks, mut end) = (events.concat(), 0);
        let ends: Vec<_> = events.iter().map(|event| { end += event.len(); end }).collect();
        let mut used = Packer::new();
        for layout in LAYOUTS {
            pack(&mut used, layout, &borrow(&earlier));
            let (packed, buffer) = pack(&mut used, layout, &events);
            let mut clean = vec![0; packed.len()];
            prop_assert_eq!(&Packer::new().pack(layout, &banks, &ends, &mut clean).unwrap(), &packed);
            prop_assert_eq!(buffer, clean);
            prop_assert!([packed.data, packed.offsets, packed.sizes, packed.types].iter().all(|r| r.start % 16 == 0));
        }
    }

    #[test]
    fn corrupt_arrays_give_errors_or_payloads_of_the_stated_size(events in any_events(), mutations in mutations()) {
        for layout in LAYOUTS {
            let (packed, mut buffer) = pack(&mut Packer::new(), layout, &borrow(&events));
            mutate(&mut buffer, &mutations);
            let batch = Batch::new(&packed, &buffer).unwrap();
            for (event, b) in (0..7).flat_map(|event| [0, 1, 2, 3, 1 << 20, usize::MAX].map(|b| (event, b))) {
                let exists = batch.bank_count(event).is_ok_and(|count| b < count);
                prop_assert!(batch.bank_type(event, b).is_err() & batch.source_id(event, b).is_err() || exists);
                if let Ok(payload) = batch.payload(event, b) {
                    prop_assert_eq!(batch.size(event, b), Ok(payload.len()));
                }
            }
        }
    }
}
