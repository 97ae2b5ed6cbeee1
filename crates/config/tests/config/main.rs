//! TOML files, and the messages about them.

mod files;
mod places;
mod values;

use hadrix_config::{Error, File};

fn file(text: &str) -> File {
    File::new(text, "a.toml").unwrap()
}

#[track_caller]
fn assert_refused<T>(result: Result<T, Error>, parts: &[&str]) {
    let message = result.map(drop).unwrap_err().to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{parts:?} are not all in\n{message}");
}
