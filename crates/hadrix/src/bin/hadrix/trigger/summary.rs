//! What a run did, as text and as JSON.

use hadrix::plot::words::{count, grouped};
use hadrix::trigger::{Job, Summary, Trigger};
use serde_json::{Value, json};

use super::{Args, rates, stages};
use crate::compute::Ready;

pub fn text(args: &Args, job: &Job, ready: &Ready<Trigger>, summary: &Summary) -> String {
    let mut text = format!(
        "{} in {:.3} s on the {} ({}): {} events/s{}\n\n",
        count(summary.events - summary.earlier_events, "event"),
        summary.seconds,
        ready.device,
        count(ready.work.threads() as u64, if ready.device.gpu().is_some() { "stream" } else { "thread" }),
        grouped(summary.events_per_second() as u64),
        match summary.input_bytes {
            0 => String::new(),
            bytes => format!(", {} MB/s", grouped((bytes as f64 / 1e6 / summary.seconds) as u64)),
        },
    );
    if summary.files_skipped == job.inputs.len() as u64 {
        text = "Every file was finished before.\n\n".to_owned();
    }
    text += &rates::text(summary);
    text += &stages::text(summary, ready.device.gpu().is_some());
    if summary.files_skipped != 0 {
        let (files, events) = (count(summary.files_skipped, "file"), count(summary.earlier_events, "event"));
        text += &format!("\nSkipped {files} with {events}, finished before. They are in the counts and the outputs.\n");
    }
    if let Some(folder) = job.parts.as_ref().filter(|_| summary.interrupted) {
        let (events, folder) = (count(summary.events, "event"), folder.display());
        return text
            + &format!("\nINTERRUPTED: files with {events} are finished in {folder}. Run the job again to go on.\n");
    } else if summary.interrupted {
        text += &format!("\nINTERRUPTED: only the first {} finished.\n", count(summary.events, "event"));
    }
    if summary.marked != 0 {
        text += &format!(
            "\nMARKED: {}, corrupt or too large, kept with routing bit 25 or 26.\n",
            count(summary.marked, "event")
        );
    }
    if summary.skipped != 0 {
        text += &format!("\nSKIPPED: {} of the input.\n", count(summary.skipped, "damaged part"));
    }
    if summary.unwritten != 0 {
        text += &format!("\nNOT WRITTEN: {} that MDF cannot hold.\n", count(summary.unwritten, "kept event"));
    }
    let mut written = String::new();
    if let Some(path) = &args.output {
        written += &format!("Wrote {} to {}.\n", count(summary.written, "event"), path.display());
    }
    if let Some(path) = &args.candidates {
        written += &format!(
            "Wrote {} to {}, one for each candidate of each line. To count none twice, cut on `line`.\n",
            count(summary.candidate_rows, "row"),
            path.display()
        );
    }
    if let Some(folder) = &job.parts {
        written += &format!(
            "The parts are in `{}`. Remove that folder once the job will not be run again.\n",
            folder.display()
        );
    }
    if written.is_empty() { text } else { format!("{text}\n{written}") }
}

pub fn json(args: &Args, job: &Job, ready: &Ready<Trigger>, summary: &Summary, start_up: f64) -> Value {
    let mut json = json!({
        "device": ready.device.kind(),
        "device_name": ready.device.to_string(),
        "fallback": ready.fallback,
        "threads": ready.work.threads(),
        "batch": ready.work.batch(),
        "events": summary.events,
        "selected": summary.selected,
        "marked": summary.marked,
        "skipped": summary.skipped,
        "written": summary.written,
        "candidate_rows": summary.candidate_rows,
        "unwritten": summary.unwritten,
        "interrupted": summary.interrupted,
        "parts": job.parts.as_ref().map(|folder| folder.display().to_string()),
        "files_skipped": summary.files_skipped,
        "earlier_events": summary.earlier_events,
        "input_bytes": summary.input_bytes,
        "fed_whole": summary.fed_whole,
        "events_per_second": summary.events_per_second(),
        "timing": { "start_up": start_up, "run": summary.seconds },
        "input_rate": summary.input_rate,
        "rate": rates::rate_json(summary, summary.selected),
        "lines": rates::lines_json(summary),
    });
    if args.time_stages {
        json["timing"]["stages"] = stages::json(summary);
    }
    json
}
