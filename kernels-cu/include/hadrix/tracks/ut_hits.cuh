// One event's UT hits, as the searches read them. Lengths are in mm.
#pragma once
#include "hadrix/tracks/magnet.cuh"
#include "hadrix/ut/hits.cuh"
#include "hadrix/windows.cuh"

namespace hx::tracks {

using Extent = Lanes<UtExtent>;

// A straight line at UT_Z.
struct Course {
  Reals x, y, tx, ty;

  HX_DEVICE static Course of(const Line& line) { return {line.x, line.y, line.tx, line.ty}; }

  // The x at y = 0 of the strip of this tilt that it crosses at a distance u behind UT_Z.
  HX_DEVICE Reals strip_at(Reals u, Reals dxdy) const { return (x - dxdy * y) + (tx - dxdy * ty) * u; }
};

struct Strip {
  // Its x at y = 0, and how far it is behind UT_Z.
  Reals x, depth, dxdy, error;

  // How far it lies from a course, in x.
  HX_DEVICE Reals offset(const Course& course) const { return x - course.strip_at(depth, dxdy); }
};

class UtLayer {
 public:
  HX_DEVICE UtLayer(const Upstream& upstream, u32 event, u32 layer)
      : depth(upstream.ut->layer_z[layer] - UT_Z),
        dxdy(upstream.ut->layer_dxdy[layer]),
        extents_(upstream.ut_hits.extents, upstream.ut_hits.rows[event].begin),
        bin_starts_(upstream.ut_hits.bin_starts, event * UT_BIN_TABLE + layer * ZONE_BINS) {}

  float depth, dxdy;

  // Some of its hits.
  struct Near {
    Window<UtExtent> hits;
    Reals start, slope;

    // How far one is from the course, in x.
    HX_DEVICE Reals offset_of(const Extent& extent) const { return fused(slope, UT_Z - extent.z, extent.x - start); }
  };

  // The hits that may be within `half` of this offset from a course, in the lanes that want them.
  HX_DEVICE Near near(Truths is_wanted, const Course& course, Reals offset, Reals half, Budget& budget) const {
    const Reals slope = course.tx - dxdy * course.ty, start = course.x - dxdy * course.y;
    const Reals x = start + slope * depth + offset, reach = half + STAGGER * magnitude(slope);
    const Wholes begin = load(bin_starts_, ut::bin_of(x - reach)), end = load(bin_starts_, ut::bin_of(x + reach) + 1);
    const Wholes count = select(is_wanted && begin < end, end - begin, 0u);
    budget.spend_if(true, count);
    return {{extents_, begin, count}, start, slope};
  }

  // Where a course may meet the layer's sectors.
  struct Heights {
    Reals low, high;

    // Whether a strip reaches in there.
    HX_DEVICE Truths meet(const Extent& extent) const { return both(high > extent.y_min, low < extent.y_max); }
  };

  HX_DEVICE Heights heights(const Course& course, Reals margin) const {
    const Reals y = course.y + course.ty * depth, half = margin + 0.5f * STAGGER * magnitude(course.ty);
    return {y - half, y + half};
  }

 private:
  // The furthest that a sector lies from the middle of its layer.
  static constexpr float STAGGER = 8.0f;

  Part<UtExtent> extents_;
  Part<u16> bin_starts_;
};

// The event must have some.
class UtHits {
 public:
  HX_DEVICE UtHits(const Upstream& upstream, u32 event)
      : upstream_(upstream), event_(event), first_(upstream.ut_hits.rows[event].begin) {}

  HX_DEVICE UtLayer layer(u32 number) const { return {upstream_, event_, number}; }

  HX_DEVICE Strip strip(Wholes hit) const {
    const Lanes<UtStrip> strip = load(Part<UtStrip>(upstream_.ut_hits.strips, first_), hit);
    return {strip.x, load(Part<UtExtent>(upstream_.ut_hits.extents, first_), hit).z - UT_Z, strip.dxdy, strip.error};
  }

  HX_DEVICE Wholes id(Wholes hit) const { return load(Part<UtStrip>(upstream_.ut_hits.strips, first_), hit).id; }

 private:
  const Upstream& upstream_;
  u32 event_, first_;
};

// A hit or NO_HIT for each of so many layers, two to a word.
template <u32 LAYERS>
struct HitList {
  Wholes words[LAYERS / 2];

  HX_DEVICE static HitList empty() {
    HitList list;
    HX_UNROLL
    for (Wholes& word : list.words) word = NONE;
    return list;
  }

  // These two look at every word, so that the list can stay in registers.
  HX_DEVICE Wholes operator[](u32 layer) const {
    Wholes word = words[0];
    HX_UNROLL
    for (u32 i = 1; i < LAYERS / 2; ++i) word = i == layer / 2 ? words[i] : word;
    return low_part(word >> 16 * (layer % 2));
  }

  // The layer must have none yet.
  HX_DEVICE void set(u32 layer, Wholes hit) {
    HX_UNROLL
    for (u32 i = 0; i < LAYERS / 2; ++i) words[i] ^= i == layer / 2 ? (hit ^ NO_HIT) << 16 * (layer % 2) : Wholes(0u);
  }
};

}  // namespace hx::tracks
