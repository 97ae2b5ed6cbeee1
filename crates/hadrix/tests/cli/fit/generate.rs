//! `generate`, and fits to what it wrote.

use serde_json::json;

use super::*;

#[test]
fn seed_alone_chooses_the_sample() {
    let folder = with(GAUSSIAN, "");
    let sample = |options: &str| {
        folder.run(&format!("generate model.toml -o a.csv --events 1e4 {options}"), 0);
        folder.read("a.csv")
    };
    assert!(sample("--seed 7 --threads 1") == sample("--seed 7 --threads 3"));
    assert!(sample("--seed 7") != sample("--seed 8"));
    assert!(sample("") == sample("--seed 0"));
}

#[test]
fn fit_finds_the_values_that_set_gave_the_generator_in_every_format() {
    let folder = with(GAUSSIAN, "");
    for name in ["a.csv", "a.csv.gz", "a.tsv"] {
        let summary = folder.json(&format!("generate model.toml -o {name} --events 5000 --set mu=7 --set sigma=2"), 0);
        assert_eq!(summary, json!({ "device": "cpu", "events": 5000, "seed": 0, "columns": ["x"], "warnings": [] }));
        let result = folder.json(&format!("fit model.toml {name} --device cpu"), 0);
        assert_eq!(result["events"], 5000);
        for (name, truth) in [("mu", 7.0), ("sigma", 2.0)] {
            let found = &result["parameters"][name];
            assert_near(&found["value"], truth, 4.0 * number(&found["error"]));
        }
    }
}

#[test]
fn extended_model_gives_a_poisson_count_unless_one_is_asked_for() {
    let folder = with(&(with_formula("400 * gaussian(x, mu, sigma)") + "extended = true"), "");
    let count = |options: String| number(&folder.json(&format!("generate model.toml -o a.csv {options}"), 0)["events"]);
    let counts: Vec<f64> = (0..8).map(|seed| count(format!("--seed {seed}"))).collect();
    let chi2: f64 = counts.iter().map(|count| (count - 400.0).powi(2) / 400.0).sum();
    assert!((1.0..26.0).contains(&chi2), "{counts:?}");
    assert_eq!(count("--events 3".to_owned()), 3.0);
}

#[test]
fn generated_table_is_fitted_without_the_cut_and_from() {
    let folder = with(&with_cut(&with_definitions(&with_source("mass / 1000"), "plus = 'q > 0'"), "plus"), "");
    assert_mentions(&folder.run("generate model.toml -o data.csv --events 100", 0).out, &["100 events of x", "CPU"]);
    assert_mentions(&folder.run(FIT, 1).err, &["add --generated"]);
    let result = folder.json(&format!("{FIT} --generated"), 0);
    assert_eq!(json!([result["events"], result["warnings"]]), json!([100, []]));
}

#[test]
fn real_data_that_is_fitted_as_generated_gets_a_warning_that_the_cut_is_gone() {
    let out = with(&with_cut(GAUSSIAN, "q > 0"), TABLE).run(&format!("{FIT} --generated"), 0).out;
    assert_mentions(out.lines().next().unwrap(), &["Warning: data.csv", "no `cut`", "its column `q`"]);
}

#[test]
fn refusal_names_the_cause_and_leaves_an_earlier_table_as_it_was() {
    let cases: [(&str, &str, &[&str]); 7] = [
        (GAUSSIAN, "-o data.csv", &["not extended", "--events N"]),
        (GAUSSIAN, "-o data.csv --events 1e12", &["at most 1,000,000,000 events"]),
        (GAUSSIAN, "-o data.xlsx --events 1", &["data.xlsx", ".csv"]),
        (GAUSSIAN, "-o absent/a.csv --events 1e9", &["cannot write absent/a.csv"]),
        (GAUSSIAN, "-o model.toml --events 1", &["model.toml", "an input too"]),
        (&with_formula("gaussian(x, mu, error)"), "-o data.csv --events 1", &["`error`", "model.toml:10:"]),
        (&with_formula("chebyshev(x, mu)"), "-o data.csv --events 1", &["the density is -", "at x ="]),
    ];
    for (model, options, parts) in cases {
        let folder = with(model, TABLE);
        assert_mentions(&folder.run(&format!("generate model.toml {options}"), 1).err, parts);
        assert_eq!(folder.names(), ["data.csv", "model.toml"]);
        assert_eq!([folder.read("data.csv"), folder.read("model.toml")], [TABLE.as_bytes(), model.as_bytes()]);
    }
}
