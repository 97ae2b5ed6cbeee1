// Checks an event's muon banks, and goes through the channels that fired.
#pragma once
#include "hadrix/banks.cuh"
#include "hadrix/generated/muon.cuh"

namespace hx::muon {

// A bank of version 2 has this many lists of addresses.
constexpr u32 LISTS = 4;
constexpr u32 LIST_BOARDS = 10;

struct Banks {
  BankTable<MUON_MAX_BOARDS> boards;
  // Version 2: each list's length, until a scan turns them into where each starts.
  u32 list_starts[LISTS * LIST_BOARDS + 1];
  // Where in its bank each list starts, in half words. Or where each link's block starts, in bytes, and 0 for a link
  // without hits.
  u16 places[MUON_LINKS * MUON_MAX_BOARDS];
};

// A link's block is nibbles, the high one of each byte first: its length in bytes less one, 12 with a bit for each
// channel, and then the times of the first 12 channels that fired, as far as the block reaches.
class LinkBlock {
 public:
  static constexpr u32 SHORTEST_WITH_HITS = 7;

  HX_DEVICE explicit LinkBlock(const u8* bytes) : bytes_(bytes) {}
  HX_DEVICE u32 length() const { return nibble(0) + 1; }
  HX_DEVICE u32 time(u32 i) const { return i < 12 && 13 + i < 2 * length() ? nibble(13 + i) : 0; }

  HX_DEVICE u64 fired() const {
    u64 bits = 0;
    for (u32 i = 0; i < SHORTEST_WITH_HITS; ++i) bits = bits << 8 | bytes_[i];
    return bits >> 4 & ((1ull << MUON_LINK_CHANNELS) - 1);
  }

 private:
  HX_DEVICE u32 nibble(u32 i) const { return bytes_[i / 2] >> (i % 2 == 0 ? 4 : 0) & 0xF; }

  const u8* bytes_;
};

// Calls found(list, place, length) for each list of a bank of version 2. Returns false unless they fill it.
template <class Found>
HX_DEVICE bool find_lists(const Bank& bank, Found found) {
  const u16* const words = reinterpret_cast<const u16*>(bank.payload);
  const u32 count = bank.size / 2;
  if (count == 0) return false;
  // A list of pads comes first, which nothing needs.
  u32 at = 2 * ((words[0] + 3u) / 2);
  HX_SHORT_LOOP
  for (u32 list = 0; list < LISTS; ++list) {
    if (at >= count || at + 1 + words[at] > count) return false;
    found(list, at + 1, words[at]);
    at += 1 + words[at];
  }
  // A half word may pad the bank.
  return count - at <= 1;
}

// Calls found(link, place) for each link with hits in a bank of version 3. Returns false if the blocks overrun it.
template <class Found>
HX_DEVICE bool find_links(const Bank& bank, u32 active_links, Found found) {
  constexpr u32 IS_SYNCHRONISATION = 1 << 4, HAS_MASK = 1 << 5;
  const u8* const bytes = reinterpret_cast<const u8*>(bank.payload);
  if (bank.size == 0 || bytes[0] & IS_SYNCHRONISATION) return true;
  const bool has_mask = bytes[0] & HAS_MASK;
  u32 at = 1 + (has_mask ? 3 : 0) + (bank.type == BANK_MUON_ERROR ? 3 : 0);
  if (at > bank.size) return false;
  u32 links = has_mask ? u32(bytes[1]) << 16 | u32(bytes[2]) << 8 | bytes[3] : (1u << active_links) - 1;
  for (; links != 0; links &= links - 1) {
    if (at == bank.size) return false;
    const u32 length = LinkBlock(bytes + at).length();
    if ((length > 1 && length < LinkBlock::SHORTEST_WITH_HITS) || at + length > bank.size) return false;
    if (length > 1) found(lowest_bit(links), at);
    at += length;
  }
  return true;
}

HX_DEVICE bool has_links(const DecodeInput& input) { return input.raw.version >= MUON_FIRST_LINKS_VERSION; }

// Collective: fills `banks`, and marks the event for any bank that cannot be read.
template <class Block>
HX_DEVICE void list_banks(Block block, const DecodeInput& input, const MuonConstants& constants, Banks& banks) {
  const bool links = has_links(input);
  for (u32 i = block.thread(); i <= LISTS * LIST_BOARDS; i += block.size()) banks.list_starts[i] = 0;
  for (u32 i = block.thread(); links && i < MUON_LINKS * MUON_MAX_BOARDS; i += block.size()) banks.places[i] = 0;
  banks.boards.clear(block);
  for_each_bank(block, input, BankKinds{FAULT_OF_MUON, BANK_MUON_ERROR, links}, [&](const Bank& bank) {
    const u32 board = bank.source_id & (links ? 0xFF : SOURCE_NUMBER_MASK);
    if (board >= lesser(constants.boards, links ? MUON_MAX_BOARDS : LIST_BOARDS)) return bank_fault(FAULT_SOURCE, bank);
    const BankFault repeated = banks.boards.enter(block, board, bank, bank.payload, 0);
    if (repeated.code != 0) return repeated;
    const auto found_link = [&](u32 link, u32 place) { banks.places[MUON_LINKS * board + link] = u16(place); };
    const auto found_list = [&](u32 list, u32 place, u32 length) {
      banks.places[LISTS * board + list] = u16(place);
      banks.list_starts[LISTS * board + list] = length;
    };
    const bool fits =
        links ? find_links(bank, constants.active_links[board], found_link) : find_lists(bank, found_list);
    return fits ? BankFault{} : bank_fault(FAULT_SIZE, bank);
  });
  if (!links) scan_in_place(block, banks.list_starts, LISTS * LIST_BOARDS + 1);
}

// Collective: calls visit(board, channel, time) for each channel that fired. Addresses that read nothing are ignored.
template <class Block, class Visit>
HX_DEVICE void for_each_digit(Block block, const DecodeInput& input, const MuonConstants& constants, const Banks& banks,
                              Visit visit) {
  const auto channel_at = [&](u32 board, u32 address) -> u32 {
    const u32 place = constants.board_starts[board] + address;
    return place < constants.board_starts[board + 1] ? constants.channels[place] : MUON_NO_CHANNEL;
  };
  if (!has_links(input)) {
    return for_each_in_segments(block, banks.list_starts, LISTS * LIST_BOARDS, [&](u32 list, u32 i) {
      const u32 board = list / LISTS;
      const u32 word = banks.boards.half_words(board)[banks.places[list] + i - banks.list_starts[list]];
      const u32 channel = channel_at(board, word & 0xFFF);
      if (channel != MUON_NO_CHANNEL) visit(board, channel, word >> 12);
    });
  }
  for_each(block, 0, MUON_LINKS * MUON_MAX_BOARDS, [&](u32 i) {
    if (banks.places[i] == 0) return;
    const u32 board = i / MUON_LINKS;
    const LinkBlock link(reinterpret_cast<const u8*>(banks.boards.words[board]) + banks.places[i]);
    u32 times_used = 0;
    for (u64 fired = link.fired(); fired != 0; fired &= fired - 1) {
      const u32 bit = u32(fired) != 0 ? lowest_bit(u32(fired)) : 32 + lowest_bit(u32(fired >> 32));
      const u32 channel = channel_at(board, MUON_LINK_CHANNELS * (i % MUON_LINKS) + bit);
      if (channel != MUON_NO_CHANNEL) visit(board, channel, link.time(times_used++));
    }
  });
}

}  // namespace hx::muon
