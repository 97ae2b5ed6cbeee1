// The part of decoding that the UT and the SciFi share: from a table of banks to hits sorted by zone and x.
//
// A hit travels as a *code* of 25 bits from which all else follows. A detector supplies a class with:
//
//   ZONES, KEYS, FAULTS             its number of zones, how many hits are sorted at once, and its FAULT_OF_ constant
//   list_banks(block, table)        collective: enters the banks, each with its number of words
//   read(table, board, i, is_odd)   the codes of a board's words i, or NONE. It sets `is_odd` for any but a plain hit
//   read_odd(table, board, i, codes)
//                                   reads such a word, and returns false if it is corrupt. It may give any words of the
//                                   board a code with codes.put(word, code), and further hits go to codes.add(code)
//   zone_of(code), x_of(code), bin_of(x), write(condition, row, code, x)
//
// All but list_banks and read_odd work in lanes.
#pragma once
#include "hadrix/banks.cuh"
#include "hadrix/bins.cuh"
#include "hadrix/work.cuh"
#include "hadrix/zones.cuh"

namespace hx {

using BoardTable = BankTable<ZONES_MAX_BOARDS>;

// There is room to sort KEYS hits at once.
template <u32 ZONES, u32 KEYS>
struct ZoneSortShared {
  union {
    BoardTable banks;
    u64 binned[KEYS];
  };
  Bins<ZONES * ZONE_BINS> bins;
  u32 odd_words, further_hits, end_of_turn;
};

// Where the codes of one board's words go. Nearly every word is one hit, so each has a slot, and only further hits need
// an atomic addition.
template <class Block>
struct Codes {
  Block block;
  Part<u32> slots;
  u32 first_word, words, room;
  u32* further_hits;

  HX_DEVICE void put(u32 word, u32 code) const { slots[first_word + word] = code; }
  HX_DEVICE void add(u32 code) const {
    const u32 slot = words + block.add(further_hits, 1);
    if (slot < room) slots[slot] = code;
  }
};

template <class Block, class Detector>
class ZoneSort {
 public:
  using Shared = ZoneSortShared<Detector::ZONES, Detector::KEYS>;

  HX_DEVICE ZoneSort(Block block, const Batch& batch, const ZoneSortArgs& args, const Detector& detector,
                     Shared& shared)
      : block_(block), batch_(batch), args_(args), detector_(detector), shared_(shared) {}

  // Collective: decodes the event, and writes its entries of `rows` and `counts` and its table of bins. An event that
  // is marked, or for which the batch has no room, gets no hits and a table of zeros.
  HX_DEVICE void run(Span* rows, u32* counts, u16* bin_starts) const {
    const Span slots = read_banks();
    const Span hits = slots.begin == NONE ? NO_ROWS : sort(slots, bin_starts);
    if (hits.begin == NONE) fill(block_, reinterpret_cast<u32*>(bin_starts), Detector::ZONES * ZONE_BINS / 2 + 1, 0u);
    if (block_.thread() == 0) {
      rows[block_.index()] = hits.begin == NONE ? Span{0, 0} : hits;
      counts[block_.index()] = hits.count;
    }
  }

 private:
  static constexpr Span NO_ROWS{NONE, 0};

  // A bin's hits are sorted by x, and then by code.
  struct Key {
    Reals x;
    Wholes code;
  };

  HX_DEVICE static Wholes bin_of(const Key& key) {
    return Detector::zone_of(key.code) * ZONE_BINS + Detector::bin_of(key.x);
  }

  HX_DEVICE Span refuse(u32 fault) const {
    if (block_.thread() == 0) mark(block_, batch_, Detector::FAULTS + fault);
    return NO_ROWS;
  }

  // Returns the rows of `codes` that it has filled.
  HX_DEVICE Span read_banks() const {
    BoardTable& banks = shared_.banks;
    shared_.bins.clear(block_);
    banks.clear(block_);
    detector_.list_banks(block_, banks);
    if (is_marked(block_, batch_)) return NO_ROWS;
    const u32 words = scan_in_place(block_, banks.starts, ZONES_MAX_BOARDS + 1);
    if (words > MAX_WORDS) return refuse(FAULT_TOO_MUCH_DATA);

    // If this guess is too small, the second turn knows the number.
    HX_SHORT_LOOP
    for (u32 room = words + words / 4 + ZONES_SPARE_KEYS;;) {
      if (block_.thread() == 0) shared_.odd_words = shared_.further_hits = 0;
      const u32 first = take_rows(block_, batch_, args_.key_pool, room);
      if (first == NONE) return NO_ROWS;
      read_words({first, room}, words);
      const u32 further = shared_.further_hits;
      if (is_marked(block_, batch_)) return NO_ROWS;
      if (further > ZONES_MAX_HITS) return refuse(FAULT_TOO_MANY_HITS);
      if (words + further <= room) return {first, words + further};
      room = words + further;
    }
  }

