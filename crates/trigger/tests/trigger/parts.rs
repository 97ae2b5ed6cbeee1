//! Jobs that are done one input at a time. Here the ranks are threads.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

use hadrix_ranks::Ranks;
use hadrix_runtime::Device;
use hadrix_selections::Config;
use hadrix_test_support::on_ranks;
use hadrix_trigger::{Error, Job, Notice, Observer, Summary, Trigger};
use tempfile::TempDir;

use crate::common::{TRACKS, config, corrupt, fast_devices, file_of, toy};

/// Four inputs: of three events, of none, of two with a corrupt one, and of one.
fn inputs() -> TempDir {
    let (folder, event) = (TempDir::new().unwrap(), |number| toy(number, 1.0));
    let files = [vec![event(1), event(2), event(3)], Vec::new(), vec![corrupt(4), event(5)], vec![event(6)]];
    files
        .iter()
        .zip(0..)
        .for_each(|(events, n)| fs::write(folder.path().join(format!("{n}.mdf")), file_of(events)).unwrap());
    folder
}

/// It reads the first input again at the end.
fn job(folder: &Path, table: &str) -> Job {
    let lines = config(&[(TRACKS, "n_hits >= 9"), ("events", "bit(event, 0)")]);
    let mut job =
        Job::new([0, 1, 2, 3, 0].map(|n| folder.join(format!("{n}.mdf"))), Config::parse(&lines, "lines").unwrap());
    [job.output, job.dump, job.candidates, job.parts] =
        ["out.mdf", "dump.jsonl", table, "parts"].map(|name| Some(folder.join(name)));
    (job.batch, job.threads) = (Some(4), Some(1));
    job
}

#[derive(Default)]
struct Notices(Vec<String>);

impl Observer for Notices {
    fn notice(&mut self, notice: &Notice) {
        self.0.push(notice.to_string());
    }
}

/// Runs each of `jobs` on a rank of its own.
fn across(device: &Device, jobs: &[&Job], observer: &mut dyn Observer) -> Result<Summary, Error> {
    let trigger = |ranks: &Ranks| Trigger::new(device, jobs[ranks.rank()].clone()).unwrap();
    on_ranks(jobs.len(), |ranks| trigger(ranks).run_across(ranks, observer), |ranks| trigger(ranks).serve(ranks))
}

fn run(job: &Job) -> Summary {
    Trigger::new(&Device::cpu(1), job.clone()).unwrap().run(&mut ()).unwrap()
}

/// Reads and removes the job's outputs.
fn take_outputs(job: &Job) -> Vec<Vec<u8>> {
    let names = job.output.as_ref().map(|path| path.with_added_extension("lines.json"));
    let take = |path: &PathBuf| fs::read(path).inspect(|_| fs::remove_file(path).unwrap()).unwrap();
    [&job.output, &names, &job.dump, &job.candidates].into_iter().flatten().map(take).collect()
}

fn counts(summary: &Summary) -> impl PartialEq + std::fmt::Debug + use<> {
    let Summary { events, distinct_events, selected, marked, written, candidate_rows, .. } = *summary;
    ([events, distinct_events, selected, marked, written, candidate_rows], summary.lines.clone())
}

#[test]
fn outputs_and_counts_are_those_of_one_whole_run() {
    let folder = inputs();
    for (device, (ranks, table)) in fast_devices()
        .flat_map(|device| [(1, "c.csv"), (2, "c.tsv"), (3, "c.npy"), (7, "c.csv.gz")].map(|it| (device.clone(), it)))
    {
        let (shared, mut notices) = (job(folder.path(), table), Notices::default());
        let mut whole = shared.clone();
        whole.parts = None;
        let (expected, files) = (run(&whole), take_outputs(&whole));
        assert!(expected.events == 9 && expected.marked == 1 && expected.candidate_rows > 9);

        let summary = across(&device, &vec![&shared; ranks], &mut notices).unwrap();
        assert_eq!((counts(&summary), summary.input_bytes), (counts(&expected), expected.input_bytes));
        assert!(take_outputs(&shared) == files, "{table} on {ranks} ranks");
        assert!(matches!(&notices.0[..], [a, b] if a.ends_with("1.mdf holds no events") && b.contains("2.mdf")));
        fs::remove_dir_all(shared.parts.unwrap()).unwrap();
    }
}

