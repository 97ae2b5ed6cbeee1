//! Simultaneous fits, over one table or several.

use serde_json::json;

use super::*;

const APART: &str = "[categories.plus]\n[categories.minus]\nmodel = 'gaussian(x, mu, 2 * sigma)'\n";

fn by_charge() -> String {
    GAUSSIAN.to_owned() + &APART.replace("plus]", "plus]\nwhen = 'q > 0'").replace("minus]", "minus]\nwhen = 'q < 0'")
}

#[test]
fn conditions_and_separate_files_give_the_same_fit() {
    let one = with(&by_charge(), TABLE).run(&format!("{FIT} --json"), 0).json();
    assert_eq!(json!([one["categories"]["plus"]["events"], one["categories"]["minus"]["events"]]), json!([2, 2]));

    let folder = with(&format!("{GAUSSIAN}{APART}"), "x\n4.5\n5.5\n");
    folder.write("more.csv", "x\n5.5\n4.5\n");
    for files in ["plus=data.csv minus=more.csv", "more.csv plus=data.csv"] {
        let apart = folder.run(&format!("fit model.toml {files} --device cpu --json"), 0).json();
        assert_near(&apart["nll"], number(&one["nll"]), 1e-9);
    }
    for (files, cause) in [
        ("data.csv", "nothing says which rows are of `plus`"),
        ("plus=data.csv", "`minus` has no data"),
        ("plus=data.csv minus=data.csv", "both have the row"),
        ("plus=data.csv minsu=more.csv", "no category `minsu`"),
        ("plus=data.csv minus=more.csv data.csv", "would not be used"),
    ] {
        assert_mentions(&folder.run(&format!("fit model.toml {files} --device cpu"), 1).err, &[cause]);
    }
}

#[test]
fn generated_table_names_its_categories_and_fits_back() {
    let folder = with(&by_charge(), "");
    folder.run("generate model.toml -o data.csv --events 5000", 0);
    assert_mentions(&folder.run(FIT, 1).err, &["--generated"]);
    let result = folder.run(&format!("{FIT} --generated --json"), 0).json();
    assert_eq!(json!([result["events"], result["warnings"]]), json!([10_000, []]));
    assert_near(&result["parameters"]["sigma"]["value"], 1.0, 0.03);
}
