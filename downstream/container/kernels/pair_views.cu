// Two ways to see a pair of tracks as a sequence of LHCbIDs, and the kernels that build them. See hx::build_views.
#include "hadrix/velo/track_view.cuh"
#include "pairs.cuh"

namespace hx::pairs {

// The first track's IDs, and then the second's.
class Chain : public IdSequence {
 public:
  using Input = PairColumns;

  HX_METHOD Chain(const Input* pairs, u32 row) : tracks_(pairs->tracks + 2 * u64(row)) {}

  HX_METHOD u32 id_count() const override { return track(0).id_count() + track(1).id_count(); }
  HX_METHOD u32 id(u32 index) const override {
    const u32 in_first = track(0).id_count();
    return index < in_first ? track(0).id(index) : track(1).id(index - in_first);
  }

 protected:
  HX_METHOD const velo::TrackView& track(u32 which) const {
    return *static_cast<const velo::TrackView*>(tracks_[which]);
  }

 private:
  const void* const* tracks_;
};

// A vertex whose parts are the two tracks. Its four values are zero, which says that it was not fitted.
class VertexView final : public Chain {
 public:
  HX_METHOD VertexView(const Input* pairs, u32 row) : Chain(pairs, row) {}
  HX_METHOD u32 report_class() const override { return REPORT_VERTEX; }
  HX_METHOD u32 value_count() const override { return 4; }
  HX_METHOD u32 part_count() const override { return 2; }
  HX_METHOD const IdSequence* part(u32 index) const override { return &track(index); }
};

// One track with the hits of both and the values of the first.
class MergedView final : public Chain {
 public:
  HX_METHOD MergedView(const Input* pairs, u32 row) : Chain(pairs, row) {}
  HX_METHOD u32 report_class() const override { return REPORT_TRACK; }
  HX_METHOD u32 value_count() const override { return track(0).value_count(); }
  HX_METHOD float value(u32 index) const override { return track(0).value(index); }
};

}  // namespace hx::pairs

HX_VIEW_KERNEL(example_vertex_views, hx::pairs::VertexView)
HX_VIEW_KERNEL(example_merged_views, hx::pairs::MergedView)
