// Arithmetic in the lanes of an x86 vector. Include lanes.cuh; lanes/scalar.cuh says what each function does.
#pragma once
// GCC 12 warns of its own intrinsics.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <immintrin.h>
#pragma GCC diagnostic pop

// The compiler's own judgement leaves some of these as calls, whose vectors then go through memory.
#define HX_VECTOR inline __attribute__((always_inline))

namespace hx {

using RawReals = float __attribute__((vector_size(4 * LANES)));
using RawWholes = u32 __attribute__((vector_size(4 * LANES)));
using RawSigned = i32 __attribute__((vector_size(4 * LANES)));

#if HX_LANES == 16
constexpr RawWholes LANE_NUMBERS = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
#define HX_X86(name) _mm512_##name
using RawInteger = __m512i;

struct Truths {
  __mmask16 raw;

  Truths() = default;
  HX_VECTOR Truths(bool value) : raw(value ? 0xFFFF : 0) {}
  HX_VECTOR static Truths of(__mmask16 raw) { return bit_cast<Truths>(raw); }
  HX_VECTOR static Truths first(u32 count) { return of(__mmask16(_bzhi_u32(0xFFFF, count))); }
  HX_VECTOR u32 bits() const { return raw; }
};

HX_VECTOR Truths operator&&(Truths a, Truths b) { return Truths::of(_kand_mask16(a.raw, b.raw)); }
HX_VECTOR Truths operator||(Truths a, Truths b) { return Truths::of(_kor_mask16(a.raw, b.raw)); }
HX_VECTOR Truths operator!(Truths a) { return Truths::of(_knot_mask16(a.raw)); }
#define HX_COMPARE_REALS(a, op, b, code) Truths::of(_mm512_cmp_ps_mask(a, b, code))
#define HX_COMPARE_WHOLES(a, op, b, code) Truths::of(_mm512_cmp_epu32_mask(__m512i(a), __m512i(b), code))
#define HX_BLEND(condition, yes, no) _mm512_mask_blend_ps(condition.raw, no, yes)
#else
constexpr RawWholes LANE_NUMBERS = {0, 1, 2, 3, 4, 5, 6, 7};
#define HX_X86(name) _mm256_##name
using RawInteger = __m256i;

struct Truths {
  RawSigned raw;

  Truths() = default;
  HX_VECTOR Truths(bool value) : raw(RawSigned{} - i32(value)) {}
  HX_VECTOR static Truths of(RawSigned raw) { return bit_cast<Truths>(raw); }
  HX_VECTOR static Truths first(u32 count) { return of(RawSigned(LANE_NUMBERS) < i32(count)); }
  HX_VECTOR u32 bits() const { return u32(_mm256_movemask_ps(__m256(raw))); }
};

HX_VECTOR Truths operator&&(Truths a, Truths b) { return Truths::of(a.raw & b.raw); }
HX_VECTOR Truths operator||(Truths a, Truths b) { return Truths::of(a.raw | b.raw); }
HX_VECTOR Truths operator!(Truths a) { return Truths::of(~a.raw); }
#define HX_COMPARE_REALS(a, op, b, code) Truths::of(a op b)
#define HX_COMPARE_WHOLES(a, op, b, code) Truths::of(a op b)
#define HX_BLEND(condition, yes, no) _mm256_blendv_ps(no, yes, __m256(condition.raw))
#endif

struct Reals {
  RawReals raw;

  Reals() = default;
  HX_VECTOR Reals(RawReals values) : raw(values) {}
  template <class T, std::enable_if_t<std::is_same_v<T, float>, bool> = true>
  HX_VECTOR Reals(T value) : raw(HX_X86(set1_ps)(value)) {}
};

struct Wholes {
  RawWholes raw;

