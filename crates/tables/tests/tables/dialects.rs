//! However a table is saved, it reads the same.

use crate::common::*;

const CLEAN: &str = "M,Q\n3.0969,1\n9.46,-1\n";

#[track_caller]
fn assert_reads_as_clean(bytes: impl AsRef<[u8]>) {
    let shown = String::from_utf8_lossy(bytes.as_ref());
    let table = open(&bytes).and_then(|reader| reader.read(&["M", "Q"]));
    let table = table.unwrap_or_else(|error| panic!("{shown:?}: {error}"));
    assert_eq!([numbers(&table, "M"), numbers(&table, "Q")], [[3.0969, 9.46], [1.0, -1.0]], "{shown:?}");
}

/// The text with each separator, and where that allows it, each decimal mark.
fn in_every_dialect(text: &str) -> impl Iterator<Item = String> {
    let commas = [";", "\t", " "].map(|separator| text.replace(',', separator).replace('.', ","));
    let points = [",", ";", "\t", "|", " ", ", ", " ; ", ",\t", "   ", "\t\t"].map(|mark| text.replace(',', mark));
    points.into_iter().chain(commas)
}

#[test]
fn clean_file_has_no_notes() {
    assert!(read(CLEAN).unwrap().notes().is_empty());
}

#[test]
fn any_separator_line_end_and_surroundings_read_alike() {
    let above = ["", "\n\n", "# By hand, in 2011\n", "Dimuons\n", "Dimuons of CMS\nRun 2011\n\n", "\"Best\" events\n"];
    for text in in_every_dialect(CLEAN) {
        for (above, below) in above.iter().flat_map(|above| ["", "\n  \n", "# End\n"].map(|below| (above, below))) {
            for end in ["\n", "\r\n", "\r", "\r\r\n"] {
                assert_reads_as_clean(format!("{above}{text}{below}").replace('\n', end));
            }
        }
    }
}

#[test]
fn any_encoding_reads_alike_with_or_without_gzip() {
    let marked = format!("\u{FEFF}{CLEAN}");
    let utf16 = |bytes: fn(u16) -> [u8; 2]| Vec::from_iter(marked.encode_utf16().flat_map(bytes));
    let latin_1 = b"# Z\xFCrich\nM,Q,d (\xB5m)\n3.0969,1,\xE9\n9.46,-1,\xE8\n".to_vec();
    assert_eq!(texts(&read(&latin_1).unwrap(), "d (µm)"), ["é", "è"]);
    for bytes in [marked.clone().into_bytes(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), latin_1] {
        assert_reads_as_clean(gzip(&bytes));
        assert_reads_as_clean(bytes);
    }
}

#[test]
fn what_spreadsheets_pandas_r_and_people_write_reads_alike() {
    for text in [
        ",M,Q\n0,3.0969,1\n1,9.46,-1\n",
        "\"\",\"M\",\"Q\"\n\"1\",3.0969,1\n\"2\",9.46,-1\n",
        "\"M\",\"Q\"\n\"3.0969\",\"1\"\n\"9.46\",\"-1\"\n",
        " M ,  \"Q \" \n 3.0969 , +1\n9.46E0,\u{2212}1\n",
        "M,Q\n\"3,0969\",1\n\"9,46\",-1\n",
        "M,Q,\n3.0969,1,\n9.46,-1,\n",
        "M,Q\n3.0969,1,\n9.46,-1,\n",
        "M,Q,\n3.0969,1\n9.46,-1\n",
        "Dimuons,,\n,,\nM,Q,note\n3.0969,1,\"a, \"\"b\"\"\"\n,,\n9.46,-1,5\" pipe\n",
        "Run,165617\nM,Q\n3.0969,1\n9.46,-1\n",
        "sep=;\nM;Q\n3,0969;1\n9,46;-1",
        "M,Q,2011\n3.0969,1,0\n9.46,-1,0\n",
        "  M          Q\n  0.30969D+01  1\n  0.946D+01   -1  \n",
    ] {
        assert_reads_as_clean(text);
    }
}

