// Fits a straight line to each VELO track, and writes the tracks as columns.
//
// Launch: one block per event, any block size.
// Reads:  the hits (mm) and the lists that the track search made of them.
// Writes: a row for each track, in the order of the hits that name them, and its IDs in ascending z.
// A marked event has no tracks.
#include "hadrix/batch.cuh"
#include "hadrix/math.cuh"
#include "hadrix/velo/hits.cuh"

namespace hx::velo {

// One over the variance of a position within a pixel of 0.055 mm.
constexpr float HIT_WEIGHT = 12.0f / (0.055f * 0.055f);
// A line flatter than this counts as parallel to the beam, and has no point closest to it.
constexpr float MIN_SLOPE2 = 1e-12f;

// Fits the track whose list starts at `head`, and fills its row.
HX_DEVICE void fit_track(const VeloFitArgs& args, Hits hits, const VeloLink* links, u32 head, u32 row) {
  const VeloTrackColumns& out = args.out;
  // Sums are taken about the first hit, so that single precision loses nothing to the distance from the origin.
  const VeloHit origin = hits[links[head].hit];
  u32* const ids = out.ids + out.first_id[row];
  u16* const list = out.hits + out.first_id[row];
  u32 count = 0;
  float sum_x = 0, sum_y = 0, sum_z = 0, sum_xz = 0, sum_yz = 0, sum_zz = 0;
  HX_SHORT_LOOP
  for (VeloLink link{0, head}; link.next != NONE;) {
    link = links[link.next];
    const VeloHit hit = hits[link.hit];
    const float x = hit.x - origin.x, y = hit.y - origin.y, z = hit.z - origin.z;
    sum_x += x;
    sum_y += y;
    sum_z += z;
    sum_xz += x * z;
    sum_yz += y * z;
    sum_zz += z * z;
    list[count] = u16(link.hit);
    ids[count++] = hit.id;
  }
  const float mean_x = sum_x / float(count), mean_y = sum_y / float(count), mean_z = sum_z / float(count);
  const float spread = sum_zz - sum_z * mean_z;
  const float tx = (sum_xz - sum_x * mean_z) / spread, ty = (sum_yz - sum_y * mean_z) / spread;

  float residuals2 = 0;
  HX_SHORT_LOOP
  for (VeloLink link{0, head}; link.next != NONE;) {
    link = links[link.next];
    const u32 hit = link.hit;
    const float dz = hits.z[hit] - origin.z - mean_z;
    residuals2 += square(hits.x[hit] - origin.x - mean_x - tx * dz) + square(hits.y[hit] - origin.y - mean_y - ty * dz);
  }

  // From the hits' centre, step along the line to where it is closest to the beam.
  const float beam_x = args.constants->beam_x, beam_y = args.constants->beam_y;
  const float centre_x = origin.x + mean_x - beam_x, centre_y = origin.y + mean_y - beam_y;
  const float slope2 = tx * tx + ty * ty;
  const float step = slope2 < MIN_SLOPE2 ? 0.0f : -(centre_x * tx + centre_y * ty) / slope2;
  const float x = centre_x + tx * step, y = centre_y + ty * step;
  const float sense = step > 0.0f ? -1.0f : 1.0f;
  const float slope = sqrtf(greater(slope2, MIN_SLOPE2));

  out.x[row] = x + beam_x;
  out.y[row] = y + beam_y;
  out.z[row] = origin.z + mean_z + step;
  out.tx[row] = tx;
  out.ty[row] = ty;
  out.beam_distance[row] = sqrtf(x * x + y * y);
  out.eta[row] = sense * portable_log((1.0f + sqrtf(1.0f + slope2)) / slope);
  out.phi[row] = portable_atan2(sense * ty, sense * tx);
  out.chi2[row] = residuals2 * HIT_WEIGHT;
  out.ndof[row] = 2 * count - 4;
  out.backward[row] = sense < 0.0f;
}

template <class Block>
HX_DEVICE void fit_tracks(Block block, const VeloFitArgs& args, NoShared&) {
  const u32 event = block.index();
  const VeloTrackColumns& out = args.out;
  if (block.thread() == 0) {
    out.rows[event] = {0, 0};
    out.counts[event] = 0;
  }
  if (args.batch.status[event] != 0) return;

  const Span hit_rows = args.hits.rows[event];
  const VeloFound* const found = args.found + hit_rows.begin;
  u32* const names = args.names + hit_rows.begin;
  const u32 count = list_where(block, hit_rows.count, [&](u32 hit) { return found[hit].hit_count != 0; }, names);
  u32 own_ids = 0;
  for (u32 track = block.thread(); track < count; track += block.size()) own_ids += found[names[track]].hit_count;
  const u32 first_id = take_rows(block, args.batch, args.id_pool, sum(block, own_ids));
  const u32 first = take_rows(block, args.batch, args.track_pool, count);
  if (first == NONE || first_id == NONE) return;

  const Hits hits(args.hits.columns, hit_rows.begin);
  const VeloLink* const links = args.links + VELO_LINKS_PER_HIT * u64(hit_rows.begin);
  compact(
      block, count, [&](u32 track) { return found[names[track]].hit_count; },
      [&](u32 track, u32 ids_before) {
        const VeloFound list = found[names[track]];
        out.first_id[first + track] = first_id + ids_before;
        out.n_hits[first + track] = list.hit_count;
        fit_track(args, hits, links, list.link, first + track);
      });
  if (block.thread() == 0) {
    out.rows[event] = {first, count};
    out.counts[event] = count;
  }
}

}  // namespace hx::velo

HX_KERNEL(velo_fit_tracks, hx::velo::fit_tracks, hx::VeloFitArgs, hx::NoShared)
