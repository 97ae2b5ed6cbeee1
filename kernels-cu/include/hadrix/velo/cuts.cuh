#pragma once
#include "hadrix/generated/velo.cuh"

namespace hx::velo {
#ifndef TUNE
#define TUNE static constexpr
#endif

struct TightCuts {
  static constexpr bool ON_LEFTOVERS = false;
  static constexpr u32 BINS = VELO_PHI_BINS;
  TUNE float RESOLUTION = 0.11f;
  TUNE float KINK = 0.002f;
  TUNE float KINK_PER_SLOPE = 0.015f;
  TUNE float MAX_SLOPE = 0.7f;
  TUNE float MAX_SIDE_SLOPE = 0.05f;
  TUNE float SEED_WINDOW = 0.015f;
  TUNE float TURN_SCALE = 0.1f;
  TUNE float FOLLOW_FACTOR = 1.0f;
  TUNE float MISSES = 1;
};

struct LooseCuts {
  static constexpr bool ON_LEFTOVERS = true;
  static constexpr u32 BINS = 64;
  TUNE float RESOLUTION = 0.06f;
  TUNE float KINK = 0.003f;
  TUNE float KINK_PER_SLOPE = 0.03f;
  TUNE float MAX_SLOPE = 0.7f;
  TUNE float MAX_SIDE_SLOPE = 0.25f;
  TUNE float SEED_WINDOW = 0.3f;
  TUNE float TURN_SCALE = 1.0f;
  TUNE float FOLLOW_FACTOR = 2.0f;
  TUNE float MISSES = 1;
  TUNE float GAP_SIDE_SLOPE = 0.02f;
  TUNE float GAP_WINDOW = 0.02f;
  TUNE float GAP_PENALTY = 0.12f;
  TUNE float TRIPLET_SCORE = 0.2f;
};

struct CommonCuts {
  TUNE float SCATTERING_SLOPE = 0.3f;
  TUNE float OVERLAP = 0.1f;
  TUNE float OUTER_RADIUS = 60.0f;
};

}  // namespace hx::velo
