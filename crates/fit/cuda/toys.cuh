// Draws the events of toys, and sums quantities over each toy's rows.
//
// Launch: a block of THREADS threads for each letter.
// Reads:  the letter's head and scalars; the lane's columns, or to draw them the envelope and the pool.
// Writes: the sums, after the letter's scalars. A draw fills the lane's columns with at most `capacity` rows. If one
//         of its events finds the envelope too low, it says so, and the host draws that toy.
#pragma once

#include "fit/sum.cuh"
#include "fit/toy_args.cuh"

namespace hx {

// A letter's head and scalars, fetched across the bus once for the block.
template <u32 SCALARS>
struct Letter {
  HX_DEVICE explicit Letter(const ToyArgs& args, u32 column_count) {
    __shared__ double copy[HEAD + SCALARS];
    double* const letter = args.letters + u64(blockIdx.x) * args.letter_length;
    for (u32 index = threadIdx.x; index < HEAD + SCALARS; index += THREADS) copy[index] = letter[index];
    __syncthreads();
    columns = args.columns + u64(copy[0]) * column_count * args.capacity;
    rows = u32(copy[1]);
    key[0] = u32(copy[2]);
    key[1] = u32(copy[3]);
    scalars = copy + HEAD;
    answers = letter + HEAD + SCALARS;
  }

  template <u32 SUMS>
  HX_DEVICE void answer(const double (&sums)[SUMS]) const {
    block_totals(sums, [&](u32 sum, double total) { answers[sum] = total; });
  }

  // Two numbers from [0, 1), by Philox4x32-10, as in generate/philox.rs.
  HX_DEVICE void uniforms(u32 a, u32 b, u32 c, u32 d, double (&numbers)[2]) const {
#pragma unroll
    for (u32 round = 0; round < 10; ++round) {
      const u64 first = u64(0xD2511F53u) * a, second = u64(0xCD9E8D57u) * c;
      a = u32(second >> 32) ^ b ^ (key[0] + round * 0x9E3779B9u);
      c = u32(first >> 32) ^ d ^ (key[1] + round * 0xBB67AE85u);
      b = u32(second);
      d = u32(first);
    }
    numbers[0] = double((u64(a) << 32 | b) >> 11) * 0x1p-53;
    numbers[1] = double((u64(c) << 32 | d) >> 11) * 0x1p-53;
  }

  double* columns;
  const double* scalars;
  double* answers;
  u32 rows;
  u32 key[2];
};

template <class Pass>
HX_DEVICE void sum_toy(const ToyArgs& args) {
  const Letter<Pass::SCALARS> letter(args, Pass::COLUMNS);
  Pass pass;
  for (u32 row = threadIdx.x; row < letter.rows; row += THREADS) {
    double x[Pass::COLUMNS];
#pragma unroll
    for (u32 column = 0; column != Pass::COLUMNS; ++column)
      x[column] = letter.columns[u64(column) * args.capacity + row];
    pass.add(letter.scalars, row, x);
  }
  double sums[Pass::SUMS];
  pass.finish(sums);
  letter.answer(sums);
}

// The box in which the running integral first exceeds `share`.
HX_DEVICE u32 box_at(const ToyArgs& args, double share) {
  u32 low = 0, high = args.cells - 1;
  while (low < high) {
    const u32 middle = (low + high) / 2;
    if (args.envelope[middle] <= share) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

// Fills the observables of one event, and any weight that follows from them. Returns whether that went well.
template <class Source>
HX_DEVICE bool accept_one(const ToyArgs& args, const Letter<Source::SCALARS>& letter, u32 event, double* x) {
  const double total = args.envelope[args.cells - 1];
  for (u32 attempt = 0; attempt < u32(100.0 * total) + 100; ++attempt) {
    double first[2], shares[2];
    letter.uniforms(event, attempt, 0, 0, first);
    const u32 box = box_at(args, first[0] * total);
    const double* const ends = args.envelope + 2 * (args.cells + u64(box) * Source::OBSERVABLES);
#pragma unroll
    for (u32 axis = 0; axis != Source::OBSERVABLES; ++axis) {
      if (axis % 2 == 0) letter.uniforms(event, attempt, 1 + axis / 2, 0, shares);
      const double low = ends[2 * axis], high = ends[2 * axis + 1];
      // Not fused, so that the host gets the same bits.
      x[axis] = __dadd_rn(low, __dmul_rn(high - low, shares[axis % 2]));
      if (x[axis] >= high) x[axis] = nextafter(high, low);
    }
    const double value = Source::density(letter.scalars, x), ceiling = args.envelope[args.cells + box];
    if (!(value >= 0.0 && value <= ceiling)) return false;
    if (first[1] * ceiling < value) return true;
  }
  return false;
}

template <class Source>
HX_DEVICE void draw_toy(const ToyArgs& args) {
  const Letter<Source::SCALARS> letter(args, Source::COLUMNS);
  double sums[DRAW_SUMS] = {};
  for (u32 event = threadIdx.x; event < letter.rows; event += THREADS) {
    double x[Source::COLUMNS];
    if constexpr (Source::POOLED != 0) {
      double choice[2];
      letter.uniforms(event, 0, 0, 2, choice);
      const u32 row = letter.rows == args.pool_rows ? event : u32(choice[0] * args.pool_rows);
#pragma unroll
      for (u32 column = 0; column != Source::POOLED; ++column) {
        x[Source::OBSERVABLES + column] = args.pool[u64(column) * args.pool_rows + row];
      }
    }
    if (!accept_one<Source>(args, letter, event, x)) sums[2] += 1.0;
#pragma unroll
    for (u32 column = 0; column != Source::COLUMNS; ++column)
      letter.columns[u64(column) * args.capacity + event] = x[column];
    const double weight = Source::IS_WEIGHTED ? x[Source::COLUMNS - 1] : 1.0;
    sums[0] += weight;
    sums[1] += weight * weight;
  }
  letter.answer(sums);
}

}  // namespace hx

#define HX_TOYS(name, body) \
  extern "C" __global__ void __launch_bounds__(hx::THREADS) name(const hx::ToyArgs args) { hx::body(args); }
