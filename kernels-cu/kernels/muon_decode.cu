// Turns muon banks into hits: the crossings of strips, and the channels that cross nothing.
//
// Each group of channels has a word with a bit for each that fired. That needs no sorting: the word says how many hits
// the group has, and which they are.
//
// Launch: one block per event, any block size.
// Reads:  banks of version 2 or 3, in either layout.
// Writes: hits (mm) by group, and so by station; and where each station's start.
// An event with a corrupt bank is marked and has no hits. Every channel at once is within capacity.
#include "hadrix/muon/banks.cuh"

namespace hx::muon {

struct DecodeShared {
  Banks banks;
  u32 fired[MUON_MAX_GROUPS];
  u32 starts[MUON_MAX_GROUPS + 1];
};

HX_DEVICE u32 bits_below(u32 place) { return u32((1ull << place) - 1); }

HX_DEVICE u32 nth_bit(u32 bits, u32 n) {
  HX_SHORT_LOOP
  for (; n > 0; --n) bits &= bits - 1;
  return lowest_bit(bits);
}

// How many of a group's X and Y strips fired.
struct Strips {
  u32 x, y;

  HX_DEVICE Strips(MuonGroup group, u32 fired)
      : x(count_bits(fired & bits_below(group.x_strips))), y(count_bits(fired) - x) {}
  HX_DEVICE bool cross() const { return x != 0 && y != 0; }
  HX_DEVICE u32 hits() const { return cross() ? x * y : x + y; }
};

// Writes hit k of a group, given the times of the channels that fired.
HX_DEVICE void write_hit(const MuonDecodeArgs& args, MuonGroup group, u32 fired, const u8* times, u32 k, u32 row) {
  const Strips strips(group, fired);
  const u32 first = strips.cross() ? k / strips.y : k;
  u32 tile = nth_bit(fired, first), detail = group.region | u32(times[first]) << MUON_TIME_SHIFT;
  if (strips.cross()) {
    const u32 y = k - first * strips.y;
    tile = group.x_strips + group.y_strips * (1 + tile) + nth_bit(fired >> group.x_strips, y);
    detail |= u32(times[strips.x + y]) << MUON_Y_TIME_SHIFT;
  } else {
    detail |= MUON_UNCROSSED;
  }
  const MuonTileConstants place = args.constants->tiles[group.first_tile + tile];
  const MuonHitArrays& out = args.out;
  out.x[row] = place.x;
  out.y[row] = place.y;
  out.z[row] = place.z;
  out.dx[row] = place.dx;
  out.dy[row] = place.dy;
  out.id[row] = place.id;
  out.detail[row] = detail;
}

// Collective: returns the rows of the hits. They begin at NONE if the event is marked or the batch is full.
template <class Block>
HX_DEVICE Span find_hits(Block block, const MuonDecodeArgs& args, DecodeShared& shared) {
  const MuonConstants& constants = *args.constants;
  const Batch& batch = args.input.batch;
  const u32 groups = constants.station_groups[MUON_STATIONS];
  for (u32 i = block.thread(); i < groups; i += block.size()) shared.fired[i] = 0;
  list_banks(block, args.input, constants, shared.banks);
  if (is_marked(block, batch)) return {NONE, 0};
  for_each_digit(block, args.input, constants, shared.banks, [&](u32 board, u32 channel, u32) {
    const u32 bit = 1u << channel % 32;
    if (block.set_bits(&shared.fired[channel / 32], bit) & bit) {
      mark(block, batch, FAULT_OF_MUON + FAULT_CHANNEL, shared.banks.boards.source_ids[board]);
    }
  });
  for (u32 i = block.thread(); i <= groups; i += block.size()) {
    shared.starts[i] = i == groups || shared.fired[i] == 0 ? 0 : Strips(constants.groups[i], shared.fired[i]).hits();
  }
  if (is_marked(block, batch)) return {NONE, 0};
  const u32 count = scan_in_place(block, shared.starts, groups + 1);
  const u32 first = take_rows(block, batch, args.hit_pool, count);
  if (first == NONE) return {NONE, 0};

  // A group has at most twice as many channels that fired as it has hits.
  const auto times_of = [&](u32 group) { return args.times + 2 * u64(first + shared.starts[group]); };
  for_each_digit(block, args.input, constants, shared.banks, [&](u32, u32 channel, u32 time) {
    times_of(channel / 32)[count_bits(shared.fired[channel / 32] & bits_below(channel % 32))] = u8(time);
  });
  for_each_in_segments(block, shared.starts, groups, [&](u32 group, u32 i) {
    write_hit(args, constants.groups[group], shared.fired[group], times_of(group), i - shared.starts[group], first + i);
  });
  return {first, count};
}

template <class Block>
HX_DEVICE void decode(Block block, const MuonDecodeArgs& args, DecodeShared& shared) {
  const Span hits = find_hits(block, args, shared);
  const bool has_rows = hits.begin != NONE;
  u32* const station_starts = args.out.station_starts + u64(block.index()) * MUON_STATION_TABLE;
  for (u32 i = block.thread(); i < MUON_STATION_TABLE; i += block.size()) {
    station_starts[i] = has_rows ? shared.starts[args.constants->station_groups[i]] : 0;
  }
  if (block.thread() == 0) {
    args.out.rows[block.index()] = has_rows ? hits : Span{0, 0};
    args.out.counts[block.index()] = hits.count;
  }
}

}  // namespace hx::muon

HX_KERNEL(muon_decode, hx::muon::decode, hx::MuonDecodeArgs, hx::muon::DecodeShared)
