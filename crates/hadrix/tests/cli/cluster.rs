//! The program under `mpirun`.

use std::process::Command;

use serde_json::Value;

use crate::common::{Folder, assert_mentions, finish};

const PEAK: &str = include_str!("../../../../docs/examples/peak.toml");

/// Starts one rank for each of these command lines. It is `None`, and says so, in a build without MPI.
fn mpirun(folder: &Folder, ranks: &[&str]) -> Option<Command> {
    if !cfg!(feature = "mpi") {
        hadrix_test_support::skip("the feature `mpi` is off");
        return None;
    }
    let mut command = Command::new("mpirun");
    command.current_dir(folder.path("")).args(["--oversubscribe", "--bind-to", "none", "--timeout", "100"]);
    // Containers run tests as root. The ranks are on one machine, so no network need be looked for.
    command.envs(["OMPI_ALLOW_RUN_AS_ROOT", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM"].map(|name| (name, "1")));
    command.envs([("OMPI_MCA_pml", "ob1"), ("OMPI_MCA_btl", "self,vader")]);
    for (index, arguments) in ranks.iter().enumerate() {
        let rank = folder.command(&format!("{arguments} --device cpu --threads 1 --json"));
        command.args((index != 0).then_some(":")).args(["-n", "1"]).arg(rank.get_program()).args(rank.get_args());
    }
    Some(command)
}

/// Runs a command alone and on 1, 2 and 4 ranks. Each time these keys and files must be the same.
fn assert_same(folder: &Folder, arguments: &str, keys: &[&str], files: &[&str]) {
    let results = |json: &Value| {
        let contents = files.iter().map(|name| folder.read(name)).collect::<Vec<_>>();
        files.iter().for_each(|name| std::fs::remove_file(folder.path(name)).unwrap());
        (keys.iter().map(|key| json.get(key).unwrap().clone()).collect::<Vec<_>>(), contents)
    };
    let alone = folder.json(&format!("{arguments} --device cpu"), 0);
    let expected = results(&alone);
    assert_eq!(alone["ranks"], 1);
    for ranks in [1, 2, 4] {
        let Some(mut command) = mpirun(folder, &vec![arguments; ranks]) else { return };
        let _ = std::fs::remove_dir_all(folder.path("out.mdf.parts"));
        let json = finish(&mut command, 0).json();
        assert!(json["ranks"] == ranks && results(&json) == expected, "{json:#}\nis not\n{alone:#}");
    }
}

#[test]
fn a_fit_and_toys_are_the_same_on_any_number_of_ranks() {
    let folder = Folder::new();
    folder.write("peak.toml", PEAK);
    folder.run("generate peak.toml --events 20000 -o toy.npy", 0);
    let fit = "fit peak.toml toy.npy --minos --plot fit.svg";
    assert_same(&folder, fit, &["nll", "parameters", "covariance", "goodness", "events"], &["fit.svg"]);
    assert_same(&folder, "toys peak.toml --toys 21 --events 1000 -o toys.csv", &["toys", "parameters"], &["toys.csv"]);
}

#[test]
fn the_same_events_are_selected_and_a_second_run_skips_every_file() {
    let folder = Folder::with_toys();
    folder.run("simulate -o more.mdf --events 3 --seed 2 --velo-only", 0);
    folder.run("convert more.mdf more.mep", 0);
    let trigger = "trigger toy.mdf more.mdf more.mep --config lines.toml -o out.mdf --candidates out.csv";
    assert_same(&folder, trigger, &["events", "selected", "lines"], &["out.mdf", "out.mdf.lines.json", "out.csv"]);
    let Some(mut again) = mpirun(&folder, &[trigger; 2]) else { return };
    let json = finish(&mut again, 0).json();
    assert!(json["files_skipped"] == 3 && json["events"] == 10 && folder.path("out.mdf").exists(), "{json:#}");
}

#[test]
fn a_failing_rank_ends_the_job_with_its_message() {
    let folder = Folder::with_toys();
    let toys = folder.read("toy.mdf");
    folder.write("cut.mdf", &toys.repeat(2)[..2 * toys.len() - 1]);
    let (strict, missing) = ("trigger toy.mdf cut.mdf --config lines.toml --strict", "fit none.toml toy.csv");
    for (ranks, words) in [
        ([strict; 2], &["error: rank 1: cut.mdf"][..]),
        ([missing; 2], &["error: ", "none.toml"]),
        ([strict, missing], &["rank 1 has other arguments", "HADRIX_MPI=0"]),
    ] {
        let Some(mut command) = mpirun(&folder, &ranks) else { return };
        let printed = finish(&mut command, 1);
        assert_mentions(&printed.err, words);
        assert!(printed.err.matches("error: ").count() == 1 && printed.json()["error"].is_string(), "{}", printed.err);
    }
}

#[test]
fn processes_that_cannot_be_joined_do_not_each_do_all_the_work() {
    let folder = Folder::with_toys();
    let mut command = folder.command("trigger toy.mdf --config lines.toml");
    let cause = if cfg!(feature = "mpi") { "--mpi=pmix" } else { "built without the feature `mpi`" };
    assert_mentions(&finish(command.env("SLURM_STEP_NUM_TASKS", "4"), 1).err, &["4 processes", cause]);
    finish(command.env("HADRIX_MPI", "0"), 0);
}

#[test]
fn one_process_resumes_with_parts_and_refuses_what_needs_one_run() {
    let folder = Folder::with_toys();
    let trigger = "trigger toy.mdf --config lines.toml --parts work";
    assert_eq!([0; 2].map(|_| folder.json(trigger, 0)["files_skipped"].clone()), [0, 1]);
    assert_mentions(&folder.run(&format!("{trigger} --truth truth"), 1).err, &["in parts", "validation"]);
}

#[test]
fn the_parts_go_to_no_folder_that_holds_anything_else() {
    let folder = Folder::with_toys();
    for options in ["--parts .", "--parts truth", "--parts lines.toml", "--parts new -o new/out.mdf"] {
        assert_mentions(&folder.run(&format!("trigger toy.mdf {options}"), 1).err, &["folder of their own"]);
    }
}
