//! The payloads of UT, SciFi and muon banks, written from their description and with none of the decoders' code.

/// Half words in little-endian order.
pub fn half_words(words: impl IntoIterator<Item = u16>) -> Vec<u8> {
    words.into_iter().flat_map(u16::to_le_bytes).collect()
}

/// A word of a UT bank of version 3, for a strip that counts from 0.
pub fn ut_cluster(lane: u16, strip: u16, quarters: u16) -> u16 {
    (512 * lane + strip) << 2 | quarters
}

/// A UT bank of version 3. A byte of charge follows for each cluster, so its size need not be whole words.
pub fn ut_clusters(words: &[u16]) -> Vec<u8> {
    let (count, padding) = (words.len() as u16, (words.len() % 2 == 1).then_some(0));
    let clusters = half_words([count, 0x80].into_iter().chain(words.iter().copied()).chain(padding));
    [clusters, vec![0x86; words.len()]].concat()
}

/// A UT bank of version 4, given each lane's strips with their charges.
pub fn ut_strips(lanes: &[Vec<(u16, u16)>; 6]) -> Vec<u8> {
    let rows = lanes.iter().map(|strips| strips.len().div_ceil(2)).fold(1, usize::max);
    let mut payload = vec![0; 32 * rows];
    for (lane, strips) in lanes.iter().enumerate() {
        payload[[4, 5, 6, 7, 0, 1][lane]] = strips.len() as u8;
        for (i, (strip, charge)) in strips.iter().enumerate() {
            let at = 8 + 32 * (i / 2) + 4 * (5 - lane) + 2 * (i % 2);
            payload[at..at + 2].copy_from_slice(&(strip << 5 | charge).to_le_bytes());
        }
    }
    payload
}

/// A word of a SciFi bank.
pub fn scifi_word(link: u16, cell: u16, fraction: u16, is_large: bool) -> u16 {
    link << 9 | cell << 2 | fraction << 1 | u16::from(is_large)
}

/// A SciFi bank of any version, padded to whole words.
pub fn scifi(words: &[u16]) -> Vec<u8> {
    half_words([0, 0].into_iter().chain(words.iter().copied()).chain((words.len() % 2 == 1).then_some(0)))
}

/// A muon bank of version 2, given its four lists of addresses with their times. `pads` words come first, which no
/// decoder needs.
pub fn muon_lists(pads: u16, lists: [&[(u16, u16)]; 4]) -> Vec<u8> {
    let mut words = vec![0xFFFF; usize::from(2 + pads).next_multiple_of(2)];
    words[0] = pads;
    for list in lists {
        words.push(list.len() as u16);
        words.extend(list.iter().map(|(address, time)| time << 12 | address));
    }
    words.resize(words.len().next_multiple_of(2), 0);
    half_words(words)
}

/// One link's block in a muon bank of version 3, given the channels that fired and at most 12 times.
pub fn muon_link(channels: &[u16], times: &[u8]) -> Vec<u8> {
    if channels.is_empty() {
        return vec![0];
    }
    let fired = channels.iter().fold(0_u64, |bits, channel| bits | 1 << channel);
    let mut nibbles: Vec<u8> = (0..13).rev().map(|place| (fired >> (4 * place) & 15) as u8).collect();
    nibbles.extend(times);
    nibbles.resize(nibbles.len().next_multiple_of(2), 0);
    nibbles[0] = (nibbles.len() / 2 - 1) as u8;
    nibbles.chunks(2).map(|pair| pair[0] << 4 | pair[1]).collect()
}

/// A muon bank of version 3 that lists the links that it has, given their blocks in ascending order.
pub fn muon_links(blocks: &[(u16, Vec<u8>)]) -> Vec<u8> {
    let mask = blocks.iter().fold(0_u32, |mask, (link, _)| mask | 1 << link);
    let head = (0x20 << 24 | mask).to_be_bytes();
    head.into_iter().chain(blocks.iter().flat_map(|(_, block)| block.iter().copied())).collect()
}
