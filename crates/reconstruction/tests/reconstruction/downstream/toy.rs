//! The decoders against the simulation, with which they share no code.

use hadrix_event_model::IdEncoding;
use hadrix_simulation::{Settings, Signal, Simulator};

use super::{by_id, decode, decoders};
use crate::common::BUILT_IN;

#[test]
fn toy_events_decode_to_their_hits_and_hold_every_id_of_their_truth() {
    for encoding in [IdEncoding::Y2019, IdEncoding::Run3] {
        let geometry = BUILT_IN.clone().with_encoding(encoding);
        let simulator =
            Simulator::new(&geometry, Settings { signal: Some(Signal::JPsi), ..Settings::default() }).unwrap();
        let events = [1, 2].map(|number| simulator.event(number));
        let found = decode(&geometry, decoders(), &events.each_ref().map(|event| event.banks.clone()));
        for (index, event) in events.iter().enumerate() {
            let (ut, scifi) = (by_id(found.ut_hits.event(index)), by_id(found.scifi_hits.event(index)));
            assert!(ut.iter().map(|hit| hit.id).eq(event.ut_hits.iter().map(|hit| hit.id)));
            let halves = scifi.iter().map(|hit| (hit.id, f32::from(hit.fraction) / 2.0));
            assert!(halves.eq(event.scifi_hits.iter().map(|hit| (hit.id, hit.fraction))));
            assert!(by_id(found.muon_hits.event(index)).iter().map(|hit| &hit.id).eq(&event.muon_hits));
            assert!(!event.muon_hits.is_empty() && event.particles.iter().any(|x| x.is_long && x.has_ut));
            for particle in event.particles.iter().filter(|_| encoding == IdEncoding::Y2019) {
                assert!(particle.ut_ids.iter().all(|id| ut.binary_search_by_key(id, |hit| hit.id).is_ok()));
                assert!(particle.scifi_ids.iter().all(|id| scifi.binary_search_by_key(id, |hit| hit.id).is_ok()));
            }
        }
    }
}
