//! Fits to real data, against values that were found without hadrix.

use std::path::Path;

use hadrix_test_support::data_dir;
use serde_json::json;

use super::*;

const JPSI: &str = include_str!("../../../../../docs/examples/jpsi_extended.toml");
const D0: &str = include_str!("../../../../../docs/examples/d0_mass_cut.toml");

#[track_caller]
fn fit(folder: &Folder, table: &Path, options: &str, status: i32) -> Printed {
    finish(folder.command(&format!("fit model.toml {options}")).arg(table), status)
}

#[test]
fn jpsi_and_d0_match_the_reference_with_minos_and_a_plot() {
    let Some(data) = data_dir().map(|data| data.join("fit")) else { return };
    let references: Value = serde_json::from_slice(&std::fs::read(data.join("reference-fits.json")).unwrap()).unwrap();
    for (name, model) in [("jpsi_extended", JPSI), ("d0_mass_cut", D0)] {
        let (reference, folder) = (&references["fits"][name], with(model, ""));
        let table = data.join(reference["file"].as_str().unwrap());
        for device in devices() {
            let start = fit(&folder, &table, &format!("--evaluate --json --device {device}"), 0).json();
            assert_near(&start["nll"], number(&reference["nll_at_start"]), 1e-6);

            let result = fit(&folder, &table, &format!("--minos --plot fit.svg --json --device {device}"), 0).json();
            let summary = json!([result["device"], result["valid"], result["warnings"], result["events"]]);
            assert_eq!(summary, json!([device, true, [], reference["events"]]));
            assert_near(&result["nll"], number(&reference["nll_min"]), 1e-3);
            for (name, expected) in reference["parameters"].as_object().unwrap() {
                let (found, error) = (&result["parameters"][name], number(&expected["hesse"]));
                assert_near(&found["value"], number(&expected["value"]), 0.02 * error);
                assert_near(&found["error"], error, 0.01 * error);
                for (side, offset) in items(&expected["minos"]).iter().map(number).enumerate() {
                    assert_near(&found["minos"][side], offset, 0.01 * offset.abs());
                }
            }
            assert_eq!(result["free"], reference["correlation_order"]);
            for (found, expected) in items(&result["correlation"]).iter().zip(items(&reference["correlation"])) {
                items(found).iter().zip(items(expected)).for_each(|(a, b)| assert_near(a, number(b), 0.01));
            }
            assert_mentions(&String::from_utf8(folder.read("fit.svg")).unwrap(), &["<svg", ">peak<", "eV]<"]);
        }
    }
}

#[test]
fn freed_second_width_of_the_d0_ends_at_its_limit_and_is_no_clean_success() {
    let Some(data) = data_dir() else { return };
    let model =
        D0.replace("2 * sigma", "wide").replace("[define]", "wide = { start = 12, limits = [1, 40] }\n[define]");
    let printed = fit(&with(&model, ""), &data.join("fit/D0KpiData.csv.gz"), "--device cpu", 3);
    assert!(printed.out.starts_with("PARAMETER AT LIMIT: `wide` is at its upper limit, 40"), "{}", printed.out);
}

/// The counts and the likelihood were worked out with Python's `csv` and `math`.
#[test]
fn z_mass_is_computed_from_the_muons() {
    let Some(data) = data_dir() else { return };
    let model = "[observables.M]\n\
                 from = 'sqrt(2 * pt1 * pt2 * (cosh(eta1 - eta2) - cos(phi1 - phi2)))'\n\
                 range = [70, 110]\n\
                 [fit]\n\
                 model = 'gaussian(M, 91, 4)'\n\
                 cut = 'Q1 * Q2 < 0 and pt1 > 0'\n";
    let result = fit(&with(model, ""), &data.join("fit/Zmumu_Run2011A.csv"), "--evaluate --json", 0).json();
    let counts = json!([result["events"], result["rows"], result["warnings"]]);
    assert_eq!(
        counts,
        json!([9543, { "read": 10_583, "uncategorised": 0, "cut": 356, "outside": 684, "unphysical": 0 }, []])
    );
    assert_near(&result["nll"], 31_569.437_903_388, 1e-6);
}

/// The counts were worked out with Python's `csv`.
#[test]
fn psi2s_is_cut_on_its_two_text_columns() {
    let Some(data) = data_dir() else { return };
    let model = "[observables]\nM = { range = [3.55, 3.85] }\n[fit]\nmodel = 'gaussian(M, 3.686, 0.1)'\n";
    let folder = with(&with_cut(model, "Type1 == 'G' and Type2 != 'T' and Q1 != Q2"), "");
    let result = fit(&folder, &data.join("fit/psi2S_Run2011A.csv"), "--evaluate --json", 0).json();
    assert_eq!(
        json!([result["events"], result["rows"]]),
        json!([2816, { "read": 4106, "uncategorised": 0, "cut": 801, "outside": 489, "unphysical": 0 }])
    );
}
