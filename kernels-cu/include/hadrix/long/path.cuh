// Where a VELO track can go in the SciFi, as a function of its turn in the magnet. Lengths are in mm.
//
// The layers lean. Distances `s` along the beam are from the plane through SCIFI_Z that leans with them.
#pragma once
#include "hadrix/long/hits.cuh"

namespace hx::tracks {

// The spread that scattering gives, for a turn of 1: to the miss in x between the two lines at the kink; to what
// remains of it once the track has been seen in the UT; and to y in the SciFi.
constexpr float KINK_SPREAD = 25.0f, KINK_SPREAD_AFTER_UT = 11.0f, Y_SPREAD = 42.0f;

struct Turns {
  float low, high;

  HX_DEVICE static Turns none() { return {1.0f, -1.0f}; }
  HX_DEVICE bool is_empty() const { return !(low < high); }
  HX_DEVICE bool has(float turn) const { return turn > low && turn < high; }
};

struct Path : LongPath {
  HX_DEVICE explicit Path(const LongPath& stored) : LongPath(stored) {}

  HX_DEVICE Path(const LineState& exit, float dzdy) {
    const float z = SCIFI_Z + dzdy * (exit.y + exit.ty * (SCIFI_Z - exit.z)), kink = kink_z(exit.tx, exit.ty);
    const LineState line = moved_to(exit, z);
    x = line.x, y = line.y, tx = line.tx, ty = line.ty;
    lever = z - kink;
    error = miss_error = sqrtf(variance_at(exit, kink));
    miss = miss_per_turn = 0.0f;
    miss_spread = KINK_SPREAD;
    be_lenient(Turns::none());
  }

  HX_DEVICE void be_lenient(Turns turns) { lenient[0] = turns.low, lenient[1] = turns.high; }

  // Takes from hits in the UT how the track has scattered on its way there.
  HX_DEVICE void trust(const UtMatch& match) {
    const float to_kink = kink_z(tx, ty) - UT_Z;
    const Fringe fringe(ty);
    miss = match.offset + match.slope * to_kink;
    miss_per_turn = -(fringe.offset + fringe.slope * to_kink) / kick(tx, ty, 0.0f);
    miss_error = 0.6f;
    miss_spread = KINK_SPREAD_AFTER_UT;
  }

  HX_DEVICE u32 least_hits(float turn) const { return Turns{lenient[0], lenient[1]}.has(turn) ? 9 : 10; }

  // How far x moves for each unit of a small turn.
  HX_DEVICE float arm(float s) const { return lever + s + curvature(ty) * curve_shape(s); }

  HX_DEVICE float x_at(float s, float turn) const { return x + tx * s + turn * (arm(s) - kink_shift(tx, turn)); }

  // The turn that leads through a point.
  HX_DEVICE float turn_to(float s, float x_there) const { return turn_by(x_there - (x + tx * s), 1.0f / arm(s), tx); }

  // The turn that moves a track by `offset`, where one over its arm is as given.
  HX_DEVICE static float turn_by(float offset, float inverse_arm, float tx) {
    const float rough = offset * inverse_arm, change = kink_shift(tx, rough) * inverse_arm;
    return rough * (1.0f + change * (1.0f + 2.0f * change));
  }

  // How far y in the SciFi may be from what it should be.
  HX_DEVICE float y_reach(float turn) const {
    return 4.0f + 5.0f * error + fabsf(turn) * (3.6f * Y_SPREAD + 600.0f * fabsf(turn * ty));
  }
};

// A track's x in the SciFi.
struct Curve {
  float x, slope, bow;

  HX_DEVICE float at(float s) const { return x + slope * s + bow * curve_shape(s); }
  HX_DEVICE float slope_at(float s) const { return slope + bow * s * (2.0f - 3.0f * CURVE_DECAY * s); }

  // Through two points, with the given bow.
  HX_DEVICE static Curve through(float s1, float x1, float s2, float x2, float bow) {
    const float straight1 = x1 - bow * curve_shape(s1), straight2 = x2 - bow * curve_shape(s2);
    const float slope = (straight2 - straight1) / (s2 - s1);
    return {straight1 - slope * s1, slope, bow};
  }
};

}  // namespace hx::tracks
