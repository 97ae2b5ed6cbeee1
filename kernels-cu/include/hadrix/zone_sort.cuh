// The part of decoding that the UT and the SciFi share: from a table of banks to hits sorted by zone and x.
//
// A hit travels as a *code* of 25 bits from which all else follows. A detector supplies a class with:
//
//   ZONES, FAULTS                   its number of zones, and its FAULT_OF_ constant
//   list_banks(block, table)        collective: enters the banks, each with its number of words
//   read(table, board, i, codes)    reads word i of a board, and returns false if it is corrupt. Between them, the
//   calls
//                                   must give every word a code or NONE, with codes.put(word, code). Further hits go
//                                   to codes.add(code)
//   zone_of(code), x_of(code), bin_of(x)
//   write(row, code, x), write_padding(row)
#pragma once
#include "hadrix/banks.cuh"
#include "hadrix/zones.cuh"

namespace hx {

using BoardTable = BankTable<ZONES_MAX_BOARDS>;

template <u32 ZONES>
struct ZoneSortShared {
  // Two bins share a word, as they do in the table that is written out. The last word is for the end.
  static constexpr u32 BIN_PAIRS = ZONES * ZONE_BINS / 2;
  BoardTable banks;
  u32 bins[BIN_PAIRS + 1];
  u32 further_hits;
};

// A hit's zone, above its x, above its code. Keys sort as their hits do.
struct HitKey {
  static constexpr u32 CODE_BITS = 25, SIGN = 0x80000000u;
  static constexpr u64 NO_HIT = ~0ull;
  u64 bits;

  HX_DEVICE static HitKey of(u32 zone, float x, u32 code) {
    const u32 raw = bit_cast<u32>(x), ascending = raw ^ (u32(i32(raw) >> 31) | SIGN);
    return {(u64(zone) << 32 | ascending) << CODE_BITS | code};
  }
  HX_DEVICE u32 zone() const { return u32(bits >> (32 + CODE_BITS)); }
  HX_DEVICE u32 code() const { return u32(bits) & ((1u << CODE_BITS) - 1); }
  HX_DEVICE float x() const {
    const u32 ascending = u32(bits >> CODE_BITS);
    return bit_cast<float>(ascending ^ (u32(i32(~ascending) >> 31) | SIGN));
  }
};

// Where the codes of one board's words go. Nearly every word is one hit, so each has a slot, and only further hits need
// an atomic addition.
template <class Block>
struct Codes {
  Block block;
  Part<u64> slots;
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
  using Shared = ZoneSortShared<Detector::ZONES>;

  HX_DEVICE ZoneSort(Block block, const Batch& batch, const ZoneSortArgs& args, const Detector& detector,
                     Shared& shared)
      : block_(block), batch_(batch), args_(args), detector_(detector), shared_(shared) {}

  // Collective: decodes the event, and writes its entries of `rows` and `counts` and its table of bins. An event that
  // is marked, or for which the batch has no room, gets no hits and a table of zeros.
  HX_DEVICE void run(Span* rows, u32* counts, u16* bin_starts) const {
    u32* const table = reinterpret_cast<u32*>(bin_starts);
    const Span slots = read_banks();
    const Span hits = slots.begin == NONE ? NO_ROWS : sort(slots, table);
    if (hits.begin == NONE) fill(block_, table, PAIRS + 1, 0u);
    if (block_.thread() == 0) {
      rows[block_.index()] = hits.begin == NONE ? Span{0, 0} : hits;
      counts[block_.index()] = hits.count;
    }
  }

 private:
  static constexpr u32 PAIRS = Shared::BIN_PAIRS;
  static constexpr Span NO_ROWS{NONE, 0};

  HX_DEVICE Span refuse(u32 fault) const {
    if (block_.thread() == 0) mark(block_, batch_, Detector::FAULTS + fault);
    return NO_ROWS;
  }

  HX_DEVICE u32 bin_of(HitKey key) const { return key.zone() * ZONE_BINS + Detector::bin_of(key.x()); }
  HX_DEVICE u32 bin_value(u32 bin) const { return shared_.bins[bin / 2] >> 16 * (bin % 2) & 0xFFFF; }
  // Adds one to a bin, and returns what it held.
  HX_DEVICE u32 count_in(u32 bin) const {
    const u32 shift = 16 * (bin % 2);
    return block_.add(&shared_.bins[bin / 2], 1u << shift) >> shift & 0xFFFF;
  }

