// Follows a VELO track of a given momentum through the UT, and picks up its hits there.
#pragma once
#include "hadrix/symmetric.cuh"
#include "hadrix/tracks/magnet.cuh"
#include "hadrix/ut/hits.cuh"
#include "hadrix/work.cuh"

namespace hx::tracks {

struct Heights {
  float low, high;
};

// One event's UT hits, which it must have.
class UtHits {
 public:
  HX_DEVICE UtHits(const Upstream& upstream, u32 event)
      : hits_(upstream.ut_hits),
        constants_(*upstream.ut),
        first_(hits_.rows[event].begin),
        bin_starts_(ut::bin_starts_of(hits_, event)) {}

  // The hits of a layer that may lie between these distances in x from a line at UT_Z.
  HX_DEVICE Span window(u32 layer, const LineState& line, float low, float high) const {
    const float u = constants_.layer_z[layer] - UT_Z, dxdy = constants_.layer_dxdy[layer];
    const float slope = line.tx - dxdy * line.ty, x = line.x - dxdy * line.y + slope * u;
    const float stagger = STAGGER * fabsf(slope);
    const u16* const starts = bin_starts_ + layer * ZONE_BINS;
    const u32 begin = starts[ut::bin_of(x + low - stagger)];
    return {begin, starts[ut::bin_of(x + high + stagger) + 1] - begin};
  }

  // Whether a strip reaches into a range of y.
  HX_DEVICE bool spans(u32 hit, Heights heights) const {
    return (heights.high > hits_.y_min[first_ + hit]) & (heights.low < hits_.y_max[first_ + hit]);
  }

  // Where a line may meet a layer's sectors, and `margin` to either side.
  HX_DEVICE Heights heights(u32 layer, const LineState& line, float margin) const {
    const float y = line.y + line.ty * layer_depth(layer), half = margin + 0.5f * STAGGER * fabsf(line.ty);
    return {y - half, y + half};
  }

  // How far the strip lies from the line, in x.
  HX_DEVICE float offset(u32 hit, const LineState& line) const {
    const float u = depth(hit);
    return hits_.x[first_ + hit] + dxdy(hit) * (line.y + line.ty * u) - (line.x + line.tx * u);
  }

  HX_DEVICE u32 count() const { return bin_starts_[UT_LAYERS * ZONE_BINS]; }
  HX_DEVICE u32 layer_of(u32 hit) const {
    return (hit >= bin_starts_[ZONE_BINS]) + (hit >= bin_starts_[2 * ZONE_BINS]) + (hit >= bin_starts_[3 * ZONE_BINS]);
  }

  HX_DEVICE float depth(u32 hit) const { return hits_.z[first_ + hit] - UT_Z; }
  HX_DEVICE float dxdy(u32 hit) const { return hits_.dxdy[first_ + hit]; }
  HX_DEVICE float error(u32 hit) const { return hits_.error[first_ + hit]; }
  HX_DEVICE u32 id(u32 hit) const { return hits_.id[first_ + hit]; }
  HX_DEVICE float layer_depth(u32 layer) const { return constants_.layer_z[layer] - UT_Z; }
  HX_DEVICE float layer_dxdy(u32 layer) const { return constants_.layer_dxdy[layer]; }

 private:
  // The furthest that a sector lies from the middle of its layer.
  static constexpr float STAGGER = 8.0f;

  const UtHitArrays& hits_;
  const UtConstants& constants_;
  u32 first_;
  const u16* bin_starts_;
};

// A Kalman filter for how far scattering has moved a track at UT_Z: in x, in tx and in y.
class UtFilter {
 public:
  // `line` is from line_at_ut, and `bend` is as in UtMatch.
  HX_DEVICE UtFilter(const LineState& line, float bend)
      : line_(line),
        bend_(bend),
        // Half of the UT's own scattering comes before its second station.
        covariance_{{line.variance, line.covariance, line.slope_variance + 0.25f * square(UT_KICK * bend), 0.0f, 0.0f,
                     line.variance}} {}

  // Uses what is known from further on: that the track is off by `x_miss` at a distance `x_lever` behind UT_Z, and
  // likewise in y. The variances are those of the misses, with the line's own part.
  HX_DEVICE void aim(float x_miss, float x_lever, float x_variance, float y_miss, float y_lever, float y_variance) {
    const float x_link = line_.variance + x_lever * line_.covariance;
    const float y_link = line_.variance + y_lever * line_.covariance;
    update({{x_link, line_.covariance + x_lever * line_.slope_variance, 0.0f}}, x_miss, x_variance);
    update({{0.0f, 0.0f, y_link}}, y_miss, y_variance);
  }