#[test]
fn a_second_run_skips_just_what_is_finished_and_unchanged() {
    let folder = inputs();
    let mut job = job(folder.path(), "c.csv");
    let (first, files) = (run(&job), take_outputs(&job));
    let (second, skipped) = (run(&job), |job: &Job| run(job).files_skipped);
    assert_eq!((first.files_skipped, second.files_skipped, second.earlier_events, second.input_bytes), (0, 5, 9, 0));
    assert!(counts(&second) == counts(&first) && take_outputs(&job) == files && second.events_per_second() == 0.0);

    let parts = fs::read_dir(job.parts.as_ref().unwrap()).unwrap().map(|entry| entry.unwrap().path());
    let is_third = |path: &PathBuf| path.to_string_lossy().contains("/3_mdf-") && path.extension().unwrap() == "jsonl";
    parts.filter(is_third).for_each(|path| fs::write(path, "{").unwrap());
    assert!(skipped(&job) == 4 && take_outputs(&job) == files);

    fs::write(folder.path().join("1.mdf"), file_of(&[toy(7, 1.0)])).unwrap();
    assert!(matches!(run(&job), Summary { files_skipped: 4, events: 10, .. }));
    job.config = Config::parse(&config(&[(TRACKS, "n_hits >= 10"), ("events", "bit(event, 0)")]), "lines").unwrap();
    assert_eq!([skipped(&job), skipped(&job)], [0, 5]);
    job.geometry = Some(hadrix_detector::Geometry::built_in().with_beam_line([0.1, 0.0]).unwrap());
    assert_eq!(skipped(&job), 0);
    job.geometry = Some(hadrix_detector::Geometry::built_in().with_beam_line([0.2, 0.0]).unwrap());
    assert_eq!(skipped(&job), 0);
}

#[test]
fn a_stopped_job_writes_no_output_and_goes_on_later() {
    /// Stops the job once more than so many bytes are done.
    struct Stopper(Job, i64);
    impl Observer for Stopper {
        fn progress(&mut self, bytes: u64) {
            self.1 -= bytes as i64;
            self.0.stop.fetch_or(self.1 < 0, Ordering::Relaxed);
        }
    }
    let folder = inputs();
    let job = job(folder.path(), "c.csv");
    let mut stopper = Stopper(job.clone(), fs::metadata(&job.inputs[0]).unwrap().len() as i64);
    let stopped = across(&Device::cpu(1), &[&job], &mut stopper).unwrap();
    assert!(stopped.interrupted && stopped.events == 3 && !job.output.as_ref().unwrap().exists());

    job.stop.store(false, Ordering::Relaxed);
    let resumed = across(&Device::cpu(1), &[&job, &job], &mut ()).unwrap();
    assert!(matches!(resumed, Summary { interrupted: false, files_skipped: 1, events: 9, .. }), "{resumed:?}");
}

#[test]
fn a_failure_on_another_rank_or_other_lines_there_end_the_job() {
    let (folder, cpu) = (inputs(), Device::cpu(1));
    let (mut job, mut other) = (job(folder.path(), "c.csv"), job(folder.path(), "c.csv"));
    other.config = Config::parse(&config(&[(TRACKS, "true")]), "lines").unwrap();
    let error = across(&cpu, &[&job, &other], &mut ()).unwrap_err().to_string();
    assert!(error.starts_with("rank 1 has another program, other lines"), "{error}");

    // The largest input goes to rank 1.
    let whole = fs::read(&job.inputs[0]).unwrap().repeat(2);
    fs::write(&job.inputs[3], &whole[..whole.len() - 1]).unwrap();
    job.strict = true;
    let error = across(&cpu, &[&job, &job], &mut ()).unwrap_err().to_string();
    assert!(error.starts_with("rank 1: ") && error.contains("3.mdf") && !job.output.unwrap().exists(), "{error}");
}
