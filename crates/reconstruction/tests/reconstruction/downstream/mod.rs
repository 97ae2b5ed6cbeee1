//! The decoders of the UT, the SciFi and the muon stations, and the global event cut.

mod faults;
mod model;
mod random;
mod samples;
mod toy;
mod versions;

use std::sync::Arc;

use hadrix_detector::Geometry;
use hadrix_event_model::device::batch::Batch;
use hadrix_event_model::{Fault, Hit, HitsOfEvent};
use hadrix_raw_layout::{BankType, Odin, OwnedBank, mep};
use hadrix_reconstruction::{Buffers, DeviceMep, Input, Reconstructed, Reconstruction, Stage, Stages};
use hadrix_runtime::{Arena, Device};
use hadrix_test_support::{devices, fast_devices};

use crate::common::{Event, agreed};

fn decoders() -> Stages {
    Stages::of([Stage::GecCount, Stage::UtHits, Stage::SciFiHits, Stage::MuonHits])
}

/// What every device finds in both layouts, having checked the order of the hits.
fn decode(geometry: &Geometry, stages: Stages, events: &[Event]) -> Reconstructed {
    let found = agreed(devices(), geometry, stages, events);
    assert_sorted(geometry, &found);
    found
}

/// Leaves out the CPU with several threads in a block, which is too slow for much data.
fn decode_fast(geometry: &Geometry, stages: Stages, events: &[Event]) -> Reconstructed {
    let found = agreed(fast_devices(), geometry, stages, events);
    assert_sorted(geometry, &found);
    found
}

/// As [`decode`], having checked that every device finds the same in a whole MEP. The events must have the same
/// sources, with IDs of Run 3.
fn decode_also_whole(geometry: &Geometry, stages: Stages, events: &[Event]) -> Reconstructed {
    let (found, odin) = (decode(geometry, stages, events), Odin::default().encode(7).unwrap());
    let (mut builder, mut bytes) = (mep::Builder::new(), Vec::new());
    for banks in events {
        assert!(builder.push(banks.iter().chain([&odin]).map(OwnedBank::as_bank), usize::MAX).unwrap());
    }
    builder.write_to(&mut bytes).unwrap();
    let packet = mep::Record::new(0, bytes.into()).unpack().unwrap();
    for device in devices() {
        let reconstruction = Reconstruction::new(&device, geometry, stages).unwrap();
        assert!(in_whole_packet(&device, &reconstruction, &packet) == found, "a whole MEP differs on {device:?}");
    }
    found
}

/// Reconstructs the events one by one where they lie, so that none but the first is at the packet's start.
fn in_whole_packet(device: &Device, reconstruction: &Reconstruction, packet: &mep::Packet) -> Reconstructed {
    let (mut buffers, mut state) =
        Arena::build(device, |arena| (Buffers::new(reconstruction.stages(), arena, 1), arena.buffer::<u32>(2)))
            .unwrap();
    let mut whole = DeviceMep::new(device, reconstruction.bytes_for(packet).unwrap()).unwrap();
    let (mut input, mut stream) = (Input::new(reconstruction, 1).unwrap(), device.stream().unwrap());
    reconstruction.upload(&mut stream, packet, &mut whole).unwrap();
    let (whole, mut found) = (Arc::new(whole), Reconstructed::default());
    for (index, event) in packet.events().enumerate() {
        let banks = reconstruction.banks_of(event.banks(), None).unwrap();
        assert!(input.point_into(&whole, index, &[&banks]).unwrap());
        stream.write(&mut state, &[0, 0]).unwrap();
        let batch = Batch { flags: state.ptr(), status: state.ptr().offset(1) };
        // SAFETY: everything is of one device, `state` has a word for the event, and reading it waits for the stream.
        unsafe { reconstruction.enqueue(&mut stream, &input, &mut buffers, batch) }.unwrap();
        let [0, status] = stream.read(&state, 0..2).unwrap()[..] else { panic!("one event overflows a batch") };
        found.faults.push(Fault::from_status(status));
        buffers.read(&mut stream, 1, &mut found).unwrap();
    }
    found
}

fn bank(kind: BankType, version: u8, source_id: u16, payload: Vec<u8>) -> OwnedBank {
    OwnedBank { kind, version, source_id, payload }
}

/// An event's numbers of UT, SciFi and muon hits.
fn counts(found: &Reconstructed, event: usize) -> [usize; 3] {
    let (ut, scifi, muon) = (found.ut_hits.event(event), found.scifi_hits.event(event), found.muon_hits.event(event));
    [ut.unwrap().hits.len(), scifi.unwrap().hits.len(), muon.unwrap().hits.len()]
}

/// The bin of x, from its definition: 32 equal bins for each doubling of |x| + scale.
fn bin(x: f32, scale: f32) -> u32 {
    let ratio = f64::from((x.abs() + scale) / scale);
    let doublings = ratio.log2().floor();
    let k = (32.0 * (doublings + ratio / doublings.exp2() - 1.0)).min(127.0) as u32;
    if x < 0.0 { 127 - k } else { 128 + k }
}

/// Checks that the hits ascend in their part and x, and that the table has the start of each of the `parts`.
fn assert_parts<H>(event: Option<HitsOfEvent<'_, H>>, parts: u32, key: impl Fn(&H) -> (u32, f32)) {
    let Some(event) = event else { return };
    let keys: Vec<_> = event.hits.iter().map(key).collect();
    assert!(keys.is_sorted());
    assert!(event.starts.iter().copied().eq((0..=parts).map(|part| keys.partition_point(|key| key.0 < part) as u32)));
}

fn assert_sorted(geometry: &Geometry, found: &Reconstructed) {
    let encoding = geometry.encoding();
    for event in 0..found.faults.len() {
        assert_parts(found.ut_hits.event(event), 4 * 256, |hit| {
            (256 * hit.id.ut_channel(encoding).unwrap().layer() + bin(hit.x, 64.0), hit.x)
        });
        assert_parts(found.scifi_hits.event(event), 24 * 256, |hit| {
            let channel = hit.id.scifi_channel(encoding).unwrap();
            (256 * (2 * channel.layer() + channel.quarter() / 2) + bin(hit.x, 256.0), hit.x)
        });
        assert_parts(found.muon_hits.event(event), 4, |hit| (hit.id.muon_tile(encoding).unwrap().station(), 0.0));
    }
}

/// The hits by ascending ID.
fn by_id<H: Hit>(event: Option<HitsOfEvent<'_, H>>) -> Vec<H> {
    let mut hits = event.unwrap().hits.to_vec();
    hits.sort_by_key(Hit::id);
    hits
}
