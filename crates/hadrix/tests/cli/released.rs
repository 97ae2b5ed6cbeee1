//! What each release wrote and printed, in `tests/released`. Those files never change.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::common::Folder;

/// These differ between runs or machines.
const UNSTEADY: [&str; 1] = ["timing"];

/// The folder of each release, unless the tests run away from their sources.
fn releases() -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released")) else {
        hadrix_test_support::skip("the sources are not here");
        return Vec::new();
    };
    entries.map(|entry| entry.unwrap().path()).collect()
}

fn copy(from: &Path, to: &Folder, name: &Path) {
    for entry in fs::read_dir(from.join(name)).unwrap().map(Result::unwrap) {
        match name.join(entry.file_name()) {
            name if entry.path().is_dir() => copy(from, to, &name),
            name => to.write(name.to_str().unwrap(), fs::read(entry.path()).unwrap()),
        }
    }
}

/// Where `now` lacks something of `then`. With `values`, those must agree too. There may be new keys.
fn loss(then: &Value, now: &Value, values: bool) -> Option<String> {
    let is_kept = match (then, now) {
        (Value::Object(then), Value::Object(now)) => {
            return then.iter().find_map(|(key, then)| {
                let values = values && !UNSTEADY.contains(&&**key);
                let place = now.get(key).map_or(Some(" is gone".to_owned()), |now| loss(then, now, values));
                place.map(|place| format!(".{key}{place}"))
            });
        }
        (Value::Array(then), Value::Array(now)) if !values || then.len() == now.len() => {
            return then.iter().zip(now).find_map(|(then, now)| Some(format!("[]{}", loss(then, now, values)?)));
        }
        (Value::Number(then), Value::Number(now)) if values => {
            then.as_f64().zip(now.as_f64()).is_some_and(|(then, now)| (now - then).abs() <= 1e-6 * then.abs())
        }
        _ if values => then == now,
        _ => then.is_null() || now.is_null() || std::mem::discriminant(then) == std::mem::discriminant(now),
    };
    (!is_kept).then(|| format!(" was {then}, and is {now}"))
}

#[test]
fn saved_files_open_as_they_did_and_no_json_key_is_gone() {
    for release in releases() {
        let commands = fs::read_to_string(release.join("commands.txt")).unwrap();
        for (label, arguments) in commands.lines().filter(|it| !it.starts_with('#')).flat_map(|it| it.split_once(' ')) {
            let (folder, (name, kind)) = (Folder::new(), label.split_at(label.len() - 1));
            copy(&release, &folder, Path::new(""));
            let then = serde_json::from_slice(&folder.read(&format!("{name}.json"))).unwrap();
            assert_eq!(loss(&then, &folder.json(arguments, 0), kind == "="), None, "{arguments}");
        }
    }
}

#[test]
fn no_command_or_flag_is_gone() {
    for release in releases() {
        for (command, flags) in
            fs::read_to_string(release.join("flags.txt")).unwrap().lines().flat_map(|it| it.split_once(' '))
        {
            let help = Folder::new().run(&format!("{command} -h"), 0).out;
            let is_there = |flag: &&str| help.split([' ', ',', '\n']).any(|word| word == *flag);
            assert_eq!(flags.split(' ').find(|flag| !is_there(flag)), None, "{command}");
        }
    }
}

#[test]
fn a_lost_key_and_a_changed_value_are_noticed() {
    let [then, now] = [r#"{"a": [{"b": 1}], "c": 1}"#, r#"{"a": [{"b": 2}], "d": 1}"#].map(|it| it.parse().unwrap());
    assert_eq!(loss(&then, &now, true).unwrap(), ".a[].b was 1, and is 2");
    assert_eq!(loss(&then, &now, false).unwrap(), ".c is gone");
}
