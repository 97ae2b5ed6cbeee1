// Turns UT banks into hits, sorted for the track search.
//
// Launch: one block per event, any block size.
// Reads:  banks of clusters (version 3) or of strips (version 4), in either layout.
// Writes: hits (mm) by layer and then x, and the table of where each bin starts.
// An event with a corrupt bank, or beyond MAX_WORDS, ZONES_MAX_HITS or ZONES_MAX_BIN_HITS, is marked and has no hits.
#include "hadrix/ut/banks.cuh"
#include "hadrix/ut/hits.cuh"
#include "hadrix/zone_sort.cuh"

namespace hx::ut {

// A hit's code is its lane's entry in the constants, above its position in quarters of a strip.
class Decoder {
 public:
  static constexpr u32 ZONES = UT_LAYERS, KEYS = 2560, FAULTS = FAULT_OF_UT;

  HX_DEVICE explicit Decoder(const UtDecodeArgs& args)
      : args_(args), constants_(*args.constants), has_strips_(args.input.raw.version >= UT_FIRST_STRIPS_VERSION) {}

  template <class Block>
  HX_DEVICE void list_banks(Block block, BoardTable& table) const {
    for_each_bank(block, args_.input, BankKinds{FAULTS, BANK_UT_ERROR, has_strips_}, [&](const Bank& bank) {
      const u32 board = board_of(bank.source_id);
      const u32 words = has_strips_ ? strip_words(bank) : cluster_count(bank.payload, bank.size);
      if (board >= constants_.boards) return bank_fault(FAULT_SOURCE, bank);
      if (words == NONE) return bank_fault(FAULT_SIZE, bank);
      return table.enter(block, board, bank, bank.payload, words);
    });
  }

  // Every word of a bank of strips is odd.
  HX_DEVICE Wholes read(const BoardTable& table, u32 board, Rows i, Truths& is_odd) const {
    is_odd = true;
    if (has_strips_) return NONE;
    const Wholes word = load(table.half_words(board) + CLUSTERS_HEADER_BYTES / 2, i), lane = word >> POSITION_BITS & 7;
    const Wholes entry = load(constants_.lanes + UT_LANES * board, lesser(lane, UT_LANES - 1));
    is_odd = lane >= UT_LANES || entry == UT_NO_SECTOR;
    return select(is_odd, NONE, entry << POSITION_BITS | quarters_of(word));
  }

  template <class Block>
  HX_DEVICE bool read_odd(const BoardTable& table, u32 board, u32 i, const Codes<Block>& codes) const {
    if (!has_strips_) return false;
    const Cluster cluster = run_of_strips(table, board, i);
    if (cluster.lane == NONE) return true;
    const u32 entry = constants_.lanes[UT_LANES * board + cluster.lane];
    codes.put(i, entry << POSITION_BITS | cluster.quarters);
    return entry != UT_NO_SECTOR;
  }

  HX_DEVICE static Wholes zone_of(Wholes code) { return code >> (POSITION_BITS + UT_LANE_LAYER_SHIFT); }
  HX_DEVICE static Wholes bin_of(Reals x) { return ut::bin_of(x); }

  HX_DEVICE Reals x_of(Wholes code) const {
    const Lanes<UtSectorConstants> sector = sector_of(code);
    return sector.x + position_of(code) * sector.x_step;
  }

  HX_DEVICE void write(Truths condition, Wholes row, Wholes code, Reals x) const {
    const Lanes<UtSectorConstants> sector = sector_of(code);
    const Reals y = sector.y + position_of(code) * sector.y_step, z = sector.z + position_of(code) * sector.z_step;
    // A stored cluster is named by the strip below it, and a run by the nearest.
    const Wholes strip = (quarters_of(code) + (has_strips_ ? 2 : 0)) >> 2;
    store_if(condition, args_.out.extents, row, Lanes<UtExtent>{x + sector.x_in_layer, z, y, y + sector.height});
    store_if(condition, args_.out.strips, row, Lanes<UtStrip>{x, sector.dxdy, sector.error, sector.first_id + strip});
  }

 private:
  static constexpr u32 POSITION_BITS = 11;

  struct Cluster {
    // NONE if there is no cluster.
    u32 lane;
    u32 quarters;
  };

  HX_DEVICE u32 board_of(u32 source_id) const {
    if (!has_strips_ || source_id <= SOURCE_NUMBER_MASK) return source_id & SOURCE_NUMBER_MASK;
    return 2 * ((source_id & 0xFF) - 1) + (source_id >> 10 & 1);
  }

  // As many words for each lane as the fullest has, or NONE if the bank is too short for its strips.
  HX_DEVICE static u32 strip_words(const Bank& bank) {
    if (!StripCounts::has_hits(bank.payload, bank.size)) return 0;
    const StripCounts counts(bank.payload);
    u32 most = 0;
    HX_SHORT_LOOP
    for (u32 lane = 0; lane < UT_LANES; ++lane) {
      if (counts.overruns(lane, bank.size)) return NONE;
      most = greater(most, counts[lane]);
    }
    return UT_LANES * most;
  }

  // The run of consecutive strips that starts at a word, if one does and it has any charge. It lies at their mean.
  HX_DEVICE static Cluster run_of_strips(const BoardTable& table, u32 board, u32 word) {
    const u32 lane = word % UT_LANES, first = word / UT_LANES, count = StripCounts(table.words[board])[lane];
    const auto at = [&](u32 i) -> u32 { return table.half_words(board)[StripCounts::place_of(lane, i)]; };
    const auto strip = [&](u32 i) { return at(i) >> 5 & 0x1FF; };
    if (first >= count || (first > 0 && strip(first - 1) + 1 == strip(first))) return {NONE, 0};
    u32 last = first, charge = at(first) & 0x1F;
    while (last + 1 < count && strip(last) + 1 == strip(last + 1)) charge += at(++last) & 0x1F;
    return {charge == 0 ? NONE : lane, 2 * (strip(first) + strip(last))};
  }

  HX_DEVICE static Wholes quarters_of(Wholes code) { return code & ((1u << POSITION_BITS) - 1); }
  HX_DEVICE static Reals position_of(Wholes code) { return 0.25f * to_real(quarters_of(code)); }
  HX_DEVICE Lanes<UtSectorConstants> sector_of(Wholes code) const {
    return load(constants_.sectors, code >> POSITION_BITS & ((1u << UT_LANE_LAYER_SHIFT) - 1));
  }

  const UtDecodeArgs& args_;
  const UtConstants& constants_;
  bool has_strips_;
};

using DecodeShared = ZoneSortShared<Decoder::ZONES, Decoder::KEYS>;

template <class Block>
HX_DEVICE void decode(Block block, const UtDecodeArgs& args, DecodeShared& shared) {
  const Decoder decoder(args);
  const ZoneSort<Block, Decoder> sort(block, args.input.batch, args.sort, decoder, shared);
  sort.run(args.out.rows, args.out.counts, &bin_starts_of(args.out, block.index())[0]);
  if (block.thread() != 0) return;
  // A Window loads the row after its last.
  if (const Span rows = args.out.rows[block.index()]; rows.count != 0) args.out.extents[rows.begin + rows.count] = {};
}

}  // namespace hx::ut

HX_KERNEL(ut_decode, hx::ut::decode, hx::UtDecodeArgs, hx::ut::DecodeShared)