  HX_DEVICE void read_words(Span slots, u32 words) const {
    const BoardTable& banks = shared_.banks;
    const Part<u32> codes(args_.codes, slots.begin);
    // A board is above a word's number, and the places of the hits are not yet needed.
    constexpr u32 BOARD_SHIFT = 24;
    u32* const odd_words = args_.places + slots.begin;
    List<Wholes> odd(odd_words, words, shared_.odd_words);
    for_each_in_segments(block_, banks.starts, ZONES_MAX_BOARDS, [&](u32 board, Rows rows) {
      const Rows i = shifted(rows, -i32(banks.starts[board]));
      Truths is_odd;
      store(codes, rows, detector_.read(banks, board, i, is_odd));
      odd.push_if(block_, present(rows) && is_odd, board << BOARD_SHIFT | i);
    });
    for_each(block_, 0, odd.take(), [&](u32 k) {
      const u32 board = odd_words[k] >> BOARD_SHIFT, i = odd_words[k] - (board << BOARD_SHIFT);
      const Codes<Block> own{block_, codes, banks.starts[board], words, slots.count, &shared_.further_hits};
      if (detector_.read_odd(banks, board, i, own)) return;
      mark(block_, batch_, Detector::FAULTS + FAULT_CHANNEL, banks.source_ids[board]);
    });
  }

  // Returns the rows of the hits.
  HX_DEVICE Span sort(Span slots, u16* table) const {
    const Part<u32> codes(args_.codes, slots.begin), places(args_.places, slots.begin);
    // A slot without a hit goes through the motions of one with a code of 0.
    const auto code_at = [&](Rows i, Truths& is_hit) {
      const Wholes code = load(codes, i);
      is_hit = present(i) && code != NONE;
      return select(is_hit, code, 0u);
    };
    // A hit's place is its bin, above the number of hits that came there before it.
    bool too_dense = false;
    visit_rows(block_, 0, slots.count, [&](Rows i) {
      Truths is_hit;
      const Wholes code = code_at(i, is_hit);
      const Wholes bin = bin_of({detector_.x_of(code), code});
      const Wholes before = shared_.bins.add_if(block_, is_hit, bin);
      too_dense |= any(is_hit && before >= ZONES_MAX_BIN_HITS);
      store(places, i, packed(bin, before));
    });
    if (block_.any(too_dense)) return refuse(FAULT_TOO_DENSE);
    const u32 count = shared_.bins.scan(block_);
    shared_.bins.write(block_, table);
    if (block_.thread() == 0) shared_.end_of_turn = 0;
    if (count > ZONES_MAX_HITS) return refuse(FAULT_TOO_MANY_HITS);
    const u32 first = take_rows(block_, batch_, args_.hit_pool, count + ZONES_HIT_PADDING);
    if (first == NONE) return NO_ROWS;

    // Each turn takes the bins that start within so many rows.
    constexpr u32 TURN = Detector::KEYS - ZONES_MAX_BIN_HITS;
    HX_SHORT_LOOP
    for (u32 begin = 0; begin < count;) {
      Wholes end = 0u;
      visit_rows(block_, 0, slots.count, [&](Rows i) {
        Truths is_hit;
        const Wholes code = code_at(i, is_hit), place = load(places, i), start = shared_.bins.start(high_part(place));
        is_hit = is_hit && start - begin < TURN;
        if (!any(is_hit)) return;
        store_if(is_hit, shared_.binned, start + low_part(place) - begin, Key{detector_.x_of(code), code});
        set_if(is_hit, end, greater(end, start + low_part(place) + 1));
      });
      for_each_lane(true, [&](auto lane) { block_.keep_max(&shared_.end_of_turn, lane(end)); });
      block_.sync();
      const u32 size = shared_.end_of_turn - begin;
      for_rows(block_, 0, size, [&](Rows i) { write_in_order(i, begin, first); });
      begin += size;
    }
    return {first, count};
  }

  // Writes the hits of some binned keys, which start at the event's hit `begin`. That has the row `first`.
  HX_DEVICE void write_in_order(Rows i, u32 begin, u32 first) const {
    const Key key = load_as<Key>(shared_.binned, i);
    const Wholes bin = bin_of(key), end = shared_.bins.start(bin + 1) - begin;
    Wholes other = shared_.bins.start(bin) - begin, row = first + begin + other;
    other += one_if(other == i);
    HX_SHORT_LOOP
    while (any(other < end)) {
      // Equal keys are equal hits, so their places may settle their order.
      const Key rival = load_as<Key>(shared_.binned, select(other < end, other, 0u));
      const Truths wins_tie = rival.code < key.code + one_if(other < i);
      row += select(other < end, select(rival.x == key.x, one_if(wins_tie), one_if(rival.x < key.x)), 0u);
      other += select(other + 1 == i, 2u, 1u);
    }
    detector_.write(present(i), row, key.code, key.x);
  }

  Block block_;
  const Batch& batch_;
  const ZoneSortArgs& args_;
  const Detector& detector_;
  Shared& shared_;
};

}  // namespace hx
