// The part of a track's record that its search fills.
#pragma once
#include "hadrix/tracks/table.cuh"
#include "hadrix/tracks/ut_filter.cuh"

namespace hx::tracks {

// A track of the event's VELO track `velo_track` and of these UT hits, whose IDs it writes to `ids`.
HX_DEVICE Track start_track(const Upstream& upstream, u32 event, u32 velo_track, const u16* ut_hits, u32* ids) {
  const u32 row = upstream.tracks.rows[event].begin + velo_track;
  Track track{};
  track.velo_track = velo_track;
  track.first_velo_id = upstream.tracks.first_id[row];
  track.n_velo_hits = upstream.tracks.n_hits[row];
  HX_SHORT_LOOP
  for (u32 layer = 0; layer < UT_LAYERS; ++layer) {
    if (ut_hits[layer] != NO_HIT) ids[track.n_ut_hits++] = UtHits(upstream, event).id(ut_hits[layer]);
  }
  return track;
}

}  // namespace hx::tracks
