//! The time of each stage, as text and as JSON.

use hadrix::plot::words::table;
use hadrix::trigger::{StageTime, Summary};
use serde_json::{Value, json};

fn total(summary: &Summary) -> f64 {
    summary.stages.iter().map(|stage| stage.seconds).sum()
}

/// Nothing, unless the stages were timed.
pub fn text(summary: &Summary, on_gpu: bool) -> String {
    let total = total(summary);
    if total == 0.0 || summary.events == 0 {
        return String::new();
    }
    let share = |seconds: f64| format!("{:.2}%", 100.0 * seconds / total);
    let row = |name: &str, seconds: f64| {
        [name.to_owned(), format!("{:.3}", 1e6 * seconds / summary.events as f64), share(seconds)]
    };
    let rows = summary.stages.iter().map(|stage| row(stage.name, stage.seconds)).chain([row("all", total)]);
    let of_views = summary.stages.iter().filter(|stage| StageTime::OF_VIEWS.contains(&stage.name));
    format!(
        "\n{}\nBuilding views and walking them (gathering) take {} together.\n{}\n",
        table(["Stage", "µs/event", "Share"], 1, rows),
        share(of_views.fold(0.0, |sum, stage| sum + stage.seconds)),
        match on_gpu {
            true => "To be timed, the streams took turns. Without --time-stages they overlap, and the run is faster.",
            false => "Times are summed over the threads, and leave out reading and writing.",
        }
    )
}

pub fn json(summary: &Summary) -> Value {
    let total = total(summary);
    let entry = |it: &StageTime| (it.name.to_owned(), json!({ "seconds": it.seconds, "share": it.seconds / total }));
    Value::Object(summary.stages.iter().map(entry).collect())
}
