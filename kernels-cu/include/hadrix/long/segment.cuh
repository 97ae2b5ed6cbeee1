// Completes a seed with stereo hits, and fits it in the SciFi. Lengths are in mm.
#pragma once
#include "hadrix/long/seeds.cuh"
#include "hadrix/symmetric.cuh"

namespace hx::tracks {

// A track that is off in y left its line about this far before the SciFi.
constexpr float Y_LEVER = 7200.0f;

class Segment {
 public:
  HX_DEVICE Segment(const FibreHits& hits, const Path& path, const Seed& seed)
      : curve(curve_of(hits, path, seed)),
        y(path.y + y_shift(path.tx, path.ty, curve.slope - path.tx)),
        ty(path.ty + ty_shift(path.tx, path.ty, curve.slope - path.tx)),
        hits_(hits),
        path_(path),
        expected_y_(y),
        expected_ty_(ty) {}

  // Finds from the stereo layers how much higher the track is. Returns false if too few of them agree to make up for
  // the x layers.
  HX_DEVICE bool find_rise(u32 x_hits, float& rise, Budget& budget) const {
    const u32 most_missed = 6 + x_hits - path_.least_hits(turn());
    const float y_reach = path_.y_reach(turn());
    const float reach = stereo_reach();
    const auto anywhere = [](u32) { return true; };
    float best = 0.0f;
    bool is_complete = false;
    HX_SHORT_LOOP
    for (u32 layer = MIDDLE_FRONT + 1; layer < MIDDLE_BACK && !is_complete; ++layer) {
      const float s = hits_.depth(layer), centre = fibre_at(layer, 0.0f), half = y_reach * fabsf(hits_.dxdy(layer));
      FibreHits::for_each_zone(layer, y + ty * s, y_reach, [&](u32 zone) {
        const Span near = hits_.between(zone, centre - half, centre + half);
        budget.spend(4);
        HX_SHORT_LOOP
        for (u32 hit = near.begin; hit < near.begin + lesser(near.count, 32u); ++hit) {
          const float shift = (centre - hits_.x[hit]) / (hits_.dxdy(layer) * (1.0f + s * (1.0f / Y_LEVER)));
          if (!reaches(zone, hit, y + ty * s + shift)) continue;
          float score = -0.7f * square(shift / y_reach);
          u32 missed = 0;
          HX_SHORT_LOOP
          for (u32 i = 0; i < SCIFI_LAYERS / 2 && missed <= most_missed; ++i) {
            const u32 other = 2 * i + 1 - i % 2;
            if (other == layer) continue;
            FibreHits::Nearest nearest{reach};
            const float at = fibre_at(other, shift);
            FibreHits::for_each_zone(other, y + ty * hits_.depth(other) + shift, Y_MARGIN, [&](u32 near_zone) {
              budget.spend(hits_.improve(nearest, near_zone, at, anywhere));
            });
            if (nearest.hit == NO_HIT) {
              ++missed;
              continue;
            }
            score += 1.0f - 0.7f * square(nearest.distance / reach);
          }
          if (missed > most_missed || score <= best) continue;
          best = score;
          rise = shift;
          is_complete = missed == 0;
        }
      });
    }
    return best > 0.0f;
  }

  HX_DEVICE void raise(float rise) {
    y += rise;
    ty += rise * (1.0f / Y_LEVER);
  }

