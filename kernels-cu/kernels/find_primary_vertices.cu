// Finds the collisions among the VELO's tracks.
//
// Each track adds a bump at its z on the beam to a histogram, whose peaks seed the vertices. Then, a few times over,
// each track joins the vertex that suits it best, and each vertex is fitted with Tukey's weights.
//
// Launch: one block per event, any block size.
// Reads:  each track where it is closest to the beam (mm).
// Writes: the vertices from Z_LOW to Z_HIGH, in ascending z.
// An event with more than MAX_PRIMARY_VERTICES peaks is marked. The histogram holds integers, and each fit adds its
// tracks in a fixed order, so the number of threads changes nothing.
#include "hadrix/batch.cuh"
#include "hadrix/generated/vertices.cuh"
#include "hadrix/symmetric.cuh"
#include "hadrix/tracks/line.cuh"

namespace hx::tracks::primary {

constexpr float Z_LOW = -560.0f, BIN = 0.25f;
constexpr u32 BINS = 3584;
constexpr float Z_HIGH = Z_LOW + BIN * BINS;
// A track's whole bump, and the least area of a peak within PEAK_REACH bins.
constexpr float BUMP = 4096.0f, LEAST_PEAK = 1.3f * BUMP;
constexpr u32 PEAK_REACH = 5, PEAK_ISOLATION = 3;
// A track seeds only if its z is known this well, and it passes this near the beam.
constexpr float MOST_Z_ERROR = 2.0f, MOST_BEAM_DISTANCE = 0.3f;
constexpr u32 ROUNDS = 6, LEAST_TRACKS = 4;
// The chi-square at which a track's weight has fallen to zero, in the first round and from the third on.
constexpr float FIRST_CUT = 60.0f, LAST_CUT = 22.0f;
// Two vertices are one unless their distance in z has this chi-square.
constexpr float LEAST_SEPARATION = 30.0f;
// A vertex of fewer tracks than this must be this many of its own errors in z from one that is twice as large.
constexpr u32 FEW_TRACKS = 8;
constexpr float DWARF_SEPARATION = 15.0f;
// Each vertex's tracks are added in this many interleaved parts.
constexpr u32 PARTS = 16, VERTICES_AT_ONCE = 16;

struct Sums {
  Symmetric<float, 3> normal;
  float pull[3];
  float chi2;
  u32 tracks;
};

struct Shared {
  union {
    u32 bins[BINS];
    Sums sums[VERTICES_AT_ONCE * PARTS];
  };
  // One with no tracks is dead.
  PrimaryVertex vertices[MAX_PRIMARY_VERTICES];
  bool survives[MAX_PRIMARY_VERTICES];
  u32 peak_count;
  u32 peaks[MAX_PRIMARY_VERTICES];
};

template <class Block>
HX_DEVICE void add_bump(Block block, u32* bins, const LineState& line, float beam_x, float beam_y) {
  const float z_error = sqrtf(line.variance / greater(slope2_of(line), 1e-12f));
  const float distance2 = square(line.x - beam_x) + square(line.y - beam_y);
  if (!(z_error < MOST_Z_ERROR && line.z > Z_LOW && line.z < Z_HIGH &&
        distance2 < square(MOST_BEAM_DISTANCE) + 9.0f * line.variance)) {
    return;
  }
  // A parabola, in units of bins.
  const float centre = (line.z - Z_LOW) * (1.0f / BIN), half = 1.2f + 2.0f * z_error * (1.0f / BIN),
              inverse = 1.0f / half;
  const u32 end = lesser(u32(centre + half) + 1, BINS);
  HX_SHORT_LOOP
  for (u32 bin = u32(greater(centre - half, 0.0f)); bin < end; ++bin) {
    const float height = 1.0f - square((float(bin) + 0.5f - centre) * inverse);
    if (height > 0.0f) block.add(&bins[bin], u32(0.75f * BUMP * inverse * height));
  }
}

HX_DEVICE bool is_peak(const u32* bins, u32 bin) {
  const u32 height = bins[bin];
  if (float(height) * float(2 * PEAK_REACH + 1) < LEAST_PEAK) return false;
  u32 area = height;
  HX_SHORT_LOOP
  for (u32 step = 1; step <= PEAK_REACH; ++step) {
    if (step <= PEAK_ISOLATION && (bins[bin - step] >= height || bins[bin + step] > height)) return false;
    area += bins[bin - step] + bins[bin + step];
  }
  return float(area) >= LEAST_PEAK;
}

// Collective: returns the number of peaks, and makes a vertex of each unless they are too many.
template <class Block>
HX_DEVICE u32 seed(Block block, const PrimaryArgs& args, Shared& shared, Span rows) {
  const float beam_x = args.constants->beam_x, beam_y = args.constants->beam_y;
  if (block.thread() == 0) shared.peak_count = 0;
  fill(block, shared.bins, BINS, 0u);
  for_each(block, rows.begin, rows.begin + rows.count,
           [&](u32 row) { add_bump(block, shared.bins, args.at_beam[row], beam_x, beam_y); });
  for_each(block, PEAK_REACH, BINS - PEAK_REACH, [&](u32 bin) {
    if (!is_peak(shared.bins, bin)) return;
    const u32 place = block.add(&shared.peak_count, 1);
    if (place < MAX_PRIMARY_VERTICES) shared.peaks[place] = bin;
  });
  const u32 count = shared.peak_count;
  if (count > MAX_PRIMARY_VERTICES) return count;
  for_each(block, 0, count, [&](u32 i) {
    u32 rank = 0;
    for (u32 other = 0; other < count; ++other) rank += shared.peaks[other] < shared.peaks[i];
    shared.vertices[rank] = {beam_x, beam_y, Z_LOW + BIN * (float(shared.peaks[i]) + 0.5f), {}, 0.0f, 1};
  });
  return count;
}

// Gives a track to the vertex with the least chi-square. A large vertex wins a close call, as it has more tracks to
// lose.
HX_DEVICE void choose(const PrimaryArgs& args, const Shared& shared, u32 count, u32 row, float cut, float slack) {
  const LineState line = args.at_beam[row];
  const float weight = 1.0f / (line.variance + slack);
  float best = 0.0f, best_weight = 0.0f;
  u32 owner = NONE;
  HX_SHORT_LOOP
  for (u32 i = 0; i < count; ++i) {
    const PrimaryVertex& vertex = shared.vertices[i];
    const float dz = vertex.z - line.z;
    const float chi2 = (square(line.x + line.tx * dz - vertex.x) + square(line.y + line.ty * dz - vertex.y)) * weight;
    if (!(chi2 < cut) || vertex.n_tracks == 0) continue;
    const float merit = float(vertex.n_tracks) / square(square(1.0f + 0.25f * chi2));
    if (merit > best) best = merit, best_weight = square(1.0f - chi2 / cut), owner = i;
  }
  args.owners[row] = owner;
  args.weights[row] = best_weight;
}

HX_DEVICE Sums sum_part(const PrimaryArgs& args, const PrimaryVertex& vertex, u32 index, Span rows, u32 part) {
  Sums sums{};
  const u32 end = rows.begin + rows.count;
  HX_SHORT_LOOP
  for (u32 row = rows.begin + part;; row += PARTS) {
    // Skipping ahead first lets the threads of a warp add their tracks together.
    HX_SHORT_LOOP
    while (row < end && args.owners[row] != index) row += PARTS;
    if (row >= end) return sums;
    const LineState line = moved_to(args.at_beam[row], vertex.z);
    const float weight = args.weights[row] / line.variance, dx = line.x - vertex.x, dy = line.y - vertex.y;
    sums.normal(0, 0) += weight;
    sums.normal(2, 0) -= weight * line.tx;
    sums.normal(2, 1) -= weight * line.ty;
    sums.normal(2, 2) += weight * slope2_of(line);
    sums.pull[0] += weight * dx;
    sums.pull[1] += weight * dy;
    sums.pull[2] -= weight * (line.tx * dx + line.ty * dy);
    sums.chi2 += weight * (dx * dx + dy * dy);
    ++sums.tracks;
  }
}

HX_DEVICE void refit(PrimaryVertex& vertex, const Sums* parts) {
  Sums all{};
  HX_SHORT_LOOP
  for (u32 part = 0; part < PARTS; ++part) {
    for (u32 i = 0; i < 6; ++i) all.normal.at[i] += parts[part].normal.at[i];
    for (u32 i = 0; i < 3; ++i) all.pull[i] += parts[part].pull[i];
    all.chi2 += parts[part].chi2;
    all.tracks += parts[part].tracks;
  }
  all.normal(1, 1) = all.normal(0, 0);
  const Factored<float, 3> factored(all.normal);
  const float chi2 = all.chi2 - factored.solve(all.pull);
  if (all.tracks < 2 || !factored.is_positive || !(fabsf(all.pull[2]) < 20.0f)) {
    vertex.n_tracks = 0;
    return;
  }
  vertex = {
      vertex.x + all.pull[0], vertex.y + all.pull[1], vertex.z + all.pull[2], {}, greater(chi2, 0.0f), all.tracks};
  HX_UNROLL
  for (u32 row = 0; row < 3; ++row) {
    float column[3] = {float(row == 0), float(row == 1), float(row == 2)};
    factored.solve(column);
    HX_UNROLL
    for (u32 i = 0; i <= row; ++i) vertex.covariance[row * (row + 1) / 2 + i] = column[i];
  }
}

// Whether a vertex has enough tracks, lies on the beam, and is no splinter of a larger one.
HX_DEVICE bool stands(const PrimaryArgs& args, const Shared& shared, u32 count, u32 index, u32 least_tracks) {
  const PrimaryVertex& vertex = shared.vertices[index];
  const float distance2 = square(vertex.x - args.constants->beam_x) + square(vertex.y - args.constants->beam_y);
  if (vertex.n_tracks < least_tracks || !(distance2 < square(vertex.n_tracks < 10 ? MOST_BEAM_DISTANCE : 1.0f)))
    return false;
  HX_SHORT_LOOP
  for (u32 i = 0; i < count; ++i) {
    const PrimaryVertex& other = shared.vertices[i];
    const bool is_larger = other.n_tracks > vertex.n_tracks || (other.n_tracks == vertex.n_tracks && i < index);
    // The slow and the decayed among a collision's tracks make small peaks beside it.
    const float skirt = other.n_tracks > 4 * vertex.n_tracks ? square(2.5f) : 0.0f;
    const float least = skirt + LEAST_SEPARATION * (other.covariance[5] + vertex.covariance[5]);
    if (is_larger && square(other.z - vertex.z) < least) return false;
    // Those among them at small angles reach furthest, and fix z worst.
    const bool is_dwarfed = vertex.n_tracks < FEW_TRACKS && other.n_tracks > 2 * vertex.n_tracks;
    if (is_dwarfed && square(other.z - vertex.z) < square(DWARF_SEPARATION) * vertex.covariance[5]) return false;
  }
  return true;
}

template <class Block>
HX_DEVICE void find(Block block, const PrimaryArgs& args, Shared& shared) {
  const Span rows = args.rows[block.index()];
  if (block.thread() == 0) args.out.counts[block.index()] = 0;
  if (rows.count == 0) return;
  const u32 count = seed(block, args, shared, rows);
  if (count > MAX_PRIMARY_VERTICES) return mark(block, args.batch, FAULT_TOO_MANY_COLLISIONS);

  HX_SHORT_LOOP
  for (u32 round = 0; round < ROUNDS; ++round) {
    // A seed lies on the nominal beam, which the collision may miss by more than a track's error.
    const float cut = round < 2 ? FIRST_CUT : LAST_CUT, slack = round == 0 ? square(0.04f) : 0.0f;
    for_each(block, rows.begin, rows.begin + rows.count,
             [&](u32 row) { choose(args, shared, count, row, cut, slack); });
    for (u32 first = 0; first < count; first += VERTICES_AT_ONCE) {
      const u32 now = lesser(count - first, VERTICES_AT_ONCE);
      for_each(block, 0, now * PARTS, [&](u32 i) {
        const u32 index = first + i / PARTS;
        if (shared.vertices[index].n_tracks != 0)
          shared.sums[i] = sum_part(args, shared.vertices[index], index, rows, i % PARTS);
      });
      for_each(block, 0, now, [&](u32 i) {
        if (shared.vertices[first + i].n_tracks != 0) refit(shared.vertices[first + i], shared.sums + i * PARTS);
      });
    }
    if (round == 0) continue;
    for_each(block, 0, count,
             [&](u32 i) { shared.survives[i] = stands(args, shared, count, i, round < 3 ? 3 : LEAST_TRACKS); });
    for_each(block, 0, count, [&](u32 i) { shared.vertices[i].n_tracks *= shared.survives[i]; });
  }

  PrimaryVertex* const out = args.out.vertices + u64(block.index()) * MAX_PRIMARY_VERTICES;
  u32 found = 0;
  for_each(block, 0, count, [&](u32 i) {
    if (!shared.survives[i]) return;
    u32 rank = 0;
    for (u32 other = 0; other < count; ++other)
      rank += shared.survives[other] && shared.vertices[other].z < shared.vertices[i].z;
    out[rank] = shared.vertices[i];
    ++found;
  });
  found = sum(block, found);
  if (block.thread() == 0) args.out.counts[block.index()] = found;
}

}  // namespace hx::tracks::primary

HX_KERNEL(find_primary_vertices, hx::tracks::primary::find, hx::PrimaryArgs, hx::tracks::primary::Shared)
