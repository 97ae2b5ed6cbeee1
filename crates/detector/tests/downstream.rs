//! The UT, the SciFi and the muon stations, against LHCb's files and against their design.

use hadrix_detector::{Geometry, MuonGeometry, Polarity, SciFiGeometry, UtGeometry};
use hadrix_event_model::{IdEncoding, LhcbId, MuonTile, SciFiChannel, UtChannel};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const Y2019: IdEncoding = IdEncoding::Y2019;

fn lhcbs() -> Option<Geometry> {
    Some(Geometry::load(&hadrix_test_support::data_dir()?.join("detector")).unwrap())
}

/// The built-in geometry, and LHCb's if it is there.
fn both() -> &'static [Geometry] {
    static BOTH: std::sync::LazyLock<Vec<Geometry>> =
        std::sync::LazyLock::new(|| [Geometry::built_in()].into_iter().chain(lhcbs()).collect());
    &BOTH
}

#[track_caller]
fn assert_near<const N: usize>(found: [f64; N], expected: [f64; N], tolerance: f64) {
    assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance), "{found:?}, not {expected:?}");
}

#[test]
fn hits_of_the_sample_are_where_they_are_known_to_be() {
    for geometry in both() {
        let ut = geometry.ut().unwrap();
        let channel = LhcbId(0xB12A_1944).ut_channel(Y2019).unwrap();
        assert_eq!(ut.slot_of(channel.sector()), Some((0, 5)));
        let strip = ut.sectors()[channel.sector() as usize].strip(channel.strip().into());
        assert_near([strip.x, strip.y_min, strip.y_max, strip.z], [-709.14, -192.76, -95.48, 2330.2825], 0.001);
        assert_near(ut.layer_z().map(f64::from), [2327.5, 2372.5, 2597.5, 2642.5], 0.001);
        assert_near(ut.layer_dxdy().map(f64::from), [0.0, 0.08748867, -0.08748867, 0.0], 1e-7);

        let scifi = geometry.scifi().unwrap();
        let channel = LhcbId(0xA004_0020).scifi_channel(Y2019).unwrap();
        assert_eq!(scifi.link_of(channel), Some((0, 0)));
        let fibre = scifi.fibre(channel, 0.5);
        assert_near([fibre.x, fibre.z], [-518.110, 7826.099], 0.002);
        assert_near([scifi.layer_z()[11].into(), 1000.0 * f64::from(scifi.dzdy())], [9402.9, 3.601], 0.01);

        let muon = geometry.muon().unwrap();
        let [pad, x_strip, y_strip] =
            [0x08C0_316F, 0x02C0_3163, 0x0810_301F].map(|id| MuonTile::from_bits(Y2019, id).unwrap());
        assert!(muon.channels_of(pad).eq([x_strip, y_strip]));
        assert_eq!(muon.address_of(x_strip).unwrap().board, 2);
        let tolerance = if geometry.is_built_in() { 10.0 } else { 0.001 };
        assert_near(muon.place(pad).unwrap().centre.map(f64::from), [-293.875, -982.060, 15315.563], tolerance);
    }
}

#[test]
fn the_built_in_ut_is_lhcbs_to_2_um() {
    let Some(real) = lhcbs() else { return };
    let built_in = Geometry::built_in();
    let (real, built_in) = (real.ut().unwrap(), built_in.ut().unwrap());
    assert!(real.bytes()[1] == built_in.bytes()[1], "the boards differ");
    for (real, built_in) in real.sectors().iter().zip(built_in.sectors()) {
        for position in [0.0, 511.0] {
            let [a, b] = [real, built_in].map(|sector| sector.strip(position)).map(|s| [s.x, s.y_min, s.y_max, s.z]);
            assert_near(a, b, 0.002);
        }
    }
}

#[test]
fn the_built_in_scifi_is_lhcbs_to_15_um_across_the_fibres() {
    let Some(real) = lhcbs() else { return };
    let built_in = Geometry::built_in();
    let (real, built_in) = (real.scifi().unwrap(), built_in.scifi().unwrap());
    assert_eq!(real.banks(), built_in.banks());
    assert_eq!(real.mats().len(), 1024);
    for channel in
        real.mats().iter().flat_map(|mat| [0, 511].map(|channel| SciFiChannel::new(mat.number, channel).unwrap()))
    {
        let [a, b] = [real, built_in].map(|scifi| scifi.fibre(channel, 0.0));
        assert_near([a.x, a.z], [b.x, b.z], 0.015);
        assert_near([a.y_inner, a.y_outer], [b.y_inner, b.y_outer], 0.4);
    }
}

#[test]
fn the_built_in_muon_stations_have_lhcbs_channels_within_2_cm() {
    let Some(real) = lhcbs() else { return };
    let built_in = Geometry::built_in();
    assert_eq!((real.muon_windows(), real.polarity()), (built_in.muon_windows(), Some(Polarity::Down)));
    let (real, built_in) = (real.muon().unwrap(), built_in.muon().unwrap());
    let channels = |muon: &MuonGeometry| -> Vec<std::collections::BTreeSet<MuonTile>> {
        muon.boards().iter().map(|board| board.iter().flatten().copied().collect()).collect()
    };
    assert!(channels(real) == channels(built_in));
    let pads = (0..4).flat_map(|station| real.pads(station)).map(|(pad, _)| pad);
    for tile in pads.chain(channels(real).into_iter().flatten()) {
        let [a, b] = [real, built_in].map(|muon| muon.place(tile).unwrap());
        assert_near(a.centre.map(f64::from), b.centre.map(f64::from), 20.0);
        let is_pad = tile.grid() == real.grids(tile.station(), tile.region()).pads;
        assert_near(a.half_size.map(f64::from), b.half_size.map(f64::from), if is_pad { 2.0 } else { 20.0 });
    }
}

