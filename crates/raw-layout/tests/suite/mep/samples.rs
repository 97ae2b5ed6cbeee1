//! The sample files.

use std::fs;

use hadrix_raw_layout::convert::{Options, Target};
use hadrix_raw_layout::{Format, OwnedBank, SourceRule, mep};

use super::convert::convert;
use super::{Event, events_of, read, write};
use crate::common;

fn sample(name: &str) -> Option<Vec<u8>> {
    Some(fs::read(hadrix_test_support::data_dir()?.join("raw").join(name)).unwrap())
}

fn mdf_events(file: &[u8]) -> Vec<Event> {
    common::read(file).iter().map(|event| common::owned(event.as_ref().unwrap())).collect()
}

#[test]
fn mep_and_mdf_of_run_328614_hold_the_same_fragments() {
    let (Some(mep), Some(mdf)) = (sample("run328614.mep"), sample("run328614_hlt1.mdf")) else { return };
    assert_eq!([Format::of(&mep), Format::of(&mdf)], [Format::Mep, Format::Mdf]);
    let mut expected = mdf_events(&mdf);
    expected.iter_mut().for_each(|event| event.retain(|bank| bank.source_id != 0xF900));
    assert_eq!(events_of(&mep), expected);
    let packet = read(&mep[..]).remove(0).unwrap();
    let numbers = packet.events().map(|event| event.odin().unwrap()).map(|odin| (odin.run, odin.event));
    assert!(numbers.eq([(328614, 3999014), (328614, 3999015)]));
}

#[test]
fn mep_of_run_328614_is_written_again_byte_for_byte() {
    let (Some(mep), Some(mdf)) = (sample("run328614.mep"), sample("run328614_hlt1.mdf")) else { return };
    assert_eq!(write(&events_of(&mep), 1000), mep);
    let mut options = Options::new(Target::Mep(mep::WriteOptions::default()));
    options.drop_banks = true;
    assert_eq!(convert(&mdf, options).unwrap().0, mep);
}

#[test]
fn every_bank_of_the_old_simulation_keeps_its_detector_and_number_in_a_mep() {
    let Some(mdf) = sample("upgrade_mc_minbias_scifi_v5.mdf") else { return };
    let (file, summary) = convert(&mdf, Options::new(Target::Mep(mep::WriteOptions::default()))).unwrap();
    assert_eq!((summary.events, summary.packets, summary.dropped.len()), (10, 1, 0));
    for (mut old, mut new) in mdf_events(&mdf).into_iter().zip(events_of(&file)) {
        assert_eq!(SourceRule::detect(new.iter().map(OwnedBank::as_bank)), SourceRule::BySource);
        [&mut old, &mut new].into_iter().for_each(|banks| banks.sort_by_key(|bank| (bank.kind, bank.source_id)));
        for (old, new) in old.iter().zip(&mut new) {
            let detector = SourceRule::BySource.sub_detector(&new.as_bank());
            assert!(SourceRule::ByType.sub_detector(&old.as_bank()).is_none_or(|old| Some(old) == detector));
            new.source_id &= 0x7FF;
        }
        assert!(old == new);
    }
}
