//! True hits against LHCb's parametrisation of its magnet, and against the residuals of its simulation.

use hadrix_detector::{Geometry, Polarity};
use hadrix_event_model::IdEncoding;
use hadrix_simulation::{Particle, Settings, Signal, SimulatedEvent};

use crate::{assert_near, events, lone, mean, median_and_width, momentum};

const Z_REFERENCE: f64 = 8520.0;

/// A long particle's first direction, and the curve through its hits in the SciFi's x layers.
#[derive(Clone, Copy)]
pub struct Track {
    p: f64,
    charge: f64,
    origin: [f64; 3],
    tx: f64,
    ty: f64,
    curve: [f64; 3],
    /// How far its stereo hits lie above the first line, on average.
    y_offset: f64,
}

fn terms(z: f64) -> [f64; 3] {
    let t = z - Z_REFERENCE;
    [1.0, t, t * t * (1.0 - 2.8e-4 * t)]
}

fn least_squares(points: &[([f64; 3], f64)]) -> [f64; 3] {
    let sum = |of: &dyn Fn(&[f64; 3], f64) -> f64| points.iter().map(|(terms, x)| of(terms, *x)).sum::<f64>();
    let determinant = |replaced: usize| {
        let row = |i: usize| [0, 1, 2].map(|j| sum(&|terms, x| terms[i] * if j == replaced { x } else { terms[j] }));
        let [a, b, c] = [0, 1, 2].map(row);
        (0..3).map(|i| a[i] * (b[(i + 1) % 3] * c[(i + 2) % 3] - b[(i + 2) % 3] * c[(i + 1) % 3])).sum::<f64>()
    };
    [0, 1, 2].map(|column| determinant(column) / determinant(3))
}

impl Track {
    /// `None` for an electron, or unless the particle is long and has five x hits.
    pub fn new(geometry: &Geometry, event: &SimulatedEvent, particle: &Particle) -> Option<Self> {
        let ([px, py, pz], origin) = (momentum(particle), particle.origin?.map(f64::from));
        let (scifi, tx, ty) = (geometry.scifi()?, px / pz, py / pz);
        let (mut x_hits, mut stereo_hits) = (Vec::new(), Vec::new());
        for id in &particle.scifi_ids {
            let hit = event.scifi_hits[event.scifi_hits.binary_search_by_key(id, |hit| hit.id).unwrap()];
            let channel = id.scifi_channel(IdEncoding::Y2019)?;
            let (fibre, mat) = (scifi.fibre(channel, hit.fraction.into()), scifi.mat(channel));
            let y = origin[1] + ty * (fibre.z - origin[2]);
            let point = (terms(fibre.z + f64::from(mat.dzdy) * y), fibre.x);
            if mat.dxdy == 0.0 { x_hits.push(point) } else { stereo_hits.push((point, f64::from(mat.dxdy), y)) }
        }
        if !particle.is_long || particle.pdg.abs() == 11 || x_hits.len() < 5 {
            return None;
        }
        let curve = least_squares(&x_hits);
        let x = |terms: [f64; 3]| (0..3).map(|i| terms[i] * curve[i]).sum::<f64>();
        let y_offset = mean(stereo_hits.into_iter().map(|((terms, x0), dxdy, y)| (x(terms) - x0) / dxdy - y));
        Some(Self { p: particle.p.into(), charge: particle.charge?.into(), origin, tx, ty, curve, y_offset })
    }

    /// LHCb's estimate of q/p over the true one, less 1.
    fn momentum_error(&self, polarity: Polarity) -> f64 {
        let (Self { tx, ty, .. }, bx) = (*self, self.curve[1]);
        let c = 1.21014 + 0.637339 * bx.powi(2) - 0.200292 * bx.powi(4) + 0.632298 * bx * tx + 3.23793 * ty.powi(2)
            - 27.0259 * ty.powi(4);
        let qop = -f64::from(polarity.sign()) * (bx - tx) / (c * ((1.0 + tx * tx + ty * ty) / (1.0 + tx * tx)).sqrt());
        qop * self.charge * self.p / 1000.0 - 1.0
    }

    /// How far the two lines are apart at the z where LHCb expects them to meet.
    fn miss_at_kink(&self) -> f64 {
        let (Self { tx, ty, .. }, [x, bx, _]) = (*self, self.curve);
        let z = 5212.38 + 406.609 * (bx - tx).powi(2) - 1102.35 * tx * tx - 498.039 * ty * ty;
        x + bx * (z - Z_REFERENCE) - self.origin[0] - tx * (z - self.origin[2])
    }

    /// The x and y of the straight line that leaves the SciFi.
    pub fn behind(&self, z: f64) -> [f64; 2] {
        let ([x, bx, c], t) = (self.curve, 9410.0 - Z_REFERENCE);
        let (x, slope) = (x + bx * t + c * terms(9410.0)[2], bx + c * t * (2.0 - 8.4e-4 * t));
        [x + slope * (z - 9410.0), self.origin[1] + self.ty * (z - self.origin[2]) + self.y_offset * z / Z_REFERENCE]
    }
}

fn tracks(geometry: &Geometry, settings: Settings, count: u64, keep: fn(&Particle) -> bool) -> Vec<Track> {
    let of = |event: SimulatedEvent| -> Vec<_> {
        event.particles.iter().filter(|x| keep(x)).filter_map(|x| Track::new(geometry, &event, x)).collect()
    };
    events(geometry, settings, count).flat_map(of).collect()
}

