// Measures how busy each event is from its banks' sizes and headers, and applies the global event cut.
//
// Launch: one block per event, any block size.
// Reads:  the UT's and the SciFi's banks, in either layout.
// Writes: the half words of the SciFi's payloads, less 2, plus the UT's clusters or, in banks that hold single strips,
//         its strips; at least 0. And whether that is below the limit.
// It marks no event. A count that overruns its bank is taken as 0, so that the cut does not hide it from the decoder.
#include "hadrix/block.cuh"
#include "hadrix/raw.cuh"
#include "hadrix/ut/banks.cuh"

namespace hx::gec {

HX_DEVICE u32 ut_count(const u32* payload, u32 size, u32 version) {
  if (version < UT_FIRST_STRIPS_VERSION) {
    const u32 clusters = ut::cluster_count(payload, size);
    return clusters == NONE ? 0 : clusters;
  }
  if (!ut::StripCounts::has_hits(payload, size)) return 0;
  const ut::StripCounts counts(payload);
  u32 strips = 0;
  for (u32 lane = 0; lane < UT_LANES; ++lane) strips += counts.overruns(lane, size) ? 0 : counts[lane];
  return strips;
}

template <class Block>
HX_DEVICE void count(Block block, const GecArgs& args, NoShared&) {
  // Counting in bytes lets one sum serve both detectors.
  u32 bytes = 0;
  with_banks(args.scifi, block.index(), [&](const auto& banks) {
    HX_SHORT_LOOP
    for (u32 i = block.thread(); i < banks.bank_count(); i += block.size()) {
      if (banks.type(i) == BANK_FT_CLUSTER) bytes += banks.size(i);
    }
  });
  with_banks(args.ut, block.index(), [&](const auto& banks) {
    HX_SHORT_LOOP
    for (u32 i = block.thread(); i < banks.bank_count(); i += block.size()) {
      const u32 type = banks.type(i);
      if (type == BANK_UT || type == BANK_UT_ERROR)
        bytes += 2 * ut_count(banks.payload(i), banks.size(i), args.ut.version);
    }
  });
  const u32 total = greater(sum(block, bytes) / 2, 2u) - 2;
  if (block.thread() == 0) {
    args.counts[block.index()] = total;
    args.passes[block.index()] = total < args.limit;
  }
}

}  // namespace hx::gec

HX_KERNEL(gec_count, hx::gec::count, hx::GecArgs, hx::NoShared)
