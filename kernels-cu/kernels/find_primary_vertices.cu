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
#include "hadrix/rows.cuh"
#include "hadrix/symmetric.cuh"
#include "hadrix/tracks/line.cuh"

namespace hx::tracks::primary {

constexpr float Z_LOW = -560.0f, BIN = 0.25f;
constexpr u32 BINS = 3584;
constexpr float Z_HIGH = Z_LOW + BIN * BINS;
// A track's whole bump, and the least area of a peak within PEAK_REACH bins.
constexpr float BUMP = 4096.0f, LEAST_PEAK = 1.3f * BUMP;
constexpr i32 PEAK_REACH = 5, PEAK_ISOLATION = 3;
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

// A track, as its vertex sees it.
struct Member {
  // The vertex, or a number that none has.
  Wholes owner;
  // Its weight, and its line relative to the vertex.
  Reals weight, dx, dy, tx, ty;
};

// What a vertex's fit sums over its tracks.
enum Term : u32 { WEIGHT, XZ, YZ, ZZ, PULL_X, PULL_Y, PULL_Z, CHI2, TRACKS, TERMS };

// What the tracks need of a vertex to choose it.
struct alignas(16) Rival {
  // x is NaN if it is dead.
  float x, y, z, per_track;
};

struct Shared {
  union {
    u32 bins[BINS];
    struct {
      // The extra column keeps the terms in different banks of a GPU's shared memory.
      float parts[TERMS][VERTICES_AT_ONCE * PARTS + 1];
      float sums[TERMS][VERTICES_AT_ONCE];
    } fit;
  };
  // One with no tracks is dead.
  PrimaryVertex vertices[MAX_PRIMARY_VERTICES];
  Rival rivals[MAX_PRIMARY_VERTICES];
  bool survives[MAX_PRIMARY_VERTICES];
  u32 peak_count;
  u32 peaks[MAX_PRIMARY_VERTICES];
};

template <class Block>
HX_DEVICE void add_bump(Block block, Truths has_one, u32* bins, const Line& line, float beam_x, float beam_y) {
  const Reals z_error = root(line.variance / greater(slope2_of(line), 1e-12f));
  const Reals distance2 = square(line.x - beam_x) + square(line.y - beam_y);
  has_one = has_one && z_error < MOST_Z_ERROR && line.z > Z_LOW && line.z < Z_HIGH &&
            distance2 < square(MOST_BEAM_DISTANCE) + 9.0f * line.variance;
  // A parabola, in units of bins.
  const Reals centre = (line.z - Z_LOW) * (1.0f / BIN), half = 1.2f + 2.0f * z_error * (1.0f / BIN),
              inverse = 1.0f / half;
  const Wholes begin = truncate(greater(centre - half, 0.0f)), end = lesser(truncate(centre + half) + 1, BINS);
  for_each_lane(has_one, [&](auto lane) {
    // On a CPU the lanes now serve one track's bins.
    HX_SHORT_LOOP
    for (u32 first = lane(begin); first < lane(end); first += LANES) {
      const Rows bin = rows_from(first, lane(end));
      const Reals height = greater(0.0f, 1.0f - square((to_real(bin) + 0.5f - lane(centre)) * lane(inverse)));
      const Wholes added = truncate(0.75f * BUMP * lane(inverse) * height);
      if (LANES == 1) {
        block.add(&bins[first], sum_of(added));
      } else {
        store(bins, bin, load(bins, bin) + added);
      }
    }
  });
}

HX_DEVICE Truths is_peak(const u32* bins, Rows bin) {
  const Wholes height = load(bins, bin);
  Truths is_highest = present(bin) && to_real(height) * float(2 * PEAK_REACH + 1) >= LEAST_PEAK;
  Wholes area = height;
  HX_SHORT_LOOP
  for (i32 step = 1; step <= PEAK_REACH && any(is_highest); ++step) {
    const Wholes before = load(bins, shifted(bin, -step)), after = load(bins, shifted(bin, step));
    is_highest = is_highest && (step > PEAK_ISOLATION || (before < height && after <= height));
    area += before + after;
  }
  return is_highest && to_real(area) >= LEAST_PEAK;
}

// Collective: returns the number of peaks, and makes a vertex of each unless they are too many.
template <class Block>
HX_DEVICE u32 seed(Block block, const PrimaryArgs& args, Shared& shared, Span rows) {
  const float beam_x = args.constants->beam_x, beam_y = args.constants->beam_y;
  if (block.thread() == 0) shared.peak_count = 0;
  fill(block, shared.bins, BINS, 0u);
  for_rows(block, rows.begin, rows.begin + rows.count,
           [&](Rows row) { add_bump(block, present(row), shared.bins, load(args.at_beam, row), beam_x, beam_y); });
  for_rows(block, PEAK_REACH, BINS - PEAK_REACH, [&](Rows bin) {
    for_each_lane(is_peak(shared.bins, bin), [&](auto lane) {
      const u32 place = block.add(&shared.peak_count, 1);
      if (place < MAX_PRIMARY_VERTICES) shared.peaks[place] = lane(bin);
    });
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
HX_DEVICE Member choose(const Shared& shared, u32 count, const Line& line, float cut, float slack) {
  const Reals weight = 1.0f / (line.variance + slack);
  const auto offset_from = [&](const auto& vertex) {
    const Reals dz = vertex.z - line.z;
    return Member{0u,      0.0f,   fused(line.tx, dz, line.x - vertex.x), fused(line.ty, dz, line.y - vertex.y),
                  line.tx, line.ty};
  };
  const auto chi2_of = [&](const Member& member) { return fused(member.dx, member.dx, square(member.dy)) * weight; };
  // The least so far of a penalty for each track, with the vertex in place of its last digits.
  Wholes best = NONE;
  static_assert(MAX_PRIMARY_VERTICES < 256);
  HX_SHORT_LOOP
  for (u32 i = 0; i < count; ++i) {
    const Rival rival = shared.rivals[i];
    const Reals chi2 = chi2_of(offset_from(rival)), penalty = square(square(4.0f + chi2)) * rival.per_track;
    set_if(chi2 < cut, best, lesser(best, (bit_cast<Wholes>(penalty) & ~0xFFu) | i));
  }
  const Lanes<PrimaryVertex> own = load(shared.vertices, select(best != NONE, best & 0xFF, 0u));
  Member member = offset_from(own);
  member.owner = best & 0xFF;
  member.weight = square(1.0f - chi2_of(member) * (1.0f / cut)) / variance_at(line, own.z);
  return member;
}

// Sums some parts of one vertex's tracks, given their columns.
HX_DEVICE void sum_parts(Shared& shared, const Shelf<Member>& members, u32 count, u32 vertex, Rows columns) {
  Reals sums[TERMS] = {};
  HX_SHORT_LOOP
  for (u32 first = first_of(columns) % PARTS; first < count; first += PARTS) {
    const Rows rows = rows_from(first, count);
    const Member track = members[rows];
    const Truths belongs = present(rows) && track.owner == vertex;
    if (!any(belongs)) continue;
    const Reals x = track.weight * track.tx, y = track.weight * track.ty;
    const Reals terms[TERMS] = {track.weight,
                                -x,
                                -y,
                                x * track.tx + y * track.ty,
                                track.weight * track.dx,
                                track.weight * track.dy,
                                -(x * track.dx + y * track.dy),
                                track.weight * (square(track.dx) + square(track.dy)),
                                1.0f};
    HX_UNROLL
    for (u32 term = 0; term < TERMS; ++term) set_if(belongs, sums[term], sums[term] + terms[term]);
  }
  HX_UNROLL
  for (u32 term = 0; term < TERMS; ++term) store(shared.fit.parts[term], columns, sums[term]);
}

// Moves the vertices whose sums are in these columns.
HX_DEVICE void refit(Shared& shared, Rows columns, Rows index) {
  const auto sum_of = [&](Term term) { return load(shared.fit.sums[term], columns); };
  const Factored<Reals, 3> factored(
      Symmetric<Reals, 3>{{sum_of(WEIGHT), 0.0f, sum_of(WEIGHT), sum_of(XZ), sum_of(YZ), sum_of(ZZ)}});
  Reals step[3] = {sum_of(PULL_X), sum_of(PULL_Y), sum_of(PULL_Z)};
  const Reals chi2 = sum_of(CHI2) - factored.solve(step);
  Lanes<PrimaryVertex> old = load(shared.vertices, index);
  Lanes<PrimaryVertex> vertex{old.x + step[0],     old.y + step[1],         old.z + step[2], {},
                              greater(chi2, 0.0f), truncate(sum_of(TRACKS))};
  HX_UNROLL
  for (u32 row = 0; row < 3; ++row) {
    Reals column[3] = {float(row == 0), float(row == 1), float(row == 2)};
    factored.solve(column);
    HX_UNROLL
    for (u32 i = 0; i <= row; ++i) vertex.covariance[row * (row + 1) / 2 + i] = column[i];
  }
  old.n_tracks = 0u;
  store(shared.vertices, index,
        select(vertex.n_tracks >= 2u && factored.is_positive && magnitude(step[2]) < 20.0f, vertex, old));
}

// Collective: fits `count` vertices from `first` on.
template <class Block>
HX_DEVICE void fit(Block block, Shared& shared, const Shelf<Member>& members, u32 tracks, u32 first, u32 count) {
  static_assert(PARTS % LANES == 0);
  for_rows(block, 0, count * PARTS, [&](Rows columns) {
    const u32 vertex = first + first_of(columns) / PARTS;
    sum_parts(shared, members, shared.vertices[vertex].n_tracks == 0 ? 0 : tracks, vertex, columns);
  });
  for_each(block, 0, count * TERMS, [&](u32 i) {
    const u32 vertex = i / TERMS, term = i % TERMS;
    float total = 0.0f;
    HX_UNROLL
    for (u32 part = 0; part < PARTS; ++part) total += shared.fit.parts[term][vertex * PARTS + part];
    shared.fit.sums[term][vertex] = total;
  });
  for_rows(block, 0, count, [&](Rows i) { refit(shared, i, shifted(i, first)); });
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
  if (count == 0) return;

  static_assert(sizeof(Stored<Member>) == 4 * PRIMARY_WORDS_PER_TRACK);
  const Shelf<Member> members(reinterpret_cast<Stored<Member>*>(args.members) + rows.begin, rows.count);
  HX_SHORT_LOOP
  for (u32 round = 0; round < ROUNDS; ++round) {
    // A seed lies on the nominal beam, which the collision may miss by more than a track's error.
    const float cut = round < 2 ? FIRST_CUT : LAST_CUT, slack = round == 0 ? square(0.04f) : 0.0f;
    for_each(block, 0, count, [&](u32 i) {
      const PrimaryVertex& vertex = shared.vertices[i];
      shared.rivals[i] = {vertex.n_tracks == 0 ? not_a_number() : vertex.x, vertex.y, vertex.z,
                          1.0f / float(vertex.n_tracks)};
    });
    for_rows(block, 0, rows.count, [&](Rows i) {
      members.put_if(present(i), first_of(i),
                     choose(shared, count, load(args.at_beam, shifted(i, rows.begin)), cut, slack));
    });
    HX_SHORT_LOOP
    for (u32 first = 0; first < count; first += VERTICES_AT_ONCE) {
      fit(block, shared, members, rows.count, first, lesser(count - first, VERTICES_AT_ONCE));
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
