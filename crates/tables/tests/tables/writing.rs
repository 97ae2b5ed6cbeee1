//! Building tables, and what their files look like.

use hadrix_tables::{Cell, Column, Location, Object, Rows, Schema, Table, Type, check_writable};

use crate::common::*;

fn written(table: &Table, name: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    table.write(folder.path().join(name)).unwrap();
    std::fs::read_to_string(folder.path().join(name)).unwrap()
}

#[test]
fn column_of_the_wrong_length_or_a_repeated_name_is_refused() {
    let table = Table::new().with("x", vec![1.0, 2.0]).unwrap();
    assert_refused(table.clone().with("y", vec![1.0]), &["`y` has 1", "2 rows"]);
    assert_refused(table.clone().with_text("x", ["a", "b"]), &["already", "`x`"]);
    assert_refused(Table::new().with("x", Vec::new()).unwrap().with("y", vec![1.0]), &["0 rows"]);
    assert_eq!(table.place(1), "row 1");
}

#[test]
fn numbers_have_the_fewest_digits_and_only_text_has_quotes() {
    let table = read("x,ok,my tag\n0.10,true,a\n-3.0,False,\"b,\"\"\"\n,true,+-\n").unwrap();
    assert_eq!(written(&table, "a.CSV"), "x,ok,\"my tag\"\n0.1,true,\"a\"\n-3,false,\"b,\"\"\"\nNaN,true,\"+-\"\n");
    assert!(written(&table, "a.tsv").contains("\n0.1\ttrue\t\"a\"\n"));
}

#[test]
fn text_stays_text_and_is_no_formula() {
    let (odd, digits) = (["=1+1", "@a", "-cmd|x", "'=b", "#c", " d "], ["007", "1", "2", "NA", "", "1e3"]);
    let table = Table::new().with_text("=a", odd).unwrap().with_text("b", digits).unwrap();
    let text = written(&table.with("x", vec![0.5; 6]).unwrap(), "a.csv");
    assert!(text.lines().all(|line| !line[1..].starts_with(['=', '@', '-'])), "{text}");
    let table = read(text).unwrap();
    assert_eq!((texts(&table, "=a"), texts(&table, "b")), (odd.to_vec(), digits.to_vec()));
}

#[test]
fn row_of_empty_texts_is_kept() {
    let table = Table::new().with_text("a", ["x", ""]).unwrap().with_text("b", ["y", ""]).unwrap();
    assert_eq!(texts(&read(written(&table, "a.csv")).unwrap(), "b"), ["y", ""]);
}

#[test]
fn what_would_not_read_back_is_refused_and_leaves_no_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    let named = |name: &str| Table::new().with(name, vec![1.0]).unwrap();
    for name in ["a.h5", "a.gz", "csv"] {
        assert_refused(check_writable(name), &[name, ".csv, .csv.gz, .tsv"]);
        assert_refused(named("x").write(path(name)), &[name, ".csv, .csv.gz, .tsv"]);
    }
    for table in [Table::new(), named(""), named("x "), named("1"), named("a\0")] {
        assert_refused(table.write(path("a.csv")), &["cannot write", "a.csv"]);
    }
    assert_refused(named("x").write(path("absent/a.csv")), &["cannot write", "absent/a.csv"]);
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 0);
}

#[test]
fn tree_gets_the_name_after_the_colon() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let table = Table::new().with("x", vec![1.0, 2.0]).unwrap().with_text("tag", ["a", "b"]).unwrap();
    for (file, tree) in [("a.root", "DecayTree"), ("a.root", &"t".repeat(255)), ("b.ROOT", "B_2")] {
        let named = path(&format!("{file}:{tree}"));
        table.write(&named).unwrap();
        let objects = Object::list(&Location::expand(&[path(file)]).unwrap()[0]).unwrap().unwrap();
        assert_eq!(Vec::from_iter(objects.iter().map(|object| &*object.path)), [tree]);
        let back = Table::read(&named).unwrap();
        assert_eq!((numbers(&back, "x"), texts(&back, "tag")), (&[1.0, 2.0][..], vec!["a", "b"]));
    }
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 2);

    ["c.root", "d.root:events", "e.root:f.csv"].into_iter().for_each(|name| table.write(path(name)).unwrap());
    assert!(std::fs::read(path("c.root")).unwrap() == std::fs::read(path("d.root")).unwrap());
    assert!(std::fs::read(path("e.root:f.csv")).unwrap().starts_with(b"x,tag\n"));
}

#[test]
fn name_that_no_tree_can_have_is_refused() {
    for tree in ["", "dir/tree", "tree;1", "a b", "a:b", &"t".repeat(256)] {
        assert_refused(check_writable(format!("a.root:{tree}")), &["a.root:", "name of its tree"]);
        assert_refused(Schema::new(format!("a.root:{tree}"), [("x", Type::F64)]), &["name of its tree"]);
    }
    assert_refused(check_writable("a.csv:tree"), &["must end in"]);
}

#[test]
fn streamed_rows_read_back_and_give_the_same_bytes_however_they_are_grouped() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["a.csv", "a.tsv", "a.csv.gz"] {
        let path = folder.path().join(name);
        let schema =
            Schema::new(&path, ["first", "id", "x", "tag", "late", "never"].map(|name| (name, Type::F64))).unwrap();
        let numbers: Vec<u32> = (0..9000).collect();
        let bytes = |group: usize| {
            let mut writer = schema.create().unwrap();
            for numbers in numbers.chunks(group) {
                let mut rows = Rows::default();
                for &n in numbers {
                    let late = if n < 5000 { Cell::Missing } else { Cell::Number(0.25) };
                    let (id, x) = (Cell::Whole(n.into()), Cell::Single(n as f32 / 10.0));
                    schema.encode(&mut rows, [Cell::Missing, id, x, Cell::Text("a,\tb"), late, Cell::Missing]).unwrap();
                    assert_refused(schema.encode(&mut rows, [id]), &[name, "1 cells", "6 columns"]);
                }
                writer.append(&rows).unwrap();
            }
            writer.finish().unwrap().commit().unwrap();
            std::fs::read(&path).unwrap()
        };
        assert!(bytes(7) == bytes(9000));
        let table = Table::read(&path).unwrap();
        let column = |name| match table.column(name) {
            Some(Column::Numbers(numbers)) => numbers.clone(),
            other => panic!("`{name}` is {other:?}"),
        };
        assert!(column("x").into_iter().eq(numbers.iter().map(|&n| f64::from(n) / 10.0)));
        assert_eq!((column("id")[8999], texts(&table, "tag")[8999]), (8999.0, "a,\tb"));
        let present = |name| column(name).iter().filter(|number| !number.is_nan()).count();
        assert_eq!(["first", "late", "never"].map(present), [0, 4000, 0]);
    }
    assert_refused(
        Schema::new("a.csv", ["x", "y", "x"].map(|name| (name, Type::F64))),
        &["a.csv", "two columns", "`x`"],
    );
}
