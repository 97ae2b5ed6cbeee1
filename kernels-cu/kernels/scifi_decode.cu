// Turns SciFi banks into hits, sorted for the track search.
//
// Launch: one block per event, any block size.
// Reads:  banks of versions 4 to 8, in either layout.
// Writes: hits (mm) by half layer and then x, and the table of where each bin starts.
// An event with a corrupt bank, or beyond MAX_WORDS, ZONES_MAX_HITS or ZONES_MAX_BIN_HITS, is marked and has no hits.
#include "hadrix/scifi/clusters.cuh"
#include "hadrix/scifi/hits.cuh"
#include "hadrix/zone_sort.cuh"

namespace hx::scifi {

class Decoder {
 public:
  static constexpr u32 ZONES = SCIFI_ZONES, KEYS = 4544, FAULTS = FAULT_OF_SCIFI;

  HX_DEVICE explicit Decoder(const SciFiDecodeArgs& args) : args_(args), constants_(*args.constants) {}

  template <class Block>
  HX_DEVICE void list_banks(Block block, BoardTable& table) const {
    const u32 version = args_.input.raw.version;
    const bool is_listed = version >= SCIFI_FIRST_LISTED_VERSION;
    for_each_bank(block, args_.input, BankKinds{FAULTS, BANK_FT_ERROR, false}, [&](const Bank& bank) {
      const u32 board = is_listed ? listed_board(bank.source_id) : bank.source_id & SOURCE_NUMBER_MASK;
      if (board >= constants_.boards) return is_listed ? BankFault{} : bank_fault(FAULT_SOURCE, bank);
      if (bank.size < HEADER_BYTES) return version > 5 ? BankFault{} : bank_fault(FAULT_SIZE, bank);
      if (bank.size % 2 != 0) return bank_fault(FAULT_SIZE, bank);
      const u32 words = (bank.size - HEADER_BYTES) / 2;
      const bool is_padded = words != 0 && reinterpret_cast<const u16*>(bank.payload)[bank.size / 2 - 1] == 0;
      return table.enter(block, board, bank, bank.payload + HEADER_BYTES / 4, words - is_padded);
    });
  }

  HX_DEVICE Wholes read(const BoardTable& table, u32 board, Rows i, Truths& is_odd) const {
    return read_plainly(table.half_words(board), i, links_of(board), args_.input.raw.version, is_odd);
  }

  template <class Block>
  HX_DEVICE bool read_odd(const BoardTable& table, u32 board, u32 i, const Codes<Block>& codes) const {
    const u32 count = table.starts[board + 1] - table.starts[board], version = args_.input.raw.version;
    return Clusters<Codes<Block>>(table.half_words(board), count, links_of(board), version, codes).read_from(i);
  }

  // A channel's top five bits are its layer and its half.
  HX_DEVICE static Wholes zone_of(Wholes code) { return code >> (SHAPE_BITS + 15); }
  HX_DEVICE static Wholes bin_of(Reals x) { return scifi::bin_of(x); }

  HX_DEVICE Reals x_of(Wholes code) const {
    const Lanes<SciFiMatConstants> mat = mat_of(code);
    const Wholes channel = code >> SHAPE_BITS, cell = channel & 0x7F, sipm = channel >> CELL_BITS & 3;
    const Reals in_sipm =
        to_real(2 * cell + (code & 1)) * mat.x_half_channel + select(cell >= 64u, mat.x_die_gap, 0.0f);
    const Reals shift = constants_.x_shifts == nullptr ? Reals(0.0f) : load(constants_.x_shifts, channel);
    return mat.x + (to_real(sipm) * mat.x_sipm + in_sipm + shift);
  }

  HX_DEVICE void write(Truths condition, Wholes row, Wholes code, Reals x) const {
    const Lanes<SciFiMatConstants> mat = mat_of(code);
    const Reals across = x - mat.x;
    const Wholes id = constants_.first_id + (code >> SHAPE_BITS), shape = code & ((1u << SHAPE_BITS) - 1);
    const Lanes<SciFiPoint> hit{x, mat.z + across * mat.dzdx, mat.y + across * mat.dydx,
                                id | shape << SCIFI_SHAPE_SHIFT};
    store_if(condition, args_.out.points, row, hit);
  }

 private:
  static constexpr u32 HEADER_BYTES = 4;

  // The board with this source ID, or NONE.
  HX_DEVICE u32 listed_board(u32 source_id) const {
    u32 board = 0;
    HX_SHORT_LOOP
    for (u32 width = constants_.boards; width > 1; width -= width / 2) {
      if (constants_.source_ids[board + width / 2] <= source_id) board += width / 2;
    }
    return constants_.source_ids[board] == source_id ? board : NONE;
  }

  HX_DEVICE const u16* links_of(u32 board) const { return constants_.links + SCIFI_LINKS * board; }

  HX_DEVICE Lanes<SciFiMatConstants> mat_of(Wholes code) const {
    return load(constants_.mats, code >> (SHAPE_BITS + CELL_BITS + 2));
  }

  const SciFiDecodeArgs& args_;
  const SciFiConstants& constants_;
};

using DecodeShared = ZoneSortShared<Decoder::ZONES, Decoder::KEYS>;

template <class Block>
HX_DEVICE void decode(Block block, const SciFiDecodeArgs& args, DecodeShared& shared) {
  const Decoder decoder(args);
  const ZoneSort<Block, Decoder> sort(block, args.input.batch, args.sort, decoder, shared);
  sort.run(args.out.rows, args.out.counts, &bin_starts_of(args.out, block.index())[0]);
}

}  // namespace hx::scifi

HX_KERNEL(scifi_decode, hx::scifi::decode, hx::SciFiDecodeArgs, hx::scifi::DecodeShared)
