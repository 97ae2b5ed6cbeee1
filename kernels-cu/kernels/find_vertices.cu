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

constexpr u32 COPIED_AT_ONCE = 7;

struct Shared {
  u32 tracks[MAX_PAIRED_TRACKS];
};

HX_DEVICE Truths may_be_paired(const Lanes<Track>& track, const PairCuts& cuts) {
  const Reals most_chi2 =
      to_real(track.ndof) * greater(cuts.max_chi2_ndof, select(track.is_muon != 0u, MOST_MUON_CHI2_NDOF, 0.0f));
  // A limit of 0 lets through the tracks of an event with no primary vertex too.
  const Truths is_displaced = track.ip_chi2 > cuts.min_ip_chi2 || cuts.min_ip_chi2 == 0.0f;
  return track.pt > cuts.min_pt && track.chi2 < most_chi2 && (is_displaced || track.is_muon != 0);
}

HX_DEVICE Truths may_pair(const Lanes<Track>& a, const Lanes<Track>& b, const PairCuts& cuts) {
  const Truths are_prompt = a.pv_z != b.pv_z && a.ip_chi2 < PROMPT_IP_CHI2 && b.ip_chi2 < PROMPT_IP_CHI2;
  return (!are_prompt || (a.is_muon != 0 && b.is_muon != 0)) && (cuts.opposite_charges == 0 || a.charge != b.charge) &&
         square(a.tx - b.tx) + square(a.ty - b.ty) > 1e-12f;
}

struct Vector {
  Reals x, y, z;

  HX_DEVICE Reals dot(const Vector& other) const { return x * other.x + y * other.y + z * other.z; }
  HX_DEVICE Reals length() const { return root(dot(*this)); }
  HX_DEVICE Reals across() const { return root(x * x + y * y); }
  HX_DEVICE Vector cross(const Vector& b) const { return {y * b.z - z * b.y, z * b.x - x * b.z, x * b.y - y * b.x}; }
};

// The errors of a vertex. That of a narrow pair is known so much better across its tracks than along them that a
// covariance in single precision would lose the former.
struct Errors {
  // The direction of the long axis, the variance of z along it, and that of x and y at a given z.
  Reals tx, ty, along, across;

  // The chi-square of a flight from a primary vertex.
  HX_DEVICE Reals chi2(const Vector& flight, const PrimaryVertex& from) const {
    // In coordinates that are sheared along the axis, our own errors are independent.
    const float* const c = from.covariance;
    const Reals xz = c[3] - tx * c[5], yz = c[4] - ty * c[5];
    const Symmetric<Reals, 3> both{{across + c[0] - tx * (c[3] + xz), c[1] - tx * c[4] - ty * xz,
                                    across + c[2] - ty * (c[4] + yz), xz, yz, along + c[5]}};
    Reals distance[3] = {flight.x - tx * flight.z, flight.y - ty * flight.z, flight.z};
    return Factored<Reals, 3>(both).solve(distance);
  }
};

// Sets the position, its errors, chi2 and doca.
HX_DEVICE Errors fit_position(Lanes<Vertex>& vertex, const VeloConstants& velo) {
  const Line first = line_of(vertex.first), second = moved_to(line_of(vertex.second), first.z);
  const Vector apart{first.x - second.x, first.y - second.y, 0.0f},
      opening{first.tx - second.tx, first.ty - second.ty, 0.0f};
  const Vector normal = Vector{first.tx, first.ty, 1.0f}.cross(opening);
  vertex.doca = magnitude(apart.dot(normal)) / normal.length();

  vertex.z = first.z - apart.dot(opening) / opening.dot(opening);
  const Line a = line_born_at(vertex.first, velo, vertex.z), b = line_born_at(vertex.second, velo, vertex.z);
  const Reals variance = a.variance + b.variance, share = a.variance / variance;
  vertex.x = a.x + share * (b.x - a.x);
  vertex.y = a.y + share * (b.y - a.y);
  vertex.chi2 = square(apart.cross(opening).z) / (opening.dot(opening) * variance);

  const Errors errors{a.tx - share * opening.x, a.ty - share * opening.y, variance / opening.dot(opening),
                      share * b.variance};
  vertex.x_error = root(errors.across + square(errors.tx) * errors.along);
  vertex.y_error = root(errors.across + square(errors.ty) * errors.along);
  vertex.z_error = root(errors.along);
  return errors;
}

// The mass of two pions, as a sum of positive terms so that single precision loses nothing.
HX_DEVICE Reals pion_pair_mass(const Lanes<Track>& a, const Lanes<Track>& b) {
  const Vector apart{a.px / a.p - b.px / b.p, a.py / a.p - b.py / b.p, a.pz / a.p - b.pz / b.p};
  const Reals mass2 = square(PION_MASS), momenta = a.p * b.p;
  const Reals energies = root((a.p * a.p + mass2) * (b.p * b.p + mass2));
  return root(2.0f * mass2 * (1.0f + (a.p * a.p + b.p * b.p + mass2) / (energies + momenta)) +
              momenta * apart.dot(apart));
}

