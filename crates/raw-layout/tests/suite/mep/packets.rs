//! Sound packets, written and read.

use std::io;

use hadrix_raw_layout::layout::{Batch, Layout, Packer};
use hadrix_raw_layout::mep::{self, BuildError, Builder};
use hadrix_raw_layout::{Bank, BankType, Bytes, Format, OdinError, OwnedBank, ReadError};
use proptest::collection::{btree_map, vec};
use proptest::prelude::*;

use super::*;
use crate::common::{UNCHECKED, pack, record, seeded};

fn push(builder: &mut Builder, event: &Event) -> Result<bool, BuildError> {
    builder.push(event.iter().map(OwnedBank::as_bank), usize::MAX)
}

/// Events that one packet can hold, with their banks in its order.
fn any_packet() -> impl Strategy<Value = Vec<Event>> {
    let sources = (0..0x800_u16, any::<u8>(), btree_map(0x800..=u16::MAX, any::<u8>(), 0..6));
    sources.prop_flat_map(|(odin_id, odin_version, mut sources)| {
        sources.insert(odin_id, odin_version);
        let long = (65_520..=65_535_usize).prop_map(|len| vec![len as u8; len]);
        let payload = prop_oneof![200 => vec(any::<u8>(), 0..24), 1 => long];
        vec(vec((any::<u8>(), payload), sources.len()), 1..10).prop_map(move |events| {
            let bank = |((kind, payload), (&source_id, &version))| OwnedBank {
                kind: BankType(kind),
                version,
                source_id,
                payload,
            };
            events.into_iter().map(|event| event.into_iter().zip(&sources).map(bank).collect()).collect()
        })
    })
}

fn any_style() -> impl Strategy<Value = Style> {
    (0..13_u8, any::<bool>(), 0..5_usize, any::<bool>(), 0..u64::MAX).prop_map(
        |(alignment_bits, aligns_first_fragment, gap, backwards, first_event)| Style {
            alignment_bits,
            aligns_first_fragment,
            gap,
            backwards,
            first_event,
        },
    )
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_events_survive_a_file_in_any_bank_order(packets in vec(any_packet(), 1..4), packing in 1..12_usize) {
        let events = packets.concat();
        let reversed: Vec<Event> = events.iter().map(|event| event.iter().rev().cloned().collect()).collect();
        let file = write(&reversed, packing);
        prop_assert_eq!(Format::of(&file), Format::Mep);
        prop_assert!(events_of(&file) == events);
    }

    #[test]
    fn any_alignment_padding_and_order_of_mfps_is_read(events in any_packet(), style in any_style()) {
        let packet = style.packet(&events);
        prop_assert_eq!(mep::packet_len(&packet[..mep::HEAD_LEN]), Some(packet.len() as u64));
        prop_assert!(events_of(&packet.repeat(2)) == [&events[..], &events].concat());
    }

    #[test]
    fn slices_of_any_length_give_the_same_events(events in any_packet(), style in any_style(), most in 0..12_usize) {
        let packet = mep::Record::new(0, style.packet(&events).into()).unpack().unwrap();
        let slices: Vec<_> = packet.slices(most).collect();
        prop_assert!(slices.iter().flat_map(mep::Slice::range).eq(0..events.len()));
        for slice in slices.iter().rev() {
            prop_assert!(slice.range().len() <= most.max(1) && slice.events().map(|it| it.index()).eq(slice.range()));
            prop_assert!(slice.events().map(owned).eq(events[slice.range()].iter().cloned()));
        }
    }

    #[test]
    fn any_events_survive_a_packet_and_then_both_layouts(events in any_packet(), style in any_style()) {
        let read: Vec<_> = mep::Record::new(0, style.packet(&events).into()).unpack().unwrap().events().collect();
        let banks: Vec<Vec<Bank<'_>>> = read.iter().map(|event| event.banks().collect()).collect();
        for layout in [Layout::Allen, Layout::Mep] {
            let (packed, buffer) = pack(&mut Packer::new(), layout, &banks);
            let batch = Batch::new(&packed, &buffer).unwrap();
            for (e, event) in events.iter().enumerate() {
                let bank = |b| {
                    (batch.source_id(e, b).unwrap(), batch.bank_type(e, b).unwrap(), batch.payload(e, b).unwrap())
                };
                let mut found: Vec<_> = (0..batch.bank_count(e).unwrap()).map(bank).collect();
                found.sort();
                prop_assert!(found.into_iter().eq(event.iter().map(|it| (it.source_id, it.kind, &it.payload[..]))));
            }
        }
    }
}

#[test]
fn packet_holds_at_most_65535_events_and_all_are_found() {
    let events: Vec<Event> = (0..65_540).map(event).collect();
    let file = write(&events, usize::MAX);
    assert_eq!(packings(&file), [65_535, 5]);
    assert!(events_of(&file) == events);
    let whole = read(&file[..]).remove(0).unwrap().slices(usize::MAX).next().unwrap();
    assert!(whole.events().map(owned).eq(events.into_iter().take(65_535)));
}

#[test]
fn packet_ends_when_a_source_or_a_version_changes_but_not_a_type() {
    let mut events: Vec<Event> = (0..8).map(event).collect();
    events[1][1].kind = BankType(92);
    events[3][2].version += 1;
    events[6].pop();
    assert_eq!(packings(&write(&events, 100)), [3, 1, 2, 1, 1]);
}

