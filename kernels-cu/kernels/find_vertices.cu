// Fits a vertex to each pair of displaced tracks or muons.
//
// Launch: one block per event, any block size.
// Reads:  fitted tracks and the primary vertices (mm, MeV).
// Writes: a row for each pair, in the order of their tracks. Parallel tracks have no vertex.
// An event with more than MAX_PAIRED_TRACKS tracks that pass the cuts is marked, and has no vertices.
#include "hadrix/generated/vertices.cuh"
#include "hadrix/symmetric.cuh"
#include "hadrix/tracks/line.cuh"
#include "hadrix/tracks/table.cuh"

namespace hx::tracks::secondary {

constexpr float MOST_MUON_CHI2_NDOF = 100.0f;
// Two tracks that each pass a different collision within this chi-square are taken to come from those.
constexpr float PROMPT_IP_CHI2 = 16.0f;

struct Shared {
  u32 tracks[MAX_PAIRED_TRACKS];
};

HX_DEVICE bool may_be_paired(const Track& track, const PairCuts& cuts) {
  const float most_chi2 =
      float(track.ndof) * greater(cuts.max_chi2_ndof, track.is_muon != 0 ? MOST_MUON_CHI2_NDOF : 0.0f);
  // A limit of 0 lets through the tracks of an event with no primary vertex too.
  const bool is_displaced = track.ip_chi2 > cuts.min_ip_chi2 || cuts.min_ip_chi2 == 0.0f;
  return track.pt > cuts.min_pt && track.chi2 < most_chi2 && (is_displaced || track.is_muon != 0);
}

HX_DEVICE bool may_pair(const Track& a, const Track& b, const PairCuts& cuts) {
  const bool are_prompt = a.pv_z != b.pv_z && a.ip_chi2 < PROMPT_IP_CHI2 && b.ip_chi2 < PROMPT_IP_CHI2;
  return (!are_prompt || (a.is_muon != 0 && b.is_muon != 0)) && (cuts.opposite_charges == 0 || a.charge != b.charge) &&
         square(a.tx - b.tx) + square(a.ty - b.ty) > 1e-12f;
}

struct Vector {
  float x, y, z;

