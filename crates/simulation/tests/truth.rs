//! Truth files: LHCb's, hand-made ones and damaged ones.

use std::fs;

use hadrix_event_model::LhcbId;
use hadrix_simulation::truth::{self, Particle, TrueVertex, TruthFolder};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tempfile::TempDir;

/// A kaon with only what the early layout holds.
fn kaon() -> Particle {
    Particle {
        key: 7,
        pdg: -321,
        p: 9000.0,
        pt: 800.0,
        eta: 3.125,
        phi: -1.0,
        has_velo: true,
        from_strange: true,
        event_vertices: 5,
        velo_ids: vec![LhcbId(0x8006_1BB6)],
        ut_ids: vec![LhcbId(0xB12A_0CFB)],
        ..Particle::default()
    }
}

#[test]
fn lhcbs_files_have_their_known_counts_and_are_written_back_byte_for_byte() {
    let Some(data) = hadrix_test_support::data_dir() else { return };
    let folder = TruthFolder::open(data.join("truth")).unwrap();
    let expected = [(1940, 9, 7), (601, 4, 4), (690, 6, 5), (717, 5, 4), (896, 10, 7), (458, 7, 4)];
    for (event, expected) in (6001..).zip(expected) {
        let particles = folder.particles(6_718_861, event).unwrap().unwrap();
        let vertices = folder.vertices(6_718_861, event).unwrap().unwrap();
        let reconstructible = vertices.iter().filter(|vertex| vertex.is_reconstructible()).count();
        assert_eq!((particles.len(), vertices.len(), reconstructible), expected);
        let file = |kind| fs::read(data.join(format!("truth/{kind}/6718861_{event}.bin"))).unwrap();
        assert!(truth::encode_particles(&particles) == file("tracks"));
        assert!(truth::encode_vertices(&vertices) == file("pvs"));
        assert!(truth::decode_particles(&file("pvs")).is_err() && truth::decode_vertices(&file("tracks")).is_err());
    }
}

#[test]
fn the_early_layout_is_recognised_and_its_ut_ids_get_their_code() {
    let [p, pt, eta, phi] = [9000.0, 800.0, 3.125, -1.0].map(f32::to_bits);
    let record =
        [7, (-321i32).cast_unsigned(), p, pt, eta, phi, 1 << 16, 1 << 24, 5, 1, 0x8006_1BB6, 1, 0x012A_0CFB, 0];
    let bytes: Vec<u8> = [2].into_iter().chain(record).chain(record).flat_map(u32::to_le_bytes).collect();
    assert_eq!(truth::decode_particles(&bytes).unwrap(), [kaon(), kaon()]);
    let message = truth::decode_particles(&bytes[..70]).unwrap_err().to_string();
    assert!(message.starts_with("byte 68: a particle's momentum runs past the end"), "{message}");
}

#[test]
fn a_folder_gives_back_what_was_written_and_none_for_other_events() {
    let dir = TempDir::new().unwrap();
    let particles = [kaon(), Particle { origin: Some([1.0, 2.0, 3.0]), mother: Some(2), charge: Some(-1.0), ..kaon() }];
    let vertices = [TrueVertex { tracks: 9, position: [0.01, -0.02, 33.0] }];
    TruthFolder::create(dir.path()).unwrap().write(3, u64::MAX, &particles, &vertices).unwrap();
    let folder = TruthFolder::open(dir.path()).unwrap();
    assert_eq!(folder.particles(3, u64::MAX).unwrap().unwrap(), particles);
    assert_eq!(folder.vertices(3, u64::MAX).unwrap().unwrap(), vertices);
    assert_eq!(folder.particles(3, 1).unwrap(), None);
    assert_eq!(fs::read_dir(dir.path().join("tracks")).unwrap().count(), 1);
}

#[test]
fn a_folder_without_tracks_is_refused() {
    let dir = TempDir::new().unwrap();
    assert!(TruthFolder::open(dir.path()).unwrap_err().to_string().contains("a folder called `tracks`"));
}

#[test]
fn a_failed_write_names_its_file_and_leaves_no_temporary_one() {
    let dir = TempDir::new().unwrap();
    let folder = TruthFolder::create(dir.path()).unwrap();
    fs::create_dir(dir.path().join("tracks/1_2.bin")).unwrap();
    assert!(folder.write(1, 2, &[], &[]).unwrap_err().to_string().contains("1_2.bin"));
    assert_eq!(fs::read_dir(dir.path().join("tracks")).unwrap().count(), 1);
    assert!(folder.particles(1, 2).unwrap_err().to_string().contains("not a regular file"));
}

#[test]
fn a_bad_field_reports_its_file_and_offset() {
    let dir = TempDir::new().unwrap();
    let (folder, path) = (TruthFolder::create(dir.path()).unwrap(), dir.path().join("tracks/1_1.bin"));
    for (offset, word, expected) in [
        (0, u32::MAX, "byte 96: a particle's key runs past the end"),
        (0, 0, "byte 4: 92 bytes follow"),
        (12, f32::NAN.to_bits(), "byte 12: a particle's momentum cannot be NaN"),
        (40, 0x200, "byte 41: a particle's flag cannot be 2"),
        (76, u32::MAX, "byte 76: a particle's list of hits runs past the end"),
        (80, 0x2006_1BB6, "byte 80: 0x20061BB6 is not a VELO ID in the 2019 encoding"),
    ] {
        let mut bytes = truth::encode_particles(&[kaon()]);
        bytes[offset..][..4].copy_from_slice(&word.to_le_bytes());
        fs::write(&path, bytes).unwrap();
        let message = folder.particles(1, 1).unwrap_err().to_string();
        assert!(message.contains(&format!("1_1.bin, {expected}")), "{message}");
    }
}

#[test]
fn a_file_cut_off_anywhere_is_refused() {
    let particles = truth::encode_particles(&[kaon(), kaon()]);
    assert!((0..particles.len()).all(|length| truth::decode_particles(&particles[..length]).is_err()));
    let vertices = truth::encode_vertices(&[TrueVertex::default(); 2]);
    assert!((0..vertices.len()).all(|length| truth::decode_vertices(&vertices[..length]).is_err()));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_damaged_file_is_refused_or_keeps_its_number_of_particles(offset in 0..188usize, byte: u8) {
        let mut bytes = truth::encode_particles(&[kaon(), kaon()]);
        bytes[offset] = byte;
        match truth::decode_particles(&bytes) {
            Ok(particles) => prop_assert_eq!(particles.len(), 2),
            Err(error) => prop_assert!(error.to_string().starts_with("byte ")),
        }
    }
}