#[test]
fn numpy_header_gives_the_names() {
    for text in in_every_dialect(CLEAN) {
        assert_reads_as_clean(format!("# Made by a script\n# {text}"));
    }
    assert_reads_as_clean("# M Q\n3.0969,1\n9.46,-1\n");
    assert_reads_as_clean("#M,Q\n# ----\n3.0969,1\n9.46,-1\n");
    assert_reads_as_clean(format!("# x,y\n{CLEAN}"));
}

#[test]
fn joined_files_read_as_one_unless_their_columns_differ() {
    let (first, second) = ("\u{FEFF}M,Q\n3.0969,1\n", "\u{FEFF}M,Q\r\n9.46,-1\r\n");
    assert_reads_as_clean([first, second].concat());
    assert_reads_as_clean([gzip(first), gzip(second)].concat());
    assert_reads_as_clean("# M Q\n3.0969 1\n# M Q\n9.46 -1\n");
    assert_refused(read("M,Q\n3.0969,1\nQ,M\n-1,9.46\n"), &["line 3"]);
    assert_refused(read("# M Q\n3.0969 1\n# Q M\n-1 9.46\n"), &["line 3", "another order"]);
}

#[test]
fn one_column_has_no_event_on_an_empty_line_and_keeps_its_decimals() {
    for text in
        ["x\n3.25\n\n2.5\n\n", "x\n3,25\n2,5\n", "My title\nx\n3,25\n2,5\n", "# x\n3,25\n2,5\n", "x,\n3.25,\n2.5,\n"]
    {
        assert_eq!(numbers(&read(text).unwrap(), "x"), [3.25, 2.5], "{text:?}");
    }
    assert_eq!(numbers(&read("mass (GeV)\n3,25\n").unwrap(), "mass (GeV)"), [3.25]);
    assert_refused(open("# mass (GeV)\n3,25\n").unwrap().read(&["mass"]), &["mass (GeV)"]);
    assert!(numbers(&read("x\n1\n\"\"\n").unwrap(), "x")[1].is_nan());
    assert_refused(read("x\n1.5\n3,25\n"), &["line 3", "`3,25`"]);
    assert_refused(read("x,\n3,25\n2,5\n"), &["line 2"]);
}

#[test]
fn every_skipped_line_is_noted_and_places_count_them_all() {
    let table = read("Dimuons\n\nM,note\n1,a\n\n2,b\n# Gap\n# Gap\n,\n3,\"c\r\nd\"\nM,note\r4,e\n5,f").unwrap();
    let places: Vec<String> = (0..table.rows()).map(|row| table.place(row)).collect();
    assert_eq!(places, [4, 6, 10, 13, 14].map(|line| format!("a.csv, line {line}")));
    for part in [
        "line 1: skipped as a title",
        "line 7, and 1 more: skipped as a comment",
        "line 9: skipped",
        "line 10: a quoted cell",
        "line 12: skipped as a repeat",
        "line 14: the last line",
    ] {
        assert_noted(&table, part);
    }
}

#[test]
fn row_that_starts_with_a_hash_is_not_lost_as_a_comment() {
    assert!(numbers(&read("x,y\n1,2\n#N/A,3\n").unwrap(), "x")[1].is_nan());
    assert_refused(read("x,y\n1,2\n#DIV/0!,3\n4,5\n"), &["line 3", "#DIV/0!"]);
    assert_refused(read("tag,y\na,2\n#1,3\n"), &["line 3", "a comment or a row"]);
}

#[test]
fn row_of_totals_is_no_event() {
    assert_refused(open("run,w\n1,2\n2,3\nTotal,5\n").unwrap().read(&["w"]), &["line 4", "`Total`"]);
    assert_noted(&read("tag,w\na,2\nb,3\nTotal,5\n").unwrap(), "line 4: read as an event");
}
