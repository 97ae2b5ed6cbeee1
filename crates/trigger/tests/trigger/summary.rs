//! Rates, exclusive counts and the time of each stage.

use hadrix_raw_layout::Odin;
use hadrix_test_support::cpu;
use hadrix_trigger::{DEFAULT_CONFIG, Rate, Summary, Uncertainty};

use crate::common::*;
use crate::signals::SIGNALS;

/// Lines that fire in 20, 10, 0 and 1 of 100 events, the first two together in 5.
fn summary_of(more_lines: &[Line], repeat: Option<u64>) -> Summary {
    let events: Vec<Banks> = (1..=100).map(|event| only_odin(Odin { event, ..Odin::default() })).collect();
    let lines = ["event <= 20", "15 < event <= 25", "false", "event == 1"].map(|select| ("events", select));
    let config = format!("input_rate = '1 MHz'\n{}", config(&[&lines, more_lines].concat()));
    try_run(&cpu(), &file_of(&events), &config, |job| (job.dump, job.repeat) = (None, repeat)).unwrap().summary
}

fn rounded(rate: Option<Rate>) -> (f64, Uncertainty) {
    let Rate { value, uncertainty } = rate.unwrap();
    let uncertainty = match uncertainty {
        Uncertainty::Error(error) => Uncertainty::Error(error.round()),
        Uncertainty::Below(limit) => Uncertainty::Below(limit.round()),
        Uncertainty::Above(limit) => Uncertainty::Above(limit.round()),
    };
    (value.round(), uncertainty)
}

#[test]
fn rates_have_binomial_errors_that_repetitions_do_not_shrink() {
    for (repeat, times) in [(None, 1), (Some(7), 7)] {
        let summary = summary_of(&[], repeat);
        let counts: Vec<_> = summary.lines.iter().map(|line| [line.events, line.exclusive]).collect();
        assert_eq!(counts, [[20, 14], [10, 5], [0, 0], [1, 0]].map(|pair| pair.map(|count| count * times)));
        assert_eq!(rounded(summary.rate(summary.lines[0].events)), (200_000.0, Uncertainty::Error(40_000.0)));
        assert_eq!(rounded(summary.rate(summary.lines[1].events)), (100_000.0, Uncertainty::Error(30_000.0)));
        assert_eq!(rounded(summary.rate(summary.selected)), (250_000.0, Uncertainty::Error(43_301.0)));
    }
}

#[test]
fn rate_of_no_events_or_of_all_has_a_limit_in_place_of_an_error() {
    // 0.970487 to the power of 100 is 0.05.
    let summary = summary_of(&[EVERY_EVENT], None);
    assert_eq!(rounded(summary.rate(summary.lines[2].events)), (0.0, Uncertainty::Below(29_513.0)));
    assert_eq!(rounded(summary.rate(summary.selected)), (1e6, Uncertainty::Above(970_487.0)));
    assert_eq!(summary.lines[4].exclusive, 75);
    assert_eq!(run(&cpu(), &[], &[EVERY_EVENT]).summary.rate(0), None);
}

#[test]
fn each_stage_that_runs_is_timed_if_that_is_asked_for() {
    let default = "copy_in global_event_cut velo_decoding ut_decoding scifi_decoding muon_decoding velo_tracks \
                   primary_vertices ut_matching long_tracks kalman_fits muon_id vertices lines views gathering \
                   copy_out";
    let of_hits = config(&[("events", "n_ut_hits > 0")]);
    let cases = [
        (DEFAULT_CONFIG, true, None, default),
        (DEFAULT_CONFIG, true, Some(2), default),
        (&of_hits, true, None, "copy_in ut_decoding lines gathering copy_out"),
        (DEFAULT_CONFIG, false, None, ""),
    ];
    for (device, (config, asked, repeat, expected)) in
        fast_devices().flat_map(|it| cases.map(|case| (it.clone(), case)))
    {
        let run = try_run(&device, &file_of(&SIGNALS[..4]), config, |job| {
            (job.dump, job.time_stages, job.repeat, job.batch, job.threads) = (None, asked, repeat, Some(1), Some(2));
        });
        let Summary { stages, seconds, .. } = run.unwrap().summary;
        assert_eq!(stages.iter().map(|stage| stage.name).collect::<Vec<_>>().join(" "), expected, "on {device:?}");
        // However slow the machine, the stages lie within the run. On a GPU they do not even overlap.
        let at_once = if device.gpu().is_some() { 1.0 } else { 2.0 };
        assert!(stages.iter().all(|stage| stage.seconds > 0.0));
        assert!(
            stages.iter().map(|stage| stage.seconds).sum::<f64>() <= at_once * seconds,
            "{stages:?} in {seconds} s"
        );
    }
}
