// What the magnet and the material do to a track behind the VELO. Units are mm and MeV.
//
// The field acts like one kink, by which the slope in x changes by `turn`. The kink's place and the momentum follow
// LHCb's parametrisation of 2019. The other terms were fitted to tracks through the simulation's field.
#pragma once
#include "hadrix/tracks/line.cuh"

namespace hx::tracks {

constexpr float UT_Z = 2485.0f, SCIFI_Z = 8520.0f, DOWNSTREAM_Z = 9400.0f;

// The kink's z is kink_z(tx, ty) + kink_shift(tx, turn).
HX_DEVICE Reals kink_z(Reals tx, Reals ty) { return 5212.38f - 1102.35f * tx * tx - 498.039f * ty * ty; }
HX_DEVICE Reals kink_shift(Reals tx, Reals turn) { return turn * fused(406.609f, turn, 700.0f * tx); }

// The momentum times the turn.
HX_DEVICE Reals kick(Reals tx, Reals ty, Reals turn) {
  const Reals after = tx + turn, after2 = after * after, ty2 = ty * ty;
  const Reals field =
      1210.14f + after2 * (637.339f - 200.292f * after2) + 632.298f * after * tx + ty2 * (3237.93f - 27025.9f * ty2);
  return field * root(1.0f + ty2 / (1.0f + tx * tx));
}
// The same, roughly, for any track.
constexpr float USUAL_KICK = 1240.0f;

// At a distance s behind SCIFI_Z, x leaves its tangent by turn * curvature(ty) * curve_shape(s).
HX_DEVICE Reals curvature(Reals ty) { return 21.7e-6f - 355e-6f * ty * ty; }
constexpr float CURVE_DECAY = 2.985e-4f;
template <class Real>
HX_DEVICE Real curve_shape(Real s) {
  return s * s * (1.0f - CURVE_DECAY * s);
}

// How far y and ty at SCIFI_Z differ from those of the VELO's line.
HX_DEVICE Reals y_shift(Reals tx, Reals ty, Reals turn) { return turn * ty * (6400.0f * tx - 900.0f * turn); }
HX_DEVICE Reals ty_shift(Reals tx, Reals ty, Reals turn) { return turn * ty * (0.6f * tx - 0.7f * turn); }

// How far the fringe field has moved and turned a track at UT_Z, times its momentum.
struct Fringe {
  Reals offset, slope;

  HX_DEVICE explicit Fringe(Reals ty) : offset(21.5e3f - 52e3f * ty * ty), slope(30.5f - 170.0f * ty * ty) {}

  // At a distance u behind UT_Z.
  HX_DEVICE Reals at(Reals u) const { return offset + u * (slope + 0.02f * u); }
};

// Scattering angles times the momentum: on leaving the VELO, in RICH1, and in the UT.
constexpr float EXIT_KICK = 4.8f, EXIT_DEPTH = 100.0f, RICH_KICK = 2.7f, RICH_Z = 1700.0f, UT_KICK = 2.6f;

// The VELO's line at UT_Z, with the errors that the material so far gives it.
HX_DEVICE Line line_at_ut(Line line, Reals inverse_p) {
  const Reals scattering = square(inverse_p) * (1.0f + 8.0f * slope2_of(line));
  line = moved_to(line, line.z + EXIT_DEPTH);
  line.slope_variance += square(EXIT_KICK) * scattering;
  line = moved_to(line, RICH_Z);
  line.slope_variance += square(RICH_KICK) * scattering;
  return moved_to(line, UT_Z);
}

// Whether a VELO track flies into the spectrometer. The parametrisations hold no further out.
HX_DEVICE Truths is_forward(const VeloTrackColumns& tracks, Rows row) {
  return load(tracks.backward, row) == 0u && magnitude(load(tracks.tx, row)) < 0.35f &&
         magnitude(load(tracks.ty, row)) < 0.29f;
}

// The greatest 1 / p of the tracks that a container holds, for a track with this slope.
HX_DEVICE Reals most_inverse_p(const TrackCuts& cuts, Reals slope2) {
  return 1.0f / greater(cuts.min_p, cuts.min_pt * root((1.0f + slope2) / greater(slope2, 1e-12f)));
}

// A chi-square with `ndof` degrees of freedom as minus a log-likelihood. The tails are Student's, since the
// material varies from track to track, and single scatters are large.
HX_DEVICE Reals robust_penalty(Reals chi2, Reals ndof) {
  constexpr float TAIL = 5.0f;
  return 0.5f * (TAIL + ndof) * portable_log(1.0f + chi2 / TAIL);
}

// The top 16 bits of a key that puts the greater quality first. They are never all zero or all one.
HX_DEVICE Wholes rank_of(Reals quality) { return truncate(clamp(512.0f * (64.0f - quality), 1.0f, 6.5e4f)); }

}  // namespace hx::tracks
