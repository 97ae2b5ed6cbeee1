// Makes the MEP layout's arrays for some sources of a whole MEP, without moving a fragment.
//
// Launch: one block per source, any block size.
// Reads:  the packet's table of sources, and each one's header and sizes.
// Writes: the offset of every fragment from the packet's start; and the index tables of `sizes` and `types`, which
//         lead to the packet's own arrays of sizes and types.
#include "hadrix/block.cuh"
#include "hadrix/generated/raw.cuh"

namespace hx::mep {

// An MFP up to its types. The event ID is two words, as a packet is aligned to no more than one.
struct FragmentsHeader {
  u16 magic, count;
  u32 bytes, event_id[2];
  u16 source_id;
  u8 alignment_bits, version;
};

HX_DEVICE u32 padded(u32 bytes, u32 bits) { return (bytes + (1u << bits) - 1) >> bits << bits; }

template <class Block>
HX_DEVICE void index(Block block, const MepIndexArgs& args, NoShared&) {
  const u32 source = block.index(), all_sources = reinterpret_cast<const u16*>(args.mep)[1];
  const u32* const places = reinterpret_cast<const u32*>(args.mep + 8 + padded(2 * all_sources, 2));
  const u32 place = 4 * places[args.first_source + source];
  const FragmentsHeader header = *reinterpret_cast<const FragmentsHeader*>(args.mep + place);
  const u8* const types = args.mep + place + sizeof header;
  const u16* const sizes = reinterpret_cast<const u16*>(types + padded(header.count, 2));
  const auto room = [&](u32 event) { return event < header.count ? padded(sizes[event], header.alignment_bits) : 0; };

  // Writers differ in how they pad before the first fragment, so its place is found from the end.
  u32 own = 0;
  for (u32 event = block.thread(); event < header.count; event += block.size()) own += room(event);
  u32 at = place + header.bytes - sum(block, own);

  // One row beyond the last event gives the end of the source's fragments.
  u32* const column = args.offsets + 2 + args.sources + source;
  for (u32 first = 0; first <= header.count; first += block.size()) {
    const u32 event = first + block.thread();
    u32 total;
    const u32 before = block.scan(room(event), total);
    if (event <= header.count) column[event * args.sources] = at + before;
    at += total;
  }

  if (block.thread() != 0) return;
  args.offsets[2 + source] = header.source_id;
  args.sizes[source] = u32(sizes - reinterpret_cast<const u16*>(args.sizes));
  args.types[source] = u32(types - reinterpret_cast<const u8*>(args.types));
  if (source == 0) {
    args.offsets[0] = args.sources;
    args.offsets[1] = header.count;
  }
}

}  // namespace hx::mep

HX_KERNEL(mep_index, hx::mep::index, hx::MepIndexArgs, hx::NoShared)
