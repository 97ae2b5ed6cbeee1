//! `demo`.

use serde_json::json;

use crate::common::*;

#[test]
fn the_fitted_mass_is_within_3_mev_of_the_d0s_and_no_file_is_left() {
    for device in devices() {
        let folder = Folder::new();
        let mut command = folder.command(&format!("demo --device {device} --json"));
        let printed = finish(command.env("TMPDIR", folder.path("")), 0);
        let demo = printed.json();
        assert_eq!(json!([demo["trigger"]["device"], demo["fit"]["device"]]), json!([device, device]));
        assert_eq!(json!([demo["trigger"]["events"], demo["fit"]["valid"], printed.err]), json!([8000, true, ""]));
        let [mu, error] = ["value", "error"].map(|key| demo["fit"]["parameters"]["mu"][key].as_f64().unwrap());
        assert!((mu - 1864.83).abs() < 3.0 && error < 0.6, "{mu} +- {error}");
        assert!(folder.names().is_empty());
    }
}

#[test]
fn the_commands_that_it_prints_give_its_files_and_its_fit() {
    let (folder, replay) = (Folder::new(), Folder::new());
    let text = folder.run("demo --events 500 --seed 3 --keep=-kept --plot peak.txt --device cpu", 0).out;
    let model = text.split_once("$ cat > d0.toml <<'END'\n").unwrap().1.split_once("END\n").unwrap().0;
    replay.write("d0.toml", model);
    let commands: Vec<&str> = text.lines().filter_map(|line| line.strip_prefix("$ hadrix ")).collect();
    assert_eq!(commands.len(), 3);
    let printed = commands.iter().map(|command| replay.run(&format!("{command} --device cpu"), 0).out);
    let fit = printed.collect::<Vec<_>>().remove(2);
    for name in ["toy.mdf", "selected.mdf", "candidates.csv", "d0.toml", "d0.svg"] {
        assert!(folder.read(&format!("-kept/{name}")) == replay.read(name), "{name}");
    }
    let picture = String::from_utf8(folder.read("peak.txt")).unwrap();
    assert_mentions(&picture, &["mass [MeV]"]);
    assert!(text.contains(&picture) && fit.contains(&picture));
}

#[test]
fn a_bad_name_for_the_picture_shows_before_anything_is_simulated() {
    let folder = Folder::new();
    assert_mentions(&folder.run("demo --keep kept --plot peak.jpg", 1).err, &["peak.jpg", ".svg"]);
    assert!(!folder.path("kept/toy.mdf").exists());
}

#[test]
fn too_few_events_give_no_mass() {
    let output = Folder::new().command("demo --events 1 --device cpu").output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(matches!(output.status.code(), Some(1 | 3)) && !text.contains("The fitted mass"), "{text}");
    assert_mentions(&text, &["$ hadrix trigger"]);
}

#[cfg(unix)]
#[test]
fn ctrl_c_during_the_simulation_leaves_no_file() {
    use std::process::{Command, Stdio};

    let folder = Folder::new();
    let mut command = folder.command("demo --events 100000 --threads 1");
    let mut demo = command.env("TMPDIR", folder.path("")).stdout(Stdio::null()).spawn().unwrap();
    while folder.names().is_empty() && demo.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    finish(Command::new("sh").args(["-c", &format!("kill -INT {}", demo.id())]), 0);
    assert_eq!((demo.wait().unwrap().code(), folder.names()), (Some(130), Vec::new()));
}
