//! Rows that are chosen while they are read.

use hadrix_fit::{Category, Device, Fit, Model, Observable, Parameter, Reading, Table};

fn model(cut: &str) -> Model {
    let category = |name: &str| Category::new(name, "gaussian(x, mu, 3)").when(format!("kind == '{name}'"));
    let builder = Model::builder().observable(Observable::new("x", 1.0, 9.0)).parameter(Parameter::new("mu", 4.0));
    builder.cut(cut).simultaneous([category("a"), category("c")]).unwrap()
}

#[test]
fn selected_rows_give_the_fit_and_the_counts_of_the_whole_table() {
    let folder = tempfile::tempdir().unwrap();
    let (path, rows) = ([folder.path().join("a.root")], 0..150_000);
    // Each kind is absent from some batch.
    let table = Table::new().with_text("kind", rows.clone().map(|row| ["a", "b", "c"][row as usize / 50_000])).unwrap();
    let table = table.with("x", rows.clone().map(|row| f64::from(row % 1000) / 100.0).collect()).unwrap();
    table.with("y", rows.map(|row| f64::from(row / 1000 % 10)).collect()).unwrap().write(&path[0]).unwrap();

    let (tight, device) = (model("y == 0"), Device::cpu(1));
    let selected = tight.select(&path, Reading::default()).unwrap();
    assert!((8000..8010).contains(&selected.table().rows()));
    let mut fits = [Fit::new(&tight, &selected, &device), Fit::new(&tight, &tight.read_data(&path).unwrap(), &device)]
        .map(Result::unwrap);
    let counts = fits[0].selection();
    assert_eq!([counts.rows, counts.uncategorised, counts.cut, counts.outside], [150_000, 50_000, 90_000, 2000]);
    assert_eq!(counts, fits[1].selection());
    assert_eq!(fits[0].nll(&[5.0]).unwrap(), fits[1].nll(&[5.0]).unwrap());

    let error = Fit::new(&model("y < 5"), &selected, &device).map(drop).unwrap_err();
    assert!(error.to_string().contains("selected for another model"), "{error}");
}
