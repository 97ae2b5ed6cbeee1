// The tolerances of the track search. Lengths are in mm.
//
// A hit matches a line if it lies within RESOLUTION + |dz| (KINK + KINK_PER_SLOPE slope) of it, where dz is the
// length of the extrapolation. The last term stands for multiple scattering: at a given transverse momentum, a steeper
// particle is a slower one.
#pragma once
#include "hadrix/generated/velo.cuh"

namespace hx::velo {

struct CommonCuts {
  // The steepest step between two hits of a seed: a pseudorapidity of 1.15.
  static constexpr float MAX_SLOPE = 0.7f;
  // The tolerance stops growing at this slope, the edge of LHCb's acceptance.
  static constexpr float SCATTERING_SLOPE = 0.3f;
  // Layers in a row that a track may miss.
  static constexpr u32 MISSES = 1;
  // How close to a track a second hit in the same layer must be, and how far in z from the first, to be on it too.
  static constexpr float TWIN_DISTANCE = 0.1f, TWIN_DEPTH = 0.5f;
  // Nearly all hits lie between these distances from the beam; the first is measured as |x| + |y|.
  static constexpr float INNER_RADIUS = 6.0f, OUTER_RADIUS = 60.0f;
};

// The sweep, for particles from near the beam.
struct TightCuts : CommonCuts {
  // Whether a seed may skip a layer.
  static constexpr bool GAPS = false;
  static constexpr u32 BINS = VELO_PHI_BINS;
  static constexpr float RESOLUTION = 0.11f, KINK = 0.002f, KINK_PER_SLOPE = 0.015f;
  // A track is followed with this many times the tolerance of a seed.
  static constexpr float FOLLOW_FACTOR = 1.0f;
  // How far a seed's step may turn about the beam: as a difference of Azimuth::turn, and as a slope.
  static constexpr float SEED_WINDOW = 0.015f, MAX_SIDE_SLOPE = 0.015f;
  // The turn, in radians, that spoils a seed's score as much as a miss by the whole tolerance.
  static constexpr float TURN_SCALE = 0.1f;
};

// The second pass, over the hits that the sweep leaves.
struct LooseCuts : CommonCuts {
  static constexpr bool GAPS = true;
  static constexpr u32 BINS = VELO_PHI_BINS / 2;
  static constexpr float RESOLUTION = 0.06f, KINK = 0.003f, KINK_PER_SLOPE = 0.03f;
  static constexpr float FOLLOW_FACTOR = 2.0f;
  static constexpr float SEED_WINDOW = 0.3f, MAX_SIDE_SLOPE = 0.25f;
  static constexpr float TURN_SCALE = 1.0f;
  // The same two limits for a seed that skips a layer, and what that adds to its score.
  static constexpr float GAP_WINDOW = 0.02f, GAP_SIDE_SLOPE = 0.01f, GAP_PENALTY = 0.12f;
  // A seed's score must be below 1 to be followed, and below this to be a track with no further hit.
  static constexpr float TRIPLET_SCORE = 0.2f;
};

}  // namespace hx::velo
