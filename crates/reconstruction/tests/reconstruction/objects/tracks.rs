//! What every long track must satisfy, and what the settings do.

use std::collections::{HashMap, HashSet};

use hadrix_raw_layout::BankType;

use super::*;

#[test]
fn long_tracks_have_their_own_velo_track_and_few_hits_of_a_better_one() {
    let found = find(&usual(), &banks_of(&toys(6, 7.6)));
    for event in 0..6 {
        let mut tracks = tracks_of(&found, LONG, event);
        assert!(tracks.len() > 10 && tracks.is_sorted_by(|a, b| a.track.velo_track < b.track.velo_track));
        // The first pass accepts its tracks before the second's, whatever their quality.
        tracks.sort_by(|a, b| b.track.quality.total_cmp(&a.track.quality));
        let mut owners = HashMap::<_, Vec<usize>>::new();
        for (index, TrackView { track, ids, .. }) in tracks.iter().enumerate() {
            let velo = found.velo_tracks.event(event).unwrap().iter().nth(track.velo_track as usize).unwrap();
            let (in_velo, rest) = ids.split_at(track.n_velo_hits as usize);
            let (in_ut, rest) = rest.split_at(track.n_ut_hits as usize);
            let (in_scifi, in_muon) = rest.split_at(track.n_scifi_hits as usize);
            assert_eq!((in_velo, in_muon.len()), (velo.ids, track.n_muon_hits as usize));
            let encoding = IdEncoding::Y2019;
            assert!(in_ut.iter().map(|id| id.ut_channel(encoding).unwrap().layer()).is_sorted_by(|a, b| a < b));
            assert!(in_scifi.iter().map(|id| id.scifi_channel(encoding).unwrap().layer()).is_sorted_by(|a, b| a < b));
            assert!(in_scifi.len() >= 9);
            let mut shared = HashMap::<usize, u32>::new();
            for id in in_scifi {
                let earlier = owners.entry(*id).or_default();
                earlier.iter().for_each(|&other| *shared.entry(other).or_default() += 1);
                earlier.push(index);
            }
            assert!(shared.values().all(|&count| count <= 2), "{shared:?}");
        }
    }
}

#[test]
fn cuts_of_a_container_hold_and_cost_few_of_the_tracks_within_them() {
    let tight = |mut settings: TrackSettings| {
        (settings.min_p, settings.min_pt, settings.min_quality) = (6000.0, 500.0, 6.0);
        settings
    };
    let [velo_ut, long, _] = usual();
    let cut =
        [Container::VeloUtTracks(tight(TrackSettings::VELO_UT)), Container::LongTracks(tight(TrackSettings::LONG))];
    let found = find(&[velo_ut, long, cut[0], cut[1]], &banks_of(&toys(6, 7.6)));
    for place in [VELO_UT, LONG] {
        let all = |place| (0..6).flat_map(|event| tracks_of(&found, place, event)).collect::<Vec<_>>();
        // The cut on pT takes the direction at the end of the VELO, which a kink changes.
        let passes =
            |view: &TrackView<'_>, pt| view.track.p >= 6000.0 && view.track.pt >= pt && view.track.quality >= 6.0;
        assert!(all(2 + place).iter().all(|view| passes(view, if view.track.chi2 < 100.0 { 480.0 } else { 0.0 })));
        let kept: HashSet<_> = all(2 + place).iter().map(|view| view.ids).collect();
        let wanted: Vec<_> = all(place).into_iter().filter(|view| passes(view, 520.0)).collect();
        let lost = wanted.iter().filter(|view| !kept.contains(view.ids)).count();
        assert!(wanted.len() > 40 && all(place).len() > 2 * kept.len() && 20 * lost < wanted.len(), "{lost} lost");
    }
}

#[test]
fn long_tracks_are_found_without_the_ut_by_choice_or_for_want_of_its_banks() {
    let (events, mut settings) = (toys(12, 5.0), TrackSettings::LONG);
    settings.use_ut = false;
    let mut without_banks = banks_of(&events);
    without_banks.iter_mut().for_each(|banks| banks.retain(|bank| bank.kind != BankType::UT));
    for found in [find(&[Container::LongTracks(settings)], &banks_of(&events)), find(&[usual()[LONG]], &without_banks)]
    {
        let report = score(&found, 0, &events);
        assert!(efficiency_above_5_gev(&report) > 0.85 && report.ghost_rate.unwrap() < 0.15);
        assert!((0..12).flat_map(|event| tracks_of(&found, 0, event)).all(|view| view.track.n_ut_hits == 0));
    }
}

#[test]
fn event_without_a_detector_has_only_the_objects_that_need_none_of_it() {
    let whole = banks_of(&toys(1, 4.0)).remove(0);
    let without = |kind| whole.iter().filter(|bank| bank.kind != kind).cloned().collect();
    let events = [without(BankType::VP), without(BankType::FT_CLUSTER), without(BankType::MUON), whole.clone()];
    let found = find(&usual(), &events);
    assert_eq!(found.faults, [None; 4]);
    let counts = |event| {
        let long = tracks_of(&found, LONG, event);
        [tracks_of(&found, VELO_UT, event).len(), long.len(), long.iter().filter(|it| it.track.is_muon == 1).count()]
    };
    let [velo_ut, long, muons] = counts(3);
    assert!(muons > 0);
    assert_eq!([0, 1, 2].map(counts), [[0; 3], [velo_ut, 0, 0], [velo_ut, long, 0]]);
}
