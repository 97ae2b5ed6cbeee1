//! Encodings, limits and syntax.

use hadrix_config::{Error, File};

use crate::{assert_refused, file};

fn read(bytes: &[u8]) -> Result<File, Error> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.toml"), bytes).unwrap();
    File::read(&folder.path().join("a.toml"))
}

#[test]
fn every_encoding_and_line_end_gives_the_same_value_and_place() {
    for end in ["\n", "\r\n", "\r"] {
        let text = format!("\u{FEFF}# Units{end}unit = 'µm'{end}");
        let utf16 = |bytes: fn(u16) -> [u8; 2]| Vec::from_iter(text.encode_utf16().flat_map(bytes));
        for bytes in [text.clone().into_bytes(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
            let file = read(&bytes).unwrap();
            let unit = file.root().unwrap().get("unit").unwrap();
            assert_eq!(unit.text().unwrap().value, "µm");
            assert_refused(unit.number(), &["a.toml:2:8"]);
        }
    }
}

#[test]
fn file_that_is_absent_too_long_or_not_text_is_named_with_the_cause() {
    assert_refused(File::read("absent.toml".as_ref()), &["absent.toml: cannot read"]);
    assert_refused(read(&vec![b'#'; (1 << 20) + 1]), &["a.toml", "1 MiB"]);
    assert_refused(read(b"\n# \xB5m"), &["a.toml", "line 2 is not UTF-8"]);
}

#[test]
fn syntax_error_is_located_and_pasted_quotes_are_called_out() {
    assert_refused(file("a = 1\nb = “x”").root(), &["a.toml:2:5", "straight quotes"]);
}

#[test]
fn decimal_point_without_a_digit_on_each_side_is_called_out() {
    for text in ["a = .5", "a = -.5", "a = [0., 1]", "a = { b = 5. }"] {
        assert_refused(file(text).root(), &["a.toml:1", "a digit on each side"]);
    }
}

#[test]
fn deep_nesting_is_an_error_and_not_a_stack_overflow() {
    let open = format!("{{ {}a = ", "a.".repeat(20));
    assert_refused(file(&format!("a = {}1{}", open.repeat(20), "}".repeat(20))).root(), &["a.toml:1", "64 deep"]);
    assert_refused(file(&format!("a = {}", "[".repeat(100_000))).root(), &["a.toml:1"]);
}
