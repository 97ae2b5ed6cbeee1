//! What the files in `tests/files` hold. `xtask/scripts/table_samples.py` and `table_samples.C` write them.

fn list(i: i64, item: impl Fn(i64) -> String) -> String {
    format!("[{}]", (0..i % 4).map(item).collect::<Vec<_>>().join(" "))
}

/// The cell in row `i` of a column, which is known by the end of its name.
pub fn cell(name: &str, i: i64) -> String {
    match name.rsplit('.').next().unwrap() {
        "flag" => (i % 3 == 0).to_string(),
        "i8" => (2 * i - 100).to_string(),
        "u8" => (255 - i).to_string(),
        "i16" => (-300 * i).to_string(),
        "u16" => (600 * i).to_string(),
        "i32" => (-20_000_000 * i).to_string(),
        "u32" => (40_000_000 * i).to_string(),
        "i64" => (i - (1 << 60)).to_string(),
        "u64" => (u64::MAX - i as u64).to_string(),
        "f32" => f64::from((i as f64 / 7.0) as f32).to_string(),
        "f64" => (i as f64 / 7.0 - 3.0).to_string(),
        "half" | "truncated" | "quantised" => (i as f64 / 4.0 - 2.0).to_string(),
        "text" if i == 7 => "x".repeat(300),
        "text" if i == 8 => String::new(),
        "text" => format!("{}{}", "µ".repeat(i as usize % 3), i % 5),
        "count" | "hits" | "nreals" | "nwholes" | "nflags" => (i % 4).to_string(),
        "late" => (if i < 5 { 0 } else { i }).to_string(),
        "gaps" => (if i % 5 == 0 { f64::NAN } else { i as f64 }).to_string(),
        "holes" => {
            if i % 2 == 0 {
                format!("[NaN {i}]")
            } else {
                "[]".to_owned()
            }
        }
        "three" => format!("[{i} {} {}]", i + 1, i + 2),
        "reals" => list(i, |k| (i as f64 + k as f64 / 4.0).to_string()),
        "wholes" => list(i, |k| (-i * k).to_string()),
        "flags" => list(i, |k| ((i + k) % 2 == 0).to_string()),
        "texts" => list(i, |k| format!("{i}.{k}")),
        other => panic!("there is no formula for `{other}`"),
    }
}