fn ideal(settings: Settings) -> Settings {
    Settings { scattering: 0.0, secondaries: false, downstream_noise: 0.0, ..settings }
}

#[test]
fn lhcbs_momentum_formula_is_unbiased_for_d0_daughters_at_either_polarity() {
    let errors = [(1, Polarity::Down), (2, Polarity::Up)].into_iter().flat_map(|(seed, polarity)| {
        let (geometry, settings) =
            (Geometry::built_in().with_polarity(polarity), Settings { seed, ..lone(Signal::D0) });
        let daughters = tracks(&geometry, ideal(settings), 400, |particle| particle.from_charm);
        daughters.into_iter().map(move |track| track.momentum_error(polarity))
    });
    let errors: Vec<_> = errors.collect();
    assert!(errors.len() > 1200 && errors.iter().all(|error| error.abs() < 0.1));
    assert_near(mean(errors), 0.0, 0.0005);
}

#[test]
fn lhcbs_momentum_formula_holds_to_about_a_percent_across_the_acceptance() {
    let tracks = tracks(&Geometry::built_in(), ideal(Settings::default()), 60, |particle| particle.p > 2500.0);
    let edges = [0.0, 0.05, 0.12, 0.3];
    for (x, y) in edges.windows(2).flat_map(|x| edges.windows(2).map(move |y| (x[0]..x[1], y[0]..y[1]))) {
        let cell = tracks.iter().filter(|track| x.contains(&track.tx.abs()) && y.contains(&track.ty.abs()));
        assert_near(mean(cell.map(|track| track.momentum_error(Polarity::Down))), 0.0, 0.012);
    }
}

#[test]
fn residuals_resemble_those_of_lhcbs_simulation() {
    let tracks = tracks(&Geometry::built_in(), Settings::default(), 60, |particle| (2.0..5.0).contains(&particle.eta));
    let above = |p: f64| tracks.iter().filter(move |track| track.p > p);
    let (bias, resolution) = median_and_width(above(0.0).map(|track| track.momentum_error(Polarity::Down)));
    assert_near(bias, 0.0, 0.0015);
    assert_near(resolution, 0.0093, 0.002);
    assert_near(median_and_width(above(5000.0).map(Track::miss_at_kink)).1, 3.2, 0.7);
    assert_near(median_and_width(above(20_000.0).map(Track::miss_at_kink)).1, 1.3, 0.3);
    assert_near(median_and_width(above(5000.0).map(|track| track.y_offset)).1, 5.4, 1.0);
    let curvatures = above(5000.0).map(|track| track.curve[2] / (track.curve[1] - track.tx));
    assert_near(median_and_width(curvatures).0, 21e-6, 1e-6);
}

#[test]
fn ut_hits_of_a_stiff_track_are_unbiased_and_as_good_as_their_pitch() {
    let (geometry, mut pulls) = (Geometry::built_in(), Vec::new());
    for event in events(&geometry, ideal(Settings::default()), 30) {
        for particle in event.particles.iter().filter(|particle| particle.p > 20_000.0) {
            let ([px, py, pz], [x, y, z]) = (momentum(particle), particle.origin.unwrap().map(f64::from));
            for id in &particle.ut_ids {
                let hit = event.ut_hits[event.ut_hits.binary_search_by_key(id, |hit| hit.id).unwrap()];
                let channel = id.ut_channel(IdEncoding::Y2019).unwrap();
                let sector = geometry.ut().unwrap().sectors()[channel.sector() as usize];
                let strip = sector.strip(f64::from(channel.strip() as f32 + hit.fraction));
                // A field of 0.1 T m, as one kink at z = 1780.
                let bend = 30.0 * f64::from(particle.charge.unwrap() / particle.p) * (strip.z - 1780.0);
                let (x, y) = (x + px / pz * (strip.z - z) + bend, y + py / pz * (strip.z - z));
                assert!((strip.y_min - 0.1..strip.y_max + 0.1).contains(&y));
                pulls.push((strip.x + f64::from(sector.dxdy) * y - x) / f64::from(sector.pitch));
            }
        }
    }
    let (bias, width) = median_and_width(pulls);
    assert_near(bias, 0.0, 0.06);
    assert_near(width, 0.34, 0.08);
}

#[test]
fn kaons_decay_to_muons_at_the_rate_of_their_lifetime() {
    let (mut expected, mut found) = (0.0, 0.0);
    for event in events(&Geometry::built_in(), Settings::default(), 150) {
        let is_kaon = |x: &&Particle| x.pdg.abs() == 321 && x.has_ut && x.p > 5000.0 && (2.5..4.2).contains(&x.eta);
        for kaon in event.particles.iter().filter(is_kaon) {
            let survives = |path: f64| (-path * 493.677 / (3711.0 * f64::from(kaon.p))).exp();
            expected += 0.636 * (survives(4000.0) - survives(6400.0));
            let muon = event.particles.iter().find(|x| x.mother == Some(kaon.key) && x.pdg.abs() == 13);
            assert!(muon.is_none_or(|muon| muon.charge == kaon.charge && muon.p < 1.001 * kaon.p));
            found += f64::from(muon.is_some_and(|muon| (6700.0..9100.0).contains(&muon.origin.unwrap()[2])));
        }
    }
    assert!(expected > 10.0, "{expected}");
    assert_near(found, expected, 3.0 * expected.sqrt());
}
