// Follows VELO tracks through the magnet into the SciFi.
//
// The first pass takes the tracks that have UT hits, and looks only near the momentum that those give. The second takes
// the tracks that are left, at any momentum, among the hits that are left.
//
// Launch: one block per event, any block size.
// Reads:  the VELO tracks at their last hits, their matches in the UT, and the UT's and SciFi's hits (mm, MeV).
// Writes: a row for each long track, in the order of the VELO tracks, for fit_tracks to complete.
// An event beyond LONG_MAX_VELO_TRACKS, MAX_SEARCH_STEPS or the room for candidates is marked, and has no tracks.
#include "hadrix/long/candidate.cuh"
#include "hadrix/long/contest.cuh"
#include "hadrix/tracks/start.cuh"

namespace hx::tracks {

constexpr u32 PATHS_AT_ONCE = 128, SEARCHES = PATHS_AT_ONCE * Approach::COUNT, SEEDS_AT_ONCE = 768;
// What the first pass accepts without waiting for the second's rivals.
constexpr float SURE_QUALITY = 5.0f;

struct LongShared {
  Occupancy occupancy;
  Path paths[PATHS_AT_ONCE];
  Turns turns[PATHS_AT_ONCE];
  u32 starts[SEARCHES + 1];
  u16 firsts[SEARCHES];
  Queue<Seed, SEEDS_AT_ONCE> seeds, confirmed;
  u32 candidate_count;
};

template <class Block>
class LongFinder {
 public:
  HX_DEVICE LongFinder(Block block, const LongFindArgs& args, LongShared& shared)
      : block_(block),
        args_(args),
        shared_(shared),
        rows_(args.upstream.tracks.rows[block.index()]),
        hits_(args, block.index()),
        accepted_(args.accepted, rows_.begin),
        track_claims_(args.track_claims, rows_.begin),
        room_(greater(LONG_CANDIDATES_PER_TRACK * rows_.count, LONG_SPARE_CANDIDATES)),
        candidates_(room_ > LONG_SPARE_CANDIDATES
                        ? args.candidates + u64(LONG_CANDIDATES_PER_TRACK) * rows_.begin
                        : args.spare_candidates + u64(LONG_SPARE_CANDIDATES) * block.index()) {}

  // Collective: returns false if the event is too dense.
  HX_DEVICE bool find() {
    prepare();
    u32* const listed = args_.listed + rows_.begin;
    HX_SHORT_LOOP
    for (u32 pass = args_.matches == nullptr; pass < 2; ++pass) {
      shared_.occupancy.build(block_, hits_);
      const u32 count = list_where(block_, rows_.count, [&](u32 track) { return is_sought(track, pass); }, listed);
      for (u32 first = 0; first < count; first += PATHS_AT_ONCE) {
        const u32 paths = lesser(count - first, PATHS_AT_ONCE);
        open_windows(listed + first, paths, pass);
        search(paths * Approach::COUNT);
        if (budget_.is_spent() || shared_.candidate_count > room_) return false;
      }
      hold_contest(block_, hits_, track_claims_, accepted_, candidates_, shared_.candidate_count,
                   pass == 0 ? SURE_QUALITY : args_.cuts.min_quality);
    }
    return true;
  }

