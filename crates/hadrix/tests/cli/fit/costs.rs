//! Weights, bins, points, constraints and blinding in model files.

use serde_json::json;

use super::*;

#[test]
fn weighted_fit_names_its_errors_and_refuses_minos() {
    let folder = with(&format!("{GAUSSIAN}weight = 'error'"), TABLE);
    let result = folder.run(&format!("{FIT} --json"), 0).json();
    let summary = json!([result["error_method"], result["sum_of_weights"], result["sum_of_squared_weights"]]);
    assert_eq!(summary, json!(["sandwich", 6.0, 10.0]));
    assert_near(&result["parameters"]["mu"]["value"], 31.0 / 6.0, 0.005);
    assert_mentions(&folder.run(&format!("{FIT} --minos"), 1).err, &["--minos", "weights"]);
}

#[test]
fn counts_in_uneven_bins_and_points_with_errors_give_their_chi_square() {
    let flat = with_formula("n").replace("unit = \"GeV\"", "bins = [0, 2, 10]");
    let model = flat.replace("mu = { start = 4.5, limits = [0, 10] }\nsigma", "n").replace("[0.1, 5]", "[0, 1e3]");
    let keys = "extended = true\ncost = 'pearson'\ncounts = 'k'";
    let result =
        with(&format!("{model}{keys}"), "x,k\n1,30\n6,70\n").run(&format!("{FIT} --evaluate --set n=100 --json"), 0);
    assert_near(&result.json()["chi2"], 100.0 / 20.0 + 100.0 / 80.0, 1e-12);

    let keys = "cost = 'least_squares'\nvalue = 'k'\nerror = 'e'";
    let result = with(&format!("{model}{keys}"), "x,k,e\n1,30,2\n6,70,2\n").run(&format!("{FIT} --json"), 0).json();
    assert_near(&result["chi2"], 200.0, 1e-3);
    assert_near(&result["parameters"]["n"]["error"], 2.0_f64.sqrt(), 1e-6);
}

#[test]
fn constraints_of_both_forms_add_half_their_chi_square() {
    let both = "[constraints.both]\non = ['mu', 'sigma']\ncentres = [5.5, 2]\nwidths = [1, 1]\ncorrelation = [[1, 0.5], [0.5, 1]]";
    let model = format!("{GAUSSIAN}{both}").replace("limits = [0.1, 5]", "constraint = [0.5, 0.25]");
    let [plain, constrained] =
        [GAUSSIAN, &model].map(|it| with(it, TABLE).run(&format!("{FIT} --evaluate --json"), 0).json());
    assert_near(&constrained["nll"], number(&plain["nll"]) + 0.5 * (4.0 + 4.0 / 3.0), 1e-12);
}

#[test]
fn no_output_of_a_blinded_fit_has_the_secret_or_the_true_value() {
    let folder = with(&format!("{GAUSSIAN}[blinding]\nsecret = 'correct horse'\nscales = {{ mu = 0.5 }}"), TABLE);
    let (text, json) = (folder.run(&format!("{FIT} --minos"), 0), folder.run(&format!("{FIT} --json"), 0));
    assert!([&text.out, &text.err, &json.out, &json.err].iter().all(|it| !it.contains("horse")));
    let mu = &json.json()["parameters"]["mu"];
    assert!(mu["blinded"] == true && (number(&mu["value"]) - 5.0).abs() > 0.02, "{mu}");
}
