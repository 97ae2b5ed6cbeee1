//! What the options and the inputs of `fit` do to its result.

use hadrix::tables::Table;
use serde_json::json;

use super::*;

#[test]
fn every_engine_method_and_device_finds_the_mean_and_the_width_with_their_errors() {
    let folder = with(GAUSSIAN, TABLE);
    for device in devices() {
        for engine in ["fused", "table"] {
            for method in ["auto", "newton", "variable-metric"] {
                let options = format!("--device {device} --engine {engine} --method {method} --minos");
                let result = folder.json(&format!("fit model.toml data.csv {options}"), 0);
                let summary = json!([result["device"], result["engine"], result["valid"], result["warnings"]]);
                assert_eq!(summary, json!([device, engine, true, []]));
                assert_eq!(result["events"], 4);
                assert_near(&result["nll"], gaussian_nll(&[4.5, 5.5, 4.5, 5.5], 5.0, 0.5), 1e-4);
                for (name, value, error) in [("mu", 5.0, 0.25), ("sigma", 0.5, 0.5 / 8_f64.sqrt())] {
                    assert_near(&result["parameters"][name]["value"], value, 0.02 * error);
                    assert_near(&result["parameters"][name]["error"], error, 0.01 * error);
                    assert_eq!(result["parameters"][name]["at_limit"], false);
                }
                // The profile is 2 log(1 + (mu - 5)^2 / 0.25).
                let offset = 0.5 * 0.25_f64.exp_m1().sqrt();
                assert_near(&result["parameters"]["mu"]["minos"][0], -offset, 0.01 * offset);
                assert_near(&result["parameters"]["mu"]["minos"][1], offset, 0.01 * offset);
                assert!(["compile", "minimize"].iter().all(|step| number(&result["timing"][step]) > 0.0));
            }
        }
    }
}

#[test]
fn report_has_the_verdict_the_rounded_values_and_no_plot_in_a_pipe() {
    let out = with(GAUSSIAN, TABLE).run(FIT, 0).out;
    assert!(out.starts_with("Unbinned likelihood on the CPU, fused engine: valid minimum\n"), "{out}");
    let words = out.split_whitespace().collect::<Vec<_>>().join(" ");
    assert_mentions(&words, &["mu 5.00 0.25 [0, 10]", "sigma 0.50 0.18 [0.1, 5]", "Correlation mu sigma 0.00"]);
    assert!(!out.contains("Pull"));
}

#[test]
fn evaluate_gives_the_likelihood_at_the_values_that_set_chooses() {
    let folder = with(&GAUSSIAN.replace("{ start = 1, limits = [0.1, 5] }", "1"), TABLE);
    let result = folder.json(&format!("{FIT} --evaluate --set mu=5.25 --set sigma=0.4"), 0);
    assert_near(&result["nll"], gaussian_nll(&[4.5, 5.5, 4.5, 5.5], 5.25, 0.4), 1e-12);
    let [mu, sigma] = ["mu", "sigma"].map(|name| &result["parameters"][name]);
    assert_eq!(json!([mu["value"], mu["error"], sigma["value"], sigma["fixed"]]), json!([5.25, null, 0.4, true]));
}

#[test]
fn set_refuses_an_unknown_name_and_a_value_that_cannot_be() {
    let folder = with(GAUSSIAN, TABLE);
    for (assignment, cause) in
        [("muu=5", "did you mean `mu`?"), ("mu=50", "outside its limits [0, 10]"), ("mu=nan", "finite")]
    {
        assert_mentions(&folder.run(&format!("{FIT} --set {assignment}"), 1).err, &["--set", cause]);
    }
}

#[test]
fn terms_and_derived_parameters_are_all_in_the_json() {
    let model =
        with_definitions(&with_formula("n * gaussian(x, mu, sigma) + n * gaussian(x, mu, sigma / 2)"), "all = '2 * n'");
    let model = model.replace("[define]", "n = { start = 1 }\n[define]") + "extended = true";
    let result = with(&model, TABLE).json(FIT, 0);
    assert_near(&result["derived"]["all"]["value"], 4.0, 0.01);
    assert_near(&result["derived"]["all"]["error"], 2.0, 0.01);
    let terms = result["terms"].as_object().unwrap();
    assert_eq!(terms.len(), 2);
    terms.values().for_each(|term| assert_near(&term["value"], 2.0, 0.01));
}

#[test]
fn number_of_threads_changes_no_digit() {
    let folder = with(GAUSSIAN, "");
    folder.run("generate model.toml -o data.csv --events 50000", 0);
    let [one, three] = [1, 3].map(|threads| folder.json(&format!("{FIT} --threads {threads}"), 0));
    assert_eq!([&one["nll"], &one["parameters"]], [&three["nll"], &three["parameters"]]);
}

#[test]
fn several_files_gzipped_or_not_are_one_data_set() {
    let folder = with(GAUSSIAN, TABLE);
    folder.write("a.csv", "q;x\r\n1;4,5\r\n1;5,5\r\n");
    Table::new().with("x", vec![4.5, 5.5]).unwrap().write(folder.path("b.csv.gz")).unwrap();
    assert_eq!(folder.json("fit model.toml a.csv b.csv.gz --device cpu", 0)["nll"], folder.json(FIT, 0)["nll"]);
    assert_mentions(&folder.run(&format!("{FIT} ./data.csv"), 0).out, &["Warning", "count more than once"]);
}

#[cfg(unix)]
#[test]
fn table_comes_from_standard_input() {
    let folder = with(GAUSSIAN, TABLE);
    for name in ["-", "/dev/stdin"] {
        let (reader, mut writer) = std::io::pipe().unwrap();
        std::io::Write::write_all(&mut writer, TABLE.as_bytes()).unwrap();
        drop(writer);
        let mut command = folder.command(&format!("fit model.toml {name} --device cpu --json"));
        assert_eq!(finish(command.stdin(reader), 0).json()["events"], 4);
    }
}

#[test]
fn without_a_gpu_auto_says_that_it_took_the_cpu_and_cuda_says_how_to_mend_it() {
    let folder = with(GAUSSIAN, TABLE);
    let run = |options: &str, status| {
        finish(folder.command(&format!("fit model.toml data.csv {options}")).env("CUDA_VISIBLE_DEVICES", ""), status)
    };
    let printed = run("", 0);
    assert_mentions(&printed.err, &["using the CPU, because"]);
    assert_mentions(&printed.out, &["on the CPU"]);
    let result = run("--json", 0).json();
    assert!(result["device"] == "cpu" && result["fallback"].is_string());
    assert_mentions(&run("--device cuda", 1).err, &["cannot use a GPU", "--device cpu"]);
}

#[test]
fn bad_usage_is_status_2() {
    let folder = with(GAUSSIAN, TABLE);
    let fits = ["--evaluate --minos", "--engine fast", "--method simplex", "--set mu", "--set mu=x", "--threads 0"];
    let generates = ["--events 5", "-o a.csv --events 1.5", "-o a.csv --events=-1", "-o a.csv --seed x"];
    let fits = fits.map(|options| format!("{FIT} {options}"));
    let generates = generates.map(|options| format!("generate model.toml {options}"));
    for arguments in fits.iter().chain(&generates).map(String::as_str).chain(["fit model.toml"]) {
        let printed = folder.run(arguments, 2);
        assert!(printed.out.is_empty() && printed.err.contains("--help"), "{arguments}");
    }
}

#[test]
fn help_does_not_list_the_device_under_plots() {
    let help = Folder::new().run("fit --help", 0).out;
    assert!(!help.split_once("Plots:").unwrap().1.contains("--device"));
}