  Wholes() = default;
  HX_VECTOR Wholes(RawWholes values) : raw(values) {}
  template <class T, std::enable_if_t<std::is_integral_v<T> && !std::is_same_v<T, bool>, bool> = true>
  HX_VECTOR Wholes(T value) : raw(RawWholes{} + u32(value)) {}
};

#define HX_OPERATOR(Type, op)                                           \
  HX_VECTOR Type operator op(Type a, Type b) { return a.raw op b.raw; } \
  HX_VECTOR Type& operator op## = (Type & a, Type b) { return a = a op b; }
HX_OPERATOR(Reals, +)
HX_OPERATOR(Reals, -)
HX_OPERATOR(Reals, *)
HX_OPERATOR(Reals, /)
HX_OPERATOR(Wholes, +)
HX_OPERATOR(Wholes, -)
HX_OPERATOR(Wholes, *)
HX_OPERATOR(Wholes, &)
HX_OPERATOR(Wholes, |)
HX_OPERATOR(Wholes, ^)
HX_OPERATOR(Wholes, <<)
HX_OPERATOR(Wholes, >>)
HX_VECTOR Reals operator-(Reals a) { return -a.raw; }
HX_VECTOR Wholes operator~(Wholes a) { return ~a.raw; }

#define HX_COMPARISON(op, real_code, whole_code)                                                           \
  HX_VECTOR Truths operator op(Reals a, Reals b) { return HX_COMPARE_REALS(a.raw, op, b.raw, real_code); } \
  HX_VECTOR Truths operator op(Wholes a, Wholes b) { return HX_COMPARE_WHOLES(a.raw, op, b.raw, whole_code); }
HX_COMPARISON(<, _CMP_LT_OQ, _MM_CMPINT_LT)
HX_COMPARISON(<=, _CMP_LE_OQ, _MM_CMPINT_LE)
HX_COMPARISON(>, _CMP_GT_OQ, _MM_CMPINT_NLE)
HX_COMPARISON(>=, _CMP_GE_OQ, _MM_CMPINT_NLT)
HX_COMPARISON(==, _CMP_EQ_OQ, _MM_CMPINT_EQ)
HX_COMPARISON(!=, _CMP_NEQ_UQ, _MM_CMPINT_NE)

struct Rows : Wholes {
  u32 first;
  Truths are_present;
};

template <class T>
struct LanesOf {
  using Type =
      std::conditional_t<std::is_same_v<T, float>, Reals, std::conditional_t<std::is_integral_v<T>, Wholes, Wide<T>>>;
};
template <class T>
using Lanes = typename LanesOf<T>::Type;

// A struct of Reals and Wholes as its words.
template <class Item>
struct Fields {
  static constexpr u32 COUNT = sizeof(Item) / sizeof(Wholes);
  static_assert(COUNT * sizeof(Wholes) == sizeof(Item), "every field must be Reals or Wholes");
  Wholes at[COUNT];
};

HX_VECTOR Reals select(Truths condition, Reals yes, Reals no) { return RawReals(HX_BLEND(condition, yes.raw, no.raw)); }
HX_VECTOR Wholes select(Truths condition, Wholes yes, Wholes no) {
  return RawWholes(HX_BLEND(condition, RawReals(yes.raw), RawReals(no.raw)));
}
template <class Item, class = int Item::*, std::enable_if_t<!std::is_same_v<Item, Rows>, bool> = true>
HX_VECTOR Item select(Truths condition, const Item& yes, const Item& no) {
  Fields<Item> chosen = bit_cast<Fields<Item>>(yes);
  const Fields<Item> other = bit_cast<Fields<Item>>(no);
  HX_UNROLL
  for (u32 i = 0; i < chosen.COUNT; ++i) chosen.at[i] = select(condition, chosen.at[i], other.at[i]);
  return bit_cast<Item>(chosen);
}

HX_VECTOR Rows rows_from(u32 first, u32 end) {
  const Truths are_present = Truths::first(lesser(end - first, LANES));
  return {first + select(are_present, Wholes(LANE_NUMBERS), 0u), first, are_present};
}
HX_VECTOR Truths present(const Rows& rows) { return rows.are_present; }
HX_VECTOR u32 first_of(const Rows& rows) { return rows.first; }
HX_VECTOR Rows shifted(const Rows& rows, i32 step) { return {rows + step, rows.first + step, rows.are_present}; }

HX_VECTOR bool any(Truths condition) { return condition.bits() != 0; }
HX_VECTOR u32 count_of(Truths condition) { return u32(__builtin_popcount(condition.bits())); }

// Lane k gets the value of lane from[k].
HX_VECTOR Wholes permuted(Wholes values, Wholes from) {
#if HX_LANES == 16
  return RawWholes(_mm512_permutexvar_epi32(__m512i(from.raw), __m512i(values.raw)));
#else
  return RawWholes(_mm256_permutevar8x32_epi32(__m256i(values.raw), __m256i(from.raw)));
#endif
}

HX_VECTOR Wholes sum_before(Wholes values) {
  Wholes through = values;
  HX_UNROLL
  for (u32 step = 1; step < LANES; step *= 2) {
    through += select(Truths::first(step), 0u, permuted(through, Wholes(LANE_NUMBERS - step)));
  }
  return through - values;
}
HX_VECTOR u32 sum_of(Wholes values) { return (sum_before(values) + values).raw[LANES - 1]; }

// These order their operands so that a NaN has the effect that it has with one lane.
HX_VECTOR Reals lesser(Reals a, Reals b) { return RawReals(HX_X86(min_ps)(b.raw, a.raw)); }
HX_VECTOR Reals greater(Reals a, Reals b) { return RawReals(HX_X86(max_ps)(b.raw, a.raw)); }
HX_VECTOR Wholes lesser(Wholes a, Wholes b) {
  return RawWholes(HX_X86(min_epu32)(RawInteger(a.raw), RawInteger(b.raw)));
}
HX_VECTOR Wholes greater(Wholes a, Wholes b) {
  return RawWholes(HX_X86(max_epu32)(RawInteger(a.raw), RawInteger(b.raw)));
}
HX_VECTOR Reals clamp(Reals x, Reals low, Reals high) { return lesser(greater(low, x), high); }

HX_VECTOR Reals magnitude(Reals x) { return RawReals(RawWholes(x.raw) & 0x7FFFFFFFu); }
HX_VECTOR Reals with_sign_of(Reals sign, Reals x) {
  return RawReals(RawWholes(magnitude(x).raw) | (RawWholes(sign.raw) & 0x80000000u));
}
HX_VECTOR Reals fused(Reals a, Reals b, Reals c) { return RawReals(HX_X86(fmadd_ps)(a.raw, b.raw, c.raw)); }
HX_VECTOR Reals root(Reals x) { return RawReals(HX_X86(sqrt_ps)(x.raw)); }
HX_VECTOR Wholes truncate(Reals x) { return RawWholes(HX_X86(cvttps_epi32)(x.raw)); }
HX_VECTOR Reals to_real(Wholes n) { return __builtin_convertvector(RawSigned(n.raw), RawReals); }

HX_VECTOR Wholes bits_set(Wholes n) {
  // A table in each group of 16 bytes has the bits of each nibble.
  const Wholes group = Wholes(LANE_NUMBERS) & 3, table = 0x02010100u + ((group & 1) + (group >> 1)) * 0x01010101u;
  const Wholes nibbles = (n & 0x0F0F) | (n & 0xF0F0) << 12;
  const RawInteger counts = HX_X86(shuffle_epi8)(RawInteger(table.raw), RawInteger(nibbles.raw));
  return Wholes(RawWholes(counts)) * 0x01010101u >> 24;
}

template <class Visit>
HX_VECTOR void for_each_lane(Truths condition, Visit visit) {
  for (u32 left = condition.bits(); left != 0; left &= left - 1) {
    visit([lane = __builtin_ctz(left)](const auto& values) { return values.raw[lane]; });
  }
}

}  // namespace hx
