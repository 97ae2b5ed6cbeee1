// Counts each line's candidates, applies its prescale and its postscale, and says which events have objects to gather.
//
// Launch: one block per event, any block size.
// Reads:  every line's decisions and their offsets: one word for each object and 32 lines.
// Writes: each line's number of candidates, which is 0 in a marked event and where either scale drops the event;
//         and whether any line has an object among its candidates.
#include "hadrix/decisions.cuh"

namespace hx::selections {

struct CountShared {
  u32 candidates[MAX_LINES];
};

// The finaliser of SplitMix64.
HX_DEVICE u64 mix(u64 x) {
  x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9ull;
  x = (x ^ x >> 27) * 0x94D049BB133111EBull;
  return x ^ x >> 31;
}

HX_DEVICE bool passes_scales(const LineOutput& line, u32 run, u64 event) {
  const auto draw = [&](u64 seed) { return mix(mix(seed ^ run) ^ event) >> 1; };
  return draw(line.name_hash) < line.prescale && draw(~line.name_hash) < line.postscale;
}

template <class Block>
HX_DEVICE void count(Block block, const CountArgs& args, CountShared& shared) {
  const u32 event = block.index(), line_count = u32(args.line_count);
  for (u32 line = block.thread(); line < line_count; line += block.size()) shared.candidates[line] = 0;
  // A flagged batch is void.
  const bool skip = block.any(block.load(args.batch.flags) != 0 || args.batch.status[event] != 0);

  HX_SHORT_LOOP
  for (u32 first = 0; first < line_count && !skip; first = end_of_word(args.lines, first)) {
    const LineOutput& output = args.lines[first];
    const Span rows = output.offsets == nullptr ? Span{event, 1} : output.offsets[event];
    const u32* const decisions = output.decisions + rows.begin;
    for (u32 i = block.thread(); i < rows.count; i += block.size()) {
      HX_SHORT_LOOP
      for (u32 line = first, bits = decisions[i] >> first % 32; bits != 0; ++line, bits >>= 1) {
        if (bits & 1) block.add(&shared.candidates[line], 1);
      }
    }
  }
  block.sync();

  bool has_objects = false;
  for (u32 line = block.thread(); line < line_count; line += block.size()) {
    const bool fires =
        shared.candidates[line] != 0 && passes_scales(args.lines[line], args.runs[event], args.event_numbers[event]);
    args.candidates[u64(event) * line_count + line] = fires ? shared.candidates[line] : 0;
    has_objects |= fires && args.lines[line].container != nullptr;
  }
  has_objects = block.any(has_objects);
  if (block.thread() == 0) args.has_objects[event] = has_objects;
}

}  // namespace hx::selections

HX_KERNEL(count_candidates, hx::selections::count, hx::CountArgs, hx::selections::CountShared)
