// Fits a straight line to each VELO track, and writes the tracks as columns.
//
// Launch: one block per event, any block size.
// Reads:  the hits (mm) and the lists that the track search made of them.
// Writes: a row for each track, in the order of the hits that name them, and its IDs in ascending z.
// A marked event has no tracks. One whose tracks have more than VELO_LINKS_PER_HIT hits for each cluster is marked.
#include "hadrix/batch.cuh"
#include "hadrix/math.cuh"
#include "hadrix/ranks.cuh"
#include "hadrix/velo/hits.cuh"

namespace hx::velo {

// One over the variance of a position within a pixel of 0.055 mm.
constexpr float HIT_WEIGHT = 12.0f / (0.055f * 0.055f);
// A line flatter than this counts as parallel to the beam, and has no point closest to it.
constexpr float MIN_SLOPE2 = 1e-12f;

constexpr u32 SEED_HITS = 3;

struct FitShared {
  // The hits of the tracks of all but the busiest events.
  static constexpr u32 HITS = 8192;
  union {
    Ranks<VELO_MAX_HITS + 1> names;
    u16 hits[HITS + 2];
  };
  u32 ids;
};

// Fits some tracks and fills their rows. Their hits go to `list`, from `place` on.
HX_DEVICE void fit_track(const VeloFitArgs& args, Span hit_rows, const Lanes<VeloFound>& track, Rows row, u16* list,
                         Wholes place) {
  const VeloTrackColumns& out = args.out;
  const Part<VeloHit> points(args.hits.points, hit_rows.begin);
  const Part<VeloLink> links(args.links, VELO_LINKS_PER_HIT * hit_rows.begin);

  // The sums are of the distances from the seed's line, so that single precision loses nothing to the track's length.
  const Point origin = load(points, track.name), first = load(points, high_part(track.seed));
  const Reals inverse = 1.0f / (first.z - origin.z);
  const Reals seed_tx = (first.x - origin.x) * inverse, seed_ty = (first.y - origin.y) * inverse;
  Wholes count = 0u;
  Reals sum_x = 0.0f, sum_y = 0.0f, sum_z = 0.0f, sum_xz = 0.0f, sum_yz = 0.0f, sum_zz = 0.0f, sum_squares = 0.0f;
  // A lane that has no hit gets the origin, which adds nothing.
  const auto add = [&](const Point& point) {
    const Reals z = point.z - origin.z, x = point.x - origin.x - seed_tx * z, y = point.y - origin.y - seed_ty * z;
    sum_x += x;
    sum_y += y;
    sum_z += z;
    sum_xz += x * z;
    sum_yz += y * z;
    sum_zz += z * z;
    sum_squares += x * x + y * y;
  };
  for_each_hit(links, track, [&](Truths has_one, Wholes hit) {
    store_if(present(row) && has_one, list, place + count, hit);
    count += one_if(has_one);
  });
  // Several hits are on their way from memory at once.
  constexpr u32 AT_ONCE = LANES == 1 ? 4 : 1;
  const Wholes end = select(present(row), place + count, 0u);
  set_if(!present(row), place, 0u);
  HX_SHORT_LOOP
  for (Wholes at = place; any(at < end); at += AT_ONCE) {
    Point next[AT_ONCE];
    HX_UNROLL
    for (u32 i = 0; i < AT_ONCE; ++i) {
      next[i] = load(points, select(at + i < end, load(list, select(at + i < end, at + i, place)), track.name));
    }
    HX_UNROLL
    for (u32 i = 0; i < AT_ONCE; ++i) add(next[i]);
  }
  const Reals weight = 1.0f / to_real(count), mean_x = sum_x * weight, mean_y = sum_y * weight, mean_z = sum_z * weight;
  const Reals per_spread = 1.0f / (sum_zz - sum_z * mean_z), with_x = sum_xz - sum_x * mean_z,
              with_y = sum_yz - sum_y * mean_z;
  const Reals tx = seed_tx + with_x * per_spread, ty = seed_ty + with_y * per_spread;
  const Reals fitted = sum_x * mean_x + sum_y * mean_y + (with_x * with_x + with_y * with_y) * per_spread;

  // From the hits' centre, step along the line to where it is closest to the beam.
  const float beam_x = args.constants->beam_x, beam_y = args.constants->beam_y;
  const Reals centre_x = origin.x + (seed_tx * mean_z + mean_x) - beam_x;
  const Reals centre_y = origin.y + (seed_ty * mean_z + mean_y) - beam_y;
  const Reals slope2 = tx * tx + ty * ty;
  const Reals step = select(slope2 < MIN_SLOPE2, 0.0f, -(centre_x * tx + centre_y * ty) / slope2);
  const Reals x = centre_x + tx * step, y = centre_y + ty * step;
  const Reals sense = select(step > 0.0f, -1.0f, 1.0f);
  const Reals slope = root(greater(slope2, MIN_SLOPE2));

  store(out.n_hits, row, count);
  store(out.x, row, x + beam_x);
  store(out.y, row, y + beam_y);
  store(out.z, row, origin.z + mean_z + step);
  store(out.tx, row, tx);
  store(out.ty, row, ty);
  store(out.beam_distance, row, root(x * x + y * y));
  store(out.eta, row, sense * portable_log((1.0f + root(1.0f + slope2)) / slope));
  store(out.phi, row, portable_atan2(sense * ty, sense * tx));
  store(out.chi2, row, greater(0.0f, sum_squares - fitted) * HIT_WEIGHT);
  store(out.ndof, row, 2 * count - 4);
  store(out.backward, row, one_if(step > 0.0f));
}

template <class Block>
HX_DEVICE void fit_tracks(Block block, const VeloFitArgs& args, FitShared& shared) {
  const u32 event = block.index();
  const VeloTrackColumns& out = args.out;
  if (block.thread() == 0) {
    out.rows[event] = {0, 0};
    out.counts[event] = 0;
  }
  if (is_marked(block, args.batch)) return;

  const Span hit_rows = args.hits.rows[event];
  const Part<const VeloFound> found(args.found, hit_rows.begin);
  const u32 count = hit_rows.count == 0 ? 0 : args.found_counts[event];
  if (block.thread() == 0) shared.ids = 0;
  shared.names.clear(block, hit_rows.count);
  const auto size_of = [](const Lanes<VeloFound>& track) { return SEED_HITS + Tail{track.tail}.count(); };
  for_rows(block, 0, count, [&](Rows i) {
    shared.names.add_if(block, present(i), load(found, i).name);
    block.add(&shared.ids, sum_of(select(present(i), size_of(load(found, i)), 0u)));
  });
  const u32 ids = shared.ids;
  if (ids > VELO_LINKS_PER_HIT * hit_rows.count) return mark(block, args.batch, FAULT_TOO_DENSE);
  shared.names.count(block, hit_rows.count);
  const Part<u32> order(args.order, hit_rows.begin);
  visit_rows(block, 0, count, [&](Rows i) { store_if(present(i), order, shared.names.below(load(found, i).name), i); });
  const u32 first_id = take_rows(block, args.batch, args.id_pool, ids);
  const u32 first = take_rows(block, args.batch, args.track_pool, count);
  if (first == NONE || first_id == NONE) return;

  // A GPU stores consecutive IDs far more cheaply than each track's own.
  u16* const list = ids <= FitShared::HITS ? shared.hits : out.hits + first_id;
  const auto track_at = [&](Rows i) { return load(found, load(order, i)); };
  sum_up(
      block, count, [&](Rows i) { return size_of(track_at(i)); },
      [&](Rows i, Wholes before) {
        store(out.first_id, shifted(i, first), first_id + before);
        fit_track(args, hit_rows, track_at(i), shifted(i, first), list, before);
      });
  visit_rows(block, 0, ids, [&](Rows i) {
    const Wholes hit = load(list, i);
    store(out.hits, shifted(i, first_id), hit);
    store(out.ids, shifted(i, first_id), load(Part<VeloHit>(args.hits.points, hit_rows.begin), hit).id);
  });
  if (block.thread() == 0) {
    out.rows[event] = {first, count};
    out.counts[event] = count;
  }
}

}  // namespace hx::velo

HX_KERNEL(velo_fit_tracks, hx::velo::fit_tracks, hx::VeloFitArgs, hx::velo::FitShared)
