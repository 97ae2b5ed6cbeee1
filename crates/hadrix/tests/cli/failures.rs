//! Exit statuses 1 to 3, and the messages that go with them.

use hadrix::detector::Geometry;
use hadrix::raw_layout::{OwnedBank, mdf};
use hadrix::simulation::{Settings, Simulator};
use serde_json::json;

use crate::common::*;

#[test]
fn bad_usage_is_status_2() {
    let folder = Folder::new();
    for arguments in [
        "",
        "triger a.mdf",
        "trigger",
        "trigger a.mdf --batch 0",
        "trigger a.mdf --threads 0",
        "trigger a.mdf --repeat 0",
        "trigger a.mdf --layout rows",
        "trigger a.mdf --device tpu",
        "simulate -o a.mdf",
        "inspect",
    ] {
        let printed = folder.run(arguments, 2);
        assert!(printed.out.is_empty() && printed.err.contains("--help"), "{arguments}");
    }
}

#[test]
fn error_is_status_1_names_the_file_and_the_cause_and_writes_nothing() {
    let folder = Folder::with_toys();
    let geometry = Geometry::built_in().velo().to_bytes();
    folder.write("cut/velo_geometry.bin", &geometry[..5000]);
    folder.write("typo.toml", LINES.replace("n_hits", "nhits"));
    folder.write("table.csv", "mass,charge\n3096.9,0\n".repeat(9));
    let cases: [(&str, &[&str]); 10] = [
        ("absent.mdf", &["absent.mdf", "No such file"]),
        ("truth", &["truth", "folder"]),
        ("table.csv", &["table.csv", "not an MDF"]),
        ("toy.mdf --config absent.toml", &["absent.toml", "No such file"]),
        ("toy.mdf --config typo.toml", &["typo.toml:3:11", "did you mean `n_hits`?"]),
        ("toy.mdf --config lines.toml --dump lines.toml", &["lines.toml is the configuration"]),
        ("toy.mdf --geometry absent", &["absent", "does not exist"]),
        ("toy.mdf --geometry truth", &["truth/velo_geometry.bin", "does not exist"]),
        ("toy.mdf --geometry cut", &["cut/velo_geometry.bin", "byte", "cut off"]),
        ("toy.mdf --truth absent", &["absent"]),
    ];
    for (arguments, parts) in cases {
        let printed = folder.run(&format!("trigger {arguments} -o out.mdf --device cpu --json"), 1);
        assert_mentions(&printed.err, parts);
        assert_mentions(printed.json()["error"].as_str().unwrap(), parts);
        assert!(!folder.path("out.mdf").exists());
    }
    folder.write("table.mdf", folder.read("table.csv"));
    assert_mentions(&folder.run("inspect table.mdf", 1).err, &["table.mdf", "not an MDF"]);
    assert_mentions(&folder.run("simulate -o absent/a.mdf --events 1", 1).err, &["absent/a.mdf"]);
}

#[test]
fn cut_off_file_is_status_3_with_its_result_and_the_offset() {
    let folder = Folder::with_toys();
    let (whole, last) = (folder.read("toy.mdf"), folder.json("inspect toy.mdf", 0)["first"][3]["offset"].to_string());
    folder.write("cut.mdf", &whole[..whole.len() - 100]);
    for command in ["trigger cut.mdf --device cpu", "inspect cut.mdf"] {
        let printed = folder.run(command, 3);
        assert_mentions(&printed.err, &["cut.mdf", &last, "cut off"]);
        assert_mentions(&printed.out, &["3 events", "SKIPPED"]);
        assert_eq!(folder.json(command, 3)["skipped"], 1);
    }
}

