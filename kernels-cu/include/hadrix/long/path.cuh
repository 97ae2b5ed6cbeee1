// Where a VELO track can go in the SciFi, as a function of its turn in the magnet. Lengths are in mm.
//
// The layers lean. Distances `s` along the beam are from the plane through SCIFI_Z that leans with them.
#pragma once
#include "hadrix/long/hits.cuh"

namespace hx::tracks {

// The spread that scattering gives to y in the SciFi, for a turn of 1.
constexpr float Y_SPREAD = 42.0f;

struct Turns {
  Reals low, high;

  HX_DEVICE static Turns none() { return {1.0f, -1.0f}; }
  HX_DEVICE static Turns up_to(Reals most) { return {-most, most}; }
  HX_DEVICE Truths is_empty() const { return !(low < high); }
  HX_DEVICE Truths has(Reals turn) const { return turn > low && turn < high; }
  HX_DEVICE Turns within(const Turns& other) const { return {greater(low, other.low), lesser(high, other.high)}; }
  HX_DEVICE Turns with(const Turns& other) const { return {lesser(low, other.low), greater(high, other.high)}; }
};

struct Path {
  // Its line at the SciFi's middle.
  Reals x, y, tx, ty;
  // From the kink of a stiff track to there, and the error of the line at the kink.
  Reals lever, error;
  // The turns at which a segment may have fewer hits than usual.
  Turns lenient;

  HX_DEVICE static Path of(const Line& exit, float dzdy) {
    const Reals z = SCIFI_Z + dzdy * (exit.y + exit.ty * (SCIFI_Z - exit.z)), kink = kink_z(exit.tx, exit.ty);
    const Line line = moved_to(exit, z);
    return {line.x, line.y, line.tx, line.ty, z - kink, root(variance_at(exit, kink)), Turns::none()};
  }

  HX_DEVICE Wholes least_hits(Reals turn) const { return select(lenient.has(turn), 9u, 10u); }

  // How far x moves for each unit of a small turn.
  HX_DEVICE Reals arm(float s) const { return lever + s + curvature(ty) * curve_shape(s); }

  HX_DEVICE Reals x_at(float s, Reals turn) const { return x + tx * s + turn * (arm(s) - kink_shift(tx, turn)); }

  // The turn that leads through a point.
  HX_DEVICE Reals turn_to(float s, Reals x_there) const { return turn_by(x_there - (x + tx * s), 1.0f / arm(s), tx); }

  // The turn that moves a track by `offset`, where one over its arm is as given.
  HX_DEVICE static Reals turn_by(Reals offset, Reals inverse_arm, Reals tx) {
    const Reals rough = offset * inverse_arm, change = kink_shift(tx, rough) * inverse_arm;
    return rough * fused(change, fused(2.0f, change, 1.0f), 1.0f);
  }

  // How far y in the SciFi may be from what it should be.
  HX_DEVICE Reals y_reach(Reals turn) const {
    return 4.0f + 5.0f * error + magnitude(turn) * (3.6f * Y_SPREAD + 600.0f * magnitude(turn * ty));
  }
};

// A track's x in the SciFi.
struct Curve {
  Reals x, slope, bow;

  template <class Depth>
  HX_DEVICE Reals at(Depth s) const {
    return fused(bow, curve_shape(s), fused(slope, s, x));
  }
  HX_DEVICE Reals slope_at(Reals s) const { return slope + bow * s * (2.0f - 3.0f * CURVE_DECAY * s); }
};

}  // namespace hx::tracks
