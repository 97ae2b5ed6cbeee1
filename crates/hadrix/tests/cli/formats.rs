//! ROOT, Parquet and npy files in every command.

use serde_json::{Value, json};

use crate::common::*;

const PEAK: &str = include_str!("../../../../docs/examples/peak.toml");
const FIT: &str = "fit model.toml --device cpu";

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("objects.root", include_bytes!("../../../tables/tests/files/uproot-objects.root"));
    folder.write("weighted.root", include_bytes!("../../../tables/tests/files/root-plain-histogram.root"));
    folder.write("lists.root", include_bytes!("../../../tables/tests/files/uproot-rntuple.root"));
    folder
}

fn value(fit: &Value, name: &str, key: &str) -> f64 {
    fit["parameters"][name][key].as_f64().unwrap_or_else(|| panic!("{fit:#}"))
}

fn text(folder: &Folder, name: &str) -> String {
    String::from_utf8(folder.read(name)).unwrap()
}

#[test]
fn one_fit_gives_the_same_result_from_every_format() {
    let folder = Folder::new();
    folder.write("model.toml", PEAK);
    folder.run("generate model.toml --events 3000 -o a.root", 0);
    let (expected, mut last) = (folder.json(&format!("{FIT} a.root"), 0), "a.root");
    for next in ["b.parquet", "c.npy", "d.csv.gz", "e.tsv", "f.root"] {
        assert_eq!(folder.json(&format!("convert {last} {next}"), 0)["rows"], 3000);
        let fit = folder.json(&format!("{FIT} {next}"), 0);
        assert_eq!([&fit["nll"], &fit["parameters"]], [&expected["nll"], &expected["parameters"]], "{next}");
        last = next;
    }
    assert_eq!(folder.read("a.root"), folder.read("f.root"));
    let both = folder.json(&format!("{FIT} ?.root:events --evaluate"), 0);
    assert_eq!(both["events"], 6000);
    assert_mentions(&folder.run("convert *.root:events f.root", 1).err, &["f.root", "input too"]);
}

#[test]
fn convert_cuts_chooses_and_renames() {
    let folder = folder();
    let done = folder.json("convert lists.root a.csv --cut u8<159 --columns i*4,last=reals[-1],len(texts),text", 0);
    assert_eq!([&done["rows"], &done["rows_read"]], [3, 100]);
    let expected = "i64,last,\"len(texts)\",text\n-1152921504606846879,97,1,\"µ2\"\n-1152921504606846878,98.25,2,\"µµ3\"\n\
                    -1152921504606846877,99.5,3,\"4\"\n";
    assert_eq!(text(&folder, "a.csv"), expected);
    assert_eq!(folder.json("convert lists.root b.root --columns reals[0]", 0)["columns"], json!(["reals_0"]));
    assert_mentions(&folder.run("convert lists.root c.csv --cut f46>1", 1).err, &["no column `f46`"]);
    assert_mentions(&folder.run("convert lists.root c.csv --columns B_*", 1).err, &["`B_*`"]);
    assert_mentions(&folder.run("convert lists.root c.mdf --cut f64>1", 1).err, &["--cut"]);
    assert!(!folder.path("c.csv").exists());
}

#[test]
fn columns_that_the_output_cannot_get_are_named() {
    let folder = folder();
    let left_out = |output| {
        let done = folder.json(&format!("convert lists.root {output}"), 3);
        Vec::from_iter(items(&done["left_out"]).iter().map(|it| it["name"].as_str().unwrap().to_owned()))
    };
    assert_eq!(left_out("a.root"), ["reals", "wholes", "flags", "three", "texts", "deep"]);
    assert_eq!(left_out("a.parquet"), ["deep"]);
}

#[test]
fn inspect_lists_objects_trees_and_columns() {
    let folder = folder();
    let printed = folder.run("inspect objects.root", 0).out;
    assert_mentions(
        &printed,
        &["5 objects", "TH2D", "objects.root:a/b/tree: TTree, 5 rows", "float64", "-3 to -2.428571"],
    );
    assert_eq!(folder.json("inspect objects.root:a/b/tree;1", 0)["rows"], 3);
    let lists = folder.json("inspect lists.root", 3);
    let column = |name| items(&lists["columns"]).iter().find(|it| it["name"] == name).unwrap();
    assert_eq!([&column("u64")["max"], &column("deep")["type"]], [&json!(u64::MAX), &json!("unreadable")]);
    assert_eq!(
        ["stored", "max", "max_length", "items"].map(|key| &column("reals")[key]),
        [&json!("list of float32"), &json!(99.5), &json!(3), &json!(150)]
    );
}

#[test]
fn model_uses_items_of_lists() {
    let folder = folder();
    let model = "[observables]\nx = { range = [-400, 500], from = \"reals[1]\" }\n[parameters]\nmu = { start = 40 }\n\
                 [fit]\nmodel = \"gaussian(x, mu, 30)\"\n";
    folder.write("model.toml", model);
    assert_mentions(&folder.run(&format!("{FIT} lists.root"), 1).err, &["lists.root, entry 0", "reals[1]", "missing"]);
    folder.write("model.toml", format!("{model}cut = \"len(reals) >= 2\""));
    let fit = folder.json(&format!("{FIT} lists.root"), 0);
    // The mean of 2.25, 3.25, 6.25, 7.25, ... 99.25.
    assert!(fit["events"] == 50 && (value(&fit, "mu", "value") - 50.75).abs() < 1e-2, "{fit}");
    folder.write("model.toml", model.replace("reals[1]", "reals"));
    assert_mentions(&folder.run(&format!("{FIT} lists.root"), 1).err, &["list in each row", "reals[0]"]);
}

