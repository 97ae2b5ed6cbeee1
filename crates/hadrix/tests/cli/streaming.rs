//! Standard input, signals and a full disk.

use std::io::{Read, Write};
use std::process::{Command, Stdio};

use crate::common::*;

const KEEP_ALL: &str = "[lines.All]\non = 'events'\nselect = 'true'";

#[test]
fn standard_input_gives_what_the_file_gives() {
    let folder = Folder::with_toys();
    folder.run("trigger toy.mdf --config lines.toml -o direct.mdf --device cpu", 0);
    let mut command = folder.command("trigger - --config lines.toml -o piped.mdf --device cpu");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    folder.read("toy.mdf").chunks(1001).for_each(|piece| child.stdin.as_ref().unwrap().write_all(piece).unwrap());
    assert!(child.wait().unwrap().success());
    assert!(folder.read("piped.mdf") == folder.read("direct.mdf"));
}

#[test]
fn a_file_that_is_redirected_in_is_not_overwritten() {
    let folder = Folder::with_toys();
    let before = folder.read("toy.mdf");
    let printed =
        finish(folder.command("trigger - -o toy.mdf").stdin(std::fs::File::open(folder.path("toy.mdf")).unwrap()), 1);
    assert_mentions(&printed.err, &["toy.mdf", "overwritten"]);
    assert!(folder.read("toy.mdf") == before);
}

#[test]
fn ctrl_c_leaves_a_valid_file_and_says_how_many_events_it_has() {
    let folder = Folder::with_toys();
    folder.write("all.toml", KEEP_ALL);
    let toys = folder.read("toy.mdf");
    let mut damaged = toys.clone();
    damaged[100] ^= 1;
    for signal in ["-INT", "-TERM"] {
        let mut command = folder.command("trigger - --config all.toml -o out.mdf --device cpu --json");
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        // The pipe stays open. The warning about the fifth record shows that the first four are finished.
        let mut pipe = child.stdin.take().unwrap();
        pipe.write_all(&[&toys[..], &damaged].concat()).unwrap();
        child.stderr.as_mut().unwrap().read_exact(&mut [0; 8]).unwrap();
        assert!(Command::new("sh").args(["-c", &format!("kill {signal} {}", child.id())]).status().unwrap().success());
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(130));

        let result: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        assert!(result["interrupted"] == true && result["written"].as_u64().unwrap() >= 4, "{result}");
        assert_eq!(folder.json("inspect out.mdf", 0)["events"], result["written"]);
        let names = std::fs::read_dir(folder.path("")).unwrap().map(|entry| entry.unwrap().file_name());
        assert!(names.into_iter().all(|name| !name.to_string_lossy().ends_with(".part")));
    }
}

#[test]
fn a_full_disk_is_an_error_and_leaves_no_output() {
    let folder = Folder::with_toys();
    folder.write("all.toml", KEEP_ALL);
    let printed = folder.run("trigger toy.mdf --config all.toml -o out.mdf --dump /dev/full --device cpu", 1);
    assert_mentions(&printed.err, &["/dev/full", "No space"]);
    assert!(!folder.path("out.mdf").exists() && !folder.path("out.mdf.lines.json").exists());
}

#[cfg(unix)]
#[test]
fn a_limit_on_file_size_is_an_error_and_leaves_no_file() {
    let folder = Folder::with_toys();
    let (before, convert) = (folder.names(), folder.command("convert toy.mdf out.mep"));
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", "ulimit -f 8 && exec \"$@\"", "sh"]).arg(convert.get_program()).args(convert.get_args());
    assert_mentions(&finish(shell.current_dir(folder.path("")), 1).err, &["out.mep", "too large"]);
    assert_eq!(folder.names(), before);
}

#[test]
fn strict_turns_a_skipped_record_into_an_error() {
    let folder = Folder::with_toys();
    let mut toys = folder.read("toy.mdf");
    toys[100] ^= 1;
    folder.write("bad.mdf", toys);
    assert_eq!(folder.json("trigger bad.mdf --device cpu", 3)["events"], 3);
    assert_mentions(&folder.run("trigger bad.mdf --device cpu --strict", 1).err, &["bad.mdf", "byte 0", "checksum"]);
}
