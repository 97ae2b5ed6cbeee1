// Loads and stores for the lanes of an x86 vector. Include lanes.cuh; lanes/scalar.cuh says what each function does.
//
// Gathering a word for each lane takes as long as gathering four that lie together, which is why hits are records.
#pragma once
#include "hadrix/lanes/vector.cuh"

namespace hx {
namespace vector {

// Indices where scalar code can read them. The compiler would extract each from the register, which is slower.
struct Indices {
  alignas(sizeof(Wholes)) u32 at[LANES];

  HX_VECTOR explicit Indices(Wholes index) {
    memcpy(at, &index, sizeof at);
    asm("" : "+m"(at));
  }
};

// Swaps rows and columns within each group of four lanes.
HX_VECTOR void transpose(Wholes* rows) {
  const auto row = [&](u32 i) { return RawReals(rows[i].raw); };
  const RawReals a = HX_X86(unpacklo_ps)(row(0), row(1)), b = HX_X86(unpacklo_ps)(row(2), row(3));
  const RawReals c = HX_X86(unpackhi_ps)(row(0), row(1)), d = HX_X86(unpackhi_ps)(row(2), row(3));
  rows[0] = RawWholes(HX_X86(shuffle_ps)(a, b, 0x44));
  rows[1] = RawWholes(HX_X86(shuffle_ps)(a, b, 0xEE));
  rows[2] = RawWholes(HX_X86(shuffle_ps)(c, d, 0x44));
  rows[3] = RawWholes(HX_X86(shuffle_ps)(c, d, 0xEE));
}

// The four words from words[first] on.
HX_VECTOR void gather_four(const u32* words, const Indices& first, Wholes* fields) {
  const auto four = [&](u32 lane) { return _mm_loadu_ps(reinterpret_cast<const float*>(words + first.at[lane])); };
  HX_UNROLL
  for (u32 k = 0; k < 4; ++k) {
#if HX_LANES == 16
    const __m512 half = _mm512_insertf32x4(_mm512_castps128_ps512(four(k)), four(4 + k), 1);
    fields[k] = RawWholes(_mm512_insertf32x4(_mm512_insertf32x4(half, four(8 + k), 2), four(12 + k), 3));
#else
    fields[k] = RawWholes(_mm256_insertf128_ps(_mm256_castps128_ps256(four(k)), four(4 + k), 1));
#endif
  }
  transpose(fields);
}

template <class T>
HX_VECTOR Wholes gather(const T* array, Wholes index) {
#if HX_LANES == 16
  const Wholes words = RawWholes(_mm512_i32gather_epi32(__m512i(index.raw), array, sizeof(T)));
  return words & u32(T(~0u));
#else
  // AVX2's own instruction is several times slower on processors that guard it against leaks.
  const Indices i(index);
  return RawWholes{array[i.at[0]], array[i.at[1]], array[i.at[2]], array[i.at[3]],
                   array[i.at[4]], array[i.at[5]], array[i.at[6]], array[i.at[7]]};
#endif
}

HX_VECTOR void gather_two(const u32* words, Wholes first, Wholes* fields) {
#if HX_LANES == 16
  const __m512i low = _mm512_i32gather_epi64(_mm512_castsi512_si256(__m512i(first.raw)), words, 4);
  const __m512i high = _mm512_i32gather_epi64(_mm512_extracti64x4_epi64(__m512i(first.raw), 1), words, 4);
  fields[0] = RawWholes(_mm512_permutex2var_epi32(low, __m512i(2 * LANE_NUMBERS), high));
  fields[1] = RawWholes(_mm512_permutex2var_epi32(low, __m512i(2 * LANE_NUMBERS + 1), high));
#else
  fields[0] = gather(words, first);
  fields[1] = gather(words + 1, first);
#endif
}

template <class T>
HX_VECTOR Wholes gather(const T* array, const Rows& rows) {
  const T* const first = array + rows.first;
#if HX_LANES == 16
  if constexpr (sizeof(T) == 4) {
    return RawWholes(_mm512_mask_loadu_epi32(_mm512_set1_epi32(*first), present(rows).raw, first));
  } else if constexpr (sizeof(T) == 1) {
    return RawWholes(_mm512_cvtepu8_epi32(_mm_mask_loadu_epi8(_mm_set1_epi8(*first), present(rows).raw, first)));
  } else {
    return RawWholes(
        _mm512_cvtepu16_epi32(_mm256_mask_loadu_epi16(_mm256_set1_epi16(*first), present(rows).raw, first)));
  }
#else
  if constexpr (sizeof(T) == 4) {
    const __m256i words = _mm256_maskload_epi32(reinterpret_cast<const int*>(first), __m256i(present(rows).raw));
    return select(present(rows), Wholes(RawWholes(words)), *first);
  } else {
    return gather(array, Wholes(rows));
  }
#endif
}

HX_VECTOR void store_lanes(Truths condition, u32* first, Wholes values) {
#if HX_LANES == 16
  _mm512_mask_storeu_epi32(first, condition.raw, __m512i(values.raw));
#else
  _mm256_maskstore_epi32(reinterpret_cast<int*>(first), __m256i(condition.raw), __m256i(values.raw));
#endif
}

// For each set of eight lanes, the numbers of its members.
struct Members {
  u8 of[256][8] = {};

