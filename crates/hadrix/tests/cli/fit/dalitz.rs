//! The tutorial's decay, from the command line.

use super::*;

const EXAMPLE: &str = include_str!("../../../../../docs/examples/d0_pipipi0.toml");

#[test]
fn example_is_generated_fitted_and_drawn_on_every_device() {
    let folder = with(EXAMPLE, "");
    folder.run("generate model.toml --events 5000 --seed 1 -o toy.root", 0);
    for device in devices() {
        let result = folder.json(&format!("fit model.toml toy.root --device {device} --plots {device}"), 0);
        let decay = &result["decays"]["d0"];
        assert_near(&result["parameters"]["rhom_re"]["value"], 0.714, 0.08);
        assert_near(&decay["fractions"]["rhop"]["value"], 0.70, 0.08);
        let pairs = decay["interference"].as_object().unwrap().values().flat_map(|it| it.as_object().unwrap().values());
        let interference: f64 = pairs.map(|fraction| fraction["value"].as_f64().unwrap()).sum();
        assert_near(&decay["sum_of_fractions"]["value"], 1.0 - interference, 1e-9);
        assert_near(&decay["normalisation"]["accuracy"], 0.0, 1e-6);
        for name in ["fit_m12_sq", "fit_m13_sq", "fit_d0_m23_sq", "dalitz_m12_sq", "pulls_m12_sq"] {
            let wanted = if name.starts_with("fit") { ">f2_1270<" } else { "class=\"cell\"" };
            assert_mentions(&String::from_utf8(folder.read(&format!("{device}/{name}.svg"))).unwrap(), &[wanted]);
        }
    }
    let printed = folder.run("fit model.toml toy.root --device cpu --evaluate --map pulls --plot terminal", 0);
    assert_mentions(&printed.out, &["Fit fraction, %", "Normalised on a quadrature of", "above 3"]);
}

#[test]
fn random_starts_list_the_minima_and_a_map_needs_a_decay() {
    let folder = with(GAUSSIAN, TABLE);
    let result = folder.json(&format!("{FIT} --starts 5 --seed 2"), 0);
    assert_eq!(result["minima"][0]["starts"], 6);
    assert_near(&result["minima"][0]["parameters"]["mu"], 5.0, 1e-2);
    assert_mentions(&folder.run(&format!("{FIT} --map events"), 1).err, &["no Dalitz plot"]);
}