HX_DEVICE void add_flight(Lanes<Vertex>& vertex, const Errors& errors, const Vector& momentum,
                          const PrimaryVertex* primaries, u32 count) {
  Vector flight{0.0f, 0.0f, 0.0f};
  vertex.fd_chi2 = vertex.pv_z = not_a_number();
  HX_SHORT_LOOP
  for (u32 i = 0; i < count; ++i) {
    const Vector own{vertex.x - primaries[i].x, vertex.y - primaries[i].y, vertex.z - primaries[i].z};
    const Reals chi2 = errors.chi2(own, primaries[i]);
    const Truths is_nearer = chi2 >= 0.0f && !(chi2 >= vertex.fd_chi2);
    set_if(is_nearer, flight, own);
    set_if(is_nearer, vertex.fd_chi2, chi2);
    set_if(is_nearer, vertex.pv_z, primaries[i].z);
  }
  const auto if_known = [&](Reals value) { return select(vertex.fd_chi2 >= 0.0f, value, not_a_number()); };
  const Reals length = greater(flight.length(), 1e-9f), moment = flight.cross(momentum).length();
  vertex.fd = if_known(flight.length());
  vertex.eta = if_known(pseudorapidity(flight.across(), flight.z));
  vertex.dira = if_known(greater(-1.0f, lesser(1.0f, flight.dot(momentum) / (length * vertex.p))));
  vertex.ip = if_known(moment / vertex.p);
  vertex.mcor =
      if_known(root(square(pion_pair_mass(vertex.first, vertex.second)) + square(moment / length)) + moment / length);
}

template <class Block>
HX_DEVICE void find(Block block, const VertexArgs& args, Shared& shared) {
  const u32 event = block.index();
  const Span rows = args.tracks.table.rows[event];
  const auto track = [&](Wholes i) { return load_row<Track>(args.tracks.table, rows.begin + i); };
  clear_rows(block, args.out);
  if (is_marked(block, args.batch)) return;
  const auto passes = [&](Rows i) {
    return may_be_paired(load_row<Track>(args.tracks.table, shifted(i, rows.begin)), args.cuts);
  };
  const u32 count = rank_where(block, 0, rows.count, passes, [&](Rows i, Truths kept, u32 before) {
    if (before + count_of(kept) <= MAX_PAIRED_TRACKS) Shelf<Wholes>(shared.tracks, 0).put_if(kept, before, i);
  });
  if (count > MAX_PAIRED_TRACKS) return mark(block, args.batch, FAULT_TOO_MANY_PAIRS);

  // A pair is two places in that list, of `bits` each.
  u32 bits = 0;
  while (1u << bits < count) ++bits;
  const auto one_of = [&](Wholes pair) { return load(shared.tracks, pair >> bits); };
  const auto other_of = [&](Wholes pair) { return load(shared.tracks, lesser(pair & ((1u << bits) - 1), count - 1)); };
  const auto keep = [&](Rows pair) {
    const Wholes other = pair & ((1u << bits) - 1);
    return pair >> bits < other && other < count && may_pair(track(one_of(pair)), track(other_of(pair)), args.cuts);
  };
  write_rows(block, args.batch, args.out, count << bits, keep, [&](Wholes pair, Rows row) {
    const Wholes i = one_of(pair), j = other_of(pair);
    const Truths is_in_order =
        track(i).charge > track(j).charge || (track(i).charge == track(j).charge && track(i).pt >= track(j).pt);
    Lanes<Vertex> vertex;
    vertex.tracks[0] = select(is_in_order, i, j);
    vertex.tracks[1] = select(is_in_order, j, i);
    vertex.first_track = rows.begin;
    const Lanes<Track>& a = vertex.first = track(vertex.tracks[0]);
    const Lanes<Track>& b = vertex.second = track(vertex.tracks[1]);
    const Vector momentum{a.px + b.px, a.py + b.py, a.pz + b.pz};
    vertex.p = momentum.length();
    vertex.pt = momentum.across();
    vertex.charge = a.charge + b.charge;
    add_flight(vertex, fit_position(vertex, *args.constants), momentum,
               args.primaries.vertices + u64(event) * MAX_PRIMARY_VERTICES, args.primaries.counts[event]);
    store_row<Vertex, HX_OFFSET_OF(Vertex, first)>(args.out, row, vertex);
  });
  block.sync();

  // Each squad copies some columns of the tracks.
  constexpr u32 WORDS = sizeof(Track) / 4;
  static_assert(sizeof(Vertex) == HX_OFFSET_OF(Vertex, first) + 2 * sizeof(Track) && WORDS % COPIED_AT_ONCE == 0);
  const Span vertices = args.out.rows[event];
  HX_SHORT_LOOP
  for (u32 word = COPIED_AT_ONCE * block.squad_index(); word < 2 * WORDS; word += COPIED_AT_ONCE * block.squads()) {
    visit_rows(block.squad(), vertices.begin, vertices.begin + vertices.count, [&](Rows row) {
      const Wholes from = rows.begin + load(column_of(args.out, HX_OFFSET_OF(Vertex, tracks) + word / WORDS * 4), row);
      Wholes values[COPIED_AT_ONCE];
      HX_UNROLL
      for (u32 i = 0; i < COPIED_AT_ONCE; ++i)
        values[i] = load(column_of(args.tracks.table, 4 * (word % WORDS + i)), from);
      HX_UNROLL
      for (u32 i = 0; i < COPIED_AT_ONCE; ++i)
        store(column_of(args.out, HX_OFFSET_OF(Vertex, first) + 4 * (word + i)), row, values[i]);
    });
  }
}

}  // namespace hx::tracks::secondary

HX_KERNEL(find_vertices, hx::tracks::secondary::find, hx::VertexArgs, hx::tracks::secondary::Shared)