#[test]
fn the_beam_and_the_gaps_have_no_channel() {
    for geometry in both() {
        let (ut, scifi, muon) = (geometry.ut().unwrap(), geometry.scifi().unwrap(), geometry.muon().unwrap());
        assert!(ut.sectors().iter().all(|sector| sector.position_at([20.0, -20.0]).is_none()));
        // The beam hole, the mirrors, between two modules, between two dies, and beyond the fibres' ends.
        for point in [[60.0, 100.0], [300.0, 0.5], [530.0, 900.0], [68.8 - 49.05, 900.0], [300.0, 2430.0]] {
            assert!(scifi.layer(0).iter().all(|mat| mat.channel_at(point).is_none()), "{point:?}");
        }
        assert_eq!(muon.pads_crossed(0, [250.0, 200.0, 15270.0], [0.0; 2]), []);
    }
}

fn damaged(bytes: &[u8], word: prop::sample::Index, value: u32) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    let at = 4 * word.index(bytes.len() / 4);
    bytes[at..at + 4].copy_from_slice(&value.to_le_bytes());
    bytes
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_point_on_a_ut_strip_leads_back_to_it(sector in 0..UtChannel::SECTORS, position in -0.49..511.49, along in 0.01..0.99_f64) {
        for geometry in both() {
            let sector = geometry.ut().unwrap().sectors()[sector as usize];
            let strip = sector.strip(position);
            let y = strip.y_min + along * (strip.y_max - strip.y_min);
            let x = strip.x + f64::from(sector.dxdy) * y;
            prop_assume!(x.hypot(y) > UtGeometry::BEAM_HOLE_RADIUS);
            prop_assert!((sector.position_at([x, y]).unwrap() - position).abs() < 1e-6);
        }
    }

    #[test]
    fn a_point_on_a_fibre_leads_back_to_its_channel_and_link(
        mat in 0..1024_usize, channel in 0..512_u32, fraction in -0.49..0.49, along in 0.01..0.99_f64,
    ) {
        for geometry in both() {
            let scifi = geometry.scifi().unwrap();
            let mat = scifi.mats()[mat];
            let channel = SciFiChannel::new(mat.number, channel).unwrap();
            let fibre = scifi.fibre(channel, fraction);
            let y = fibre.y_inner + along * (fibre.y_outer - fibre.y_inner);
            let (found, offset) = mat.channel_at([fibre.x + f64::from(mat.dxdy) * y, y]).unwrap();
            prop_assert!(found == channel && (offset - fraction).abs() < 1e-6);
            let (bank, link) = scifi.link_of(channel).unwrap();
            prop_assert_eq!(scifi.banks()[bank].links[link as usize].unwrap().to_bits() + channel.cell(), channel.to_bits());
        }
    }

    #[test]
    fn a_line_crosses_the_pads_that_a_full_search_finds(station in 0..4_u32, x in -1.0..1.0_f64, y in -1.0..1.0_f64, tx in -0.3..0.3_f64) {
        for geometry in both() {
            let muon = geometry.muon().unwrap();
            let (point, ty) = ([5000.0 * x.powi(3), 4000.0 * y.powi(3), 17000.0], 4000.0 * y.powi(3) / 17000.0);
            let searched: Vec<MuonTile> = muon.pads(station).filter_map(|(pad, place)| {
                let [px, py, pz] = place.centre.map(f64::from);
                let (dx, dy) = (point[0] + tx * (pz - point[2]) - px, ty * pz - py);
                (dx.abs() < place.half_size[0].into() && dy.abs() < place.half_size[1].into()).then_some(pad)
            }).collect();
            prop_assert_eq!(&muon.pads_crossed(station, point, [tx, ty]), &searched);
            for channel in searched.into_iter().flat_map(|pad| muon.channels_of(pad)) {
                let at = muon.address_of(channel).unwrap();
                prop_assert_eq!(muon.boards()[at.board as usize][at.address as usize], Some(channel));
            }
        }
    }

    #[test]
    fn a_damaged_tracker_file_is_refused_or_still_gives_positions_in_the_cavern(word: prop::sample::Index, value: u32) {
        let geometry = Geometry::built_in();
        let [sectors, boards] = geometry.ut().unwrap().bytes();
        for parsed in [
            UtGeometry::from_bytes(&damaged(sectors, word, value), boards),
            UtGeometry::from_bytes(sectors, &damaged(boards, word, value)),
        ] {
            match parsed {
                Ok(ut) => prop_assert!(ut.sectors().iter().map(|sector| sector.strip(511.0)).all(|s| s.x.hypot(s.y_max) + s.z < 5e3)),
                Err(error) => prop_assert!(error.to_string().contains(".bin, byte ")),
            }
        }
        match SciFiGeometry::from_bytes(&damaged(geometry.scifi().unwrap().bytes(), word, value)) {
            Ok(scifi) => prop_assert!(scifi.mats().iter().map(|mat| mat.middle()).all(|f| f.x.hypot(f.y_outer) + f.z < 15e3)),
            Err(error) => prop_assert!(error.to_string().starts_with("byte ")),
        }
    }
}
