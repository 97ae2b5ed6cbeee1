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

constexpr u32 MUON_TRACKS_AT_ONCE = 256;
constexpr float LEAST_MUON_P = 3e3f, THREE_STATIONS_P = 6e3f, FOUR_STATIONS_P = 10e3f;
// The greatest sum of three hits' squared distances. One in twelve sets of unrelated hits in the windows is as close.
constexpr float CLOSE = 1.0f;

// What is known of some tracks so far.
struct MuonShared {
  // The nearest hit of each station, or NONE.
  u32 hits[MUON_STATIONS][MUON_TRACKS_AT_ONCE];
  // Bit k is set unless station k was searched in vain.
  u32 stations[MUON_TRACKS_AT_ONCE];
  // The sum of the hits' squared distances from the track, in units of their windows.
  float distances[MUON_TRACKS_AT_ONCE];
  u32 listed[MUON_TRACKS_AT_ONCE];
  // For each listed track, the squared distance of its nearest hit in the station at hand, above that hit.
  u64 nearest[MUON_TRACKS_AT_ONCE];
};

// The nearest of some of a station's hits and its squared distance, or NONE if no window holds the track.
HX_DEVICE Wholes nearest_muon_hit(const MuonIdArgs& args, const Lanes<Track>& track, u32 station, Span rows,
                                  Reals& least) {
  const MuonHitArrays& hits = args.hits;
  const auto width = [&](const MuonWindow& window) {
    return window.a + window.b * portable_exp(-1e-3f * window.c * track.p);
  };
  const auto [x, y, tx, ty] = track.downstream;

  Wholes nearest = NONE;
  least = 2.0f;
  HX_SHORT_LOOP
  for (u32 hit = rows.begin, end = rows.begin + rows.count; hit < end;) {
    // A station's hits are sorted by region.
    const u32 region = hits.detail[hit] & MUON_REGION_MASK;
    const Reals x_width = width(args.constants->x_windows[station * MUON_REGIONS + region]);
    const Reals y_width = width(args.constants->y_windows[station * MUON_REGIONS + region]);
    HX_SHORT_LOOP
    do {
      const float dz = hits.z[hit] - DOWNSTREAM_Z;
      const Reals dx = hits.x[hit] - (x + tx * dz), dy = hits.y[hit] - (y + ty * dz);
      const Reals x_reach = hits.dx[hit] * x_width, y_reach = hits.dy[hit] * y_width;
      const Truths is_inside = magnitude(dx) < x_reach && magnitude(dy) < y_reach;
      if (!any(is_inside)) continue;
      const Reals distance = square(dx / x_reach) + square(dy / y_reach);
      set_if(is_inside && distance < least, nearest, hit);
      set_if(is_inside && distance < least, least, distance);
    } while (++hit < end && (hits.detail[hit] & MUON_REGION_MASK) == region);
  }
  return nearest;
}

// Bit k of `stations` is set if station k has a hit.
HX_DEVICE Truths is_muon(Reals p, Wholes stations, Reals distances) {
  const Wholes missed = stations ^ 15;
  const Truths passes_fast = missed == 0u || ((missed & (missed - 1)) == 0u && distances < CLOSE);
  const Truths passes_slow = (missed & 3) == 0u && p >= LEAST_MUON_P && (p < THREE_STATIONS_P || stations > 3u);
  return (p >= FOUR_STATIONS_P && passes_fast) || (p < FOUR_STATIONS_P && passes_slow);
}

// Collective: searches a station for `count` listed tracks, which are counted from the row `first`.
template <class Block>
HX_DEVICE void search_station(Block block, const MuonIdArgs& args, MuonShared& shared, u32 first, u32 count,
                              u32 station) {
  const u32* const starts = args.hits.station_starts + u64(block.index()) * MUON_STATION_TABLE;
  const u32 first_hit = args.hits.rows[block.index()].begin + starts[station];
  const u32 hits = starts[station + 1] - starts[station];
  fill(block, shared.nearest, count, ~0ull);
  // Threads that would have no track share the hits.
  const u32 slices = greater(1u, block.size() / count), share = hits / slices + 1;
  for_rows(block, 0, slices * count, [&](Rows rows) {
    const u32 slice = first_of(rows) / count, begin = lesser(hits, slice * share);
    const Wholes k = rows - slice * count;
    const Lanes<Track> track = load_row<Track>(args.tracks.table, first + load(shared.listed, k));
    Reals distance;
    const Wholes hit =
        nearest_muon_hit(args, track, station, {first_hit + begin, lesser(share, hits - begin)}, distance);
    for_each_lane(present(rows) && hit != NONE, [&](auto lane) {
      block.keep_min(&shared.nearest[lane(k)], u64(lane(bit_cast<Wholes>(distance))) << 32 | lane(hit));
    });
  });
  for_rows(block, 0, count, [&](Rows k) {
    const Wholes i = load(shared.listed, k);
    const auto [hit, distance] = load_as<Halves>(shared.nearest, k);
    store_if(present(k), shared.hits[station], i, hit);
    store_if(present(k) && hit == NONE, shared.stations, i, load(shared.stations, i) ^ 1u << station);
    store_if(present(k) && hit != NONE, shared.distances, i, load(shared.distances, i) + bit_cast<Reals>(distance));
  });
}

template <class Block>
HX_DEVICE void identify(Block block, const MuonIdArgs& args, MuonShared& shared) {
  const Table& table = args.tracks.table;
  const Span rows = table.rows[block.index()];
  if (rows.count == 0 || args.hits.counts[block.index()] == 0) return;
  HX_SHORT_LOOP
  for (u32 first = rows.begin; first < rows.begin + rows.count; first += MUON_TRACKS_AT_ONCE) {
    const u32 count = lesser(rows.begin + rows.count - first, MUON_TRACKS_AT_ONCE);
    for_each(block, 0, count, [&](u32 i) { shared.stations[i] = 15, shared.distances[i] = 0.0f; });
    const auto may_be_muon = [&](Rows i) {
      return is_muon(load_row<Track>(table, shifted(i, first)).p, load(shared.stations, i), load(shared.distances, i));
    };
    // Each station rules out most tracks. The first has the most hits, so it comes last.
    HX_SHORT_LOOP
    for (u32 turn = 1; turn <= MUON_STATIONS; ++turn) {
      const u32 listed = list_where(block, 0, count, may_be_muon, shared.listed);
      if (listed != 0) search_station(block, args, shared, first, listed, turn % MUON_STATIONS);
    }
    for_rows(block, 0, count, [&](Rows i) {
      const Truths is_one = present(i) && may_be_muon(i);
      if (!any(is_one)) return;
      const Rows row = shifted(i, first);
      const Lanes<Track> track = load_row<Track>(table, row);
      const Wholes before = track.n_ut_hits + track.n_scifi_hits;
      Wholes ids = before;
      HX_SHORT_LOOP
      for (u32 station = 0; station < MUON_STATIONS; ++station) {
        const Truths has_hit = is_one && load(shared.hits[station], i) != NONE;
        add_id_if(has_hit, args.tracks, row, ids,
                  load(args.hits.id, select(has_hit, load(shared.hits[station], i), 0u)));
      }
      store(column_of(table, HX_OFFSET_OF(Track, is_muon)), row, one_if(is_one));
      store(column_of(table, HX_OFFSET_OF(Track, n_muon_hits)), row, ids - before);
    });
  }
}

}  // namespace hx::tracks

HX_KERNEL(identify_muons, hx::tracks::identify, hx::MuonIdArgs, hx::tracks::MuonShared)
