//! The Allen layout with one copy for each event.

use hadrix_raw_layout::layout::{Batch, pack_loosely};
use hadrix_raw_layout::{Bank, BankType, mdf};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// An event of banks with these source IDs and payloads.
fn event(banks: &[(u16, Vec<u8>)]) -> mdf::Event {
    let banks = banks.iter().map(|(source_id, payload)| Bank {
        kind: BankType(*source_id as u8 | 0x80),
        version: 1,
        source_id: *source_id,
        payload,
    });
    let mut record = Vec::new();
    mdf::encode_record(&mut record, &mdf::Header::default(), banks, mdf::WriteOptions::default()).unwrap();
    mdf::Reader::new(&record[..]).next().unwrap().unwrap().unpack().unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_choice_of_banks_reads_back_in_its_order(stored in vec(vec((any::<u16>(), vec(any::<u8>(), 0..40)), 0..8), 0..6)) {
        let events: Vec<_> = stored.iter().map(|banks| event(banks)).collect();
        let chosen: Vec<Vec<Bank>> = events.iter().map(|it| it.banks().filter(|bank| bank.source_id % 3 != 0).collect()).collect();
        let in_bodies: Vec<_> = events.iter().zip(&chosen).map(|(event, banks)| (event.body(), &banks[..])).collect();
        let mut memory = vec![0xA5; 8192];
        let packed = pack_loosely(&in_bodies, &mut memory).unwrap().unwrap();
        let batch = Batch::new(&packed, &memory).unwrap();
        for (e, banks) in chosen.iter().enumerate() {
            prop_assert_eq!(batch.bank_count(e), Ok(banks.len()));
            for (b, bank) in banks.iter().enumerate() {
                let found = (batch.source_id(e, b), batch.bank_type(e, b), batch.payload(e, b));
                prop_assert_eq!(found, (Ok(bank.source_id), Ok(bank.kind), Ok(bank.payload)));
            }
        }
    }
}

#[test]
fn banks_out_of_order_or_from_elsewhere_are_declined() {
    let [one, other] = [(); 2].map(|()| event(&[(1, vec![1; 5]), (2, vec![2; 8]), (3, vec![3; 2])]));
    let ([a, b, c], foreign) = (one.banks().collect::<Vec<_>>().try_into().unwrap(), other.banks().next().unwrap());
    for banks in [&[b, a][..], &[a, c, b, c], &[a, foreign, c], &[foreign], &[a, a]] {
        assert_eq!(pack_loosely(&[(one.body(), banks)], &mut [0; 512]), Ok(None));
    }
}
