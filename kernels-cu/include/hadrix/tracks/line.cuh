// Straight lines with errors, and the Kalman filter that fits them to VELO hits. Units are mm and MeV.
#pragma once
#include "hadrix/generated/tracks.cuh"
#include "hadrix/math.cuh"

namespace hx::tracks {

using Line = Lanes<LineState>;

// A little below a pixel's 0.055 / sqrt(12), since half of the clusters have more than one.
constexpr float VELO_HIT_VARIANCE = 0.0135f * 0.0135f;
// Scattering angles times the momentum: in a sensor with its module, and in the foil around the beam.
constexpr float SENSOR_KICK = 1.4f, FOIL_KICK = 2.2f, FOIL_RADIUS = 4.5f;

HX_DEVICE Reals slope2_of(const Line& line) { return line.tx * line.tx + line.ty * line.ty; }

HX_DEVICE Reals variance_at(const Line& line, Reals z) {
  const Reals dz = z - line.z;
  return line.variance + dz * (2.0f * line.covariance + dz * line.slope_variance);
}

HX_DEVICE Line moved_to(const Line& line, Reals z) {
  const Reals dz = z - line.z;
  return {line.x + line.tx * dz,
          line.y + line.ty * dz,
          z,
          line.tx,
          line.ty,
          variance_at(line, z),
          line.covariance + dz * line.slope_variance,
          line.slope_variance};
}

HX_DEVICE Line line_of(const Lanes<Track>& track) {
  return {track.x, track.y, track.z, track.tx, track.ty, track.variance, track.covariance, track.slope_variance};
}

// The particle is taken for a pion, whose speed matters only below 1 GeV.
constexpr float PION_MASS = 139.57039f;
HX_DEVICE Reals over_speed(Reals inverse_p) { return inverse_p * root(1.0f + square(PION_MASS * inverse_p)); }

// The variance of a slope for a kick of 1. A slope changes by more than the angle, and a tilted layer is thicker.
HX_DEVICE Reals scattering_of(Reals inverse_p, Reals slope2) { return square(inverse_p) * (1.0f + 2.0f * slope2); }

// A fitted track's line at z, for a particle that was born there: if that is outside the foil, it never crossed it.
HX_DEVICE Line line_born_at(const Lanes<Track>& track, const VeloConstants& velo, Reals z) {
  Line line = moved_to(line_of(track), z);
  const Reals chord2 = square(FOIL_RADIUS) - square(track.x - velo.beam_x) - square(track.y - velo.beam_y);
  const Reals beyond = greater(0.0f, z - track.z - root(chord2 / greater(slope2_of(line), 1e-12f)));
  const Reals foil = square(FOIL_KICK * beyond) * scattering_of(over_speed(magnitude(track.qop)), slope2_of(line));
  set_if(chord2 > 0.0f, line.variance, greater(line.variance - foil, lesser(line.variance, 0.3f * VELO_HIT_VARIANCE)));
  return line;
}

// Fits VELO tracks.
class LineFilter {
 public:
  // `row` is the track's, and `inverse_p` is one over its momentum.
  template <class Index>
  HX_DEVICE LineFilter(const VeloInputs& velo, u32 event, const Index& row, Reals inverse_p)
      : velo_(velo),
        points_(velo.hits.points, velo.hits.rows[event].begin),
        first_id_(load(velo.tracks.first_id, row)),
        count_(load(velo.tracks.n_hits, row)),
        tx_(load(velo.tracks.tx, row)),
        ty_(load(velo.tracks.ty, row)),
        scattering_(scattering_of(inverse_p, tx_ * tx_ + ty_ * ty_)),
        is_backward_(load(velo.tracks.backward, row) != 0u) {}

  // The line as it leaves its last hit, in the lanes that want it.
  HX_DEVICE Line at_exit(Truths is_wanted) { return through_hits(!is_backward_, select(is_wanted, count_, 1u)); }

  // The line where it is closest to the beam, before it met any material.
  HX_DEVICE Line at_beam() {
    Line line = through_hits(is_backward_, count_);
    const Reals x = line.x - velo_.constants->beam_x, y = line.y - velo_.constants->beam_y;
    const Reals slope2 = greater(slope2_of(line), 1e-12f), step = -(x * line.tx + y * line.ty) / slope2;
    const Reals closest = line.z + step,
                chord2 = square(FOIL_RADIUS) - square(x + line.tx * step) - square(y + line.ty * step);
    const Reals foil = lesser(root(greater(0.0f, chord2) / slope2), magnitude(step));
    Line at_foil = moved_to(line, closest + select(is_backward_, -foil, foil));
    at_foil.slope_variance += square(FOIL_KICK) * scattering_;
    // A line along the beam has no closest point that means anything.
    return moved_to(select(chord2 > 0.0f, at_foil, line), greater(-MAX_Z, lesser(MAX_Z, closest)));
  }

  // Of the last fit.
  Reals chi2 = 0.0f;

 private:
  static constexpr float MAX_Z = 2000.0f;
  // Large enough not to bias the slope, and small enough for single precision.
  static constexpr float SEED_SLOPE_VARIANCE = 1e-3f;

  HX_DEVICE Line through_hits(Truths ascending, Wholes count) {
    const auto hit_at = [&](Wholes i) {
      return load(points_, load(velo_.tracks.hits, first_id_ + select(ascending, i, count - 1 - i)));
    };
    const Reals kick = square(SENSOR_KICK) * scattering_;
    const Lanes<VeloHit> start = hit_at(0u);
    Line line{start.x, start.y, start.z, tx_, ty_, VELO_HIT_VARIANCE, 0.0f, SEED_SLOPE_VARIANCE};
    chi2 = 0.0f;
    HX_SHORT_LOOP
    for (u32 i = 1; any(i < count); ++i) {
      const Lanes<VeloHit> hit = hit_at(select(i < count, i, 0u));
      Line next = moved_to(line, hit.z);
      const Reals weight = 1.0f / (next.variance + VELO_HIT_VARIANCE);
      const Reals dx = hit.x - next.x, dy = hit.y - next.y;
      const Reals gain = next.variance * weight, slope_gain = next.covariance * weight;
      next.x += gain * dx;
      next.y += gain * dy;
      next.tx += slope_gain * dx;
      next.ty += slope_gain * dy;
      next.slope_variance += kick - slope_gain * next.covariance;
      next.covariance = slope_gain * VELO_HIT_VARIANCE;
      next.variance = gain * VELO_HIT_VARIANCE;
      set_if(i < count, chi2, chi2 + (dx * dx + dy * dy) * weight);
      set_if(i < count, line, next);
    }
    return line;
  }

  const VeloInputs& velo_;
  Part<VeloHit> points_;
  Wholes first_id_, count_;
  Reals tx_, ty_, scattering_;
  Truths is_backward_;
};

}  // namespace hx::tracks
