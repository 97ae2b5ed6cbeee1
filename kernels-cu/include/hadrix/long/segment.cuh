// Completes a seed with stereo hits, and fits it in the SciFi. Lengths are in mm.
#pragma once
#include "hadrix/long/seeds.cuh"
#include "hadrix/symmetric.cuh"
#include "hadrix/tracks/ut_hits.cuh"

namespace hx::tracks {

// A track that is off in y left its line about this far before the SciFi.
constexpr float Y_LEVER = 7200.0f;

// How much higher than the VELO track the stereo layers place a seed. The better has the greater bits.
struct Rise {
  // 0 if too few layers agree. Otherwise a score, above the height in steps of 1/32 mm from -1,024 mm.
  Wholes bits;

  HX_DEVICE static Rise of(Reals score, Reals height) {
    return {packed(truncate(8192.0f * score) + 1, truncate(clamp(32.0f * height + 32768.5f, 0.0f, 65535.0f)))};
  }
  HX_DEVICE Reals height() const { return to_real(low_part(bits)) * (1.0f / 32) - 1024.0f; }
};

// A seed that is worth fitting.
struct Raised {
  Seed seed;
  // Whether its approach was the inner one, above the low half of its Rise.
  Wholes more;
};

class Segment {
 public:
  HX_DEVICE Segment(const FibreHits& hits, const Path& path, const Curve& start)
      : curve(start), hits_(hits), path_(path) {
    y = expected_y_ = path.y + y_shift(path.tx, path.ty, turn());
    ty = expected_ty_ = path.ty + ty_shift(path.tx, path.ty, turn());
  }

  // Calls visit(whether the lane has one, hit) for the hits of the middle station's stereo layers that it may have.
  template <class Visit>
  HX_DEVICE void for_each_stereo_hit(Truths has_one, Budget& budget, Visit visit) const {
    const Reals y_reach = path_.y_reach(turn());
    HX_SHORT_LOOP
    for (u32 layer = MIDDLE_FRONT + 1; layer < MIDDLE_BACK; ++layer) {
      const float s = hits_.depth(layer), dxdy = hits_.dxdy(layer);
      const Reals centre = fibre_at(s, dxdy), half = y_reach * fabsf(dxdy);
      FibreHits::for_each_zone(has_one, layer, true, y + ty * s, y_reach, [&](Truths is_wanted, Wholes zone) {
        hits_.for_each_between(is_wanted, zone, centre - half, centre + half, 32, budget, visit);
      });
    }
  }

  // Raises the track to such a hit, and sees whether enough other stereo layers agree to make up for the x layers.
  HX_DEVICE Rise rise_to(Truths has_one, Wholes hit, Wholes missing, Budget& budget) {
    constexpr u32 U = MIDDLE_FRONT + 1, V = U + 1;
    const Truths is_in_u = hit < hits_.rows_of(2 * V).begin;
    const Wholes zone = select(is_in_u, hits_.zone_of(U, hit), hits_.zone_of(V, hit));
    const Reals s = select(is_in_u, hits_.depth(U), hits_.depth(V)),
                dxdy = select(is_in_u, hits_.dxdy(U), hits_.dxdy(V));
    const Reals height = (fibre_at(s, dxdy) - load(hits_.x, hit)) / (dxdy * (1.0f + s * (1.0f / Y_LEVER)));
    has_one = has_one && reaches(zone, hits_.point(zone, hit), y + ty * s + height);
    raise(height);

    const Wholes most_missing = SCIFI_LAYERS - path_.least_hits(turn());
    const Reals reach = stereo_reach(), per_reach = 1.0f / reach;
    Reals score = -0.7f * square(height / path_.y_reach(turn()));
    HX_SHORT_LOOP
    for (u32 i = 0; i < 5 && any(has_one); ++i) {
      // The outer stations' layers, and then the other one of the middle station.
      const u32 usual = i == 4 ? V : 1 + i % 2 + i / 2 * 8;
      const Truths is_usual = is_in_u || i != 4;
      const Reals other_s = select(is_usual, hits_.depth(usual), hits_.depth(U));
      const Reals at = fibre_at(other_s, select(is_usual, hits_.dxdy(usual), hits_.dxdy(U)));
      Nearest nearest{NONE};
      FibreHits::for_each_zone(has_one, select(is_usual, usual, U), true, y + ty * other_s, Y_MARGIN,
                               [&](Truths is_wanted, Wholes half) {
                                 set_if(is_wanted, nearest.bits,
                                        lesser(nearest.bits, hits_.nearest(is_wanted, half, at, reach, budget).bits));
                               });
      set_if(nearest.is_within(reach), score, score + 1.0f - 0.7f * square(nearest.distance() * per_reach));
      missing += one_if(!nearest.is_within(reach));
      has_one = has_one && missing <= most_missing;
    }
    return {select(has_one && score > 0.0f, Rise::of(score, height).bits, 0u)};
  }

