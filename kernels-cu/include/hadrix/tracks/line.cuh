// Straight lines with errors, and the Kalman filter that fits them to VELO hits. Units are mm and MeV.
#pragma once
#include "hadrix/generated/tracks.cuh"
#include "hadrix/math.cuh"

namespace hx::tracks {

// A little below a pixel's 0.055 / sqrt(12), since half of the clusters have more than one.
constexpr float VELO_HIT_VARIANCE = 0.0135f * 0.0135f;
// Scattering angles times the momentum: in a sensor with its module, and in the foil around the beam.
constexpr float SENSOR_KICK = 1.4f, FOIL_KICK = 2.2f, FOIL_RADIUS = 4.5f;

HX_DEVICE float slope2_of(const LineState& line) { return line.tx * line.tx + line.ty * line.ty; }

HX_DEVICE float variance_at(const LineState& line, float z) {
  const float dz = z - line.z;
  return line.variance + dz * (2.0f * line.covariance + dz * line.slope_variance);
}

HX_DEVICE LineState moved_to(const LineState& line, float z) {
  const float dz = z - line.z;
  return {line.x + line.tx * dz,
          line.y + line.ty * dz,
          z,
          line.tx,
          line.ty,
          variance_at(line, z),
          line.covariance + dz * line.slope_variance,
          line.slope_variance};
}

HX_DEVICE LineState line_of(const Track& track) {
  return {track.x, track.y, track.z, track.tx, track.ty, track.variance, track.covariance, track.slope_variance};
}

// The particle is taken for a pion, whose speed matters only below 1 GeV.
constexpr float PION_MASS = 139.57039f;
HX_DEVICE float over_speed(float inverse_p) { return inverse_p * sqrtf(1.0f + square(PION_MASS * inverse_p)); }

// The variance of a slope for a kick of 1. A slope changes by more than the angle, and a tilted layer is thicker.
HX_DEVICE float scattering_of(float inverse_p, float slope2) { return square(inverse_p) * (1.0f + 2.0f * slope2); }

// A fitted track's line at z, for a particle that was born there: if that is outside the foil, it never crossed it.
HX_DEVICE LineState line_born_at(const Track& track, const VeloConstants& velo, float z) {
  LineState line = moved_to(line_of(track), z);
  const float chord2 = square(FOIL_RADIUS) - square(track.x - velo.beam_x) - square(track.y - velo.beam_y);
  if (!(chord2 > 0.0f)) return line;
  const float beyond = greater(0.0f, z - track.z - sqrtf(chord2 / greater(slope2_of(line), 1e-12f)));
  const float foil = square(FOIL_KICK * beyond) * scattering_of(over_speed(fabsf(track.qop)), slope2_of(line));
  line.variance = greater(line.variance - foil, lesser(line.variance, 0.3f * VELO_HIT_VARIANCE));
  return line;
}

// Fits one VELO track.
class LineFilter {
 public:
  // `row` is the track's, and `inverse_p` is one over its momentum.
  HX_DEVICE LineFilter(const VeloInputs& velo, u32 event, u32 row, float inverse_p)
      : velo_(velo), row_(row), first_hit_(velo.hits.rows[event].begin) {
    const float tx = velo.tracks.tx[row], ty = velo.tracks.ty[row];
    scattering_ = scattering_of(inverse_p, tx * tx + ty * ty);
  }

  // The line as it leaves its last hit.
  HX_DEVICE LineState at_exit() { return through_hits(velo_.tracks.backward[row_] == 0); }

  // The line where it is closest to the beam, before it met any material.
  HX_DEVICE LineState at_beam() {
    const bool backward = velo_.tracks.backward[row_] != 0;
    LineState line = through_hits(backward);
    const float x = line.x - velo_.constants->beam_x, y = line.y - velo_.constants->beam_y;
    const float slope2 = greater(slope2_of(line), 1e-12f), step = -(x * line.tx + y * line.ty) / slope2;
    const float closest = line.z + step,
                chord2 = square(FOIL_RADIUS) - square(x + line.tx * step) - square(y + line.ty * step);
    if (chord2 > 0.0f) {
      const float foil = lesser(sqrtf(chord2 / slope2), fabsf(step));
      line = moved_to(line, closest + (backward ? -foil : foil));
      line.slope_variance += square(FOIL_KICK) * scattering_;
    }
    // A line along the beam has no closest point that means anything.
    return moved_to(line, greater(-MAX_Z, lesser(MAX_Z, closest)));
  }

  // Of the last fit.
  float chi2 = 0.0f;

 private:
  static constexpr float MAX_Z = 2000.0f;
  // Large enough not to bias the slope, and small enough for single precision.
  static constexpr float SEED_SLOPE_VARIANCE = 1e-3f;

  HX_DEVICE LineState through_hits(bool ascending) {
    const VeloTrackColumns& tracks = velo_.tracks;
    const VeloHitColumns& hits = velo_.hits.columns;
    const u32 count = tracks.n_hits[row_];
    const u16* const list = tracks.hits + tracks.first_id[row_];
    const auto hit_at = [&](u32 i) { return first_hit_ + list[ascending ? i : count - 1 - i]; };
    const float kick = square(SENSOR_KICK) * scattering_;

    u32 hit = hit_at(0);
    LineState line{hits.x[hit],     hits.y[hit],       hits.z[hit], tracks.tx[row_],
                   tracks.ty[row_], VELO_HIT_VARIANCE, 0.0f,        SEED_SLOPE_VARIANCE};
    chi2 = 0.0f;
    HX_SHORT_LOOP
    for (u32 i = 1; i < count; ++i) {
      hit = hit_at(i);
      line = moved_to(line, hits.z[hit]);
      const float weight = 1.0f / (line.variance + VELO_HIT_VARIANCE);
      const float dx = hits.x[hit] - line.x, dy = hits.y[hit] - line.y;
      const float gain = line.variance * weight, slope_gain = line.covariance * weight;
      chi2 += (dx * dx + dy * dy) * weight;
      line.x += gain * dx;
      line.y += gain * dy;
      line.tx += slope_gain * dx;
      line.ty += slope_gain * dy;
      line.slope_variance += kick - slope_gain * line.covariance;
      line.covariance = slope_gain * VELO_HIT_VARIANCE;
      line.variance = gain * VELO_HIT_VARIANCE;
    }
    return line;
  }

  const VeloInputs& velo_;
  u32 row_, first_hit_;
  float scattering_;
};

}  // namespace hx::tracks
