// Generated from the Rust definitions. Do not edit.
#pragma once
#include "hadrix/generated/prelude.cuh"
#include "hadrix/generated/tracks.cuh"

namespace hx {
using namespace ::hx::types;

// The most primary vertices in an event, before weak ones are dropped.
constexpr u32 MAX_PRIMARY_VERTICES = 192u;
// The scratch of the search for them.
constexpr u32 PRIMARY_WORDS_PER_TRACK = 6u;
// The most tracks of an event that may be paired.
constexpr u32 MAX_PAIRED_TRACKS = 256u;

// Two tracks, fitted to a common point.
struct alignas(4) Vertex {
  // Horizontal position.
  float x;
  // Vertical position.
  float y;
  // Position along the beam.
  float z;
  // The error of x.
  float x_error;
  // The error of y.
  float y_error;
  // The error of z.
  float z_error;
  // The fit's chi-square, with one degree of freedom.
  float chi2;
  // The least distance between the tracks.
  float doca;
  // The sum of their momenta.
  float p;
  // That across the beam.
  float pt;
  // The sum of their charges.
  float charge;
  // The distance from its primary vertex. It and the next six are NaN if the event has none.
  float fd;
  // The chi-square of that distance. Its primary vertex is the one for which this is least.
  float fd_chi2;
  // The pseudorapidity of the flight from there.
  float eta;
  // The cosine of the angle between the flight and the momentum.
  float dira;
  // The mass of two pions, corrected for the momentum across the flight.
  float mcor;
  // The distance of the primary vertex from the line of the momentum.
  float ip;
  // The z of its primary vertex.
  float pv_z;
  // Its tracks, counted within the event.
  u32 tracks[2];
  // Where the event's tracks start on the device. It is 0 on the host.
  u32 first_track;
  // The track with the greater charge, or else the greater transverse momentum.
  Track first;
  // The other.
  Track second;
};
HX_ASSERT_SIZE(Vertex, 364);
HX_ASSERT_OFFSET(Vertex, x, 0);
HX_ASSERT_OFFSET(Vertex, y, 4);
HX_ASSERT_OFFSET(Vertex, z, 8);
HX_ASSERT_OFFSET(Vertex, x_error, 12);
HX_ASSERT_OFFSET(Vertex, y_error, 16);
HX_ASSERT_OFFSET(Vertex, z_error, 20);
HX_ASSERT_OFFSET(Vertex, chi2, 24);
HX_ASSERT_OFFSET(Vertex, doca, 28);
HX_ASSERT_OFFSET(Vertex, p, 32);
HX_ASSERT_OFFSET(Vertex, pt, 36);
HX_ASSERT_OFFSET(Vertex, charge, 40);
HX_ASSERT_OFFSET(Vertex, fd, 44);
HX_ASSERT_OFFSET(Vertex, fd_chi2, 48);
HX_ASSERT_OFFSET(Vertex, eta, 52);
HX_ASSERT_OFFSET(Vertex, dira, 56);
HX_ASSERT_OFFSET(Vertex, mcor, 60);
HX_ASSERT_OFFSET(Vertex, ip, 64);
HX_ASSERT_OFFSET(Vertex, pv_z, 68);
HX_ASSERT_OFFSET(Vertex, tracks, 72);
HX_ASSERT_OFFSET(Vertex, first_track, 80);
HX_ASSERT_OFFSET(Vertex, first, 84);
HX_ASSERT_OFFSET(Vertex, second, 224);

template <>
struct Wide<Vertex> {
  Lanes<float> x;
  Lanes<float> y;
  Lanes<float> z;
  Lanes<float> x_error;
  Lanes<float> y_error;
  Lanes<float> z_error;
  Lanes<float> chi2;
  Lanes<float> doca;
  Lanes<float> p;
  Lanes<float> pt;
  Lanes<float> charge;
  Lanes<float> fd;
  Lanes<float> fd_chi2;
  Lanes<float> eta;
  Lanes<float> dira;
  Lanes<float> mcor;
  Lanes<float> ip;
  Lanes<float> pv_z;
  Lanes<u32> tracks[2];
  Lanes<u32> first_track;
  Lanes<Track> first;
  Lanes<Track> second;
};

// Arguments of `find_primary_vertices`.
struct alignas(8) PrimaryArgs {
  // The batch.
  Batch batch;
  // Where the beam is.
  VeloConstants const* constants;
  // Each event's VELO tracks.
  Span const* rows;
  // Each where it is closest to the beam.
  LineState const* at_beam;
  // Scratch, `PRIMARY_WORDS_PER_TRACK` for each track: its place in its vertex.
  u32* members;
  // Out: the vertices.
  PrimaryVertexArrays out;
};
HX_ASSERT_SIZE(PrimaryArgs, 64);
HX_ASSERT_OFFSET(PrimaryArgs, batch, 0);
HX_ASSERT_OFFSET(PrimaryArgs, constants, 16);
HX_ASSERT_OFFSET(PrimaryArgs, rows, 24);
HX_ASSERT_OFFSET(PrimaryArgs, at_beam, 32);
HX_ASSERT_OFFSET(PrimaryArgs, members, 40);
HX_ASSERT_OFFSET(PrimaryArgs, out, 48);

// Which pairs of tracks are fitted to a vertex.
struct alignas(4) PairCuts {
  // The least transverse momentum of a track.
  float min_pt;
  // The least `ip_chi2` of a track that is no muon.
  float min_ip_chi2;
  // The greatest chi-square per degree of freedom of such a track.
  float max_chi2_ndof;
  // 1 if the charges must differ.
  u32 opposite_charges;
};
HX_ASSERT_SIZE(PairCuts, 16);
HX_ASSERT_OFFSET(PairCuts, min_pt, 0);
HX_ASSERT_OFFSET(PairCuts, min_ip_chi2, 4);
HX_ASSERT_OFFSET(PairCuts, max_chi2_ndof, 8);
HX_ASSERT_OFFSET(PairCuts, opposite_charges, 12);

// Arguments of `find_vertices`.
struct alignas(8) VertexArgs {
  // The batch.
  Batch batch;
  // The geometry.
  VeloConstants const* constants;
  // Fitted tracks.
  TrackTable tracks;
  // The collisions.
  PrimaryVertexArrays primaries;
  // Which pairs to fit.
  PairCuts cuts;
  // Out: a `Vertex` for each.
  Table out;
};
HX_ASSERT_SIZE(VertexArgs, 152);
HX_ASSERT_OFFSET(VertexArgs, batch, 0);
HX_ASSERT_OFFSET(VertexArgs, constants, 16);
HX_ASSERT_OFFSET(VertexArgs, tracks, 24);
HX_ASSERT_OFFSET(VertexArgs, primaries, 80);
HX_ASSERT_OFFSET(VertexArgs, cuts, 96);
HX_ASSERT_OFFSET(VertexArgs, out, 112);

// What the view of a vertex is given.
struct alignas(8) VertexViewInput {
  // The vertices.
  Table vertices;
  // The views of their tracks' container.
  void const* track_views;
};
HX_ASSERT_SIZE(VertexViewInput, 48);
HX_ASSERT_OFFSET(VertexViewInput, vertices, 0);
HX_ASSERT_OFFSET(VertexViewInput, track_views, 40);

}  // namespace hx
