// The two questions that the track search asks of a layer's hits. Both are queries for hx::search_each.
#pragma once
#include "hadrix/velo/azimuth.cuh"
#include "hadrix/velo/cuts.cuh"
#include "hadrix/velo/hits.cuh"

namespace hx::velo {

// A straight line through a hit.
struct Line {
  float x, y, z, tx, ty;

  // The line from a point through hit `to`.
  HX_DEVICE static Line through(float x, float y, float z, const Positions& hits, u32 to) {
    const float to_x = hits.x[to], to_y = hits.y[to], to_z = hits.z[to], inverse = 1.0f / (to_z - z);
    return {to_x, to_y, to_z, (to_x - x) * inverse, (to_y - y) * inverse};
  }

  // The squared distance from a point, within the point's plane of z.
  template <class Real>
  HX_DEVICE Real distance2(Real at_x, Real at_y, Real at_z) const {
    const Real dz = at_z - z;
    return square(x + tx * dz - at_x) + square(y + ty * dz - at_y);
  }
};

// Which hits lie near a line?
struct NearLine {
  Runs runs;
  Line line;
  float tolerance2;
  // Whether the line has left the detector, in which case there are no runs.
  bool ended;

  template <class At>
  HX_DEVICE auto test(const Positions& hits, At at) const {
    return line.distance2(at(hits.x), at(hits.y), at(hits.z)) < tolerance2;
  }
};

// Which hits could a particle have left on its way from this one? The slopes allowed form an ellipse that is narrow
// across the direction from the beam.
struct NearHit {
  Runs runs;
  float x, y, z;
  // The direction from the beam, divided by the greatest slope across it.
  float outward_x, outward_y;

  // The step across the direction from the beam, divided by the greatest slope that way.
  template <class Real>
  HX_DEVICE Real across(Real at_x, Real at_y) const {
    return outward_x * (at_y - y) - outward_y * (at_x - x);
  }

  template <class At>
  HX_DEVICE auto test(const Positions& hits, At at) const {
    const auto step2 = (square(at(hits.x) - x) + square(at(hits.y) - y)) * (1.0f / square(CommonCuts::MAX_SLOPE));
    return step2 + square(across(at(hits.x), at(hits.y))) < square(at(hits.z) - z);
  }
};

// The hit closest to a line, and another that is also within the tolerance. Either may be NONE.
struct Closest {
  u32 best = NONE, other = NONE;
  float distance2;

  template <class Matches>
  HX_DEVICE Closest(const Positions& hits, const NearLine& query, Matches matches) : distance2(query.tolerance2) {
    matches([&](u32 hit) {
      const float next = query.line.distance2(hits.x[hit], hits.y[hit], hits.z[hit]);
      const bool better = next < distance2;
      other = better ? best : hit;
      best = better ? hit : best;
      distance2 = lesser(distance2, next);
    });
  }
};

}  // namespace hx::velo
