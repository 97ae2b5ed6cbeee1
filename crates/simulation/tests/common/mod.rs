//! Reads VELO banks back, straight from the description of their format.

use std::collections::BTreeSet;

use hadrix_event_model::VeloChannel;
use hadrix_raw_layout::{Bank, BankType};

/// The words of a bank, after checking its count.
pub fn words(bank: Bank) -> Vec<u32> {
    let all: Vec<_> = bank.payload.chunks(4).map(|word| u32::from_le_bytes(word.try_into().unwrap())).collect();
    assert_eq!(all[0] as usize, all.len() - 1);
    all[1..].to_vec()
}

/// The pixels in the super-pixel banks among `banks`.
pub fn fired_pixels<'a>(banks: impl IntoIterator<Item = Bank<'a>>) -> BTreeSet<VeloChannel> {
    let mut pixels = BTreeSet::new();
    for bank in banks.into_iter().filter(|bank| bank.kind == BankType::VP) {
        for word in words(bank) {
            for bit in (0..8).filter(|bit| word >> bit & 1 == 1) {
                let (column, row) = (2 * (word >> 14 & 0x1FF) + bit / 4, 4 * (word >> 8 & 0x3F) + bit % 4);
                pixels.insert(VeloChannel::new(bank.source_id.into(), column, row).unwrap());
            }
        }
    }
    pixels
}