  HX_DEVICE void raise(Reals height) {
    y += height;
    ty += height * (1.0f / Y_LEVER);
  }

  // Takes each layer's nearest hit, and fits them. Returns false if they are too few, and then leaves the segment as it
  // was. Once the curve `is_close`, a hit that is far from it weighs less.
  HX_DEVICE Truths fit(Truths has_one, bool is_close, Budget& budget) {
    // The parameters are changes of x, slope, bow, y and ty, with s in metres.
    Symmetric<Reals, 5> normal{};
    Reals change[5] = {};
    const auto measure = [&](const Reals(&gradient)[5], Reals residual, Reals weight) {
      normal.add_outer(gradient, weight);
      HX_UNROLL
      for (u32 i = 0; i < 5; ++i) change[i] += weight * residual * gradient[i];
      chi2 += weight * residual * residual;
    };
    const Reals turn = this->turn(), reach = station_reach(turn) + 0.2f;
    const Reals in_stereo = is_close ? reach : greater(reach, stereo_reach());
    Wholes layers = 0u;
    chi2 = 0.0f;
    hit_count = 0u;
    hits = hits.empty();
    HX_SHORT_LOOP
    for (u32 layer = 0; layer < SCIFI_LAYERS; ++layer) {
      Lanes<SciFiPoint> point{};
      const Wholes hit = nearest_in(has_one, layer, is_stereo(layer) ? in_stereo : reach, point, budget);
      hits.set(layer, hit);
      hit_count += one_if(hit != NO_HIT);
      layers |= one_if(hit != NO_HIT) << layer;
      const float dxdy = hits_.dxdy(layer);
      const Reals s = point.z - SCIFI_Z, m = 1e-3f * s, residual = point.x + dxdy * (y + ty * s) - curve.at(s);
      const Reals variance = variance_of(point) + square(0.2f * turn) + (is_close ? 0.2f : 0.0f) * residual * residual;
      measure({1.0f, m, 1e-6f * curve_shape(s), -dxdy, -dxdy * m}, residual,
              select(hit != NO_HIT, 1.0f / variance, 0.0f));
    }
    // Each station needs an x layer and a stereo layer.
    const Wholes kinds = ((layers | layers >> 3) & 0x111) | ((layers | layers >> 1) & 0x222);
    has_one = has_one && kinds == 0x333u && hit_count >= path_.least_hits(turn);

    // The field fixes the bow, and a change of y comes with one of ty.
    measure({0.0f, 0.0f, 1.0f, 0.0f, 0.0f}, 1e6f * (turn * curvature(path_.ty) - curve.bow),
            1.0f / (square(turn) * (square(1.9f) + square(4.0f * turn)) + square(0.05f)));
    measure({0.0f, 0.0f, 0.0f, -1e3f / Y_LEVER, 1.0f}, 1e3f * (expected_ty_ - ty + y_miss() * (1.0f / Y_LEVER)),
            1.0f / (square(turn) * (square(4.5f) + square(150.0f * turn * path_.ty)) + square(0.2f)));
    const Factored<Reals, 5> factored(normal);
    chi2 = greater(0.0f, chi2 - factored.solve(change));
    const Curve fitted{curve.x + change[0], curve.slope + 1e-3f * change[1], curve.bow + 1e-6f * change[2]};
    has_one = has_one && factored.is_positive && magnitude(fitted.x) < 1e4f && magnitude(fitted.slope) < 2.0f &&
              magnitude(fitted.bow) < 1e-2f && magnitude(y_miss() + change[3]) < 1000.0f &&
              magnitude(ty + 1e-3f * change[4]) < 1.0f;
    set_if(has_one, curve, fitted);
    set_if(has_one, y, y + change[3]);
    set_if(has_one, ty, ty + 1e-3f * change[4]);
    return has_one;
  }

