//! `inspect` on tables.

use hadrix::tables::Table;
use serde_json::json;

use crate::common::*;

const TABLE: &str = "M,type,passed\n3.0969,GG,true\n,GT,false\n-inf,GG,true\n9.4603,GG,true\n";

#[test]
fn inspect_lists_columns_with_their_types_and_ranges() {
    let folder = Folder::new();
    folder.write("data.csv", TABLE);
    let commonest = json!([{ "value": "GG", "rows": 3 }, { "value": "GT", "rows": 1 }]);
    let columns = json!([
        { "name": "M", "type": "number", "stored": null, "list": false, "min": 3.0969, "max": 9.4603, "missing": 1, "infinite": 1 },
        { "name": "type", "type": "text", "stored": null, "list": false, "distinct": 2, "commonest": commonest },
        { "name": "passed", "type": "boolean", "stored": null, "list": false, "true": 3, "false": 1 },
    ]);
    let expected = json!({ "format": "csv", "rows": 4, "columns": columns, "warnings": [] });
    assert_eq!(folder.json("inspect data.csv", 0), expected);
    assert_mentions(
        &folder.run("inspect data.csv", 0).out,
        &["4 rows of 3 columns", "3.0969 to 9.4603, 1 MISSING, 1 INFINITE", "\"GG\" (3)", "3 true, 1 false"],
    );
}

#[test]
fn table_is_known_by_its_content() {
    let folder = Folder::new();
    Table::new().with("x", vec![1.0, 2.0]).unwrap().write(folder.path("x.csv.gz")).unwrap();
    folder.write("gzip", folder.read("x.csv.gz"));
    folder.write("text", "x\n1\n2\n");
    folder.write("utf16", Vec::from_iter("\u{FEFF}x\n1\n2\n".encode_utf16().flat_map(u16::to_le_bytes)));
    for name in ["x.csv.gz", "gzip", "text", "utf16"] {
        assert_eq!(folder.json(&format!("inspect {name}"), 0)["rows"], 2, "{name}");
    }
}

#[cfg(unix)]
#[test]
fn inspect_reads_tables_and_raw_data_from_a_pipe() {
    use std::io::Write;

    let folder = Folder::with_toys();
    for (bytes, key) in [(TABLE.into(), "rows"), (folder.read("toy.mdf"), "events")] {
        let (reader, mut writer) = std::io::pipe().unwrap();
        let feeder = std::thread::spawn(move || writer.write_all(&bytes));
        assert_eq!(finish(folder.command("inspect /dev/stdin --json").stdin(reader), 0).json()[key], 4);
        feeder.join().unwrap().unwrap();
    }
}

#[test]
fn unreadable_column_is_status_3_and_does_not_hide_the_others() {
    let folder = Folder::new();
    folder.write("data.csv", "Dimuons\nM,Q\n3.1,1\n3.2,x\n3.3,-1\n");
    let printed = folder.run("inspect data.csv", 3);
    assert_mentions(&printed.out, &["3.1 to 3.3", "UNREADABLE"]);
    assert_mentions(&printed.err, &["line 1: skipped as a title", "data.csv, line 4, column `Q`: `x`"]);
}

#[test]
fn file_that_is_no_table_is_status_1_with_the_cause() {
    let folder = Folder::new();
    let cases: [(&str, &[u8], &str); 3] =
        [("a.csv", b"", "empty"), ("b.csv", b"x,y\n1,2\n3\n", "line 3"), ("c.root", b"root\0\0\xF5\x0A", "cut off")];
    for (name, bytes, cause) in cases {
        folder.write(name, bytes);
        assert_mentions(&folder.run(&format!("inspect {name}"), 1).err, &[name, cause]);
    }
}