fn flat_model(observables: &str, rest: &str) -> String {
    format!(
        "[observables]\n{observables}\n[parameters]\nn = {{ start = 5, limits = [0, 1000] }}\n[fit]\nextended = true\n{rest}"
    )
}

#[test]
fn histogram_is_binned_data() {
    let folder = folder();
    let fit = |observables, rest: &str, data| {
        folder.write("model.toml", flat_model(observables, rest));
        folder.run(&format!("{FIT} {data} --json"), i32::from(rest.contains("cut") || observables.contains("3]")))
    };
    let flat = "model = \"n * exponential(m, 0)\"";
    let whole = fit("m = { range = [1, 8] }", flat, "objects.root:h1").json();
    assert!(
        (value(&whole, "n", "value") - 90.0).abs() < 1e-2 && (value(&whole, "n", "error") - 90_f64.sqrt()).abs() < 1e-2
    );
    // The bins are joined to 60 and 40, so that Neyman's chi-square is least at twice their harmonic mean.
    let joined = fit("m = { range = [0, 8], bins = 2 }", &format!("{flat}\ncost = \"chi2\""), "objects.root:h1").json();
    assert!((value(&joined, "n", "value") - 96.0).abs() < 1e-2, "{joined}");
    let plane = "model = \"n * exponential(m, 0) * exponential(t, 0)\"";
    let weighted = fit("m = { range = [0, 2] }\nt = { range = [0, 1] }", plane, "weighted.root").json();
    assert!((value(&weighted, "n", "error") - 4.25_f64.sqrt()).abs() < 1e-2, "{weighted}");

    assert_mentions(
        &fit("m = { range = [0, 3] }", flat, "objects.root:h1").err,
        &["objects.root:h1", "edge at 3", "2 to 4"],
    );
    assert_mentions(
        &fit("m = { range = [0, 8] }", &format!("{flat}\ncut = \"m > 1\""), "objects.root:h1").err,
        &["cannot be cut"],
    );
    assert_mentions(&folder.run(&format!("{FIT} objects.root:h2"), 1).err, &["TH2", "`m`"]);
}

#[test]
fn histogram_is_a_template() {
    let folder = folder();
    folder.write("point.csv", "x,y\n1.5,0.5\n");
    folder.write(
        "model.toml",
        "[observables]\nx = { range = [0, 2] }\ny = { range = [0, 3] }\n[parameters]\nf = { start = 1, limits = [0, 2] }\n\
         [templates.t]\nkind = \"histogram\"\nfile = \"objects.root:h2\"\n\
         [fit]\nmodel = \"f * t(x, y) + (1 - f) * exponential(x, 0) * exponential(y, 0)\"",
    );
    let nll = folder.json(&format!("{FIT} point.csv --evaluate"), 0)["nll"].as_f64().unwrap();
    assert!((nll + (4.0_f64 / 21.0).ln()).abs() < 1e-12, "{nll}");
    folder.write("other/empty", "");
    folder.run(&format!("{FIT} point.csv --evaluate --save other/saved.toml"), 0);
    assert_eq!(folder.json("fit other/saved.toml point.csv --evaluate --device cpu", 0)["nll"], nll);
    assert_mentions(&folder.run("generate model.toml --events 1 -o objects.root", 1).err, &["input too"]);
}

#[test]
fn rows_that_are_dropped_while_reading_are_counted() {
    let folder = Folder::new();
    let row = |n: usize| format!("{},{}\n", 4900 + n % 800, if n < 150_000 { "early" } else { "late" });
    folder.write("a.csv", format!("x,kind\n{}", (0..160_000).map(row).collect::<String>()));
    folder.write("model.toml", format!("{PEAK}cut = \"kind == 'late'\""));
    let printed = folder.run(&format!("{FIT} a.csv --evaluate"), 0).out;
    assert_mentions(&printed, &["7,500", "150,000 rows fail the cut", "2,500 other rows lie outside"]);
    folder.write("model.toml", PEAK.replace("[5000, 5600]", "[6000, 7000]"));
    assert_mentions(&folder.run(&format!("{FIT} a.csv"), 1).err, &["all 160,000 rows", "from 4900 to 5699"]);
}

#[test]
fn candidates_toys_and_sweights_take_any_format() {
    let folder = Folder::new();
    folder.run("simulate -o toy.mdf --events 5 --signal d0 --device cpu", 0);
    let candidates = ["csv", "root", "parquet", "npy"].map(|ending| {
        folder.run(&format!("trigger toy.mdf --candidates a.{ending} --device cpu"), 0);
        folder.run(&format!("convert a.{ending} b.csv --columns event,line,candidate"), 0);
        text(&folder, "b.csv")
    });
    assert!(candidates[0].lines().count() > 2 && candidates.iter().all(|it| *it == candidates[0]));

    folder.write("model.toml", PEAK);
    folder.run("toys model.toml --toys 3 --events 500 -o toys.parquet --device cpu", 0);
    assert_eq!(folder.json("inspect toys.parquet", 0)["rows"], 3);
    folder.run("generate model.toml --events 2000 -o events.npy", 0);
    folder.run(&format!("{FIT} events.npy --sweights weighted.root"), 0);
    let weighted = folder.json("inspect weighted.root", 0);
    assert_eq!((&weighted["rows"], items(&weighted["columns"]).len()), (&json!(2000), 3));
}