  HX_DEVICE float dot(const Vector& other) const { return x * other.x + y * other.y + z * other.z; }
  HX_DEVICE float length() const { return sqrtf(dot(*this)); }
  HX_DEVICE float across() const { return sqrtf(x * x + y * y); }
  HX_DEVICE Vector cross(const Vector& b) const { return {y * b.z - z * b.y, z * b.x - x * b.z, x * b.y - y * b.x}; }
};

// Sets the position, its errors, chi2 and doca, and returns the position's covariance. It is in double precision,
// as the vertex of a narrow pair is known far better across its tracks than along them.
HX_DEVICE Symmetric<double, 3> fit_position(Vertex& vertex, const VeloConstants& velo) {
  const LineState first = line_of(vertex.first), second = moved_to(line_of(vertex.second), first.z);
  const Vector apart{first.x - second.x, first.y - second.y, 0.0f},
      opening{first.tx - second.tx, first.ty - second.ty, 0.0f};
  const Vector normal = Vector{first.tx, first.ty, 1.0f}.cross(opening);
  vertex.doca = fabsf(apart.dot(normal)) / normal.length();

  vertex.z = first.z - apart.dot(opening) / opening.dot(opening);
  const LineState a = line_born_at(vertex.first, velo, vertex.z), b = line_born_at(vertex.second, velo, vertex.z);
  const float variance = a.variance + b.variance, share = a.variance / variance;
  vertex.x = a.x + share * (b.x - a.x);
  vertex.y = a.y + share * (b.y - a.y);
  vertex.chi2 = square(apart.cross(opening).z) / (opening.dot(opening) * variance);

  const double across = share * b.variance;
  Symmetric<double, 3> covariance{{across, 0.0, across, 0.0, 0.0, 0.0}};
  covariance.add_outer({a.tx - share * opening.x, a.ty - share * opening.y, 1.0}, variance / opening.dot(opening));
  vertex.x_error = sqrtf(float(covariance(0, 0)));
  vertex.y_error = sqrtf(float(covariance(1, 1)));
  vertex.z_error = sqrtf(float(covariance(2, 2)));
  return covariance;
}

// The mass of two pions, as a sum of positive terms so that single precision loses nothing.
HX_DEVICE float pion_pair_mass(const Track& a, const Track& b) {
  const Vector apart{a.px / a.p - b.px / b.p, a.py / a.p - b.py / b.p, a.pz / a.p - b.pz / b.p};
  const float mass2 = square(PION_MASS), momenta = a.p * b.p;
  const float energies = sqrtf((a.p * a.p + mass2) * (b.p * b.p + mass2));
  return sqrtf(2.0f * mass2 * (1.0f + (a.p * a.p + b.p * b.p + mass2) / (energies + momenta)) +
               momenta * apart.dot(apart));
}

HX_DEVICE void add_flight(Vertex& vertex, const Symmetric<double, 3>& covariance, const Vector& momentum,
                          const PrimaryVertex* primaries, u32 count) {
  const auto flight_from = [&](u32 i) {
    return Vector{vertex.x - primaries[i].x, vertex.y - primaries[i].y, vertex.z - primaries[i].z};
  };
  vertex.fd = vertex.fd_chi2 = vertex.eta = vertex.dira = vertex.mcor = vertex.ip = vertex.pv_z = not_a_number();
  u32 own = NONE;
  HX_SHORT_LOOP
  for (u32 i = 0; i < count; ++i) {
    Symmetric<double, 3> both = covariance;
    for (u32 k = 0; k < 6; ++k) both.at[k] += primaries[i].covariance[k];
    const Vector flight = flight_from(i);
    double distance[3] = {flight.x, flight.y, flight.z};
    const float chi2 = float(Factored<double, 3>(both).solve(distance));
    if (chi2 >= 0.0f && !(chi2 >= vertex.fd_chi2)) vertex.fd_chi2 = chi2, own = i;
  }
  if (own == NONE) return;
  const Vector flight = flight_from(own);
  vertex.pv_z = primaries[own].z;
  vertex.fd = flight.length();
  const float length = greater(vertex.fd, 1e-9f), moment = flight.cross(momentum).length();
  vertex.eta = pseudorapidity(flight.across(), flight.z);
  vertex.dira = greater(-1.0f, lesser(1.0f, flight.dot(momentum) / (length * vertex.p)));
  vertex.ip = moment / vertex.p;
  vertex.mcor = sqrtf(square(pion_pair_mass(vertex.first, vertex.second)) + square(moment / length)) + moment / length;
}

template <class Block>
HX_DEVICE void find(Block block, const VertexArgs& args, Shared& shared) {
  const u32 event = block.index();
  const Span rows = args.tracks.table.rows[event];
  const auto track = [&](u32 i) { return load_row<Track>(args.tracks.table, rows.begin + i); };
  clear_rows(block, args.out);
  if (is_marked(block, args.batch)) return;
  const u32 count = compact(
      block, rows.count, [&](u32 i) { return u32(may_be_paired(track(i), args.cuts)); },
      [&](u32 i, u32 place) {
        if (place < MAX_PAIRED_TRACKS) shared.tracks[place] = i;
      });
  if (count > MAX_PAIRED_TRACKS) return mark(block, args.batch, FAULT_TOO_MANY_PAIRS);

  const auto keep = [&](u32 pair) {
    const u32 i = pair / count, j = pair % count;
    return i < j && may_pair(track(shared.tracks[i]), track(shared.tracks[j]), args.cuts);
  };
  // Listing the pairs first gives every thread a fit.
  write_rows(block, args.batch, args.out, count * count, keep,
             [&](u32 pair, u32 row) { word_at(args.out, 0, row) = pair; });
  block.sync();
  const Span vertices = args.out.rows[event];
  for_each(block, vertices.begin, vertices.begin + vertices.count, [&](u32 row) {
    const u32 pair = word_at(args.out, 0, row);
    const u32 i = shared.tracks[pair / count], j = shared.tracks[pair % count];
    const bool is_in_order = track(i).charge != track(j).charge ? track(i).charge > 0.0f : track(i).pt >= track(j).pt;
    Vertex vertex;
    vertex.tracks[0] = is_in_order ? i : j;
    vertex.tracks[1] = is_in_order ? j : i;
    vertex.first_track = rows.begin;
    const Track& a = vertex.first = track(vertex.tracks[0]);
    const Track& b = vertex.second = track(vertex.tracks[1]);
    const Vector momentum{a.px + b.px, a.py + b.py, a.pz + b.pz};
    vertex.p = momentum.length();
    vertex.pt = momentum.across();
    vertex.charge = a.charge + b.charge;
    const Symmetric<double, 3> covariance = fit_position(vertex, *args.constants);
    add_flight(vertex, covariance, momentum, args.primaries.vertices + u64(event) * MAX_PRIMARY_VERTICES,
               args.primaries.counts[event]);
    store_row(args.out, row, vertex);
  });
}

}  // namespace hx::tracks::secondary

HX_KERNEL(find_vertices, hx::tracks::secondary::find, hx::VertexArgs, hx::tracks::secondary::Shared)