#[test]
fn packet_ends_before_it_passes_the_limit_in_bytes() {
    let most_bytes = write(&[event(1), event(1), event(1)], 3).len();
    for (most_bytes, expected) in [(most_bytes, &[3, 1][..]), (most_bytes - 1, &[2, 2]), (0, &[1; 4])] {
        let mut writer =
            mep::Writer::new(Vec::new(), mep::WriteOptions::default().with_packing(10).with_most_bytes(most_bytes));
        (0..4).for_each(|_| writer.write(event(1).iter().map(OwnedBank::as_bank)).unwrap());
        assert_eq!(writer.packet_count(), expected.len() as u64);
        assert_eq!(packings(&writer.finish().unwrap()), expected);
    }
}

#[test]
fn event_that_no_packet_can_hold_is_refused_and_changes_nothing() {
    let mut builder = Builder::new();
    assert_eq!(push(&mut builder, &event(0)), Ok(true));
    for (event, reason) in [
        (vec![odin(1), fragment(63, 0x1001, &[0; 65_536])], "65536 bytes"),
        (vec![odin(1), fragment(63, 0x1001, &[]), fragment(73, 0x1001, &[])], "0x1001 has two banks"),
        (vec![odin(1), fragment(63, 5, &[])], "2 banks in ODIN's system"),
        (vec![], "0 banks in ODIN's system"),
    ] {
        assert!(push(&mut builder, &event).unwrap_err().to_string().contains(reason), "{reason}");
    }
    let mut file = Vec::new();
    builder.write_to(&mut file).unwrap();
    assert_eq!(events_of(&file), [event(0)]);
}

#[test]
fn highest_event_number_is_not_written_as_the_end_of_a_run() {
    assert_eq!(events_of(&write(&[event(u64::MAX)], 1)), [event(u64::MAX)]);
}

#[test]
fn end_of_run_has_no_events_and_may_not_hide_any() {
    assert_eq!(packings(&[write(&[event(1)], 1), Style::end_of_run(), write(&[event(2)], 1)].concat()), [1, 0, 1]);
    let hiding = Style { first_event: u64::MAX, ..Style::default() }.packet(&[event(1)]);
    assert!(read(&hiding[..]).remove(0).unwrap_err().to_string().contains("end of a run"));
}

#[test]
fn event_knows_its_length_as_mdf_and_whether_it_has_odin() {
    let mut events = [event(3), event(4)];
    events[1][0].kind = BankType(92);
    let found: Vec<_> = read(&write(&events, 2)[..]).remove(0).unwrap().events().collect();
    assert_eq!(48 + found[0].body_len(), record(found[0].banks(), UNCHECKED).len());
    assert_eq!((found[0].odin().unwrap().event, found[1].odin()), (3, Err(OdinError::Count(0))));
}

#[test]
fn packets_and_their_parts_can_go_to_other_threads() {
    fn shareable<T: Send + Sync + 'static>() {}
    shareable::<(mep::Record, mep::Packet, mep::Slice, mep::Event, ReadError)>();
}

/// The memory is zeroed by the system, and only the pages with headers are touched.
#[test]
fn fragments_beyond_4_gib_are_found() {
    let (count, ids) = (40_000_usize, [0_u16, 0x1000, 0x1001]);
    let fragments_at = 20 + 3 * count;
    let mfp_len = fragments_at + count * 65_536;
    let mut bytes = vec![0_u8; 28 + 3 * mfp_len];
    let mut put = |at: usize, field: &[u8]| bytes[at..at + field.len()].copy_from_slice(field);
    put(0, &[0xFA, 0xCE, 3, 0]);
    put(4, &((7 + 3 * mfp_len / 4) as u32).to_le_bytes());
    for (i, id) in ids.into_iter().enumerate() {
        let at = 28 + i * mfp_len;
        put(8 + 2 * i, &id.to_le_bytes());
        put(16 + 4 * i, &((at / 4) as u32).to_le_bytes());
        put(at, &[0x40CE, count as u16].map(u16::to_le_bytes).concat());
        put(at + 4, &(mfp_len as u32).to_le_bytes());
        put(at + 16, &[id, 2].map(u16::to_le_bytes).concat());
        put(at + 20 + count, &vec![0xFF; 2 * count]);
        put(at + mfp_len - 65_536, &[i as u8 + 1]);
    }
    assert_eq!(mep::packet_len(&bytes), Some(bytes.len() as u64));
    let packet = mep::Record::new(0, Bytes::from(bytes)).unpack().unwrap();
    let last = packet.events().last().unwrap();
    assert!(last.banks().map(|bank| (bank.payload.len(), bank.payload[0])).eq([1, 2, 3].map(|mark| (65_535, mark))));
}

#[test]
#[ignore = "needs 14 GB of memory"]
fn packet_above_4_gib_is_written_and_streamed_and_no_mfp_outgrows_its_size_field() {
    let (reader, mut output) = io::pipe().unwrap();
    let big = |number: u64| {
        vec![odin(number), fragment(63, 0x1001, &[number as u8; 65_535]), fragment(64, 0x3801, &[1; 999])]
    };
    let writing = std::thread::spawn(move || {
        let mut writer = mep::Writer::new(
            &mut output,
            mep::WriteOptions::default().with_packing(65_535).with_most_bytes(usize::MAX),
        );
        (0..65_535).for_each(|number| writer.write(big(number).iter().map(OwnedBank::as_bank)).unwrap());
        writer.finish().map(drop)
    });
    let packets: Vec<_> = read(reader).into_iter().map(Result::unwrap).collect();
    writing.join().unwrap().unwrap();
    assert!(packets.len() == 2 && packets[0].bytes().len() > 1 << 32);
    assert!(packets.iter().flat_map(mep::Packet::events).map(owned).eq((0..65_535).map(big)));
}
