//! Ranks within one process. The program's tests run them under MPI.

use hadrix_ranks::{Error, Letter, Ranks};

fn three() -> [Ranks; 3] {
    Ranks::in_threads(3).try_into().unwrap()
}

#[test]
fn letters_wait_their_turn_and_arrive_bit_for_bit() {
    let [leader, first, second] = three();
    let odd = f64::from_bits(0x7FF8_0000_0000_1234);
    second.send(0, Letter::new().with_text("µ").with_list(&[odd, -0.0])).unwrap();
    first.send(0, Letter::new().with(1_u8)).unwrap();
    first.send(0, Letter::new().with(2_u8)).unwrap();
    assert_eq!([0; 2].map(|_| leader.receive(1).unwrap().value::<u8>()), [Ok(1), Ok(2)]);
    let (from, mut letter) = leader.poll().unwrap().unwrap();
    assert_eq!((from, letter.text().unwrap().as_str()), (2, "µ"));
    assert_eq!(letter.list::<u64>().unwrap(), [odd.to_bits(), 1 << 63]);
    assert!(letter.is_empty() && leader.poll().unwrap().is_none());
}

#[test]
fn a_letter_of_another_form_is_misunderstood() {
    let letter = || Letter::new().with_list(&[0xFF_u8; 3]);
    assert_eq!(letter().value::<u32>(), Err(Error::Misunderstood));
    assert_eq!(letter().list::<u16>(), Err(Error::Misunderstood));
    assert_eq!(letter().text(), Err(Error::Misunderstood));
    assert_eq!(Letter::new().list::<u8>(), Err(Error::Misunderstood));
}

#[test]
fn one_failure_ends_every_wait() {
    let [leader, first, second] = three();
    second.fail("no space");
    let error = leader.receive(1).unwrap_err();
    assert_eq!(error.to_string(), "rank 2: no space");
    assert_eq!(leader.finish(), Err(error));
    leader.fail("giving up");
    assert!(matches!(first.finish(), Err(Error::Failed { rank: 0, .. })));
}

#[test]
fn a_rank_that_has_gone_is_not_waited_for() {
    let [leader, first, second] = three();
    drop(first);
    assert_eq!(leader.receive(1).unwrap_err(), Error::Finished(1));
    drop(leader);
    assert!(second.next_request().unwrap().is_none());
}