  // The hits of a layer that are within `gate` standard deviations, and some more.
  HX_DEVICE Span window(const UtHits& hits, u32 layer, float gate) const {
    const float u = hits.layer_depth(layer), dxdy = hits.layer_dxdy(layer);
    const float centre = expected(u, dxdy), half = gate * sqrtf(spread(u, dxdy, USUAL_ERROR));
    return hits.window(layer, line_, centre - half, centre + half);
  }

  HX_DEVICE Heights heights(const UtHits& hits, u32 layer) const {
    return hits.heights(layer, line_, 1.0f + 3e4f * fabsf(bend_));
  }

  // The chi-square that the hit would add.
  HX_DEVICE float distance(const UtHits& hits, u32 hit) const {
    const float u = hits.depth(hit), dxdy = hits.dxdy(hit);
    return square(hits.offset(hit, line_) - expected(u, dxdy)) / spread(u, dxdy, hits.error(hit));
  }

  HX_DEVICE void add(const UtHits& hits, u32 layer, u32 hit) {
    const float u = hits.depth(hit), dxdy = hits.dxdy(hit), variance = spread(u, dxdy, hits.error(hit));
    const float residual = hits.offset(hit, line_) - expected(u, dxdy);
    update(link(u, dxdy), residual, variance);
    chi2 += square(residual) / variance;
    volume *= variance;
    ++hit_count;
    packed_hits_ ^= u64(hit ^ NO_HIT) << 16 * layer;
  }

  // Adds the layer's nearest hit, if one is near enough.
  HX_DEVICE void add_nearest(const UtHits& hits, u32 layer) {
    constexpr float GATE = 4.5f;
    const Span near = window(hits, layer, GATE);
    const float centre = expected(hits.layer_depth(layer), hits.layer_dxdy(layer));
    float least = FAR;
    u32 best = NO_HIT;
    const Heights range = heights(hits, layer);
    for_each_where(
        near, [&](u32 hit) { return hits.spans(hit, range); },
        [&](u32 hit) {
          const float miss = fabsf(hits.offset(hit, line_) - centre);
          if (miss < least) least = miss, best = hit;
        });
    steps += near.count;
    if (best != NO_HIT && distance(hits, best) < square(GATE)) add(hits, layer, best);
  }

  HX_DEVICE u32 hit(u32 layer) const { return u32(packed_hits_ >> 16 * layer) & NO_HIT; }

  // How far the track is from the VELO's line at UT_Z, in x and in tx.
  HX_DEVICE float offset() const { return bend_ * Fringe(line_.ty).offset + shift_[0]; }
  HX_DEVICE float slope() const { return bend_ * Fringe(line_.ty).slope + shift_[1]; }

  float chi2 = 0.0f;
  // The product of the variances of the hits' residuals.
  float volume = 1.0f;
  u32 hit_count = 0;
  // Hits looked at.
  u32 steps = 0;

 private:
  static constexpr float USUAL_ERROR = 0.055f, FAR = 1e30f;

  HX_DEVICE float expected(float u, float dxdy) const {
    return bend_ * Fringe(line_.ty).at(u) + shift_[0] + u * shift_[1] - dxdy * shift_[2];
  }

  // The covariance of the state with a residual.
  struct Link {
    float with[3];
  };

  HX_DEVICE Link link(float u, float dxdy) const {
    const Symmetric<float, 3>& c = covariance_;
    return {{c(0, 0) + u * c(1, 0) - dxdy * c(2, 0), c(1, 0) + u * c(1, 1) - dxdy * c(2, 1),
             c(2, 0) + u * c(2, 1) - dxdy * c(2, 2)}};
  }

  // The variance of a hit's residual. The last term stands for scattering between the layers.
  HX_DEVICE float spread(float u, float dxdy, float error) const {
    const Link l = link(u, dxdy);
    return l.with[0] + u * l.with[1] - dxdy * l.with[2] + error * error + square(0.03f) + square(150.0f * bend_);
  }

  HX_DEVICE void update(const Link& link, float residual, float variance) {
    const float weight = 1.0f / variance;
    for (u32 i = 0; i < 3; ++i) shift_[i] += link.with[i] * weight * residual;
    covariance_.add_outer(link.with, -weight);
  }

  LineState line_;
  float bend_;
  float shift_[3] = {0.0f, 0.0f, 0.0f};
  Symmetric<float, 3> covariance_;
  u64 packed_hits_ = ~0ull;
};

}  // namespace hx::tracks