  // Collective.
  HX_DEVICE void write() {
    const auto keep = [&](u32 track) { return accepted_[track] != NONE; };
    write_rows(block_, args_.batch, args_.out.table, rows_.count, keep, [&](u32 i, u32 row) {
      const LongCandidate& candidate = candidates_[accepted_[i]];
      u32* const ids = more_ids_of(args_.out, row);
      Track track = start_track(args_.upstream, block_.index(), i, candidate.hits, ids);
      HX_SHORT_LOOP
      for (u32 layer = 0; layer < SCIFI_LAYERS; ++layer) {
        const u32 hit = candidate.hits[UT_LAYERS + layer];
        if (hit != NO_HIT) ids[track.n_ut_hits + track.n_scifi_hits++] = hits_.id(hit);
      }
      // Scattering gives the turn a relative error, and the two slopes give it an absolute one.
      constexpr float RELATIVE_ERROR = 0.0065f, SLOPE_ERROR = 0.9e-4f;
      track.qop = -args_.cuts.polarity * candidate.bend;
      track.qop_error = sqrtf(square(RELATIVE_ERROR * candidate.bend) + square(SLOPE_ERROR / USUAL_KICK));
      track.quality = candidate.quality;
      for (u32 k = 0; k < 4; ++k) track.downstream[k] = candidate.line[k];
      store_row(args_.out.table, row, track);
    });
  }

 private:
  HX_DEVICE void prepare() {
    if (block_.thread() == 0) shared_.seeds.asked = shared_.confirmed.asked = shared_.candidate_count = 0;
    HX_SHORT_LOOP
    for (u32 layer = 0; layer < SCIFI_LAYERS; ++layer) {
      const u32 end = hits_.zone_start(2 * layer + 2);
      HX_SHORT_LOOP
      for (u32 hit = hits_.zone_start(2 * layer) + block_.thread(); hit < end; hit += block_.size()) {
        hits_.x[hit] = hits_.flattened(layer, hit);
        hits_.claims[hit] = UNCLAIMED;
      }
    }
    for_each(block_, 0, rows_.count, [&](u32 track) {
      accepted_[track] = NONE;
      track_claims_[track] = UNCLAIMED;
    });
  }

  // A track's hits in the UT, or null.
  HX_DEVICE const UtMatch* match_of(u32 track) const {
    const bool has_hits = args_.matches != nullptr && args_.matches[rows_.begin + track].hit_count != 0;
    return has_hits ? args_.matches + rows_.begin + track : nullptr;
  }

  HX_DEVICE bool is_sought(u32 track, u32 pass) const {
    return is_forward(args_.upstream.tracks, rows_.begin + track) && accepted_[track] == NONE &&
           (pass == 1 || match_of(track) != nullptr);
  }

  // Returns the turns to try, and tells the path what to expect.
  HX_DEVICE Turns plan(Path& path, u32 pass) const {
    // Above 4.5 GeV the windows are narrow enough to look further afield, and above 12 GeV to be lenient.
    constexpr float STIFF = 0.28f, VERY_STIFF = 0.1f;
    // From this quality on, the hits in the UT are nearly always the track's own.
    constexpr float CERTAIN = 7.0f;
    const float full_kick = kick(path.tx, path.ty, 0.0f);
    const float most = 1.03f * full_kick * most_inverse_p(args_.cuts, square(path.tx) + square(path.ty));
    const UtMatch* const match = match_of(path.track);
    Turns turns{-most, most};
    if (match == nullptr) {
      path.lenient = {-VERY_STIFF, VERY_STIFF};
      if (args_.matches != nullptr && args_.upstream.ut_hits.counts[block_.index()] != 0) turns = {-STIFF, STIFF};
    } else {
      const float turn = full_kick * match->bend, half = 0.03f + (0.4f + 4.0f * square(path.ty)) * fabsf(turn);
      turns = {turn - half, turn + half};
      if (pass == 0 && match->hits[0] != NO_HIT && match->hits[UT_LAYERS - 1] != NO_HIT) path.trust(*match);
      if (pass == 1) {
        path.lenient = {greater(turns.low, -STIFF), lesser(turns.high, STIFF)};
        const bool is_certain = match->quality >= CERTAIN && match->is_alone != 0;
        if (!is_certain) {
          turns = {lesser(turns.low, -STIFF), greater(turns.high, STIFF)};
        } else if (fabsf(turn) < STIFF) {
          turns = {turns.low - half, turns.high + half};
        }
      }
    }
    return {greater(turns.low, -most), lesser(turns.high, most)};
  }

