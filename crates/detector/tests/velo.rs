//! The VELO's positions, against LHCb's file and against its design.

use hadrix_detector::{Geometry, VeloGeometry};
use hadrix_event_model::VeloChannel;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn distance(a: [f64; 3], b: [f64; 3]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt()
}

fn pixel(sensor: u32, column: u32, row: u32) -> VeloChannel {
    VeloChannel::new(sensor, column, row).unwrap()
}

#[test]
fn every_built_in_pixel_is_within_20_nm_of_lhcbs() {
    let Some(data) = hadrix_test_support::data_dir() else { return };
    let (real, built_in) = (Geometry::load(&data.join("detector")).unwrap(), Geometry::built_in());
    assert_eq!(real.velo().module_z(), built_in.velo().module_z());
    assert_eq!(real.beam_line(), built_in.beam_line());
    for sensor in 0..208 {
        // Positions are linear in the row, so the first and the last bound the rest.
        for pixel in (0..768).flat_map(|column| [0, 255].map(|row| pixel(sensor, column, row))) {
            let [a, b] = [&real, &built_in].map(|geometry| geometry.velo().position(pixel, [0.9, 0.9]));
            assert!(distance(a, b) < 20e-6, "{pixel:?}: {a:?} and {b:?}");
        }
    }
}

#[test]
fn lhcbs_file_is_written_back_byte_for_byte() {
    let Some(data) = hadrix_test_support::data_dir() else { return };
    let bytes = std::fs::read(data.join("detector/velo_geometry.bin")).unwrap();
    assert!(VeloGeometry::from_bytes(&bytes).unwrap().to_bytes() == bytes);
}

#[test]
fn a_cluster_of_the_sample_is_where_it_is_known_to_be() {
    let position = Geometry::built_in().velo().position(pixel(1, 539, 182), [1.0 / 3.0, 1.0 / 3.0]);
    assert!(distance(position, [1.9988, -34.6588, -286.919]) < 1e-4, "{position:?}");
}

#[test]
fn the_nearest_pixels_are_5_1_mm_from_the_beam() {
    let geometry = Geometry::built_in();
    let edge = (0..8).flat_map(|sensor| (0..768).map(move |column| pixel(sensor, column, 255)));
    let radii = edge.map(|pixel| geometry.velo().position(pixel, [0.0, 0.5])).map(|[x, y, _]| x.hypot(y));
    assert!((radii.fold(f64::INFINITY, f64::min) - 5.1).abs() < 1e-3);
}

#[test]
fn points_off_the_sensor_have_no_pixel() {
    let geometry = Geometry::built_in();
    for point in [[-0.001, 1.0], [42.571, 1.0], [1.0, -0.001], [1.0, 14.081], [f64::NAN, 1.0], [1.0, f64::INFINITY]] {
        assert_eq!(geometry.velo().pixel_at(0, point), None, "{point:?}");
    }
    assert_eq!(geometry.velo().pixel_at(0, [0.001, 0.001]), Some(pixel(0, 0, 0)));
    assert_eq!(geometry.velo().pixel_at(0, [42.569, 14.079]), Some(pixel(0, 767, 255)));
}

#[test]
fn the_mask_of_missing_modules_is_kept() {
    let mut bytes = Geometry::built_in().velo().to_bytes();
    assert_eq!(bytes.len(), 16_376);
    bytes.extend(0x21u32.to_le_bytes());
    let velo = VeloGeometry::from_bytes(&bytes).unwrap();
    assert_eq!(velo.missing_module_pairs(), Some(0x21));
    assert!(velo.to_bytes() == bytes);
}

#[test]
fn the_early_layout_gives_the_same_detector_whatever_its_padding() {
    let geometry = Geometry::built_in();
    let velo = geometry.velo();
    let padded = velo.transforms().iter().flat_map(|m| m.iter().chain(&[f32::NAN; 4]));
    let bytes: Vec<u8> =
        velo.local_x().iter().chain(velo.x_pitch()).chain(padded).flat_map(|x| x.to_le_bytes()).collect();
    assert_eq!(bytes.len(), 19_456);
    assert!(VeloGeometry::from_bytes(&bytes).unwrap() == *velo);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_point_in_a_pixel_leads_back_to_that_pixel(
        sensor in 0..208u32, column in 0..768u32, row in 0..256u32, du in 0.0..0.49, dv in -0.49..0.49,
    ) {
        let (geometry, pixel) = (Geometry::built_in(), pixel(sensor, column, row));
        let [u, v, w] = geometry.velo().global_to_local(sensor as usize, geometry.velo().position(pixel, [du, dv]));
        prop_assert!(w.abs() < 1e-9);
        prop_assert_eq!(geometry.velo().pixel_at(sensor as usize, [u, v]), Some(pixel));
    }

    #[test]
    fn a_damaged_file_is_refused_or_still_gives_finite_positions(word in 0..4094usize, value: u32) {
        let mut bytes = Geometry::built_in().velo().to_bytes();
        bytes[4 * word..][..4].copy_from_slice(&value.to_le_bytes());
        match VeloGeometry::from_bytes(&bytes) {
            Ok(velo) => for sensor in 0..208 {
                prop_assert!(distance(velo.position(pixel(sensor, 767, 255), [0.5; 2]), [0.0; 3]) < 2000.0);
            },
            Err(error) => prop_assert!(error.to_string().starts_with("byte ")),
        }
    }
}

#[test]
fn sensor_out_of_its_row_is_refused_but_an_open_half_is_not() {
    let x_at = |sensor: usize| 6392 + 48 * sensor + 36;
    let moved = |sensors: &[usize], by: f32| {
        let mut bytes = Geometry::built_in().velo().to_bytes();
        for at in sensors.iter().copied().map(x_at) {
            let x = f32::from_le_bytes(bytes[at..at + 4].try_into().unwrap());
            bytes[at..at + 4].copy_from_slice(&(x + by).to_le_bytes());
        }
        VeloGeometry::from_bytes(&bytes).map(drop).map_err(|error| error.to_string())
    };
    assert!(moved(&[48], 5.0).unwrap_err().starts_with(&format!("byte {}: sensor 48 is at x", x_at(48))));
    assert_eq!(moved(&[48], 0.5), Ok(()));
    assert_eq!(moved(&(0..208).filter(|sensor| sensor % 8 >= 4).collect::<Vec<_>>(), 27.0), Ok(()));
}
