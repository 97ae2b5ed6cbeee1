//! A list of banks in a form that any bytes have, so that no mutation is wasted on their framing.

use hadrix_raw_layout::{Bank, BankType, Odin, OwnedBank};

/// Each bank is its type, version, source ID and length, and then its payload or as much as there is.
pub fn parse(mut bytes: &[u8]) -> Vec<Bank<'_>> {
    let mut banks = Vec::new();
    while let Some((&[kind, version, source_low, source_high, low, high], rest)) = bytes.split_first_chunk() {
        let len = usize::from(u16::from_le_bytes([low, high])).min(Bank::MAX_PAYLOAD).min(rest.len());
        let source_id = u16::from_le_bytes([source_low, source_high]);
        banks.push(Bank { kind: BankType(kind), version, source_id, payload: &rest[..len] });
        bytes = &rest[len..];
    }
    banks
}

/// The reverse of [`parse`].
pub fn join(banks: &[OwnedBank]) -> Vec<u8> {
    let bytes = |bank: &OwnedBank| {
        let head =
            [[bank.kind.0, bank.version], bank.source_id.to_le_bytes(), (bank.payload.len() as u16).to_le_bytes()];
        [head.as_flattened(), &bank.payload].concat()
    };
    banks.iter().flat_map(bytes).collect()
}

/// A small event that compresses well, with an empty payload and one that is not whole words.
pub fn event(number: u64) -> Vec<OwnedBank> {
    let pixels = |source_id, payload| OwnedBank { kind: BankType::VP, version: 2, source_id, payload };
    let pattern = (0..301 + number).map(|i| (i * i / 64 % 5) as u8).collect();
    let odin = Odin { run: 7, event: number, ..Odin::default() }.encode(7).unwrap();
    vec![odin, pixels(0x1001, Vec::new()), pixels(0x1002, pattern)]
}