  // Collective: lists the hits in the last station that each approach to each track starts from.
  HX_DEVICE void open_windows(const u32* tracks, u32 count, u32 pass) {
    for_each(block_, 0, count, [&](u32 i) {
      shared_.paths[i] = Path::of(args_.upstream.at_exit[rows_.begin + tracks[i]], hits_.dzdy(), tracks[i]);
      shared_.turns[i] = plan(shared_.paths[i], pass);
    });
    if (block_.thread() == 0) shared_.starts[count * Approach::COUNT] = 0;
    for_each(block_, 0, count * Approach::COUNT, [&](u32 search) {
      const Path& path = shared_.paths[search / Approach::COUNT];
      const Approach approach{search % Approach::COUNT};
      const Turns turns = shared_.turns[search / Approach::COUNT];
      const float s = hits_.depth(approach.last());
      const float inside = approach.half() != 0 ? path.y : -path.y;
      Span window{0, 0};
      if (!turns.is_empty() && (pass == 1 || !approach.is_inner()) &&
          inside > -0.5f * path.y_reach(greater(-turns.low, turns.high))) {
        window = hits_.between(approach.zone(approach.last()), path.x_at(s, turns.low), path.x_at(s, turns.high));
      }
      shared_.firsts[search] = u16(window.begin);
      shared_.starts[search] = window.count;
    });
    scan_in_place(block_, shared_.starts, count * Approach::COUNT + 1);
  }

  // Collective: adds the candidates of the open windows. Each stage leaves few items to the next, so a queue
  // between them fills the warps again.
  HX_DEVICE void search(u32 searches) {
    const auto path_of = [&](u32 search) -> const Path& { return shared_.paths[search / Approach::COUNT]; };
    PairCursor cursor(block_);
    for (bool goes_on = true; goes_on;) {
      const bool has_finished =
          cursor.advance(block_, shared_.starts, searches, budget_, [&](u32 search, u32 i, u32& done) {
            return pair_up(hits_, shared_.occupancy, path_of(search), search, shared_.firsts[search] + i, done, budget_,
                           [&](const Seed& seed) { return shared_.seeds.push(block_, seed); });
          });
      goes_on = block_.any(!has_finished);
      shared_.seeds.drain(block_, [&](Seed seed) {
        if (confirm(hits_, path_of(seed.search), seed, budget_)) shared_.confirmed.push(block_, seed);
      });
      shared_.confirmed.drain(block_, [&](const Seed& seed) {
        LongCandidate candidate;
        if (!make_candidate(args_, block_.index(), hits_, path_of(seed.search), seed, candidate, budget_)) return;
        candidate.fate = UNDECIDED;
        const u32 place = block_.add(&shared_.candidate_count, 1);
        if (place < room_) candidates_[place] = candidate;
      });
      goes_on &= budget_.settle(block_);
    }
  }

  Block block_;
  const LongFindArgs& args_;
  LongShared& shared_;
  Span rows_;
  FibreHits hits_;
  Part<u32> accepted_;
  Part<u64> track_claims_;
  u32 room_;
  LongCandidate* candidates_;
  Budget budget_{MAX_SEARCH_STEPS};
};

template <class Block>
HX_DEVICE void find_long(Block block, const LongFindArgs& args, LongShared& shared) {
  const u32 track_count = args.upstream.tracks.rows[block.index()].count;
  clear_rows(block, args.out.table);
  if (is_marked(block, args.batch) || track_count == 0 || args.hits.counts[block.index()] == 0) return;
  LongFinder<Block> finder(block, args, shared);
  if (track_count > LONG_MAX_VELO_TRACKS || !finder.find())
    return mark(block, args.batch, FAULT_TOO_DENSE + FAULT_OF_SCIFI);
  finder.write();
}

}  // namespace hx::tracks

HX_KERNEL(find_long_tracks, hx::tracks::find_long, hx::LongFindArgs, hx::tracks::LongShared)