  // Takes each layer's nearest hit into `list`, and fits them. Returns false if they are too few. Once the curve
  // `is_close`, a hit that is far from it weighs less.
  HX_DEVICE bool fit(u16* list, bool is_close, Budget& budget) {
    // The parameters are changes of x, slope, bow, y and ty, with s in metres.
    Symmetric<float, 5> normal{};
    float change[5] = {};
    const auto measure = [&](const float (&gradient)[5], float residual, float variance) {
      const float weight = 1.0f / variance;
      normal.add_outer(gradient, weight);
      HX_UNROLL
      for (u32 i = 0; i < 5; ++i) change[i] += weight * residual * gradient[i];
      chi2 += weight * residual * residual;
    };
    const float turn = this->turn(), reach = station_reach(turn) + 0.2f;
    const float in_stereo = is_close ? reach : greater(reach, stereo_reach());
    u32 layers = 0;
    chi2 = 0.0f;
    hit_count = 0;
    HX_SHORT_LOOP
    for (u32 layer = 0; layer < SCIFI_LAYERS; ++layer) {
      const float height = y + ty * hits_.depth(layer), at = fibre_at(layer, 0.0f), dxdy = hits_.dxdy(layer);
      FibreHits::Nearest nearest{is_stereo(layer) ? in_stereo : reach};
      FibreHits::for_each_zone(layer, height, Y_MARGIN, [&](u32 zone) {
        budget.spend(hits_.improve(nearest, zone, at, [&](u32 hit) { return reaches(zone, hit, height); }));
      });
      list[layer] = u16(nearest.hit);
      if (nearest.hit == NO_HIT) continue;
      ++hit_count;
      layers |= 1u << layer;
      const float s = hits_.true_depth(nearest.hit), m = 1e-3f * s;
      const float residual = hits_.true_x(nearest.hit) + dxdy * (y + ty * s) - curve.at(s);
      measure({1.0f, m, 1e-6f * curve_shape(s), -dxdy, -dxdy * m}, residual,
              hits_.variance(nearest.hit) + square(0.2f * turn) + (is_close ? 0.2f * residual * residual : 0.0f));
    }
    for (u32 station = 0; station < 3; ++station) {
      if ((layers >> 4 * station & 0b1001) == 0 || (layers >> 4 * station & 0b0110) == 0) return false;
    }
    if (hit_count < path_.least_hits(turn)) return false;

    // The field fixes the bow, and a change of y comes with one of ty.
    measure({0.0f, 0.0f, 1.0f, 0.0f, 0.0f}, 1e6f * (turn * curvature(path_.ty) - curve.bow),
            square(turn) * (square(1.9f) + square(4.0f * turn)) + square(0.05f));
    measure({0.0f, 0.0f, 0.0f, -1e3f / Y_LEVER, 1.0f}, 1e3f * (expected_ty_ - ty + y_miss() * (1.0f / Y_LEVER)),
            square(turn) * (square(4.5f) + square(150.0f * turn * path_.ty)) + square(0.2f));
    const Factored<float, 5> factored(normal);
    chi2 = greater(0.0f, chi2 - factored.solve(change));
    curve = {curve.x + change[0], curve.slope + 1e-3f * change[1], curve.bow + 1e-6f * change[2]};
    y += change[3];
    ty += 1e-3f * change[4];
    return factored.is_positive && fabsf(curve.slope) < 2.0f && fabsf(y_miss()) < 1000.0f && fabsf(ty) < 1.0f;
  }

  HX_DEVICE float turn() const { return curve.slope - path_.tx; }
  // How far y is from where the VELO track points.
  HX_DEVICE float y_miss() const { return y - expected_y_; }

  Curve curve;
  float y, ty;
  // It has hit_count - 3 degrees of freedom.
  float chi2 = 0.0f;
  u32 hit_count = 0;

 private:
  // The error of y, once the stereo hits have given it.
  static constexpr float Y_MARGIN = 6.0f;

  // How far a stereo hit may be from the track, before that is fitted.
  HX_DEVICE float stereo_reach() const { return 0.55f + fabsf(turn()) * (1.4f + 12.0f * fabsf(turn() * expected_ty_)); }

  // The x at y = 0 of the fibre that the track crosses, if it were higher by `shift` at s = 0.
  HX_DEVICE float fibre_at(u32 layer, float shift) const {
    const float s = hits_.depth(layer);
    return curve.at(s) - hits_.dxdy(layer) * (y + ty * s + shift * (1.0f + s * (1.0f / Y_LEVER)));
  }

  HX_DEVICE bool reaches(u32 zone, u32 hit, float height) const {
    const float beyond = height - hits_.inner_end(hit);
    return (zone % 2 != 0 ? beyond : -beyond) > -Y_MARGIN;
  }

  const FibreHits& hits_;
  const Path& path_;
  float expected_y_, expected_ty_;
};

}  // namespace hx::tracks
