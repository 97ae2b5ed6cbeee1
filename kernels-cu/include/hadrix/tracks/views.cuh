// VELO-UT tracks, long tracks and vertices as sequences of LHCbIDs.
#pragma once
#include "hadrix/generated/vertices.cuh"
#include "hadrix/ids.cuh"
#include "hadrix/tracks/table.cuh"

namespace hx::tracks {

// Chains a track's VELO, UT, SciFi and muon hits.
class TrackView final : public IdSequence {
 public:
  using Input = TrackTable;

  HX_METHOD TrackView(const Input* tracks, u32 row) : tracks_(tracks), row_(row) {}

  HX_METHOD u32 id_count() const override {
    const Track track = record();
    return track.n_velo_hits + track.n_ut_hits + track.n_scifi_hits + track.n_muon_hits;
  }

  HX_METHOD u32 id(u32 index) const override {
    const Track track = record();
    if (index < track.n_velo_hits) return tracks_->velo_ids[track.first_velo_id + index];
    return tracks_->more_ids[row_ * TRACK_MORE_IDS + index - track.n_velo_hits];
  }

  HX_METHOD u32 report_class() const override { return REPORT_TRACK; }

  // LHCb's eight.
  HX_METHOD u32 value_count() const override { return 8; }
  HX_METHOD float value(u32 index) const override {
    const Track t = record();
    const float values[] = {t.z, t.x, t.y, t.tx, t.ty, t.qop, t.chi2 / float(t.ndof), float(t.ndof)};
    return values[index];
  }

 private:
  HX_DEVICE Track record() const { return load_row<Track>(tracks_->table, row_); }

  const Input* tracks_;
  u32 row_;
};

// Chains the hits of a vertex's two tracks.
class VertexView final : public IdSequence {
 public:
  using Input = VertexViewInput;

  HX_METHOD VertexView(const Input* input, u32 row) : input_(input), row_(row) {}

  HX_METHOD u32 id_count() const override { return track(0).id_count() + track(1).id_count(); }
  HX_METHOD u32 id(u32 index) const override {
    const u32 in_first = track(0).id_count();
    return index < in_first ? track(0).id(index) : track(1).id(index - in_first);
  }

  HX_METHOD u32 report_class() const override { return REPORT_VERTEX; }

  // LHCb's four.
  HX_METHOD u32 value_count() const override { return 4; }
  HX_METHOD float value(u32 index) const override {
    const Vertex v = record();
    const float values[] = {v.x, v.y, v.z, v.chi2};
    return values[index];
  }

  HX_METHOD u32 part_count() const override { return 2; }
  HX_METHOD const IdSequence* part(u32 index) const override { return &track(index); }

 private:
  HX_DEVICE Vertex record() const { return load_row<Vertex>(input_->vertices, row_); }

  HX_DEVICE const TrackView& track(u32 index) const {
    const Vertex v = record();
    return static_cast<const TrackView*>(input_->track_views)[v.first_track + (index == 0 ? v.tracks[0] : v.tracks[1])];
  }

  const Input* input_;
  u32 row_;
};

}  // namespace hx::tracks
