//! Names, and data sets of several files.

use std::path::PathBuf;

use hadrix_tables::Reader;
use tempfile::TempDir;

use crate::common::*;

/// Writes `0.csv`, `1.csv` and so on.
fn files(contents: &[&str]) -> (TempDir, Vec<PathBuf>) {
    let folder = tempfile::tempdir().unwrap();
    let paths: Vec<PathBuf> = (0..contents.len()).map(|index| folder.path().join(format!("{index}.csv"))).collect();
    paths.iter().zip(contents).for_each(|(path, text)| std::fs::write(path, text).unwrap());
    (folder, paths)
}

#[test]
fn name_in_another_case_is_matched_only_if_unambiguous() {
    let reader = || open(",Mass,pT,PT,px1 ,x,x\n0,1,2,3,4,5,6\n").unwrap();
    assert_eq!(reader().names(), ["Mass", "pT", "PT", "px1", "x", "x"]);
    assert_eq!(["mass", "PT", "pt", "", "x"].map(|name| reader().has(name)), [true, true, false, false, true]);

    let table = reader().read(&["PT", "mass", "px1", "PT"]).unwrap();
    assert_eq!(Vec::from_iter(table.names()), ["PT", "mass", "px1"]);
    assert_eq!([numbers(&table, "PT"), numbers(&table, "mass")], [[3.0], [1.0]]);
    assert_noted(&table, "`Mass` is taken for `mass`");

    assert_refused(reader().read(&["pt"]), &["2 columns", "`pt`"]);
    assert_refused(reader().read(&["x"]), &["2 columns", "`x`"]);
    assert_refused(reader().read(&["mas"]), &["did you mean `Mass`?"]);
}

#[test]
fn rows_are_counted_without_any_column() {
    assert_eq!(open("x\n1\n2\n").unwrap().read(&[""; 0]).unwrap().rows(), 2);
}

#[test]
fn files_are_matched_by_name_each_in_its_own_dialect() {
    let (_folder, paths) = files(&["x,t\n1.5,a\n2.5,b\n", "x,t\n", "Title\nt;z;X\nb;?;3,5\n"]);
    let table = Reader::open(&paths).unwrap().read(&["x", "t"]).unwrap();
    assert_eq!((numbers(&table, "x"), texts(&table, "t")), (&[1.5, 2.5, 3.5][..], vec!["a", "b", "b"]));
    assert!(table.place(1).ends_with("0.csv, line 3") && table.place(2).ends_with("2.csv, line 3"));
    assert_noted(&table, "1.csv: there is a header but no rows");
}

#[test]
fn fault_names_the_file_that_has_it() {
    let (folder, paths) = files(&["x,y\n1,2\n?,2\n3,4\n", "x\n5\n"]);
    assert_refused(Reader::open(&paths).unwrap().read(&["x"]), &["0.csv, line 3"]);
    assert_refused(Reader::open(&paths).unwrap().read(&["x", "y"]), &["1.csv has no column `y`"]);
    assert_refused(Reader::open(&[folder.path().join("absent.csv")]), &["cannot read", "absent.csv"]);
    assert_refused(Reader::open(&[folder.path()]), &["cannot read"]);
    assert_refused(Reader::open(&paths[..0]), &["no file"]);
}

#[test]
fn file_named_twice_is_read_twice_with_a_note() {
    let (folder, paths) = files(&["x\n1\n"]);
    let table = Reader::open(&[&paths[0], &folder.path().join("./0.csv")]).unwrap().read(&["x"]).unwrap();
    assert_eq!(table.rows(), 2);
    assert_noted(&table, "more than once");
}

#[test]
fn header_that_changes_before_the_read_is_an_error() {
    let (_folder, paths) = files(&["x,y\n1,2\n"]);
    let reader = Reader::open(&paths).unwrap();
    std::fs::write(&paths[0], "y,x\n2,1\n").unwrap();
    assert_refused(reader.read(&["x"]), &["changed"]);
}

#[cfg(target_os = "linux")]
#[test]
fn thousands_of_files_hold_no_descriptors_and_give_one_note() {
    let (_folder, paths) = files(&["Title line\nx\n1\n"; 2000]);
    let reader = Reader::open(&paths).unwrap();
    assert!(std::fs::read_dir("/dev/fd").unwrap().count() < 500);
    let table = reader.read(&["x"]).unwrap();
    assert_eq!((table.rows(), table.notes().len()), (2000, 1));
}

#[cfg(unix)]
#[test]
fn pipe_is_read_once_from_start_to_end() {
    use std::io::Write;
    use std::os::fd::AsRawFd;

    let (reader, mut writer) = std::io::pipe().unwrap();
    let feeder = std::thread::spawn(move || writer.write_all(format!("x\n{}", "1.5\n".repeat(100_000)).as_bytes()));
    let table = hadrix_tables::Table::read(format!("/dev/fd/{}", reader.as_raw_fd())).unwrap();
    feeder.join().unwrap().unwrap();
    assert_eq!(table.rows(), 100_000);
}
