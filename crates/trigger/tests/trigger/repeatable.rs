//! Results depend on the events alone, not on how the work is arranged.

use hadrix_raw_layout::layout::Layout;
use hadrix_raw_layout::{BankType, Odin, OwnedBank};
use hadrix_simulation::{Settings, VeloFormat};
use hadrix_test_support::{cpu, devices};
use hadrix_trigger::Summary;

use crate::common::*;

fn lines() -> String {
    config(&[(TRACKS, "n_hits >= 9 and eta > 3"), ("events", "n_velo_tracks < 60"), (TRACKS, "beam_distance > 1 mm")])
        + "prescale = 0.5"
}

/// Both types of bank, and empty, corrupt and incomplete events.
fn mixture() -> Vec<Banks> {
    let retina = Settings { velo_format: VeloFormat::RetinaClusters, pile_up: 3.0, ..Settings::default() };
    let mut reordered = toy(6, 3.0);
    reordered.reverse();
    reordered.retain(|bank| bank.payload != [0; 4]);
    let mut unreadable = only_odin(Odin { run: hadrix_detector::BUILT_IN_RUN, event: 7, ..Odin::default() });
    unreadable.push(OwnedBank { kind: BankType::VELO_ERROR, version: 0, source_id: 3, payload: Vec::new() });
    vec![toy(1, 3.0), toy_with(2, retina).banks, toy(3, 0.0), corrupt(4), toy(5, 5.0), reordered, unreadable]
}

#[test]
fn output_and_dump_are_the_same_for_any_batch_threads_layout_and_device() {
    let events = mixture();
    let alone = events.iter().map(|event| try_run(&cpu(), &file_of(std::slice::from_ref(event)), &lines(), |_| ()));
    let (output, dump): (Vec<_>, String) = alone.map(Result::unwrap).map(|run| (run.output, run.dump)).unzip();
    assert!(output.iter().filter(|record| !record.is_empty()).count() >= 6);
    for device in devices() {
        for (batch, threads, layout) in [
            (1, 3, Layout::Mep),
            (2, 2, Layout::Allen),
            (3, 1, Layout::Mep),
            (50, 2, Layout::Allen),
            (7, 1, Layout::Mep),
        ] {
            let run = try_run(&device, &file_of(&events), &lines(), |job| {
                (job.batch, job.threads, job.layout) = (Some(batch), Some(threads), Some(layout));
            });
            let run = run.unwrap();
            assert!(run.output == output.concat() && run.dump == dump, "{batch}, {threads}, {layout:?} on {device:?}");
        }
    }
}

#[test]
fn busy_events_that_split_their_batch_give_the_same_bytes() {
    let input = file_of(&(1..=7).map(|number| toy(number, if number == 3 { 2.0 } else { 50.0 })).collect::<Vec<_>>());
    let alone = try_run(&cpu(), &input, &lines(), |job| job.batch = Some(1)).unwrap();
    for device in fast_devices() {
        let together = try_run(&device, &input, &lines(), |_| ()).unwrap();
        assert!(together.summary.marked == 0 && together.output == alone.output && together.dump == alone.dump);
    }
}

#[test]
fn several_inputs_are_read_as_one_in_their_order() {
    let (events, folder) = (toys(5), tempfile::tempdir().unwrap());
    let more = [("empty.mdf", &events[..0]), ("a.mdf", &events[2..])].map(|(name, events)| {
        std::fs::write(folder.path().join(name), file_of(events)).unwrap();
        folder.path().join(name)
    });
    let parts = try_run(&cpu(), &file_of(&events[..2]), &lines(), |job| job.inputs.extend(more)).unwrap();
    let whole = try_run(&cpu(), &file_of(&events), &lines(), |_| ()).unwrap();
    assert!(parts.summary.events == 5 && parts.output == whole.output && parts.dump == whole.dump);
}

fn counts(summary: &Summary) -> Vec<u64> {
    let lines = summary.lines.iter().flat_map(|line| [line.events, line.candidates]);
    [summary.events, summary.selected, summary.marked].into_iter().chain(lines).collect()
}

#[test]
fn repeating_n_times_counts_n_times_one_pass_and_writes_it_once() {
    for (device, events) in fast_devices().flat_map(|device| [(device.clone(), mixture()), (device, toys(3))]) {
        let input = file_of(&events);
        let once = try_run(&device, &input, &lines(), |_| ()).unwrap();
        for (times, batch, threads) in [(1, 100, 2), (2, 1, 1), (13, 2, 3), (5, 7, 1), (23, 15, 2), (37, 10, 2)] {
            let run = try_run(&device, &input, &lines(), |job| {
                (job.repeat, job.batch, job.threads) = (Some(times), Some(batch), Some(threads));
            });
            let (run, expected) = (run.unwrap(), counts(&once.summary).iter().map(|n| n * times).collect::<Vec<_>>());
            assert_eq!(counts(&run.summary), expected, "{times} times in batches of {batch} on {device:?}");
            assert!(run.output == once.output);
        }
    }
}

#[test]
fn repeated_counts_agree_with_the_pass_when_only_the_dump_needs_the_velo() {
    let (input, lines) = (file_of(&[toy(1, 2.0), corrupt(2)]), config(&[EVERY_EVENT]));
    for device in fast_devices() {
        let once = try_run(&device, &input, &lines, |_| ()).unwrap();
        let thrice = try_run(&device, &input, &lines, |job| job.repeat = Some(3)).unwrap();
        assert_eq!(counts(&thrice.summary), counts(&once.summary).iter().map(|n| 3 * n).collect::<Vec<_>>());
    }
}
