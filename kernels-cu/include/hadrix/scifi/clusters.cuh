// The rules by which each version of the SciFi's banks turns words into hits.
//
// A large cluster is stored as two words, so what a word means can depend on those before it. The thread of the first
// word of such a stretch therefore reads all of it. Stretches are short, and no word is read by two threads.
#pragma once
#include "hadrix/generated/scifi.cuh"
#include "hadrix/lanes.cuh"

namespace hx::scifi {

template <class Bits>
struct WordOf {
  Bits bits;

  HX_DEVICE auto is_large() const { return (bits & 1) != 0u; }
  HX_DEVICE Bits fraction() const { return bits >> 1 & 1; }
  HX_DEVICE Bits cell() const { return bits >> 2 & 0x7F; }
  HX_DEVICE Bits link() const { return bits >> 9; }
};
using Word = WordOf<u32>;

// From the top, a hit's code has its channel, counted from the first layer's first (20), its size (4) and its
// fraction (1).
constexpr u32 SHAPE_BITS = 5, CELL_BITS = 7;
constexpr u32 SMALL = 4, PIECE = 0;
// A very large cluster is given as pieces, one for every so many channels.
constexpr u32 PIECE_CHANNELS = 4;

HX_DEVICE u32 code_of(u32 channel, u32 fraction, u32 size) { return channel << SHAPE_BITS | size << 1 | fraction; }

// The middle of `width` channels or, in version 5, half channels, as LHCb's decoder places it.
HX_DEVICE u32 middle_of(u32 channel, u32 width, u32 size) {
  return code_of(channel + (width - 1) / 2 - 1, (width - 1) % 2, size);
}

// Whether a word may be the second of a pair.
template <class Bits>
HX_DEVICE auto is_in_stretch(WordOf<Bits> previous, WordOf<Bits> word, u32 version) {
  return version != 4 && previous.is_large() && previous.link() == word.link() && (version > 5 || word.is_large());
}

// The codes of a bank's words i, where each is a small cluster or, in version 4, any. The rest are NONE, and `is_odd`
// for those at which Clusters must start. The bank's header lies before `words`.
HX_DEVICE Wholes read_plainly(const u16* words, Rows i, const u16* links, u32 version, Truths& is_odd) {
  const WordOf<Wholes> word{load(words, i)}, previous{select(i == 0u, 0u, load(words - 1, i))};
  const Wholes sipm = load(links, lesser(word.link(), SCIFI_LINKS - 1));
  const Truths is_known = word.link() < SCIFI_LINKS && sipm != SCIFI_NO_SIPM &&
                          (version < SCIFI_FIRST_LISTED_VERSION || word.link() >= previous.link());
  const Truths may_pair = version != 4 && (word.is_large() || (version > 5 && previous.is_large()));
  const Truths is_plain = is_known && !may_pair;
  is_odd = !is_plain && !is_in_stretch(previous, word, version);
  const Wholes shape = select(word.is_large(), PIECE, SMALL) << 1 | word.fraction();
  return select(is_plain, (sipm << CELL_BITS | word.cell()) << SHAPE_BITS | shape, NONE);
}

// One bank's words.
template <class Codes>
class Clusters {
 public:
  HX_DEVICE Clusters(const u16* words, u32 count, const u16* links, u32 version, const Codes& codes)
      : words_(words), count_(count), links_(links), version_(version), codes_(codes) {}

  // Reads the stretch that starts at word i. Returns false if it is corrupt.
  HX_DEVICE bool read_from(u32 i) const {
    do {
      const u32 used = read_cluster(i);
      if (used == 0) return false;
      i += used;
    } while (i < count_ && goes_on_at(i));
    return true;
  }

 private:
  HX_DEVICE Word at(u32 i) const { return {words_[i]}; }

  HX_DEVICE bool goes_on_at(u32 i) const { return is_in_stretch(at(i - 1), at(i), version_); }

  // Returns the number of words that it has used, or 0 if they are corrupt.
  HX_DEVICE u32 read_cluster(u32 i) const {
    const Word word = at(i);
    const u32 sipm = word.link() < SCIFI_LINKS ? links_[word.link()] : SCIFI_NO_SIPM;
    const bool is_listed = version_ >= SCIFI_FIRST_LISTED_VERSION;
    if (sipm == SCIFI_NO_SIPM || (is_listed && i > 0 && word.link() < at(i - 1).link())) {
      codes_.put(i, NONE);
      return is_listed ? 1 : 0;
    }
    const u32 channel = sipm << CELL_BITS | word.cell();
    if (i + 1 < count_ && goes_on_at(i + 1)) return version_ == 5 ? read_pair_5(i, channel) : read_pair(i, channel);
    codes_.put(i, code_of(channel, word.fraction(), word.is_large() && version_ != 5 ? PIECE : SMALL));
    return 1;
  }

  // The words are the cluster's first and last channel.
  HX_DEVICE u32 read_pair_5(u32 i, u32 channel) const {
    const Word first = at(i), last = at(i + 1);
    // The narrowest pair lies one channel before its first word, which must not take it out of the photomultiplier.
    if (last.cell() <= first.cell() || last.cell() == 1) return 0;
    const u32 distance = last.cell() - first.cell(), width = 2 * distance - 1 + last.fraction();
    if (distance <= PIECE_CHANNELS) {
      codes_.put(i, middle_of(channel, width, width));
      codes_.put(i + 1, NONE);
      return 2;
    }
    // There is no piece at the first channel itself.
    codes_.put(i, code_of(channel + PIECE_CHANNELS, first.fraction(), PIECE));
    codes_.put(i + 1, code_of(channel + distance, last.fraction(), PIECE));
    HX_SHORT_LOOP
    for (u32 j = 2 * PIECE_CHANNELS; j < distance; j += PIECE_CHANNELS) {
      codes_.add(code_of(channel + j, first.fraction(), PIECE));
    }
    return 2;
  }

  // From version 6 on, the fractions say which word opens a cluster and which closes it. Words that make no pair give
  // no hit, and do not spoil the event.
  HX_DEVICE u32 read_pair(u32 i, u32 channel) const {
    const Word first = at(i), last = at(i + 1);
    const bool opens = first.fraction() == (version_ == 7 ? 0 : 1), ascends = last.cell() > first.cell();
    const bool closes = last.is_large() && (version_ == 7 || last.fraction() == 0);
    if (ascends && !opens) {
      codes_.put(i, NONE);
      return 1;
    }
    codes_.put(i + 1, NONE);
    const u32 width = last.cell() - first.cell() + 2;
    if (!ascends || !closes) {
      codes_.put(i, NONE);
    } else if (width <= 2 * PIECE_CHANNELS) {
      codes_.put(i, middle_of(channel, width, width));
    } else {
      u32 j = 0;
      for (; j < width - PIECE_CHANNELS; j += PIECE_CHANNELS) codes_.add(code_of(channel + j, 1, PIECE));
      codes_.put(i, middle_of(channel + j, width - j, PIECE));
    }
    return 2;
  }

  const u16* words_;
  u32 count_;
  const u16* links_;
  u32 version_;
  const Codes& codes_;
};

}  // namespace hx::scifi
