//! Geometry folders, right and wrong.

use std::fs;
use std::path::Path;

use hadrix_detector::{Geometry, Polarity};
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

#[test]
fn a_run_that_needs_what_the_folder_lacks_is_told_the_file() {
    let dir = folder_with(VELO, &good_bytes());
    let geometry = Geometry::load(dir.path()).unwrap();
    let errors = [
        (geometry.require_ut().err(), "ut_geometry.bin"),
        (geometry.require_scifi().err(), "scifi_geometry.bin"),
        (geometry.require_muon().err(), "muon_geometry.bin"),
        (geometry.require_polarity().err(), "polarity.bin"),
    ];
    for (error, file) in errors {
        let expected = format!("{} does not exist; it is needed for", dir.path().join(file).display());
        assert!(error.unwrap().to_string().starts_with(&expected));
    }
    assert_refused(
        folder_with("ut_boards.bin", &[]).path(),
        "ut_geometry.bin does not exist; ut_boards.bin is of no use",
    );
    assert_refused(
        folder_with("polarity.bin", &floats(&[0.0])).path(),
        "polarity.bin, byte 0: the polarity is 0.0, not -1",
    );
}

#[test]
fn a_flipped_and_off_centre_detector_is_not_the_built_in_one_and_survives_saving() {
    let same = Geometry::built_in().with_polarity(Polarity::Down).with_beam_line([0.0; 2]).unwrap();
    assert!(same.is_built_in() && !same.clone().with_polarity(Polarity::Up).is_built_in());
    assert!(same.clone().with_beam_line([f32::NAN, 0.0]).is_err());
    let moved = same.with_beam_line([0.8, -0.2]).unwrap();
    assert!(!moved.is_built_in());

    let (saved, dir) = (moved.with_polarity(Polarity::Up).with_encoding(IdEncoding::Run3), TempDir::new().unwrap());
    let path = dir.path().join("new/detector");
    saved.save(&path).unwrap();
    assert_eq!(fs::read(path.join("polarity.bin")).unwrap(), floats(&[1.0]));
    let loaded = Geometry::load(&path).unwrap();
    assert_eq!((loaded.polarity(), loaded.beam_line()), (Some(Polarity::Up), [0.8, -0.2]));
    assert_eq!((loaded.encoding(), loaded.muon_windows()), (IdEncoding::Run3, saved.muon_windows()));
    assert!(
        (loaded.velo(), loaded.ut(), loaded.scifi(), loaded.muon())
            == (saved.velo(), saved.ut(), saved.scifi(), saved.muon())
    );

    Geometry::load(folder_with(VELO, &good_bytes()).path()).unwrap().save(&path).unwrap();
    let velo_only = Geometry::load(&path).unwrap();
    assert!(velo_only.ut().is_none() && velo_only.polarity().is_none());
}

#[cfg(target_os = "linux")]
#[test]
fn a_save_that_fails_at_its_last_file_replaces_none() {
    let dir = folder_with(VELO, b"old");
    std::os::unix::fs::symlink("/dev/full", dir.path().join("id_encoding.txt")).unwrap();
    let message = Geometry::built_in().save(dir.path()).unwrap_err().to_string();
    assert!(message.starts_with("cannot write") && message.contains("id_encoding.txt"), "{message}");
    assert!(fs::read(dir.path().join(VELO)).unwrap() == b"old");
    assert_eq!(fs::read_dir(&dir).unwrap().count(), 2);
}

#[test]
fn lhcbs_folder_is_saved_byte_for_byte() {
    let Some(data) = hadrix_test_support::data_dir() else { return };
    let dir = TempDir::new().unwrap();
    Geometry::load(&data.join("detector")).unwrap().save(dir.path()).unwrap();
    let names: Vec<_> = fs::read_dir(dir.path()).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    assert_eq!(names.len(), 10);
    for name in names.iter().filter(|&name| name != "id_encoding.txt") {
        assert!(
            fs::read(dir.path().join(name)).unwrap() == fs::read(data.join("detector").join(name)).unwrap(),
            "{name:?}"
        );
    }
}

#[test]
fn a_bad_word_of_a_downstream_detector_reports_its_file_offset_and_meaning() {
    let nan = f32::NAN.to_bits();
    let cases = [
        ("ut_geometry.bin", 0, 1047, "the number of sectors is 1047, not 1048"),
        ("ut_geometry.bin", 4 + 4 * 1050, nan, "the pitch of sector 2 is NaN"),
        ("ut_geometry.bin", 4 + 32 * 1048, 2642.5_f32.to_bits(), "the z of sector 0 is 2642.5"),
        ("ut_boards.bin", 4, 100, "the number of strips in a lane of board 0 is 100, not 512"),
        ("ut_boards.bin", 964, 3, "lane 0 of board 0 reads a sector that the UT does not have"),
        ("ut_boards.bin", 964 + 4 * 5760, 0x12A_0800, "lane 0 of board 0 reads sector 0, but has the ID 0x12A0800"),
        ("scifi_geometry.bin", 8, 16, "the number of layers is 16, not 12"),
        ("scifi_geometry.bin", 224, 7, "the format number is 7, outside 0 to 3"),
        ("scifi_geometry.bin", 228, 0x40001, "bank 1 has a link that starts at 0x40001"),
        ("scifi_geometry.bin", 228, 0x40000, "banks 0 and 1 both read channel 0x40000"),
        ("scifi_geometry.bin", 1188, 461_f32.to_bits(), "the x of mat 0 is 461.0"),
        ("muon_geometry.bin", 136, 0xFFFF_FFFF, "0xFFFFFFFF is not a tile ID"),
        ("muon_geometry.bin", 136, 0x0304_0010, "muon_tables.bin reads no tiles of 1 by 3 in region 0 of M2"),
        ("muon_geometry.bin", 140, 0x01C0_0300, "this tile is also at address 0 of board 0"),
        ("muon_tables.bin", 8, 50, "the grid of region 0 of M2 is 50, outside 1 to 49"),
        ("muon_tables.bin", 152, nan, "the half width of a tile in region 0 of M2 is NaN"),
        ("muon_tables.bin", 24744, 1 << 30, "the tiles of region 0 of M2 run past their lists"),
        ("field_of_interest_params.bin", 36, nan, "b in x for region 1 of M2 is NaN"),
    ];
    let dir = TempDir::new().unwrap();
    Geometry::built_in().save(dir.path()).unwrap();
    for (name, offset, value, expected) in cases {
        let (path, good) = (dir.path().join(name), fs::read(dir.path().join(name)).unwrap());
        fs::write(&path, [&good[..offset], &u32::to_le_bytes(value), &good[offset + 4..]].concat()).unwrap();
        assert_refused(dir.path(), &format!("{name}, byte {offset}: {expected}"));
        fs::write(&path, &good[..good.len() - 1]).unwrap();
        assert_refused(dir.path(), &format!("{name}, byte {}: the file is cut off", good.len() - 1));
        fs::write(&path, good).unwrap();
    }
}
