//! Long inputs, TAE groups, and runs that end early.

use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use hadrix_raw_layout::{BankType, Odin, OwnedBank, SourceRule, mdf};
use hadrix_test_support::cpu;
use hadrix_trigger::{Error, EventResult, LineNames, Observer, ObserverError, Trigger};

use crate::common::*;

/// Events of uneven length, of which a thousand fill several of the readers' blocks.
fn numbered(numbers: std::ops::Range<u64>) -> Vec<Banks> {
    let filler = |event: u64| OwnedBank {
        kind: BankType::CALO,
        version: 1,
        source_id: 1,
        payload: vec![event as u8; (event * 37 % 9000) as usize],
    };
    numbers.map(|event| [only_odin(Odin { event, ..Odin::default() }), vec![filler(event)]].concat()).collect()
}

#[test]
fn events_of_many_files_come_out_in_order_on_any_threads() {
    let folder = tempfile::tempdir().unwrap();
    let inputs = [0..900, 900..901, 901..901, 901..2000].map(|numbers| {
        let path = folder.path().join(format!("{}-{}.mdf", numbers.start, numbers.end));
        fs::write(&path, file_of(&numbered(numbers))).unwrap();
        path
    });
    let stored: u64 = inputs.iter().map(|path| path.metadata().unwrap().len()).sum();
    for (device, threads) in fast_devices().flat_map(|device| [(device.clone(), 1), (device, 5)]) {
        let lines = config(&[("events", "fmod(event, 3) == 0")]);
        let run = try_run(&device, &[], &lines, |job| {
            (job.inputs, job.threads, job.dump) = (inputs.to_vec(), Some(threads), None)
        })
        .unwrap();
        assert_eq!(run.written_numbers(), (0..2000).step_by(3).collect::<Vec<_>>());
        assert_eq!((run.summary.events, run.summary.input_bytes, run.summary.interrupted), (2000, stored, false));
    }
}

struct StopAt(u64, Arc<AtomicBool>);

impl Observer for StopAt {
    fn event(&mut self, event: &EventResult<'_>) -> Result<(), ObserverError> {
        self.1.fetch_or(event.event == self.0, Ordering::Relaxed);
        Ok(())
    }
}

#[test]
fn a_stopped_run_leaves_the_events_that_it_counts() {
    let folder = tempfile::tempdir().unwrap();
    let job = job_in(folder.path(), &file_of(&numbered(0..2000)), &config(&[EVERY_EVENT]));
    let mut observer = StopAt(100, job.stop.clone());
    let summary = Trigger::new(&cpu(), job).unwrap().run(&mut observer).unwrap();
    assert!(summary.interrupted && (101..2000).contains(&summary.events), "{summary:?}");
    let output = fs::read(folder.path().join("out.mdf")).unwrap();
    let numbers = mdf::Reader::new(&output[..]).map(|record| record.unwrap().unpack().unwrap().odin().unwrap().event);
    assert!(numbers.eq(0..summary.events));
    assert_eq!(fs::read_to_string(folder.path().join("dump.jsonl")).unwrap().lines().count() as u64, summary.events);
}

#[test]
fn a_strict_run_stops_at_the_first_damage_and_leaves_no_file() {
    let [first, mut second, mut third] = [0..500, 500..1000, 1000..1500].map(|numbers| file_of(&numbered(numbers)));
    (second[60], third[60]) = (!second[60], !third[60]);
    let folder = tempfile::tempdir().unwrap();
    let mut job = job_in(folder.path(), &[&first[..], &second, &third].concat(), &config(&[EVERY_EVENT]));
    (job.strict, job.threads) = (true, Some(4));
    let error = Trigger::new(&cpu(), job).unwrap().run(&mut ()).unwrap_err();
    assert!(
        matches!(error, Error::Input { .. })
            && error.to_string().contains(&format!("byte {}: its checksum", first.len())),
        "{error}"
    );
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn a_tae_group_is_triggered_by_crossing_and_written_whole() {
    let mut input = Vec::new();
    for group in toys(9).chunks(3) {
        let crossings = (-1..).zip(group.iter().map(|banks| banks.iter().map(OwnedBank::as_bank)));
        mdf::encode_group(&mut input, &mdf::Header::default(), crossings, mdf::WriteOptions::default()).unwrap();
    }
    let lines = [("events", "event == 3 or event == 7")];
    for device in fast_devices() {
        let grouped = try_run(&device, &input, &config(&lines), |job| job.batch = Some(2)).unwrap();
        assert_eq!(grouped.dump, run(&device, &toys(9), &lines).dump);
        assert_eq!((grouped.summary.events, grouped.summary.selected, grouped.summary.written), (9, 2, 6));
        let crossings = mdf::Reader::new(&grouped.output[..]).flat_map(|record| record.unwrap().events().unwrap());
        let seen = |event: mdf::Event| {
            (event.crossing().unwrap().bx, Written(event.clone()).number(), Written(event).fired().len())
        };
        assert_eq!(
            crossings.map(seen).collect::<Vec<_>>(),
            [(-1, 1, 0), (0, 2, 0), (1, 3, 1), (-1, 7, 1), (0, 8, 0), (1, 9, 0)]
        );
    }
}

#[test]
fn the_source_rule_decides_whose_bank_it_is_and_can_be_overridden() {
    // Banks of the VELO's type, from the test detector's sources.
    let mut banks = toy(1, 2.0);
    banks.iter_mut().skip(1).for_each(|bank| bank.source_id |= 15 << 11);
    let tracks = |rule| {
        let run = try_run(&cpu(), &file_of(std::slice::from_ref(&banks)), &config(&[EVERY_EVENT]), |job| {
            job.source_rule = rule
        });
        run.unwrap().dumped()[0].velo_tracks.len()
    };
    let all = run(&cpu(), &[toy(1, 2.0)], &[EVERY_EVENT]).dumped()[0].velo_tracks.len();
    assert!(all > 10);
    assert_eq!([None, Some(SourceRule::BySource), Some(SourceRule::ByType)].map(tracks), [0, 0, all]);
}

#[test]
fn the_names_beside_the_output_have_the_key_of_its_reports() {
    let folder = tempfile::tempdir().unwrap();
    let job = job_in(folder.path(), &file_of(&numbered(0..1)), &config(&[EVERY_EVENT, EVERY_EVENT]));
    Trigger::new(&cpu(), job).unwrap().run(&mut ()).unwrap();
    let names = LineNames::read(&folder.path().join("out.mdf.lines.json")).unwrap();
    let output = fs::read(folder.path().join("out.mdf")).unwrap();
    let event = Written(mdf::Reader::new(&output[..]).next().unwrap().unwrap().unpack().unwrap());
    assert_eq!((names.name(2), names.key()), (Some("L2"), event.decisions().key));
}
