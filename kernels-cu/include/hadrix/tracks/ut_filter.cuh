// Follows a VELO track of a given momentum through the UT, and picks up its hits there.
#pragma once
#include "hadrix/symmetric.cuh"
#include "hadrix/tracks/ut_hits.cuh"

namespace hx::tracks {

// Where a track is expected in the UT. The state is how far scattering has moved it at UT_Z: in x, in tx and in y.
class UtState {
 public:
  UtState() = default;

  // `line` is from line_at_ut, and `bend` is as in UtMatch.
  HX_DEVICE UtState(const Line& line, Reals bend)
      : course_(Course::of(line)),
        bend_(bend),
        shift_{0.0f, 0.0f, 0.0f},
        // Half of the UT's own scattering comes before its second station.
        covariance_{{line.variance, line.covariance, line.slope_variance + 0.25f * square(UT_KICK * bend), 0.0f, 0.0f,
                     line.variance}} {}

  // Uses what is known from further on: that the track is off by `x_miss` at a distance `x_lever` behind UT_Z, and
  // likewise in y. The variances are those of the misses, with the line's own part.
  HX_DEVICE void aim(const Line& line, Reals x_miss, Reals x_lever, Reals x_variance, Reals y_miss, Reals y_lever,
                     Reals y_variance) {
    const Reals x_link = line.variance + x_lever * line.covariance, y_link = line.variance + y_lever * line.covariance;
    update({{x_link, line.covariance + x_lever * line.slope_variance, 0.0f}}, x_miss, 1.0f / x_variance);
    update({{0.0f, 0.0f, y_link}}, y_miss, 1.0f / y_variance);
  }

  // A layer's hits that are within `half` of the track in x, and some more.
  struct Gate {
    UtLayer::Near near;
    UtLayer::Heights heights;
    Reals centre, half;

    HX_DEVICE Reals miss(const Extent& extent) const { return magnitude(near.offset_of(extent) - centre); }
  };

  // That of so many standard deviations.
  HX_DEVICE Gate gate(Truths is_wanted, const UtLayer& layer, float sigmas, Budget& budget) const {
    const Reals centre = expected(layer.depth, layer.dxdy);
    const Reals half = sigmas * root(spread(layer.depth, layer.dxdy, USUAL_ERROR));
    return {layer.near(is_wanted, course_, centre, half, budget),
            layer.heights(course_, 1.0f + 3e4f * magnitude(bend_)), centre, half};
  }

  // Adds the hit where its chi-square is below `most`, and gives that and the variance of its residual.
  HX_DEVICE Truths add(Truths has_one, const Strip& strip, float most, Reals& chi2, Reals& variance) {
    variance = spread(strip.depth, strip.dxdy, strip.error);
    const Reals residual = strip.offset(course_) - expected(strip.depth, strip.dxdy), weight = 1.0f / variance;
    chi2 = square(residual) * weight;
    const Truths is_added = has_one && chi2 < most;
    update(link(strip.depth, strip.dxdy), residual, select(is_added, weight, 0.0f));
    return is_added;
  }

  // How far the track is from the VELO's line at UT_Z, in x and in tx.
  HX_DEVICE Reals offset() const { return bend_ * Fringe(course_.ty).offset + shift_[0]; }
  HX_DEVICE Reals slope() const { return bend_ * Fringe(course_.ty).slope + shift_[1]; }

 private:
  static constexpr float USUAL_ERROR = 0.055f;

  HX_DEVICE Reals expected(Reals u, Reals dxdy) const {
    return bend_ * Fringe(course_.ty).at(u) + shift_[0] + u * shift_[1] - dxdy * shift_[2];
  }

  // The covariance of the state with a residual.
  struct Link {
    Reals with[3];
  };

  HX_DEVICE Link link(Reals u, Reals dxdy) const {
    const Symmetric<Reals, 3>& c = covariance_;
    return {{c(0, 0) + u * c(1, 0) - dxdy * c(2, 0), c(1, 0) + u * c(1, 1) - dxdy * c(2, 1),
             c(2, 0) + u * c(2, 1) - dxdy * c(2, 2)}};
  }

  // The variance of a hit's residual. The last term stands for scattering between the layers.
  HX_DEVICE Reals spread(Reals u, Reals dxdy, Reals error) const {
    const Link l = link(u, dxdy);
    return l.with[0] + u * l.with[1] - dxdy * l.with[2] + error * error + square(0.03f) + square(150.0f * bend_);
  }

  HX_DEVICE void update(const Link& link, Reals residual, Reals weight) {
    HX_UNROLL
    for (u32 i = 0; i < 3; ++i) shift_[i] += link.with[i] * weight * residual;
    covariance_.add_outer(link.with, -weight);
  }

  Course course_;
  Reals bend_, shift_[3];
  Symmetric<Reals, 3> covariance_;
};

// A Kalman filter that collects hits.
struct UtFilter {
  UtState state;
  Reals chi2 = 0.0f;
  // The product of the variances of the hits' residuals.
  Reals volume = 1.0f;
  Wholes hit_count = 0u;
  HitList<UT_LAYERS> hits = HitList<UT_LAYERS>::empty();

  // Adds a hit, unless its chi-square would be `most` or more.
  HX_DEVICE Truths add(Truths has_one, u32 layer, Wholes hit, const Strip& strip, float most = 1e30f) {
    Reals own, variance;
    const Truths is_added = state.add(has_one, strip, most, own, variance);
    set_if(is_added, chi2, chi2 + own);
    set_if(is_added, volume, volume * variance);
    hit_count += one_if(is_added);
    hits.set(layer, select(is_added, hit, NO_HIT));
    return is_added;
  }

  // Adds the layer's nearest hit, if one is near enough.
  HX_DEVICE void add_nearest(Truths is_wanted, const UtHits& all, u32 layer, Budget& budget) {
    constexpr float GATE = 4.5f;
    // A hit below its distance.
    Wholes best = NONE;
    const UtState::Gate gate = state.gate(is_wanted, all.layer(layer), GATE, budget);
    gate.near.hits.for_each([&](Truths has_one, Wholes hit, const Extent& extent) {
      const Wholes bits = (bit_cast<Wholes>(gate.miss(extent)) & 0xFFFF0000u) | hit;
      set_if(both(has_one, gate.heights.meet(extent)), best, lesser(best, bits));
    });
    if (!any(best != NONE)) return;
    add(best != NONE, layer, low_part(best), all.strip(select(best != NONE, low_part(best), 0u)), square(GATE));
  }
};

}  // namespace hx::tracks
