//! Round trips, and input that nobody thought of.

use hadrix_tables::Table;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::common::*;

const PIECES: [&str; 24] = [
    "x", "y", "1", "2.5", "0", "-", "e", "nan", "true", ",", ",", ";", "\t", " ", "\n", "\n", "\r", "\"", "#",
    "\u{FEFF}", "µ", "|", "'", "=",
];

fn jumble(most: usize) -> impl Strategy<Value = String> {
    vec(select(&PIECES[..]), 0..most).prop_map(|pieces| pieces.concat())
}

fn any_number() -> impl Strategy<Value = f64> {
    prop_oneof![
        any::<u64>().prop_map(f64::from_bits),
        proptest::num::f64::ANY,
        any::<i64>().prop_map(|i| (i >> (i & 63)) as f64)
    ]
}

fn bits(values: &[f64]) -> Vec<Option<u64>> {
    values.iter().map(|value| (!value.is_nan()).then(|| value.to_bits())).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn written_table_reads_back_exactly(
        rows in vec((any_number(), jumble(6)), 1..20),
        name in jumble(4).prop_map(|middle| format!("a{middle}z")),
        file in select(vec!["a.csv", "a.csv.gz", "a.tsv"]),
    ) {
        let (values, labels): (Vec<f64>, Vec<String>) = rows.into_iter().unzip();
        let folder = tempfile::tempdir()?;
        let path = folder.path().join(file);
        Table::new().with(&name, values.clone())?.write(&path)?;
        prop_assert_eq!(bits(numbers(&Table::read(&path)?, &name)), bits(&values));

        Table::new().with_text("label", &labels)?.with(&name, values.clone())?.write(&path)?;
        let table = hadrix_tables::Reader::open(&[&path])?.as_text("label").read(&["label", &name])?;
        prop_assert_eq!(bits(numbers(&table, &name)), bits(&values));
        prop_assert_eq!(texts(&table, "label"), labels);
    }

    #[test]
    fn another_library_reads_what_is_written(labels in vec("[a-z][a-z,\"\n\r ]{0,5}", 1..9), value in any_number()) {
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("a.csv");
        Table::new().with_text("label", &labels)?.with("x", vec![value; labels.len()])?.write(&path)?;
        let rows: Vec<csv::StringRecord> = csv::Reader::from_path(&path)?.records().collect::<Result<_, _>>()?;
        prop_assert_eq!(Vec::from_iter(rows.iter().map(|row| &row[0])), labels);
        prop_assert_eq!(bits(&[rows[0][1].parse()?]), bits(&[value]));
    }

    #[test]
    fn digits_are_rounded_as_the_standard_library_does(
        cells in vec("-?[0-9]{1,22}\\.[0-9]{0,30}[1-9]e-?[12]?[0-9]{1,2}", 30),
    ) {
        let expected: Vec<f64> = cells.iter().map(|cell| cell.parse().unwrap()).collect();
        prop_assume!(expected.iter().all(|value| value.is_finite()));
        prop_assert_eq!(bits(numbers(&read(format!("x\n{}", cells.join("\n")))?, "x")), bits(&expected));
    }

    #[test]
    fn any_text_gives_a_table_or_an_error_that_names_the_file(texts in vec(jumble(30), 20)) {
        for text in texts.iter().flat_map(|text| [text.clone(), format!("x,y\n1,2\n{text}")]) {
            match read(&text) {
                Ok(table) => prop_assert!(table.rows() == 0 || table.place(table.rows() - 1).contains("line")),
                Err(error) => prop_assert!(error.to_string().contains("a.csv"), "{}", error),
            }
        }
    }
}

#[test]
fn rows_survive_the_end_of_a_buffer_at_every_byte() {
    let row = "1.5, \"a\"\"\r\nb\" \r\n#\r\n";
    for shift in 0..row.len() {
        let table = read(format!("x,t{}\r\n{}", " ".repeat(shift), row.repeat(4000))).unwrap();
        assert_eq!((numbers(&table, "x"), table.dictionary()), (&[1.5; 4000][..], &["a\"\r\nb".to_owned()][..]));
        assert_eq!(table.place(3999), "a.csv, line 11999");
    }
}