  HX_DEVICE Reals turn() const { return curve.slope - path_.tx; }
  // How far y is from where the VELO track points.
  HX_DEVICE Reals y_miss() const { return y - expected_y_; }

  Curve curve;
  Reals y, ty;
  // Of the last fit, which has hit_count - 3 degrees of freedom.
  Reals chi2;
  Wholes hit_count;
  HitList<SCIFI_LAYERS> hits;

 private:
  // The error of y, once the stereo hits have given it.
  static constexpr float Y_MARGIN = 6.0f;

  // Size 4 stands for any small cluster, and 0 for a fragment of a wide one.
  HX_DEVICE static Reals variance_of(const Lanes<SciFiPoint>& hit) {
    const Wholes size = hit.id_and_shape >> (SCIFI_SHAPE_SHIFT + 1) & 15;
    return select(size == 0u, square(0.35f), select(size <= 4u, square(0.085f), square(0.2f)));
  }

  HX_DEVICE static Truths reaches(Wholes zone, const Lanes<SciFiPoint>& hit, Reals height) {
    return select((zone & 1) != 0u, height - hit.y_inner, hit.y_inner - height) > -Y_MARGIN;
  }

  // How far a stereo hit may be from the track, before that is fitted.
  HX_DEVICE Reals stereo_reach() const {
    return 0.55f + magnitude(turn()) * (1.4f + 12.0f * magnitude(turn() * expected_ty_));
  }

  // The x at y = 0 of the fibre that the track crosses.
  template <class Real>
  HX_DEVICE Reals fibre_at(Real s, Real dxdy) const {
    return curve.at(s) - dxdy * (y + ty * s);
  }

  // A layer's nearest hit within reach and its point, or NO_HIT.
  HX_DEVICE Wholes nearest_in(Truths has_one, u32 layer, Reals reach, Lanes<SciFiPoint>& point, Budget& budget) const {
    const Reals height = y + ty * hits_.depth(layer), at = fibre_at(hits_.depth(layer), hits_.dxdy(layer));
    Nearest best{NONE};
    FibreHits::for_each_zone(has_one, layer, is_stereo(layer), height, Y_MARGIN, [&](Truths is_wanted, Wholes zone) {
      const Nearest nearest = hits_.nearest(is_wanted, zone, at, reach, budget);
      is_wanted = is_wanted && nearest.is_within(reach) && nearest.bits < best.bits;
      if (!any(is_wanted)) return;
      const Lanes<SciFiPoint> own = hits_.point(zone, select(is_wanted, nearest.hit(), FibreHits::GAP * zone));
      is_wanted = is_wanted && reaches(zone, own, height);
      set_if(is_wanted, best.bits, nearest.bits);
      set_if(is_wanted, point, own);
    });
    return best.hit();
  }

  const FibreHits& hits_;
  const Path& path_;
  Reals expected_y_, expected_ty_;
};

}  // namespace hx::tracks
