//! The checksum of a record.

/// Jenkins' one-at-a-time hash as LHCb computes it, which is over signed bytes.
pub(super) fn checksum(bytes: &[u8]) -> u32 {
    let mut hash = 0u32;
    for &byte in bytes {
        hash = hash.wrapping_add(byte as i8 as u32).wrapping_mul(1025);
        hash ^= hash >> 6;
    }
    hash = hash.wrapping_mul(9);
    (hash ^ hash >> 11).wrapping_mul(32769)
}

#[cfg(test)]
mod tests {
    use super::checksum;

    #[test]
    fn checksum_equals_lhcbs_for_ascii_and_for_negative_bytes() {
        assert_eq!(checksum(b"123456789"), 0xC66B_58C5);
        assert_eq!(checksum(&[0x80, 0xFF, 0x00, 0x7F, 1, 2, 3, 4]), 0x1648_5021);
    }
}
