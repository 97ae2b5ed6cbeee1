//! Runs the program in a folder of its own.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use serde_json::Value;
use tempfile::TempDir;

pub const LINES: &str = "[lines.Long]\non = 'velo_tracks'\nselect = 'n_hits >= 12'\n\
                         [lines.Even]\non = 'events'\nselect = 'not bit(event, 0)'\n";

/// The values of `--device` that must work in this run.
pub fn devices() -> &'static [&'static str] {
    if hadrix_test_support::gpu_required() { &["cpu", "cuda"] } else { &["cpu"] }
}

pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// A folder with four events in `toy.mdf`, their truth in `truth`, and [`LINES`] in `lines.toml`.
    pub fn with_toys() -> Self {
        let folder = Self::new();
        folder.run("simulate -o toy.mdf --events 4 --truth truth", 0);
        folder.write("lines.toml", LINES);
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    /// The names of its files, hidden ones included, in order.
    pub fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn json_lines(&self, name: &str) -> Vec<Value> {
        serde_json::Deserializer::from_slice(&self.read(name)).into_iter().map(Result::unwrap).collect()
    }

    /// The program with these arguments, which are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let program = env::var_os("HADRIX_TEST_BIN").unwrap_or_else(|| OsString::from(env!("CARGO_BIN_EXE_hadrix")));
        let mut command = Command::new(std::path::absolute(program).unwrap());
        command.current_dir(self.0.path()).args(arguments.split_whitespace());
        command
    }

    #[track_caller]
    pub fn run(&self, arguments: &str, status: i32) -> Printed {
        finish(&mut self.command(arguments), status)
    }

    #[track_caller]
    pub fn json(&self, arguments: &str, status: i32) -> Value {
        self.run(&format!("{arguments} --json"), status).json()
    }
}

pub struct Printed {
    pub out: String,
    pub err: String,
}

/// Runs a command and checks its exit status.
#[track_caller]
pub fn finish(command: &mut Command, status: i32) -> Printed {
    let output = command.output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(output.status.code(), Some(status), "{command:?} printed\n{out}\n{err}");
    Printed { out, err }
}

impl Printed {
    /// The one object on standard output.
    pub fn json(&self) -> Value {
        Value::Object(serde_json::from_str(&self.out).unwrap())
    }
}

#[track_caller]
pub fn assert_mentions(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "{parts:?} are not all in\n{text}");
}

pub fn items(array: &Value) -> &[Value] {
    array.as_array().unwrap()
}

/// The IDs of each of these objects, in ascending order.
pub fn sorted_ids(objects: &Value) -> Vec<Vec<u64>> {
    let ids = |object: &Value| {
        let mut ids: Vec<u64> = items(&object["ids"]).iter().map(|id| id.as_u64().unwrap()).collect();
        ids.sort_unstable();
        ids
    };
    items(objects).iter().map(ids).collect()
}

/// Checks that in `selected.mdf`, line 1 holds the tracks of `dump.jsonl` that have 12 hits or more, and returns
/// their number.
pub fn assert_first_line_has_the_long_tracks(folder: &Folder) -> usize {
    let (inspected, mut total) = (folder.json("inspect selected.mdf --first 100", 0), 0);
    for dumped in folder.json_lines("dump.jsonl") {
        let mut expected = sorted_ids(&dumped["velo_tracks"]);
        expected.retain(|ids| ids.len() >= 12);
        let event = items(&inspected["first"]).iter().find(|event| event["event"] == dumped["event"]);
        let line = event.and_then(|event| items(&event["lines"]).iter().find(|line| line["id"] == 1));
        assert_eq!(line.map_or(Vec::new(), |line| sorted_ids(&line["candidates"])), expected);
        total += expected.len();
    }
    total
}
