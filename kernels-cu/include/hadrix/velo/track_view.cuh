// A VELO track as a sequence of LHCbIDs.
#pragma once
#include "hadrix/generated/velo.cuh"
#include "hadrix/ids.cuh"

namespace hx::velo {

class TrackView final : public IdSequence {
 public:
  using Input = VeloTrackColumns;

  HX_METHOD TrackView(const Input* tracks, u32 row) : tracks_(tracks), row_(row), first_id_(tracks->first_id[row]) {}

  HX_METHOD u32 id_count() const override { return tracks_->n_hits[row_]; }
  HX_METHOD u32 id(u32 index) const override { return tracks_->ids[first_id_ + index]; }

  HX_METHOD u32 report_class() const override { return REPORT_TRACK; }

  // LHCb's eight: z, x, y, tx, ty, q/p (zero, as the VELO has no field), chi2 / ndof and ndof.
  HX_METHOD u32 value_count() const override { return 8; }
  HX_METHOD float value(u32 index) const override {
    switch (index) {
      case 0:
        return tracks_->z[row_];
      case 1:
        return tracks_->x[row_];
      case 2:
        return tracks_->y[row_];
      case 3:
        return tracks_->tx[row_];
      case 4:
        return tracks_->ty[row_];
      case 6:
        return tracks_->chi2[row_] / float(tracks_->ndof[row_]);
      case 7:
        return float(tracks_->ndof[row_]);
      default:
        return 0.0f;
    }
  }

 private:
  const Input* tracks_;
  u32 row_, first_id_;
};

}  // namespace hx::velo
