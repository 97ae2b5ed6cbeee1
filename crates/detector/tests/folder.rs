//! Geometry folders, right and wrong.

use std::fs;
use std::path::Path;

use hadrix_detector::Geometry;
use hadrix_event_model::IdEncoding;
use tempfile::TempDir;

const VELO: &str = "velo_geometry.bin";

fn good_bytes() -> Vec<u8> {
    Geometry::built_in().velo().to_bytes()
}

/// A good folder in which the file `name` holds `bytes`.
fn folder_with(name: &str, bytes: &[u8]) -> TempDir {
    let dir = TempDir::new().unwrap();
    fs::write(dir.path().join(VELO), good_bytes()).unwrap();
    fs::write(dir.path().join(name), bytes).unwrap();
    dir
}

#[track_caller]
fn assert_refused(dir: &Path, expected: &str) {
    let message = Geometry::load(dir).map(|_| ()).unwrap_err().to_string();
    assert!(message.contains(dir.to_str().unwrap()) && message.contains(expected), "{message}");
}

fn floats(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

#[test]
fn the_velo_file_alone_means_a_centred_beam_and_2019_ids() {
    let geometry = Geometry::load(folder_with(VELO, &good_bytes()).path()).unwrap();
    assert!(geometry.velo() == Geometry::built_in().velo());
    assert_eq!((geometry.beam_line(), geometry.encoding()), ([0.0; 2], IdEncoding::Y2019));
    assert!(!geometry.is_built_in());
}

#[test]
fn optional_files_set_the_beam_and_the_encoding() {
    let dir = folder_with("beamline.bin", &floats(&[1.0, -0.25]));
    fs::write(dir.path().join("id_encoding.txt"), "run3\r\n").unwrap();
    let geometry = Geometry::load(dir.path()).unwrap();
    assert_eq!((geometry.beam_line(), geometry.encoding()), ([1.0, -0.25], IdEncoding::Run3));
    assert_eq!(geometry.with_encoding(IdEncoding::Y2019).encoding(), IdEncoding::Y2019);
}

#[test]
fn a_bad_optional_file_is_an_error_and_not_a_default() {
    assert_refused(folder_with("id_encoding.txt", b"2022").path(), "id_encoding.txt, byte 0: \"2022\" is not");
    assert_refused(folder_with("beamline.bin", &[0; 5]).path(), "beamline.bin, byte 5: the file is cut off");
    assert_refused(folder_with("beamline.bin", &[0; 9]).path(), "beamline.bin, byte 8: the file should end");
    assert_refused(folder_with("beamline.bin", &floats(&[0.0, f32::NAN])).path(), "byte 4: the beam's y is NaN");
}

#[cfg(unix)]
#[test]
fn a_broken_link_is_not_taken_for_an_absent_file() {
    let dir = folder_with(VELO, &good_bytes());
    std::os::unix::fs::symlink(dir.path().join("gone"), dir.path().join("beamline.bin")).unwrap();
    assert_refused(dir.path(), "cannot read");
}

#[test]
fn a_wrong_path_says_what_is_there() {
    let dir = TempDir::new().unwrap();
    assert_refused(&dir.path().join("absent"), "does not exist");
    assert_refused(dir.path(), "velo_geometry.bin does not exist");
    fs::create_dir(dir.path().join(VELO)).unwrap();
    assert_refused(dir.path(), "velo_geometry.bin is not a regular file");
    assert_refused(&folder_with(VELO, &good_bytes()).path().join(VELO), "is not a folder");
}

#[test]
fn a_cut_off_file_reports_where_it_ends() {
    for length in [0, 7, 8, 220, 3000, 6391, 16_375] {
        let expected = format!("velo_geometry.bin, byte {length}: the file is cut off");
        assert_refused(folder_with(VELO, &good_bytes()[..length]).path(), &expected);
    }
}

#[test]
fn excess_bytes_are_refused() {
    let dir = folder_with(VELO, &good_bytes());
    for length in [16_377, 19_456, 1 << 28] {
        fs::File::options().write(true).open(dir.path().join(VELO)).unwrap().set_len(length).unwrap();
        assert_refused(dir.path(), "byte 16376: the file should end here");
    }
    assert_refused(folder_with(VELO, &[good_bytes(), vec![0xFF; 4]].concat()).path(), "byte 16376: the mask");
}

#[test]
fn another_detectors_file_is_refused() {
    let Some(data) = hadrix_test_support::data_dir() else { return };
    for name in ["ut_geometry.bin", "ut_boards.bin", "scifi_geometry.bin", "muon_tables.bin"] {
        let bytes = fs::read(data.join("detector").join(name)).unwrap();
        assert_refused(folder_with(VELO, &bytes).path(), "byte 0: the number of modules is");
    }
}

#[test]
fn a_bad_number_reports_its_offset_and_its_meaning() {
    let cases: [(usize, &[f32], &str); 13] = [
        (12, &[f32::NAN], "byte 12: the z of module 1 is NaN"),
        (16, &[-280.0], "byte 16: module 2 is at -280 mm, not beyond"),
        (216, &[0.0], "byte 216: the number of column positions is 0, not 768"),
        (228, &[0.0], "byte 228: column 1 is at 0 mm"),
        (3292, &[45.0], "byte 3292: the step to column 767"),
        (3304, &[55.0], "byte 3304: the pitch of column 0 is 55"),
        (6392, &[f32::INFINITY], "byte 6392: a rotation element of sensor 0 is inf"),
        (6440, &[0.7], "byte 6440: the matrix of sensor 1 is not a rotation"),
        (6440, &[0.0; 9], "byte 6440: the matrix of sensor 1 is not a rotation"),
        (6472, &[-1.0], "byte 6440: the matrix of sensor 1 is not a rotation"),
        (6440, &[0., 0., 1., 1., 0., 0., 0., 1., 0.], "byte 6440: sensor 1 does not face along the beam"),
        (6476, &[1e9], "byte 6476: the x of sensor 1"),
        (6484, &[-275.0], "byte 6484: sensor 1 is at z = -275 mm, far from its module at -287.5 mm"),
    ];
    for (offset, values, expected) in cases {
        let mut bytes = good_bytes();
        bytes[offset..][..4 * values.len()].copy_from_slice(&floats(values));
        assert_refused(folder_with(VELO, &bytes).path(), expected);
    }
}