#[test]
fn corrupt_banks_are_status_3_with_their_events_kept_and_a_bounded_list_of_warnings() {
    let simulator = Simulator::new(&Geometry::built_in(), Settings { pile_up: 0.0, ..Settings::default() }).unwrap();
    let mut writer = mdf::Writer::new(Vec::new(), mdf::WriteOptions::default());
    for mut event in (1..=30).map(|number| simulator.event(number)) {
        event.banks[8].payload[0] = 200;
        writer.write(&mdf::Header::from(&event.odin), event.banks.iter().map(OwnedBank::as_bank)).unwrap();
    }
    let folder = Folder::new();
    folder.write("bad.mdf", writer.finish().unwrap());
    for device in devices() {
        let printed = folder.run(&format!("trigger bad.mdf -o out.mdf --device {device} --json"), 3);
        assert_mentions(&printed.err, &["bad.mdf", "event 2", "source ID 7 ", "size", "10 more warnings"]);
        assert_eq!(printed.json()["marked"], 30);
        let kept = folder.json("inspect out.mdf", 0);
        assert_eq!(json!([kept["marked"], kept["first"][0]["routing_bits"]]), json!([30, [25]]));
    }
}

#[test]
fn without_a_gpu_cuda_fails_with_a_remedy_and_auto_falls_back() {
    let folder = Folder::with_toys();
    let run = |arguments, status| finish(folder.command(arguments).env("CUDA_VISIBLE_DEVICES", ""), status);
    for arguments in ["trigger toy.mdf -o out.mdf --device cuda", "demo --events 1 --device cuda"] {
        assert_mentions(&run(arguments, 1).err, &["cannot use a GPU", "driver", "--device cpu"]);
    }
    assert!(!folder.path("out.mdf").exists());
    let printed = run("trigger toy.mdf --json", 0);
    assert_mentions(&printed.err, &["using the CPU, because", "driver"]);
    assert_eq!(printed.json()["device"], "cpu");
}

#[test]
fn without_a_compiler_auto_falls_back_and_devices_gives_the_remedy() {
    let folder = Folder::with_toys();
    let run = |arguments| finish(folder.command(arguments).env("HADRIX_NVRTC", folder.path("truth")), 0);
    assert_mentions(&run("devices").out, &["holds no libnvrtc", "pip install", "takes the CPU"]);
    let printed = run("trigger toy.mdf --json");
    assert_eq!(json!([printed.json()["device"], printed.json()["events"]]), json!(["cpu", 4]));
    if hadrix_test_support::gpu_required() {
        assert_mentions(&printed.err, &["NVRTC", "pip install"]);
    }
}

#[test]
fn output_that_would_replace_other_data_or_mix_with_the_summary_is_refused() {
    let folder = Folder::with_toys();
    let truth = "truth/tracks/2000000001_1.bin";
    let before = folder.read(truth);
    for (option, cause) in [
        (&*format!("--dump {truth}"), ".jsonl"),
        ("-o out.root", ".mdf"),
        ("-o new/", "directory"),
        ("--dump -", "summary"),
        ("-o /dev/stdout", "summary"),
    ] {
        assert_mentions(
            &folder.run(&format!("trigger toy.mdf --device cpu {option}"), 1).err,
            &["cannot write", cause],
        );
    }
    assert_eq!(folder.read(truth), before);
    assert!(["out.root", "new", "-"].iter().all(|name| !folder.path(name).exists()));
}

#[test]
fn natural_slips_get_advice() {
    let folder = Folder::with_toys();
    folder.write("x.csv", "x\n1\n2\n4\n");
    folder.write("short.toml", "observables.x.range = [0, 5]\nfit.model = 'gauss(x, 2, 1)'");
    folder.write(
        "yields.toml",
        "observables.x.range = [0, 5]\nfit.model = '30 * gaussian(x, 2, 1) + 20 * exponential(x, -1)'",
    );
    for (arguments, status, words) in [
        ("trigger toy.mdf lines.toml", 1, "--config"),
        ("trigger *.mdf", 1, "leave the quotes out"),
        ("trigger toy.mdf --truth truht", 1, "cannot read truht"),
        ("trigger toy.mdf ./toy.mdf --config lines.toml", 0, "named more than once"),
        ("fit short.toml x.csv", 1, "did you mean `gaussian`"),
        ("fit yields.toml x.csv --evaluate", 0, "set extended = true"),
    ] {
        let printed = folder.run(arguments, status);
        assert_mentions(&(printed.out + &printed.err), &[words]);
    }
}
