// The part of a track's record that its search fills.
#pragma once
#include "hadrix/tracks/table.cuh"
#include "hadrix/tracks/ut_hits.cuh"

namespace hx::tracks {

// The track in `row` of a table, made of the event's VELO track `velo_track` and of these UT hits, whose IDs it writes.
HX_DEVICE Lanes<Track> start_track(const Upstream& upstream, u32 event, Wholes velo_track, HitList<UT_LAYERS> ut_hits,
                                   const TrackTable& table, Rows row) {
  const Wholes velo_row = upstream.tracks.rows[event].begin + velo_track;
  Lanes<Track> track{};
  track.velo_track = velo_track;
  track.first_velo_id = load(upstream.tracks.first_id, velo_row);
  track.n_velo_hits = load(upstream.tracks.n_hits, velo_row);
  HX_SHORT_LOOP
  for (u32 layer = 0; layer < UT_LAYERS; ++layer) {
    const Truths has_one = present(row) && ut_hits[layer] != NO_HIT;
    if (!any(has_one)) continue;
    add_id_if(has_one, table, row, track.n_ut_hits, UtHits(upstream, event).id(select(has_one, ut_hits[layer], 0u)));
  }
  return track;
}

}  // namespace hx::tracks