  // Returns the rows of `keys` that it has filled with codes.
  HX_DEVICE Span read_banks() const {
    BoardTable& banks = shared_.banks;
    for (u32 i = block_.thread(); i <= PAIRS; i += block_.size()) shared_.bins[i] = 0;
    banks.clear(block_);
    detector_.list_banks(block_, banks);
    if (is_marked(block_, batch_)) return NO_ROWS;
    const u32 words = scan_in_place(block_, banks.starts, ZONES_MAX_BOARDS + 1);
    if (words > MAX_WORDS) return refuse(FAULT_TOO_MUCH_DATA);

    // If this guess is too small, the second turn knows the number.
    for (u32 room = words + words / 4 + ZONES_SPARE_KEYS;;) {
      if (block_.thread() == 0) shared_.further_hits = 0;
      const u32 first = take_rows(block_, batch_, args_.key_pool, room);
      if (first == NONE) return NO_ROWS;
      for_each_in_segments(block_, banks.starts, ZONES_MAX_BOARDS, [&](u32 board, u32 i) {
        const Codes<Block> codes{block_, {args_.keys, first}, banks.starts[board], words, room, &shared_.further_hits};
        if (!detector_.read(banks, board, i - codes.first_word, codes)) {
          mark(block_, batch_, Detector::FAULTS + FAULT_CHANNEL, banks.source_ids[board]);
        }
      });
      const u32 further = shared_.further_hits;
      if (is_marked(block_, batch_)) return NO_ROWS;
      if (further > ZONES_MAX_HITS) return refuse(FAULT_TOO_MANY_HITS);
      if (words + further <= room) return {first, words + further};
      room = words + further;
    }
  }

  // Replaces the bins' counts by their starts, also in `table`, and returns the number of hits. If that is above
  // ZONES_MAX_HITS, the starts are void.
  HX_DEVICE u32 scan_bins(u32* table) const {
    const u32 share = (PAIRS + block_.size()) / block_.size();
    const u32 begin = lesser(PAIRS + 1, block_.thread() * share), end = lesser(PAIRS + 1, begin + share);
    u32 own = 0, total;
    for (u32 i = begin; i < end; ++i) own += (shared_.bins[i] & 0xFFFF) + (shared_.bins[i] >> 16);
    u32 before = block_.scan(own, total);
    for (u32 i = begin; i < end; ++i) {
      const u32 pair = shared_.bins[i], middle = before + (pair & 0xFFFF);
      shared_.bins[i] = before | middle << 16;
      before = middle + (pair >> 16);
    }
    block_.sync();
    for (u32 i = block_.thread(); i <= PAIRS; i += block_.size()) table[i] = shared_.bins[i];
    block_.sync();
    return total;
  }

  // Returns the rows of the hits.
  HX_DEVICE Span sort(Span slots, u32* table) const {
    const Part<u64> keys(args_.keys, slots.begin);
    bool too_dense = false;
    HX_SHORT_LOOP
    for (u32 i = block_.thread(); i < slots.count; i += block_.size()) {
      const u32 code = u32(keys[i]);
      if (code == NONE) {
        keys[i] = HitKey::NO_HIT;
        continue;
      }
      const u32 zone = Detector::zone_of(code);
      const float x = detector_.x_of(code);
      keys[i] = HitKey::of(zone, x, code).bits;
      too_dense |= count_in(zone * ZONE_BINS + Detector::bin_of(x)) >= ZONES_MAX_BIN_HITS;
    }
    if (block_.any(too_dense)) return refuse(FAULT_TOO_DENSE);
    const u32 count = scan_bins(table);
    if (count > ZONES_MAX_HITS) return refuse(FAULT_TOO_MANY_HITS);
    const u32 first = take_rows(block_, batch_, args_.hit_pool, count + ZONES_HIT_PADDING);
    if (first == NONE) return NO_ROWS;

    // This leaves each bin's end in place of its start.
    const Part<u64> binned(args_.binned_keys, first);
    for_each(block_, 0, slots.count, [&](u32 i) {
      if (keys[i] != HitKey::NO_HIT) binned[count_in(bin_of({keys[i]}))] = keys[i];
    });
    write_in_order(binned, {first, count});
    for (u32 i = block_.thread(); i < ZONES_HIT_PADDING; i += block_.size()) detector_.write_padding(first + count + i);
    return {first, count};
  }

  // Writes the hits, given their keys in order of bin.
  HX_DEVICE void write_in_order(const Part<u64>& binned, Span rows) const {
    if constexpr (Block::ONE_THREAD) {
      // Most keys are in place already, so one pass of insertions costs less than ranking each.
      for (u32 i = 1; i < rows.count; ++i) {
        const u64 key = binned[i];
        u32 j = i;
        for (; j > 0 && key < binned[j - 1]; --j) binned[j] = binned[j - 1];
        binned[j] = key;
      }
    }
    HX_SHORT_LOOP
    for (u32 i = block_.thread(); i < rows.count; i += block_.size()) {
      const HitKey key{binned[i]};
      u32 rank = i;
      if constexpr (!Block::ONE_THREAD) {
        const u32 bin = bin_of(key), end = bin_value(bin);
        rank = bin == 0 ? 0 : bin_value(bin - 1);
        // Equal keys are equal hits, so their places here may settle their order.
        HX_SHORT_LOOP
        for (u32 j = rank; j < end; ++j) rank += binned[j] < key.bits + (j < i);
      }
      detector_.write(rows.begin + rank, key.code(), key.x());
    }
  }

  Block block_;
  const Batch& batch_;
  const ZoneSortArgs& args_;
  const Detector& detector_;
  Shared& shared_;
};

}  // namespace hx
