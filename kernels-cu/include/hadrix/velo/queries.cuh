// The two questions that the track search asks of a layer's hits. Both are queries for hx::search_each.
#pragma once
#include "hadrix/velo/azimuth.cuh"
#include "hadrix/velo/cuts.cuh"
#include "hadrix/velo/hits.cuh"

namespace hx::velo {

template <class Real>
struct PointOf {
  Real x, y, z;
};

template <class Index>
HX_DEVICE auto point_of(const Positions& hits, Index hit) {
  const auto read = [&](Part<float> column) { return each(hit, [&](u32 i) { return column[i]; }); };
  return PointOf<decltype(read(hits.x))>{read(hits.x), read(hits.y), read(hits.z)};
}

// A straight line through a hit.
template <class Real>
struct LineOf {
  Real x, y, z, tx, ty;

  // The squared distance from a point, within the point's plane of z.
  template <class Other>
  HX_DEVICE Other distance2(Other at_x, Other at_y, Other at_z) const {
    const Other dz = at_z - z;
    return square(x + tx * dz - at_x) + square(y + ty * dz - at_y);
  }
};
using Line = LineOf<float>;

template <class Real>
HX_DEVICE LineOf<Real> line_through(const PointOf<Real>& from, const PointOf<Real>& to) {
  const Real inverse = 1.0f / (to.z - from.z);
  return {to.x, to.y, to.z, (to.x - from.x) * inverse, (to.y - from.y) * inverse};
}

// Which hits lie near a line?
template <class Real>
struct NearLineOf {
  RunsOf<Whole<Real>> runs;
  LineOf<Real> line;
  Real tolerance2;
  // A mask: whether the line has left the detector, in which case the runs are empty.
  Whole<Real> ended;

  template <class At>
  HX_DEVICE auto test(const Positions& hits, At at) const {
    return line.distance2(at(hits.x), at(hits.y), at(hits.z)) < tolerance2;
  }
};
using NearLine = NearLineOf<float>;

// Which hits could a particle have left on its way from this one? The slopes allowed form an ellipse that is narrow
// across the direction from the beam.
template <class Real>
struct NearHitOf {
  RunsOf<Whole<Real>> runs;
  PointOf<Real> hit;
  // The direction from the beam, divided by the greatest slope across it.
  Real outward_x, outward_y;

  // The step across the direction from the beam, divided by the greatest slope that way.
  template <class Other>
  HX_DEVICE Other across(Other at_x, Other at_y) const {
    return outward_x * (at_y - hit.y) - outward_y * (at_x - hit.x);
  }

  template <class At>
  HX_DEVICE auto test(const Positions& hits, At at) const {
    const auto step2 =
        (square(at(hits.x) - hit.x) + square(at(hits.y) - hit.y)) * (1.0f / square(CommonCuts::MAX_SLOPE));
    return step2 + square(across(at(hits.x), at(hits.y))) < square(at(hits.z) - hit.z);
  }
};
using NearHit = NearHitOf<float>;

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
