// Small symmetric matrices, for least squares and covariances.
#pragma once
#include "hadrix/lanes.cuh"

namespace hx {

// The lower triangle, row by row.
template <class Real, u32 N>
struct Symmetric {
  Real at[N * (N + 1) / 2];

  HX_DEVICE Real& operator()(u32 row, u32 column) { return at[row * (row + 1) / 2 + column]; }
  HX_DEVICE Real operator()(u32 row, u32 column) const { return at[row * (row + 1) / 2 + column]; }

  // Adds weight times the outer product of `v` with itself.
  HX_DEVICE void add_outer(const Real (&v)[N], Real weight) {
    HX_UNROLL
    for (u32 i = 0; i < N; ++i) {
      HX_UNROLL
      for (u32 j = 0; j <= i; ++j) (*this)(i, j) = fused(weight * v[i], v[j], (*this)(i, j));
    }
  }
};

// A positive definite matrix as L D L^T, with one over D on the diagonal.
template <class Real, u32 N>
class Factored {
 public:
  HX_DEVICE explicit Factored(const Symmetric<Real, N>& matrix) : m_(matrix) {
    HX_UNROLL
    for (u32 k = 0; k < N; ++k) {
      is_positive = is_positive && m_(k, k) > 0.0f;
      m_(k, k) = 1.0f / m_(k, k);
      HX_UNROLL
      for (u32 i = N - 1; i > k; --i) {
        const Real ratio = m_(i, k) * m_(k, k);
        HX_UNROLL
        for (u32 j = k + 1; j <= i; ++j) m_(i, j) -= ratio * m_(j, k);
        m_(i, k) = ratio;
      }
    }
  }

  // Replaces v by the inverse times v, and returns the product of the old v with the new.
  HX_DEVICE Real solve(Real (&v)[N]) const {
    Real product = 0.0f;
    HX_UNROLL
    for (u32 i = 0; i < N; ++i) {
      HX_UNROLL
      for (u32 j = 0; j < i; ++j) v[i] -= m_(i, j) * v[j];
      product += v[i] * v[i] * m_(i, i);
    }
    HX_UNROLL
    for (u32 back = 1; back <= N; ++back) {
      const u32 i = N - back;
      v[i] *= m_(i, i);
      HX_UNROLL
      for (u32 j = i + 1; j < N; ++j) v[i] -= m_(j, i) * v[j];
    }
    return product;
  }

  // If not, the results mean nothing.
  Truths is_positive = true;

 private:
  Symmetric<Real, N> m_;
};

}  // namespace hx