  constexpr Members() {
    for (u32 set = 0; set < 256; ++set) {
      for (u32 lane = 0, count = 0; lane < 8; ++lane) {
        if ((set >> lane & 1) != 0) of[set][count++] = u8(lane);
      }
    }
  }
};
HX_TABLE Members MEMBERS;

// Moves the lanes in which the condition holds to the front.
HX_VECTOR Wholes compress(Truths condition, Wholes values) {
#if HX_LANES == 16
  return RawWholes(_mm512_maskz_compress_epi32(condition.raw, __m512i(values.raw)));
#else
  const __m128i members = _mm_loadl_epi64(reinterpret_cast<const __m128i*>(MEMBERS.of[condition.bits()]));
  return permuted(values, RawWholes(_mm256_cvtepu8_epi32(members)));
#endif
}

template <class Array>
using Element = std::remove_cv_t<std::remove_reference_t<decltype(std::declval<Array&>()[0])>>;

}  // namespace vector

template <class Map>
HX_VECTOR Wholes map_lanes(Wholes a, Wholes b, Map map) {
  vector::Indices results(a);
  const vector::Indices others(b);
  HX_UNROLL
  for (u32 lane = 0; lane < LANES; ++lane) results.at[lane] = map(results.at[lane], others.at[lane]);
  asm("" : "+m"(results));
  return bit_cast<Wholes>(results);
}

template <class Item, class Array, class Index>
HX_VECTOR Item load_as(const Array& array, const Index& index) {
  constexpr u32 WORDS = Fields<Item>::COUNT;
  static_assert(sizeof array[0] == 4 * WORDS || (WORDS == 1 && sizeof array[0] < 4), "the sizes must agree");
  const u32* const words = reinterpret_cast<const u32*>(&array[0]);
  Fields<Item> fields;
  if constexpr (sizeof array[0] < 4) {
    fields.at[0] = vector::gather(&array[0], index);
#ifdef __SANITIZE_ADDRESS__
    // AVX-512 would gather whole words.
    if constexpr (!std::is_same_v<Index, Rows>) {
      for (u32 i : vector::Indices(index).at) (void)u8(reinterpret_cast<const volatile u8*>(&array[i])[3]);
    }
#endif
  } else if constexpr (WORDS == 1) {
    fields.at[0] = vector::gather(words, index);
  } else if constexpr (WORDS == 2) {
    vector::gather_two(words, index * WORDS, fields.at);
  } else {
    static_assert(WORDS >= 4, "a record of three words needs a fourth");
    const vector::Indices first(index * WORDS);
    HX_UNROLL
    for (u32 i = 0; i < WORDS; i += 4) {
      vector::gather_four(words + lesser(i, WORDS - 4), first, fields.at + lesser(i, WORDS - 4));
    }
  }
  return bit_cast<Item>(fields);
}

template <class Array, class Index>
HX_VECTOR auto load(const Array& array, const Index& index) {
  return load_as<Lanes<vector::Element<Array>>>(array, index);
}

struct Four {
  Reals at[4];
};

HX_VECTOR Four load_four(const Part<float>& array, Wholes first) {
  Fields<Four> fields;
  vector::gather_four(reinterpret_cast<const u32*>(&array[0]), vector::Indices(first), fields.at);
  return bit_cast<Four>(fields);
}

HX_VECTOR Wholes bits_from(const u32* words, Wholes bit) {
#if HX_LANES == 16
  const Wholes bits = RawWholes(_mm512_i32gather_epi32(__m512i((bit >> 3).raw), words, 1));
#else
  const vector::Indices byte(bit >> 3);
  const auto at = [&](u32 lane) {
    u32 word;
    memcpy(&word, reinterpret_cast<const u8*>(words) + byte.at[lane], sizeof word);
    return word;
  };
  const Wholes bits = RawWholes{at(0), at(1), at(2), at(3), at(4), at(5), at(6), at(7)};
#endif
  return bits >> (bit & 7);
}

template <class Array, class Value>
HX_VECTOR void store_if(Truths condition, Array&& array, Wholes index, const Value& value) {
  using T = vector::Element<Array>;
  using Item = std::conditional_t<sizeof(T) <= 4, Lanes<T>, Value>;
  constexpr u32 WORDS = Fields<Item>::COUNT, GROUPS = WORDS / 4;
  static_assert(sizeof(T) == 4 * WORDS || sizeof(T) < 4, "the sizes must agree");
  Fields<Item> fields = bit_cast<Fields<Item>>(Item(value));
#if HX_LANES == 16
  if constexpr (sizeof(T) == 4) {
    return _mm512_mask_i32scatter_epi32(&array[0], condition.raw, __m512i(index.raw), __m512i(fields.at[0].raw), 4);
  } else if constexpr (WORDS == 2) {
    const auto half = [&](u32 first, __m256i indices) {
      const RawWholes from = first + LANE_NUMBERS / 2 + LANE_NUMBERS % 2 * LANES;
      const __m512i pairs =
          _mm512_permutex2var_epi32(__m512i(fields.at[0].raw), __m512i(from), __m512i(fields.at[1].raw));
      _mm512_mask_i32scatter_epi64(&array[0], __mmask8(condition.raw >> first), indices, pairs, 8);
    };
    half(0, _mm512_castsi512_si256(__m512i(index.raw)));
    return half(8, _mm512_extracti64x4_epi64(__m512i(index.raw), 1));
  }
#endif
  HX_UNROLL
  for (u32 group = 0; group < GROUPS; ++group) vector::transpose(fields.at + 4 * group);
  asm("" : "+m"(fields));
  const vector::Indices indices(index);
  const auto store_lane = [&](u32 lane) {
    u32* const to = reinterpret_cast<u32*>(&array[indices.at[lane]]);
    const u32* const from = reinterpret_cast<const u32*>(&fields);
    HX_UNROLL
    for (u32 i = 0; i < GROUPS; ++i) memcpy(to + 4 * i, from + (4 * i + lane % 4) * LANES + lane / 4 * 4, 16);
    HX_UNROLL
    for (u32 i = 4 * GROUPS; i < WORDS; ++i) memcpy(to + i, from + i * LANES + lane, lesser<size_t>(sizeof(T), 4));
  };
  if (WORDS <= 4 && count_of(condition) == LANES) {
    HX_UNROLL
    for (u32 lane = 0; lane < LANES; ++lane) store_lane(lane);
  } else {
    for (u32 left = condition.bits(); left != 0; left &= left - 1) store_lane(u32(__builtin_ctz(left)));
  }
}

template <class Array, class Value>
HX_VECTOR void store(Array&& array, const Rows& rows, const Value& value) {
  using T = vector::Element<Array>;
  if constexpr (sizeof(T) == 4) {
    vector::store_lanes(present(rows), reinterpret_cast<u32*>(&array[rows.first]), bit_cast<Wholes>(Lanes<T>(value)));
#if HX_LANES == 16
  } else if constexpr (sizeof(T) == 2) {
    _mm256_mask_storeu_epi16(&array[rows.first], present(rows).raw, _mm512_cvtepi32_epi16(__m512i(Wholes(value).raw)));
#endif
  } else {
    store_if(present(rows), array, rows, value);
  }
}

// Each word of the items has a column.
template <class Item>
class Shelf {
 public:
  template <class Slot>
  HX_VECTOR Shelf(Slot* slots, u32 room) : words_(reinterpret_cast<u32*>(slots)), room_(room) {}

  template <class Index>
  HX_VECTOR Item operator[](const Index& index) const {
    Fields<Item> fields;
    HX_UNROLL
    for (u32 i = 0; i < WORDS; ++i) fields.at[i] = vector::gather(words_ + i * room_, index);
    return bit_cast<Item>(fields);
  }

  HX_VECTOR void put_if(Truths condition, u32 first, const Item& item) const {
    const Fields<Item> fields = bit_cast<Fields<Item>>(item);
    const Truths filled = Truths::first(count_of(condition));
    HX_UNROLL
    for (u32 i = 0; i < WORDS; ++i) {
      vector::store_lanes(filled, words_ + i * room_ + first, vector::compress(condition, fields.at[i]));
    }
  }

 private:
  static constexpr u32 WORDS = Fields<Item>::COUNT;

  u32* words_;
  size_t room_;
};

}  // namespace hx
