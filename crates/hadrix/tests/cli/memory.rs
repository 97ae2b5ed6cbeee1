//! Memory does not grow with the length of the input.

use std::io::Write;
use std::process::Stdio;

use crate::common::Folder;

fn peak_kilobytes(process: u32) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    line.trim_end_matches("kB").trim().parse().unwrap()
}

/// Pipes `toy.mdf` or `toy.mep` to the program `times` times, and then ten times as often.
///
/// With a pipe, the program is still running, and nearly up to date, whenever a write returns.
fn assert_peak_stays_put(arguments: &str, input: &str, times: u64) {
    let folder = Folder::with_toys();
    // The search for long tracks in thousands of events would take most of the time.
    folder.run("simulate -o toy.mdf --events 4 --velo-only", 0);
    folder.run("convert toy.mdf toy.mep", 0);
    let four_events = folder.read(input);
    let mut command = folder.command(&format!("{arguments} --threads 2 --json"));
    // The address sanitizer would hold on to freed memory.
    let options = std::env::var("ASAN_OPTIONS").unwrap_or_default() + ":quarantine_size_mb=0";
    let mut child = command.env("ASAN_OPTIONS", options).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    let [early, late] = [times, 10 * times].map(|times| {
        (0..times).for_each(|_| input.write_all(&four_events).unwrap());
        peak_kilobytes(child.id())
    });
    drop(input);
    let summary: serde_json::Value = serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(summary["events"], 4 * 11 * times);
    let more_input = 10 * times * four_events.len() as u64 / 1024;
    assert!(late - early < more_input / 5, "the peak went from {early} to {late} kB over {more_input} kB of input");
}

#[test]
fn peak_memory_of_the_trigger_stays_put_while_ten_times_more_events_pass() {
    let arguments =
        "trigger /dev/stdin --config lines.toml -o out.mdf --dump /dev/null --candidates out.csv --device cpu";
    assert_peak_stays_put(arguments, "toy.mdf", 240);
}

#[test]
fn peak_memory_of_a_conversion_stays_put_while_ten_times_more_events_pass() {
    assert_peak_stays_put("convert - out.mep --packing 20", "toy.mdf", 200);
    assert_peak_stays_put("convert - out.mdf --no-checksum", "toy.mep", 200);
}
