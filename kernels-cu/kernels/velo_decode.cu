// Turns VELO banks into hits, sorted for the track search.
//
// Launch: one block per event, any block size.
// Reads:  super-pixel or Retina cluster banks, in either layout.
// Writes: hits (mm) by layer, then bin of azimuth, then place in the banks; and the table of where each bin starts.
// An event with a corrupt bank, or beyond MAX_WORDS, VELO_MAX_HITS or VELO_MAX_BIN_HITS, is marked and has no
// hits.
#include "hadrix/velo/azimuth.cuh"
#include "hadrix/velo/clusters.cuh"
#include "hadrix/velo/hits.cuh"

namespace hx::velo {

constexpr float ROW_PITCH = 0.055f;
constexpr u32 BINS = VELO_LAYERS * VELO_PHI_BINS;
// A hit's key is its bin, above the number of its first piece or word.
constexpr u32 BIN_SHIFT = 18;
static_assert(2 * MAX_WORDS <= 1u << BIN_SHIFT && BINS <= 1u << (32 - BIN_SHIFT), "a key must fit 32 bits");

struct DecodeShared {
  BankTable banks;
  ClusterCounters clusters;
  u32 bins[BINS + 1];
  u32 hits_written;
};

// A cluster's centre: a pixel, and the fractions of the way to the next column and row.
struct Centre {
  u32 sensor, column, row;
  float column_fraction, row_fraction;
};

HX_DEVICE VeloHit make_hit(const VeloConstants& constants, const Centre& centre, u32 id_flags) {
  const float u = constants.column_u[centre.column] + centre.column_fraction * constants.column_pitch[centre.column];
  const float v = (float(centre.row) + centre.row_fraction + 0.5f) * ROW_PITCH;
  const VeloSensor& sensor = constants.sensors[centre.sensor];
  const auto global = [&](u32 axis) { return sensor.u_axis[axis] * u + sensor.v_axis[axis] * v + sensor.origin[axis]; };
  const u32 channel = centre.sensor << VELO_ID_SENSOR_SHIFT | centre.column << VELO_ID_COLUMN_SHIFT | centre.row;
  return {global(0), global(1), global(2), constants.id_prefix | id_flags | channel};
}

// Collective: stores the `count` hits that produce(emit) makes, by calling emit(origin, centre, ID flags) for each.
template <class Block, class Produce>
HX_DEVICE void store_hits(Block block, const VeloDecodeArgs& args, DecodeShared& shared, u32 count, Produce produce) {
  if (count > VELO_MAX_HITS) return mark(block, args.input.batch, FAULT_TOO_MANY_HITS);
  const u32 first = take_rows(block, args.input.batch, args.hit_pool, count + VELO_HIT_PADDING);
  if (first == NONE) return;
  VeloHit* const unsorted = args.unsorted + first;
  u32* const keys = args.keys + first;
  const VeloConstants& constants = *args.constants;

  if (block.thread() == 0) shared.hits_written = 0;
  fill(block, shared.bins, BINS + 1, 0u);
  bool too_dense = false;
  produce([&](u32 origin, const Centre& centre, u32 id_flags) {
    const VeloHit hit = make_hit(constants, centre, id_flags);
    const Azimuth<float> azimuth(hit.x - constants.beam_x, hit.y - constants.beam_y);
    const u32 bin = layer_of_sensor(centre.sensor) * VELO_PHI_BINS + bin_of<VELO_PHI_BINS>(azimuth.turn);
    const u32 i = block.add(&shared.hits_written, 1);
    unsorted[i] = hit;
    keys[i] = bin << BIN_SHIFT | origin;
    too_dense |= block.add(&shared.bins[bin], 1) >= VELO_MAX_BIN_HITS;
  });
  if (block.any(too_dense)) return mark(block, args.input.batch, FAULT_TOO_DENSE);

  scan_in_place(block, shared.bins, BINS + 1);
  u16* const bin_starts = bin_starts_of(args.out, block.index());
  for (u32 bin = block.thread(); bin <= BINS; bin += block.size()) bin_starts[bin] = u16(shared.bins[bin]);
  block.sync();
  const Hits hits(args.out.columns, first);
  sort_binned(block, keys, count, BIN_SHIFT, shared.bins, args.binned_keys + first,
              [&](u32 i, u32 rank) { hits.set(rank, unsorted[i]); });
  if (block.thread() == 0) {
    args.out.rows[block.index()] = {first, count};
    args.out.counts[block.index()] = count;
  }
}

template <class Block>
HX_DEVICE void decode_super_pixels(Block block, const VeloDecodeArgs& args, DecodeShared& shared, Span rows) {
  load_words<SuperPixel>(block, args.input, shared.banks, args.words + rows.begin);
  if (is_marked(block, args.input.batch)) return;
  const Clusters<Block> clusters(block, args, rows, shared.clusters);
  store_hits(block, args, shared, clusters.find(), [&](auto emit) {
    clusters.for_each_cluster([&](u32 root, u32 sensor, const PixelSums& sums) {
      const u32 column = sums.columns() / sums.count, row = sums.rows() / sums.count;
      const float weight = 1.0f / float(sums.count);
      const float column_fraction = float(sums.columns() - column * sums.count) * weight;
      emit(root, Centre{sensor, column, row, column_fraction, float(sums.rows() - row * sums.count) * weight}, 0);
    });
  });
}

template <class Block>
HX_DEVICE void decode_retina(Block block, const VeloDecodeArgs& args, DecodeShared& shared, Span rows) {
  u32* const words = args.words + rows.begin;
  const u32 count = sum(block, load_words<RetinaCluster>(block, args.input, shared.banks, words));
  if (is_marked(block, args.input.batch)) return;
  const bool fractions_in_id = args.input.raw.version >= RetinaCluster::FIRST_QUARTERS_VERSION;
  store_hits(block, args, shared, count, [&](auto emit) {
    HX_SHORT_LOOP
    for (u32 i = block.thread(); i < rows.count; i += block.size()) {
      const RetinaCluster cluster{words[i]};
      if (cluster.bits == RetinaCluster::EMPTY) continue;
      const u32 across = cluster.column_eighths(), along = cluster.row_eighths();
      const u32 flags = (across != 0 ? VELO_ID_COLUMN_FRACTION : 0) | (along != 0 ? VELO_ID_ROW_FRACTION : 0);
      const Centre centre{cluster.sensor(), cluster.column(), cluster.row(), float(across) / 8, float(along) / 8};
      emit(i, centre, fractions_in_id ? flags : 0);
    }
  });
}

template <class Block>
HX_DEVICE void decode(Block block, const VeloDecodeArgs& args, DecodeShared& shared) {
  if (block.thread() == 0) {
    args.out.rows[block.index()] = {0, 0};
    args.out.counts[block.index()] = 0;
  }
  list_banks(block, args.input, shared.banks);
  if (is_marked(block, args.input.batch)) return;

  const u32 count = scan_in_place(block, shared.banks.starts, VELO_SENSORS + 1);
  if (count > MAX_WORDS) return mark(block, args.input.batch, FAULT_TOO_MUCH_DATA);
  const u32 first = take_rows(block, args.input.batch, args.word_pool, count);
  if (first == NONE) return;
  if (args.input.bank_type == BANK_VP_RETINA_CLUSTER) {
    decode_retina(block, args, shared, {first, count});
  } else {
    decode_super_pixels(block, args, shared, {first, count});
  }
}

}  // namespace hx::velo

HX_KERNEL(velo_decode, hx::velo::decode, hx::VeloDecodeArgs, hx::velo::DecodeShared)
