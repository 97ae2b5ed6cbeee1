//! Scans, contours, significances, sWeights, saved models, and the plots of all of them.

use serde_json::json;

use super::*;

const SIMULTANEOUS: &str = r#"[observables]
x = { range = [0, 10], bins = [0, 3, 4, 5, 6, 10] }
y = { range = [[0, 1], [2, 3]] }

[parameters]
n  = { start = 300, limits = [0, 2000] }
b  = { start = 500, limits = [0, 2000] }
mu = { start = 5 }

[define]
peak = "gaussian(x, mu, 0.5)"

[fit]
extended = true

[categories."a/b"]
model = "n * peak + b * exponential(x, -0.2) * exponential(y, -1)"

[categories.c]
model = "n * peak + b * exponential(x, -0.1)"
"#;

fn text(folder: &Folder, name: &str) -> String {
    String::from_utf8(folder.read(name)).unwrap()
}

#[test]
fn profiles_of_a_gaussian_are_their_closed_forms() {
    let folder = with(GAUSSIAN, &format!("x\n{}", "4.5\n5.5\n".repeat(50)));
    let result = folder.json(
        &format!("{FIT} --scan mu=4.9:5.1:3 --scan sigma --contour mu,sigma --significance mu=5.1 --plots plots"),
        0,
    );
    let rise = 50.0 * 1.04_f64.ln();
    items(&result["scans"]["mu"]["rises"])
        .iter()
        .zip([rise, 0.0, rise])
        .for_each(|(found, it)| assert_near(found, it, 1e-3));
    assert_near(&result["significances"][0]["sigmas"], (2.0 * rise).sqrt(), 1e-3);
    let (contour, events) = (&result["contours"]["mu,sigma"][0], [4.5, 5.5].repeat(50));
    assert!(items(&contour["points"]).len() >= 40 && contour["complete"] == true);
    for point in items(&contour["points"]) {
        assert_near(
            &json!(gaussian_nll(&events, number(&point[0]), number(&point[1]))),
            number(&result["nll"]) + 1.148,
            0.01,
        );
    }
    for name in ["fit_x", "scan_mu", "scan_sigma", "contour_mu_sigma"] {
        assert_mentions(&text(&folder, &format!("plots/{name}.svg")), &["<svg"]);
    }
    assert_mentions(&folder.run(&format!("{FIT} --scan nu"), 1).err, &["--scan", "`nu`", "mu, sigma"]);
    folder.run(&format!("{FIT} --scan mu=6:4"), 2);
}

#[test]
fn simultaneous_fit_draws_every_projection_and_weights_every_category() {
    let folder = with(SIMULTANEOUS, "");
    folder.run("generate model.toml -o data.csv", 0);
    let result =
        folder.json(&format!("{FIT} --generated --plots plots --sweights out.csv --category c --plot c.svg"), 0);
    assert!(number(&result["goodness"]["p_value"]) > 1e-3, "{result}");
    assert_eq!(result["categories"]["a/b"]["ranges"]["y"], json!([[0.0, 1.0], [2.0, 3.0]]));
    for name in ["plots/fit_a_b_x", "plots/fit_a_b_y", "plots/fit_c_x"] {
        assert_mentions(&text(&folder, &format!("{name}.svg")), &[">peak<"]);
    }
    assert_eq!(folder.read("c.svg"), folder.read("plots/fit_c_x.svg"));
    let written = text(&folder, "out.csv");
    assert!(written.starts_with("x,y,category,sweight_peak,"), "{}", &written[..100]);
    assert_eq!(written.lines().count() - 1, result["events"]);

    let apart = folder.json("fit model.toml a/b=data.csv c=out.csv --generated --device cpu --save again.toml", 0);
    assert_eq!(apart["nll"], result["nll"]);
    let again = folder.json("fit again.toml data.csv --generated --evaluate --device cpu", 0);
    assert_near(&again["nll"], number(&result["nll"]), 1e-9);
}

#[test]
fn saved_model_of_a_blinded_fit_refers_to_the_secret_and_stays_blind() {
    let folder = with(&format!("{GAUSSIAN}[blinding]\nsecret = 'horse'\nscales.mu = 0.5\n"), TABLE);
    let result = folder.json(&format!("{FIT} --save first.toml"), 0);
    let again = folder.json("fit first.toml data.csv --device cpu --evaluate --save second.toml", 0);
    assert_eq!((&again["nll"], &again["parameters"]["mu"]["blinded"]), (&result["nll"], &json!(true)));
    assert_mentions(&text(&folder, "second.toml"), &["secret_from = \"model.toml\""]);
    assert!(!text(&folder, "first.toml").contains("horse"));
    assert_mentions(&folder.run("fit first.toml data.csv --save model.toml", 1).err, &["an input too"]);
    assert_mentions(&folder.run(&format!("{FIT} --sweights out.csv"), 1).err, &["reveal"]);
    assert_mentions(&folder.run(&format!("{FIT} --significance mu=5"), 1).err, &["reveal"]);
}

#[test]
fn template_file_is_found_beside_the_model() {
    let folder = with("", TABLE);
    std::fs::create_dir(folder.path("inner")).unwrap();
    folder.write("inner/sample.csv", "m;n\n2,5;1\n7,5;3\n");
    let template =
        "[templates.h]\nkind = 'histogram'\nfile = 'sample.csv'\nweight = 'n'\naxes.x = { bins = 2, from = 'm' }";
    folder.write("inner/model.toml", format!("{}{template}", with_formula("h(x)")));
    let result = folder.json("fit inner/model.toml data.csv --device cpu --evaluate --save saved.toml", 0);
    assert_near(&result["nll"], -2.0 * (0.05_f64 * 0.15).ln(), 1e-12);
    assert_eq!(folder.json("fit saved.toml data.csv --device cpu --evaluate", 0)["nll"], result["nll"]);
}

#[test]
fn weights_counts_and_points_are_drawn() {
    for (keys, label) in
        [("weight = 'error'", "Weighted events"), ("cost = 'least_squares'\nvalue = 'q'\nerror = 'error'", ">q<")]
    {
        let folder = with(&format!("{GAUSSIAN}{keys}"), TABLE);
        folder.run(&format!("{FIT} --evaluate --plot fit.svg"), 0);
        assert_mentions(&text(&folder, "fit.svg"), &[label, "Pull"]);
    }
}
