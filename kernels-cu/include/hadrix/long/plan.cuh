// What a pass of the search for long tracks expects of a VELO track. Units are mm and MeV.
#pragma once
#include "hadrix/long/path.cuh"
#include "hadrix/tracks/ut_hits.cuh"

namespace hx::tracks {

struct Plan {
  Path path;
  Turns turns;
  // The lines before and behind the magnet should miss each other at the kink by miss + turn * miss_per_turn, with an
  // error of miss_error + |turn| * miss_spread.
  Reals miss, miss_per_turn, miss_error, miss_spread;

  // `match` has no hits if the track has none in the UT. If the event has none either, that says nothing of the track.
  HX_DEVICE Plan(const Path& start, const Lanes<UtMatch>& match, bool has_ut_hits, const TrackCuts& cuts, u32 pass)
      : path(start) {
    // Above 4.5 GeV the windows are narrow enough to look further afield, and above 12 GeV to be lenient.
    const Turns stiff = Turns::up_to(0.28f), very_stiff = Turns::up_to(0.1f);
    // From this quality on, the hits in the UT are nearly always the track's own.
    constexpr float CERTAIN = 7.0f;
    const Reals full_kick = kick(path.tx, path.ty, 0.0f);
    const Turns possible = Turns::up_to(1.03f * full_kick * most_inverse_p(cuts, square(path.tx) + square(path.ty)));
    const Reals turn = full_kick * match.bend, half = 0.03f + (0.4f + 4.0f * square(path.ty)) * magnitude(turn);
    turns = {turn - half, turn + half};
    if (pass == 1) {
      path.lenient = turns.within(stiff);
      const Turns wider = select(stiff.has(turn), Turns{turns.low - half, turns.high + half}, turns);
      turns = select(match.quality >= CERTAIN && match.is_alone != 0u, wider, turns.with(stiff));
    }
    set_if(match.hit_count == 0u, path.lenient, very_stiff);
    set_if(match.hit_count == 0u, turns, has_ut_hits ? stiff : possible);
    turns = turns.within(possible);

    // Hits in both x layers of the UT tell how the track has scattered on its way there.
    constexpr float KINK_SPREAD = 25.0f, KINK_SPREAD_AFTER_UT = 11.0f;
    const HitList<UT_LAYERS> hits{{match.hits[0], match.hits[1]}};
    const Truths is_trusted = pass == 0 && hits[0] != NO_HIT && hits[UT_LAYERS - 1] != NO_HIT;
    const Reals to_kink = kink_z(path.tx, path.ty) - UT_Z;
    const Fringe fringe(path.ty);
    miss = select(is_trusted, match.offset + match.slope * to_kink, 0.0f);
    miss_per_turn = select(is_trusted, -(fringe.offset + fringe.slope * to_kink) / full_kick, 0.0f);
    miss_error = select(is_trusted, 0.6f, path.error);
    miss_spread = select(is_trusted, KINK_SPREAD_AFTER_UT, KINK_SPREAD);
  }
};

}  // namespace hx::tracks
