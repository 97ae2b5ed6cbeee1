//! The forms in which a configuration may come.

use hadrix_selections::{Config, Lines};

use crate::common::{compile, compile_file, many_lines, selecting};

const PLAIN: &str = "[lines.'Zµ']\non = 'tracks'\nselect = 'momentum > 2 GeV and muon'\n\n\
                     [lines.Busy]\non = 'events'\nselect = 'n_rings > 3'\n";

/// The names and the generated code, which between them say what the lines mean.
fn meaning(lines: &Lines) -> (Vec<String>, hadrix_runtime::Program) {
    (lines.names().map(String::from).collect(), lines.program())
}

#[test]
fn encodings_and_line_endings_do_not_change_the_lines() {
    let expected = meaning(&compile(PLAIN).unwrap());
    let windows = format!("\u{FEFF}{}", PLAIN.replace('\n', "\r\n"));
    let utf16 = |bytes: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
    let files =
        [windows.clone().into(), PLAIN.replace('\n', "\r").into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)];
    for bytes in files {
        assert!(meaning(&compile_file(&bytes).unwrap()) == expected, "{bytes:?}");
    }
}

#[test]
fn every_toml_spelling_gives_the_same_lines() {
    let expected = meaning(&compile(PLAIN).unwrap());
    for text in [
        "[lines]\n'Zµ' = { select = 'momentum > 2000 and muon', on = 'tracks' }\nBusy = { on = 'events', select = 'n_rings>3' }",
        "lines.'Zµ'.on = 'tracks'\nlines.Busy.on = 'events'\nlines.Busy.select = 'n_rings > 3'\n\
         lines.'Zµ'.select = \"\"\"\n  momentum > 2 GeV\n  and \\\n muon\"\"\" # Remark.",
    ] {
        assert!(meaning(&compile(text).unwrap()) == expected, "{text}");
    }
    assert!(meaning(&compile(&PLAIN.replace("2 GeV", "3 GeV")).unwrap()) != expected);
}

#[test]
fn lines_keep_the_order_of_the_file_whatever_their_names_and_containers() {
    let lines = [("z", "tracks"), ("10", "events"), ("a", "rings"), ("2", "tracks"), ("A", "events")];
    let text: String =
        lines.iter().map(|(name, on)| format!("[lines.{name}]\non = '{on}'\nselect = 'true'\n")).collect();
    assert!(compile(&text).unwrap().names().eq(lines.map(|(name, _)| name)));
    assert!(compile(&many_lines(1024)).unwrap().names().eq((0..1024).map(|line| format!("L{line}"))));
}

#[test]
fn prescale_may_be_any_toml_number_from_0_to_1() {
    for number in ["0", "1", "0.0", "1.0", "+0.5", "1e-3", "0.000_1", "0x1"] {
        compile(&format!("{}prescale = {number}", selecting("'true'"))).unwrap();
    }
}

#[test]
fn only_what_the_lines_read_counts_as_used() {
    let used = |text: &str| {
        let lines = compile(text).unwrap();
        ([0, 1].map(|column| lines.uses_event_column(column)), [0, 1, 2].map(|index| lines.uses_container(index)))
    };
    assert_eq!(used("lines.A = { on = 'events', select = 'run > 1' }"), ([true, false], [false; 3]));
    assert_eq!(used("lines.A = { on = 'rings', select = 'n_rings > 1' }"), ([false, true], [false, true, false]));
    assert_eq!(used("lines.A = { on = 'vertices', select = 'mass > 1' }"), ([false; 2], [true, false, true]));
}

#[test]
fn input_rate_is_in_hz_and_30_mhz_unless_given() {
    let rate = |row: &str| Config::parse(&format!("{row}\n{PLAIN}"), "lines.toml").unwrap().input_rate();
    let rows = ["", "input_rate = 250", "input_rate = '1.5 MHz'", "input_rate = '40kHz'", "input_rate = '2e3 Hz'"];
    assert_eq!(rows.map(rate), [30e6, 250.0, 1.5e6, 40e3, 2e3]);
}

#[test]
fn definitions_and_derived_variables_use_only_the_columns_that_they_need() {
    let text = "define = { busy = 'n_rings > 3', unused = 'run > 1' }\n\
                lines.A = { on = 'tracks', select = 'busy and fast_muon and energy(0.5 GeV) > 2 * m_muon' }";
    let lines = compile(text).unwrap();
    assert_eq!([0, 1].map(|column| lines.uses_event_column(column)), [false, true]);
}
