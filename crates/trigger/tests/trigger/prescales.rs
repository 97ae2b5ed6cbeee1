//! Prescales and postscales keep a fair and repeatable share of events.

use hadrix_raw_layout::Odin;
use hadrix_test_support::devices;

use crate::common::*;

fn numbered(run: u32, numbers: std::ops::Range<u64>) -> Vec<u8> {
    file_of(&numbers.map(|event| only_odin(Odin { run, event, ..Odin::default() })).collect::<Vec<_>>())
}

fn line(name: &str, on: &str, prescale: f64) -> String {
    format!("lines.{name} = {{ on = '{on}', select = 'true', prescale = {prescale} }}\n")
}

/// The lists are from a Python script: with `mix` the finaliser of SplitMix64, an event is kept if
/// `mix(mix(fnv1a(name) ^ run) ^ event) / 2**64 < prescale`.
#[test]
fn prescale_keeps_the_same_events_in_every_release() {
    let cases: [(u32, u64, &[u64]); 2] = [
        (7, 0, &[1, 23, 24, 39, 40, 44, 47, 53, 56, 86, 97]),
        (300_000, 1 << 40, &[0, 15, 25, 27, 29, 46, 51, 61, 62, 72, 80, 86]),
    ];
    let lines = line("Before", "events", 0.0) + &line("MicroBias", "events", 0.1);
    for device in devices() {
        for (run, first, kept) in cases {
            let run = try_run(&device, &numbered(run, first..first + 100), &lines, |job| job.dump = None).unwrap();
            assert!(run.written_numbers().iter().map(|number| number - first).eq(kept.iter().copied()));
        }
    }
}

#[test]
fn prescales_keep_their_fraction_independently_of_each_other() {
    const EVENTS: u64 = 20_000;
    let fractions = [0.5, 0.5, 0.02, 0.0, 1.0];
    let lines: String = fractions.iter().zip(1..).map(|(&kept, n)| line(&format!("L{n}"), "events", kept)).collect();
    for device in fast_devices() {
        let run = try_run(&device, &numbered(1, 0..EVENTS), &lines, |job| (job.dump, job.batch) = (None, Some(999)));
        let fired: Vec<Vec<u16>> = run.unwrap().written().iter().map(Written::fired).collect();
        let assert_share = |ids: &[u16], share: f64| {
            let count = fired.iter().filter(|fired| ids.iter().all(|id| fired.contains(id))).count() as f64;
            let (mean, variance) = (EVENTS as f64 * share, EVENTS as f64 * share * (1.0 - share));
            assert!((count - mean).abs() <= 4.0 * variance.sqrt(), "lines {ids:?} keep {count}, not about {mean}");
        };
        (1..).zip(fractions).for_each(|(id, share)| assert_share(&[id], share));
        assert_share(&[1, 2], 0.25);
        assert_share(&[1, 3], 0.01);
    }
}

#[test]
fn prescaled_track_line_keeps_all_of_an_event_or_none() {
    let input = file_of(&toys(6));
    for device in devices() {
        let run = |on| try_run(&device, &input, &line("Half", on, 0.5), |_| ()).unwrap();
        let (on_events, on_tracks) = (run("events"), run(TRACKS));
        assert!((1..6).contains(&on_tracks.summary.selected));
        assert_eq!(on_tracks.written_numbers(), on_events.written_numbers());
        for written in on_tracks.written() {
            let tracks = &on_tracks.dumped()[written.number() as usize - 1].velo_tracks;
            assert_eq!(written.selected(), [(1, ids_where(tracks, |_| true))]);
        }
    }
}

/// The lists are from the same script, with `~fnv1a(name)` in place of `fnv1a(name)`.
#[test]
fn postscale_draws_anew_among_the_events_that_the_prescale_keeps() {
    let scaled = |scales: &str| format!("lines.MicroBias = {{ on = 'events', select = 'true', {scales} }}");
    for device in devices() {
        let kept = |scales| {
            try_run(&device, &numbered(7, 0..100), &scaled(scales), |job| job.dump = None).unwrap().written_numbers()
        };
        assert_eq!(kept("postscale = 0.1"), [1, 5, 29, 30, 46, 62, 72, 73]);
        assert_eq!(kept("prescale = 0.1, postscale = 0.5"), [1, 40, 97]);
    }
}

#[test]
fn line_that_its_postscale_drops_reports_no_objects_beside_one_that_fires() {
    let lines = "lines.A = { on = 'velo_tracks', select = 'true', postscale = 0 }\n\
                 lines.B = { on = 'velo_tracks', select = 'n_hits > 9' }";
    for device in devices() {
        let run = try_run(&device, &file_of(&toys(1)), lines, |_| ()).unwrap();
        let long = ids_where(&run.dumped()[0].velo_tracks, |track| track.ids.len() > 9);
        assert_eq!(run.written()[0].report().objects.len(), 1 + long.len());
        assert_eq!(run.written()[0].selected(), [(2, long)]);
    }
}
