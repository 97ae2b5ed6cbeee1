// One event's part of the columns of VELO hits.
#pragma once
#include "hadrix/generated/velo.cuh"

namespace hx::velo {

struct Hits {
  float *x, *y, *z;
  u32* id;

  // The hits from row `first` on.
  HX_DEVICE Hits(const VeloHitColumns& columns, u32 first)
      : x(columns.x + first), y(columns.y + first), z(columns.z + first), id(columns.id + first) {}

  HX_DEVICE VeloHit operator[](u32 i) const { return {x[i], y[i], z[i], id[i]}; }

  HX_DEVICE void set(u32 i, VeloHit hit) const {
    x[i] = hit.x;
    y[i] = hit.y;
    z[i] = hit.z;
    id[i] = hit.id;
  }
};

}  // namespace hx::velo
