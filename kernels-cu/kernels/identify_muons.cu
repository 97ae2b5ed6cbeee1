// LHCb's isMuon: whether the stations that a track's momentum reaches have hits around its straight continuation.
//
// That rule needs all four stations above 10 GeV, and so loses a muon whenever one misses it. Here three do as well, if
// their hits are close to the track.
//
// Launch: one block per event, any block size.
// Reads:  each long track's momentum and its line behind the SciFi, and the muon hits (mm, MeV).
// Writes: is_muon, and for a muon the ID of the nearest hit in each station that has one.
#include "hadrix/tracks/magnet.cuh"
#include "hadrix/tracks/table.cuh"

namespace hx::tracks {

constexpr u32 MUON_TRACKS_AT_ONCE = 64;
constexpr float LEAST_MUON_P = 3e3f, THREE_STATIONS_P = 6e3f, FOUR_STATIONS_P = 10e3f;
// The greatest sum of three hits' squared distances. One in twelve sets of unrelated hits in the windows is as close.
constexpr float CLOSE = 1.0f;

// A station's hit, and the square of its distance from the track in units of its window.
struct MuonMatch {
  u32 row;
  float distance;
};

struct MuonShared {
  MuonMatch matches[MUON_TRACKS_AT_ONCE * MUON_STATIONS];
};

// A station's nearest hit. Its row is NONE if no window holds the track.
HX_DEVICE MuonMatch nearest_muon_hit(const MuonIdArgs& args, u32 event, const Track& track, u32 station) {
  const MuonHitArrays& hits = args.hits;
  const u32* const starts = hits.station_starts + u64(event) * MUON_STATION_TABLE;
  const u32 first = hits.rows[event].begin;
  const auto width = [&](const MuonWindow& window) {
    return window.a + window.b * portable_exp(-1e-3f * window.c * track.p);
  };
  const auto [x, y, tx, ty] = track.downstream;

  float least = 2.0f, x_width = 0.0f, y_width = 0.0f;
  u32 nearest = NONE, region = NONE;
  HX_SHORT_LOOP
  for (u32 hit = first + starts[station]; hit < first + starts[station + 1]; ++hit) {
    // A station's hits are sorted by region.
    if ((hits.detail[hit] & MUON_REGION_MASK) != region) {
      region = hits.detail[hit] & MUON_REGION_MASK;
      x_width = width(args.constants->x_windows[station * MUON_REGIONS + region]);
      y_width = width(args.constants->y_windows[station * MUON_REGIONS + region]);
    }
    const float dz = hits.z[hit] - DOWNSTREAM_Z, dx = hits.x[hit] - (x + tx * dz), dy = hits.y[hit] - (y + ty * dz);
    const float x_reach = hits.dx[hit] * x_width, y_reach = hits.dy[hit] * y_width;
    if (!(fabsf(dx) < x_reach && fabsf(dy) < y_reach)) continue;
    const float distance = square(dx / x_reach) + square(dy / y_reach);
    if (distance < least) least = distance, nearest = hit;
  }
  return {nearest, least};
}

// Bit k of `stations` is set if station k has a hit.
HX_DEVICE bool is_muon(float p, u32 stations, float distances) {
  if (p >= FOUR_STATIONS_P) return stations == 15 || (count_bits(stations) == 3 && distances < CLOSE);
  return (stations & 3) == 3 && (p < THREE_STATIONS_P || stations > 3);
}

template <class Block>
HX_DEVICE void identify(Block block, const MuonIdArgs& args, MuonShared& shared) {
  const Table& table = args.tracks.table;
  const Span rows = table.rows[block.index()];
  if (rows.count == 0 || args.hits.counts[block.index()] == 0) return;
  const auto match_of = [&](u32 place, u32 station) { return shared.matches[station * MUON_TRACKS_AT_ONCE + place]; };
  for (u32 first = rows.begin; first < rows.begin + rows.count; first += MUON_TRACKS_AT_ONCE) {
    const u32 count = lesser(rows.begin + rows.count - first, MUON_TRACKS_AT_ONCE);
    // Station by station, so that a warp reads the same hits. One thread can skip the rest after too many misses.
    for_each(block, 0, MUON_STATIONS * MUON_TRACKS_AT_ONCE, [&](u32 i) {
      const u32 station = i / MUON_TRACKS_AT_ONCE, place = i % MUON_TRACKS_AT_ONCE;
      if (place >= count) return;
      const Track track = load_row<Track>(table, first + place);
      bool is_ruled_out = track.p < LEAST_MUON_P;
      if constexpr (Block::ONE_THREAD) {
        u32 misses = 0;
        for (u32 earlier = 0; earlier < station; ++earlier) misses += match_of(place, earlier).row == NONE;
        is_ruled_out |= misses > u32(track.p >= FOUR_STATIONS_P || station == MUON_STATIONS - 1);
      }
      shared.matches[i] = is_ruled_out ? MuonMatch{NONE, 0.0f} : nearest_muon_hit(args, block.index(), track, station);
    });
    for_each(block, 0, count, [&](u32 place) {
      const u32 row = first + place;
      const Track track = load_row<Track>(table, row);
      const auto hit_in = [&](u32 station) { return match_of(place, station).row; };
      u32 stations = 0, found = 0;
      float distances = 0.0f;
      for (u32 station = 0; station < MUON_STATIONS; ++station) {
        if (hit_in(station) != NONE) stations |= 1u << station, distances += match_of(place, station).distance;
      }
      if (!is_muon(track.p, stations, distances)) return;
      u32* const ids = more_ids_of(args.tracks, row) + track.n_ut_hits + track.n_scifi_hits;
      for (u32 station = 0; station < MUON_STATIONS; ++station) {
        if (hit_in(station) != NONE) ids[found++] = args.hits.id[hit_in(station)];
      }
      word_at(table, HX_OFFSET_OF(Track, is_muon), row) = 1;
      word_at(table, HX_OFFSET_OF(Track, n_muon_hits), row) = found;
    });
  }
}

}  // namespace hx::tracks

HX_KERNEL(identify_muons, hx::tracks::identify, hx::MuonIdArgs, hx::tracks::MuonShared)
