// The two questions that the track search asks of a layer's hits.
#pragma once
#include "hadrix/velo/azimuth.cuh"
#include "hadrix/velo/cuts.cuh"
#include "hadrix/velo/hits.cuh"
#include "hadrix/windows.cuh"

namespace hx::velo {

struct Layer {
  Reals z;
  // Its hits, and the entry of its first bin in the event's table.
  Wholes begin, size, first_bin;
};

// The hits of one layer within a range of azimuth.
using Wedge = Window<VeloHit, Wrap>;

template <u32 BINS>
HX_DEVICE Wedge wedge_around(const Part<VeloHit>& points, const Part<const u16>& bin_starts, const Layer& layer,
                             Reals turn, Reals half_width) {
  half_width = lesser(1.9f, half_width);
  const Wholes low = bin_of<BINS>(turn - half_width), high = bin_of<BINS>(turn + half_width) + 1;
  const Wholes begin = load(bin_starts, layer.first_bin + low), end = load(bin_starts, layer.first_bin + high);
  return {points, begin, end - begin + select(high <= low, layer.size, 0u), {layer.begin, layer.begin + layer.size}};
}

// A straight line through a hit.
struct Line {
  Reals x, y, z, tx, ty;

  HX_DEVICE static Line through(const Point& from, const Point& to) {
    const Reals inverse = 1.0f / (to.z - from.z);
    return {to.x, to.y, to.z, (to.x - from.x) * inverse, (to.y - from.y) * inverse};
  }

  // The squared distance from a point, within the point's plane of z.
  HX_DEVICE Reals distance2(const Point& point) const {
    const Reals dz = point.z - z;
    const Reals dx = fused(tx, dz, x - point.x), dy = fused(ty, dz, y - point.y);
    return fused(dx, dx, dy * dy);
  }
};

// A hit below its squared distance from a line, of which three digits are left. The nearer hit has the lower bits.
struct Match {
  Wholes bits;

  HX_DEVICE Wholes hit() const { return low_part(bits); }
  HX_DEVICE Reals distance2() const { return bit_cast<Reals>(bits); }
};

// Which hits lie near a line?
struct NearLine {
  Wedge window;
  Reals tolerance2;
  // Whether the line has left the detector, in which case the window is empty.
  Truths has_ended;

  HX_DEVICE Truths admits(Match match) const { return match.bits < bit_cast<Wholes>(tolerance2); }

  // The nearest two of the hits that it admits and for which is_allowed(whether it admits it, row) holds.
  template <class IsAllowed>
  HX_DEVICE void find(const Line& line, IsAllowed is_allowed, Match& best, Match& second) const {
    best = second = {NONE};
    window.for_each([&](Truths has_one, Wholes row, const Point& point) {
      const Wholes bits = (bit_cast<Wholes>(line.distance2(point)) & 0xFFFF0000u) | row;
      const Wholes own = select(is_allowed(both(has_one, admits({bits})), row), bits, NONE);
      second.bits = lesser(second.bits, greater(best.bits, own));
      best.bits = lesser(best.bits, own);
    });
  }
};

// Which hits could a particle have left on its way from this one? The slopes allowed form an ellipse that is narrow
// across the direction from the beam.
struct NearHit {
  Wedge window;
  Point hit;
  // The direction from the beam, divided by the greatest slope across it.
  Reals outward_x, outward_y;

  // The step across the direction from the beam, divided by the greatest slope that way.
  HX_DEVICE Reals across(const Point& other) const {
    return fused(outward_x, other.y - hit.y, -outward_y * (other.x - hit.x));
  }

  HX_DEVICE Truths admits(const Point& other) const {
    const Reals dx = other.x - hit.x, step2 = fused(dx, dx, square(other.y - hit.y));
    return fused(step2, 1.0f / square(CommonCuts::MAX_SLOPE), square(across(other))) < square(other.z - hit.z);
  }
};

}  // namespace hx::velo
