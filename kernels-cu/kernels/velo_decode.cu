// Turns VELO banks into hits, sorted for the track search.
//
// Launch: one block per event, any block size.
// Reads:  super-pixel or Retina cluster banks, in either layout.
// Writes: hits (mm) by layer, then bin of azimuth, then place in the banks; and the table of where each bin starts.
// An event with a corrupt bank, or beyond MAX_WORDS, VELO_MAX_HITS or VELO_MAX_BIN_HITS, is marked and has no
// hits.
#include "hadrix/bins.cuh"
#include "hadrix/velo/azimuth.cuh"
#include "hadrix/velo/clusters.cuh"
#include "hadrix/velo/hits.cuh"

namespace hx::velo {

constexpr float ROW_PITCH = 0.055f;
constexpr u32 BINS = VELO_LAYERS * VELO_PHI_BINS;

struct DecodeShared {
  BankTable banks;
  ClusterShared clusters;
  Bins<BINS> bins;
};

// A cluster's centre: a pixel, and the fractions of the way to the next column and row.
struct Centre {
  Wholes sensor, column, row;
  Reals column_fraction, row_fraction;
  Wholes id_flags;
};

HX_DEVICE Point make_hit(const VeloConstants& constants, const Centre& centre) {
  const Lanes<VeloColumn> column = load(constants.columns, centre.column);
  const Reals u = column.u + centre.column_fraction * column.pitch;
  const Reals v = (to_real(centre.row) + centre.row_fraction + 0.5f) * ROW_PITCH;
  const Lanes<VeloSensor> sensor = load(constants.sensors, centre.sensor);
  const auto global = [&](u32 axis) { return sensor.u_axis[axis] * u + sensor.v_axis[axis] * v + sensor.origin[axis]; };
  const Wholes channel = centre.sensor << VELO_ID_SENSOR_SHIFT | centre.column << VELO_ID_COLUMN_SHIFT | centre.row;
  return {global(0), global(1), global(2), constants.id_prefix | centre.id_flags | channel};
}

// Collective: stores `count` hits, whose centres are centre_of(rows).
template <class Block, class CentreOf>
HX_DEVICE void store_hits(Block block, const VeloDecodeArgs& args, DecodeShared& shared, u32 count,
                          CentreOf centre_of) {
  if (count > VELO_MAX_HITS) return mark(block, args.input.batch, FAULT_TOO_MANY_HITS);
  const u32 first = take_rows(block, args.input.batch, args.hit_pool, count);
  if (first == NONE) return;
  const Part<VeloHit> unsorted(args.unsorted, first), points(args.out.points, first);
  const Part<u32> keys(args.keys, first);
  const VeloConstants& constants = *args.constants;

  // A hit's key is its bin, above the number of hits that came there before it.
  bool too_dense = false;
  visit_rows(block, 0, count, [&](Rows i) {
    const Centre centre = centre_of(i);
    const Point hit = make_hit(constants, centre);
    const Wholes bin = bin_of_hit(constants, layer_of_sensor(centre.sensor), hit);
    const Wholes place = shared.bins.add_if(block, present(i), bin);
    too_dense |= any(present(i) && place >= VELO_MAX_BIN_HITS);
    Shelf<Point>(&unsorted[0], count).put_if(present(i), first_of(i), hit);
    store(keys, i, packed(bin, place));
  });
  if (block.any(too_dense)) return mark(block, args.input.batch, FAULT_TOO_DENSE);
  shared.bins.scan(block);
  shared.bins.write(block, &bin_starts_of(args.out, block.index())[0]);

  // Only a lone thread has met each bin's hits in order.
  const auto row_of = [&](Wholes key) { return shared.bins.start(high_part(key)) + low_part(key); };
  u32* const binned = count <= ClusterShared::ROOM ? shared.clusters.links : args.binned + first;
  if (!Block::ONE_THREAD) for_rows(block, 0, count, [&](Rows i) { store_if(true, binned, row_of(load(keys, i)), i); });
  visit_rows(block, 0, count, [&](Rows i) {
    const Wholes key = load(keys, i);
    const Point hit = Shelf<Point>(&unsorted[0], count)[i];
    Wholes row = row_of(Block::ONE_THREAD ? key : key & ~0xFFFFu);
    const Wholes end = shared.bins.start(high_part(key) + 1);
    HX_SHORT_LOOP
    for (Wholes j = row; !Block::ONE_THREAD && any(j < end); j += 1) row += one_if(load(binned, j) < i);
    store_if(present(i), points, row, hit);
  });
  if (block.thread() == 0) {
    args.out.rows[block.index()] = {first, count};
    args.out.counts[block.index()] = count;
  }
}

// The whole part and the fraction of sum / count, given about one over the count.
HX_DEVICE void divide(Wholes sum, Wholes count, Reals inverse, Wholes& whole, Reals& fraction) {
  // This is the whole part, or one less.
  whole = truncate(to_real(sum) * inverse * 0.999999f);
  whole += one_if(sum - whole * count >= count);
  fraction = to_real(sum - whole * count) * inverse;
}

template <class Block>
HX_DEVICE void decode_super_pixels(Block block, const VeloDecodeArgs& args, DecodeShared& shared, Span rows) {
  load_words<SuperPixel>(block, args.input, shared.banks, {args.words, 2 * rows.begin});
  if (is_marked(block, args.input.batch)) return;
  Clusters<Block> clusters(block, args, rows, shared.clusters);
  store_hits(block, args, shared, clusters.find(), [&](Rows i) {
    Centre centre{};
    const PixelSums sums = clusters.sums_of(i, centre.sensor);
    const Reals inverse = 1.0f / to_real(sums.count);
    divide(sums.columns, sums.count, inverse, centre.column, centre.column_fraction);
    divide(sums.rows, sums.count, inverse, centre.row, centre.row_fraction);
    return centre;
  });
}

template <class Block>
HX_DEVICE void decode_retina(Block block, const VeloDecodeArgs& args, DecodeShared& shared, Span rows) {
  const Part<u32> words(args.words, 2 * rows.begin), clusters(args.pieces, 2 * rows.begin);
  load_words<RetinaCluster>(block, args.input, shared.banks, words);
  if (is_marked(block, args.input.batch)) return;
  const u32 count = rank_where(
      block, 0, rows.count - VELO_WORD_MARGIN, [&](Rows i) { return load(words, i) != RetinaCluster::EMPTY; },
      [&](Rows i, Truths kept, u32 before) { Shelf<Wholes>(&clusters[0], 0).put_if(kept, before, load(words, i)); });
  const bool fractions_in_id = args.input.raw.version >= RetinaCluster::FIRST_QUARTERS_VERSION;
  store_hits(block, args, shared, count, [&](Rows i) {
    const RetinaCluster cluster{load(clusters, i)};
    const Wholes across = cluster.column_eighths(), along = cluster.row_eighths();
    const Wholes flags =
        select(across != 0u, VELO_ID_COLUMN_FRACTION, 0u) | select(along != 0u, VELO_ID_ROW_FRACTION, 0u);
    return Centre{cluster.sensor(),         cluster.column(),        cluster.row(),
                  to_real(across) * 0.125f, to_real(along) * 0.125f, select(fractions_in_id, flags, 0u)};
  });
}

template <class Block>
HX_DEVICE void decode(Block block, const VeloDecodeArgs& args, DecodeShared& shared) {
  if (block.thread() == 0) {
    args.out.rows[block.index()] = {0, 0};
    args.out.counts[block.index()] = 0;
  }
  shared.bins.clear(block);
  list_banks(block, args.input, shared.banks);
  if (is_marked(block, args.input.batch)) return;

  const u32 count = scan_in_place(block, shared.banks.starts, VELO_SENSORS + 1);
  if (count > MAX_WORDS) return mark(block, args.input.batch, FAULT_TOO_MUCH_DATA);
  const Span rows{take_rows(block, args.input.batch, args.word_pool, count + VELO_WORD_MARGIN),
                  count + VELO_WORD_MARGIN};
  if (rows.begin == NONE) return;
  if (args.input.bank_type == BANK_VP_RETINA_CLUSTER) {
    decode_retina(block, args, shared, rows);
  } else {
    decode_super_pixels(block, args, shared, rows);
  }
}

}  // namespace hx::velo

HX_KERNEL(velo_decode, hx::velo::decode, hx::VeloDecodeArgs, hx::velo::DecodeShared)
