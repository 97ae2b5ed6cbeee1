//! The plots of `fit`, and the files that hold them.

use super::*;

fn text(folder: &Folder, name: &str) -> String {
    String::from_utf8(folder.read(name)).unwrap()
}

#[test]
fn ending_chooses_the_format_and_nothing_else_is_left_in_the_folder() {
    let folder = with(GAUSSIAN, TABLE);
    let out = folder.run(&format!("{FIT} --plot a.svg --plot b.PNG --plot c.txt --plot terminal --log"), 0).out;
    assert_eq!(folder.names(), ["a.svg", "b.PNG", "c.txt", "data.csv", "model.toml"]);
    assert!(text(&folder, "a.svg").contains("<svg") && folder.read("b.PNG").starts_with(b"\x89PNG"));
    for plot in [text(&folder, "a.svg"), text(&folder, "c.txt"), out] {
        assert_mentions(&plot, &["x [GeV]", "Events / (1 GeV)", "Pull", "mu = 5.00 ± 0.25"]);
    }
}

#[test]
fn terminal_plot_goes_to_standard_error_beside_json() {
    let printed = with(GAUSSIAN, TABLE).run(&format!("{FIT} --plot terminal --json"), 0);
    assert!(printed.json()["valid"] == true && printed.err.contains("Pull"));
}

#[test]
fn names_units_and_titles_stay_text() {
    let model = r#"
        [observables]
        "m<Kπ> & co" = { range = [0, 10], from = "x", unit = "</text>\u001b[31m" }
        [parameters]
        "<script>" = { start = 5 }
        [fit]
        model = "gaussian(`m<Kπ> & co`, `<script>`, 1)"
    "#;
    let folder = with(model, TABLE);
    let out = folder.run(&format!("{FIT} --plot a.svg --plot a.png --plot terminal --title <b>&amp;"), 0).out;
    let svg = text(&folder, "a.svg");
    assert_mentions(&svg, &["m&lt;Kπ&gt; &amp; co", "&lt;script&gt; = 5.00", "&lt;b&gt;&amp;amp;", "&lt;/text&gt;"]);
    assert_mentions(&out, &["m<Kπ> & co [</text>", "<b>&amp;"]);
    assert!(!svg.contains('\u{1b}') && !out.contains('\u{1b}'));
}

#[test]
fn observable_chooses_the_projection() {
    let model = GAUSSIAN.replace("[parameters]", "error = { range = [0, 3], unit = 'ps', bins = 6 }\n[parameters]");
    let folder = with(&model, TABLE);
    let out = folder.run(&format!("{FIT} --plot terminal --observable error"), 0).out;
    assert_mentions(&out, &["error [ps]", "Events / (0.5 ps)"]);
    assert_mentions(&folder.run(&format!("{FIT} --observable q"), 1).err, &["no `q`", "x, error"]);
}

#[test]
fn bad_path_is_refused_before_the_fit_and_no_input_is_lost() {
    let folder = with(GAUSSIAN, TABLE);
    folder.write("data.txt", TABLE);
    folder.write("folder.svg/file", "");
    for (path, cause) in [
        ("a.pdf", ".svg, .png or .txt"),
        ("absent/a.svg", "No such file"),
        ("folder.svg", "directory"),
        ("./data.txt", "an input too"),
        ("-", "the summary and the messages go there"),
    ] {
        let printed = folder.run(&format!("fit model.toml data.txt --plot good.svg --plot {path}"), 1);
        assert_mentions(&printed.err, &[&format!("cannot write {path}"), cause]);
        assert_eq!(printed.out, "");
    }
    assert_eq!(folder.names(), ["data.csv", "data.txt", "folder.svg", "model.toml"]);
    assert_eq!(text(&folder, "data.txt"), TABLE);
}

#[test]
fn fit_that_is_refused_leaves_an_earlier_plot_as_it_was() {
    let folder = with(&with_cut(GAUSSIAN, "q > 5"), TABLE);
    folder.write("a.svg", "earlier");
    folder.run(&format!("{FIT} --plot a.svg"), 1);
    assert_eq!(folder.names(), ["a.svg", "data.csv", "model.toml"]);
    assert_eq!(text(&folder, "a.svg"), "earlier");
}

#[cfg(unix)]
#[test]
fn fit_that_is_killed_leaves_no_temporary_file() {
    use std::io::Write;

    let folder = with(GAUSSIAN, "");
    let mut child =
        folder.command("fit model.toml - --plot a.svg").stdin(std::process::Stdio::piped()).spawn().unwrap();
    // This is more than a pipe holds, so the program has begun to read once it is written.
    child.stdin.as_mut().unwrap().write_all(format!("x\n{}", "5.0\n".repeat(1 << 19)).as_bytes()).unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(folder.names(), ["data.csv", "model.toml"]);
}

#[cfg(target_os = "linux")]
#[test]
fn full_disk_is_status_1_and_does_not_take_the_result_with_it() {
    let folder = with(GAUSSIAN, TABLE);
    std::os::unix::fs::symlink("/dev/full", folder.path("full.svg")).unwrap();
    let result = folder.json(&format!("{FIT} --plot full.svg"), 1);
    assert_mentions(result["error"].as_str().unwrap(), &["cannot write full.svg"]);
    assert_near(&result["parameters"]["mu"]["value"], 5.0, 0.01);
}

#[cfg(target_os = "linux")]
#[test]
fn terminal_gets_a_plot_of_its_width_unless_told_not_to() {
    use std::process::Command;

    if Command::new("script").arg("--version").output().is_err() {
        return hadrix_test_support::skip("there is no `script` to make a terminal");
    }
    let folder = with(GAUSSIAN, TABLE);
    let shown = |options: &str| {
        let mut script = Command::new("script");
        script.args(["-qec", &format!("stty cols 80 rows 24; \"$HADRIX\" {FIT} {options}"), "/dev/null"]);
        script.env("HADRIX", folder.command("").get_program()).env("SHELL", "/bin/sh").env("NO_COLOR", "1");
        finish(script.current_dir(folder.path("")), 0).out
    };
    let screen = shown("");
    let plot = &screen[screen.find("Events / (1 GeV)").unwrap()..];
    assert_eq!(plot.lines().map(|line| line.chars().count()).max(), Some(80), "{screen}");
    assert!(!shown("--no-plot").contains("Pull"));
}
