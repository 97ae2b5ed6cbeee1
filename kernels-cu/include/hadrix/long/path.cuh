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

struct Path {
  // The VELO's line at s = 0.
  float x, y, tx, ty;
  // From the kink of a stiff track to there.
  float lever;
  // The error of that line at the kink.
  float error;
  // The VELO track, counted within the event.
  u32 track;
  // The lines should miss each other at the kink by miss + miss_per_turn * turn, to within about
  // miss_error + miss_spread * |turn|.
  float miss, miss_per_turn, miss_error, miss_spread;
  // The turns at which a segment may have fewer hits than usual.
  Turns lenient;

  HX_DEVICE static Path of(const LineState& exit, float dzdy, u32 track) {
    const float z = SCIFI_Z + dzdy * (exit.y + exit.ty * (SCIFI_Z - exit.z)), kink = kink_z(exit.tx, exit.ty);
    const LineState line = moved_to(exit, z);
    const float error = sqrtf(variance_at(exit, kink));
    return {line.x, line.y, line.tx, line.ty, z - kink, error, track, 0.0f, 0.0f, error, KINK_SPREAD, Turns::none()};
  }

  // Takes from hits in the UT how the track has scattered on its way there.
  HX_DEVICE void trust(const UtMatch& match) {
    const float to_kink = kink_z(tx, ty) - UT_Z;
    const Fringe fringe(ty);
    miss = match.offset + match.slope * to_kink;
    miss_per_turn = -(fringe.offset + fringe.slope * to_kink) / kick(tx, ty, 0.0f);
    miss_error = 0.6f;
    miss_spread = KINK_SPREAD_AFTER_UT;
  }

  HX_DEVICE u32 least_hits(float turn) const { return lenient.has(turn) ? 9 : 10; }

  // How far x moves for each unit of a small turn.
  HX_DEVICE float arm(float s) const { return lever + s + curvature(ty) * curve_shape(s); }

  HX_DEVICE float x_at(float s, float turn) const { return x + tx * s + turn * (arm(s) - kink_shift(tx, turn)); }

  // The turn that leads through a point.
  HX_DEVICE float turn_to(float s, float x_there) const {
    const float inverse_arm = 1.0f / arm(s), rough = (x_there - x - tx * s) * inverse_arm;
    const float change = kink_shift(tx, rough) * inverse_arm;
    return rough * (1.0f + change * (1.0f + 2.0f * change));
  }

  // How far the miss at the kink may be from what it should be. The last term allows for the parametrisation.
  HX_DEVICE float kink_reach(float turn) const {
    return 1.0f + 3.0f * miss_error + fabsf(turn) * (3.3f * miss_spread + 50.0f * fabsf(turn));
  }

  // Likewise for y in the SciFi.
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
