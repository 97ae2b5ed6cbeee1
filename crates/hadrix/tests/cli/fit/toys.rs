//! `hadrix toys` and `hadrix shapes`.

use super::*;

const TOYS: &str = "toys model.toml --toys 200 --events 400 --seed 3 --set mu=5";

#[test]
fn toys_give_pulls_a_table_and_plots_on_every_device() {
    for device in devices() {
        let folder = with(GAUSSIAN, "");
        let study = folder.json(&format!("{TOYS} --device {device} -o toys.csv --plots plots"), 0);
        assert!(study["toys"] == 200 && study["failed"] == 0 && study["device"] == *device, "{study}");
        let mu = &study["parameters"]["mu"];
        assert_near(&mu["mean_error"], 0.05, 1e-3);
        assert_near(&mu["pull_mean"], 0.0, 0.25);
        assert_near(&mu["pull_width"], 1.0, 0.15);

        let table = String::from_utf8(folder.read("toys.csv")).unwrap();
        assert!(table.starts_with("toy,toy_seed,toy_events,toy_status,toy_nll,mu,mu_error,sigma,sigma_error\n0,"));
        let last: Vec<&str> = table.lines().nth(200).unwrap().split(',').collect();
        folder.run(&format!("generate model.toml --events 400 --set mu=5 --seed {} -o data.csv", last[1]), 0);
        assert_near(&folder.json(FIT, 0)["parameters"]["mu"]["value"], last[5].parse().unwrap(), 1e-3);
        assert_mentions(
            &String::from_utf8(folder.read("plots/pull_sigma.svg")).unwrap(),
            &["Pull of sigma", "width = "],
        );
    }
}

#[test]
fn study_with_many_failed_fits_says_so_and_exits_with_three() {
    let printed = with(GAUSSIAN, "").run(&format!("{TOYS} --set sigma=0.1 --device cpu"), 3);
    assert_mentions(&printed.out, &["MANY FAILED FITS", "parameter at limit", "Pull width"]);
}

#[test]
fn conditional_model_needs_data_and_keeps_their_text_and_conditions() {
    let folder = with(&with_formula("gaussian(x, mu + if(kind == 'GG', 1, 0), sigma * if(good, 1, error))"), TABLE);
    assert_mentions(&folder.run(TOYS, 1).err, &["--conditions"]);
    folder.run(&format!("{TOYS} --conditions data.csv --device cpu"), 0);
    folder.run("generate model.toml --conditions data.csv --events 3000 -o drawn.csv", 0);
    let result = folder.json("fit model.toml drawn.csv --generated --device cpu", 0);
    assert_near(&result["parameters"]["mu"]["value"], 4.5, 0.07);
}

#[test]
fn shapes_are_listed_with_their_formulas() {
    assert_mentions(&Folder::new().run("shapes", 0).out, &["`voigtian(x, mu, gamma, sigma)`", "`sigma > 0`"]);
}
