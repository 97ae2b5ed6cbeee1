// One event's part of the columns of VELO hits.
#pragma once
#include "hadrix/generated/velo.cuh"

namespace hx::velo {

HX_DEVICE u32 layer_of_sensor(u32 sensor) { return sensor / (VELO_SENSORS / VELO_LAYERS); }

// An event's table of where each bin of each layer starts.
HX_DEVICE u16* bin_starts_of(const VeloHitArrays& hits, u32 event) {
  return hits.bin_starts + u64(event) * VELO_BIN_TABLE;
}

struct Positions {
  Part<float> x, y, z;
};

struct Hits {
  Part<float> x, y, z;
  Part<u32> id;

  // The hits from row `first` on.
  HX_DEVICE Hits(const VeloHitColumns& columns, u32 first)
      : x{columns.x, first}, y{columns.y, first}, z{columns.z, first}, id{columns.id, first} {}

  HX_DEVICE Positions positions() const { return {x, y, z}; }
  HX_DEVICE VeloHit operator[](u32 i) const { return {x[i], y[i], z[i], id[i]}; }

  HX_DEVICE void set(u32 i, VeloHit hit) const {
    x[i] = hit.x;
    y[i] = hit.y;
    z[i] = hit.z;
    id[i] = hit.id;
  }
};

}  // namespace hx::velo
