//! Damaged input is skipped with a notice, and an error leaves the files as they were.

use std::fs;

use hadrix_raw_layout::Odin;
use hadrix_test_support::cpu;
use hadrix_trigger::{EventResult, Job, Notice, Observer, ObserverError, Trigger};

use crate::common::*;

fn assert_skipped(run: &Run, kept: &[u64], parts: &[&str]) {
    assert_eq!((run.written_numbers(), run.summary.skipped), (kept.to_vec(), 1));
    assert!(run.summary.has_caveat());
    let named = |text: &str| text.contains("in.mdf") && parts.iter().all(|part| text.contains(part));
    assert!(matches!(&run.notices[..], [Notice::Skipped(text)] if named(text)), "{:?}", run.notices);
}

#[test]
fn cut_off_file_keeps_its_whole_records_and_says_where_it_ends() {
    let events = toys(3);
    let (whole, last) = (file_of(&events), file_of(&events[..2]).len());
    for device in fast_devices() {
        for end in [last + 1, last + 47, last + 48, whole.len() - 1] {
            let run = try_run(&device, &whole[..end], &config(&[EVERY_EVENT]), |_| ()).unwrap();
            assert_skipped(&run, &[1, 2], &[&last.to_string(), "cut off"]);
        }
    }
}

#[test]
fn damaged_record_is_skipped_and_the_rest_are_kept_in_any_batch() {
    let events = toys(4);
    let second = file_of(&events[..1]).len();
    for device in fast_devices() {
        for ((at, cause), batch) in [((300, "checksum"), 1), ((300, "checksum"), 8), ((4, "size"), 2)] {
            let mut input = file_of(&events);
            input[second + at] ^= 0x10;
            let adjust = |job: &mut Job| (job.batch, job.threads) = (Some(batch), Some(2));
            let run = try_run(&device, &input, &config(&[EVERY_EVENT]), adjust).unwrap();
            assert_skipped(&run, &[1, 3, 4], &[&second.to_string(), cause]);
        }
    }
}

#[test]
fn empty_file_gives_an_empty_output_and_a_warning() {
    let run = try_run(&cpu(), &[], &config(&[EVERY_EVENT]), |job| job.repeat = Some(3)).unwrap();
    assert_eq!((run.summary.events, run.summary.events_per_second(), run.output.len()), (0, 0.0, 0));
    assert_eq!(run.notices, [Notice::Warning("the input holds no events".to_owned())]);
}

/// Checks that the run fails with this message, keeps an earlier output and leaves no other file.
fn assert_fails_cleanly(input: &[u8], observer: &mut dyn Observer, adjust: fn(&mut Job), parts: &[&str]) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("out.mdf"), "earlier").unwrap();
    let mut job = job_in(folder.path(), input, &config(&[EVERY_EVENT]));
    (job.batch, job.threads) = (Some(1), Some(3));
    adjust(&mut job);
    let message = Trigger::new(&cpu(), job).and_then(|mut trigger| trigger.run(observer)).unwrap_err().to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
    assert!(fs::read(folder.path().join("out.mdf")).unwrap() == b"earlier", "`{message}` replaced the output");
    assert!(fs::read(folder.path().join("in.mdf")).unwrap() == input);
    assert_eq!(folder.path().read_dir().unwrap().count(), 2);
}

#[test]
fn first_error_in_the_input_is_reported_and_no_file_changes() {
    let mut events = toys(6);
    events[3][0] = Odin { run: 7, event: 4, ..Odin::default() }.encode(7).unwrap();
    assert_fails_cleanly(&file_of(&events), &mut (), |_| (), &["in.mdf", "run 7, event 4", "--geometry"]);
    events[2][1..].iter_mut().for_each(|bank| bank.version = 9);
    assert_fails_cleanly(&file_of(&events), &mut (), |_| (), &["in.mdf", "event 3", "version 9"]);
    assert_fails_cleanly(&b"mass,charge\n3096.9,0\n".repeat(9), &mut (), |_| (), &["in.mdf", "not an MDF"]);
}

#[test]
fn impossible_job_is_refused_and_no_file_changes() {
    let input = file_of(&toys(1));
    let refused = |adjust, message| assert_fails_cleanly(&input, &mut (), adjust, &[message]);
    refused(|job| job.inputs.push(job.inputs[0].with_file_name("absent.mdf")), "absent.mdf");
    refused(|job| job.output = Some(job.inputs[0].parent().unwrap().join("./in.mdf")), "named twice");
    refused(|job| job.dump.clone_from(&job.output), "named twice");
    refused(|job| job.dump = Some(job.inputs[0].with_file_name("absent/dump.jsonl")), "cannot write");
    refused(|job| job.batch = Some(0), "batch is 0");
    refused(|job| job.threads = Some(5000), "threads is 5000");
    refused(|job| job.repeat = Some(0), "at least 1");
}

#[test]
fn failure_of_the_repetitions_leaves_no_output_of_the_first_pass() {
    assert_fails_cleanly(&file_of(&toys(2)), &mut (), |job| job.repeat = Some(u64::MAX), &["repetitions"]);
}

#[test]
fn failure_of_the_observer_ends_the_run_and_no_file_changes() {
    struct Fussy;
    impl Observer for Fussy {
        fn event(&mut self, event: &EventResult<'_>) -> Result<(), ObserverError> {
            if event.event == 3 { Err("not the third".into()) } else { Ok(()) }
        }
    }
    assert_fails_cleanly(&file_of(&toys(6)), &mut Fussy, |_| (), &["not the third"]);
}

#[cfg(target_os = "linux")]
#[test]
fn dump_that_finds_the_disk_full_at_the_end_leaves_the_earlier_output() {
    let full = |job: &mut Job| job.dump = Some("/dev/full".into());
    assert_fails_cleanly(&file_of(&[toy(1, 0.0)]), &mut (), full, &["cannot write /dev/full"]);
}
