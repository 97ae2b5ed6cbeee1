// Checks an event's VELO banks, and brings the words of every bank version into one form.
#pragma once
#include "hadrix/banks.cuh"
#include "hadrix/generated/velo.cuh"

namespace hx::velo {

// The banks by sensor. A pair's bank is at its first sensor.
using BankTable = hx::BankTable<VELO_SENSORS>;

// Collective: fills the table with each bank's words, and marks the event for any bank that cannot be read.
template <class Block>
HX_DEVICE void list_banks(Block block, const DecodeInput& input, BankTable& table) {
  const bool pairs = input.raw.version >= VELO_FIRST_PAIR_VERSION;
  const u32 head = pairs ? 0 : 1;
  table.clear(block);
  for_each_bank(block, input, BankKinds{0, BANK_VELO_ERROR, false}, [&](const Bank& bank) {
    const u32 sensor = pairs ? 2 * (bank.source_id & 0x1FF) : bank.source_id & SOURCE_NUMBER_MASK;
    if (sensor >= VELO_SENSORS) return bank_fault(FAULT_SOURCE, bank);
    if (bank.size % 4 != 0 || (!pairs && (bank.size == 0 || bank.payload[0] != bank.size / 4 - 1))) {
      return bank_fault(FAULT_SIZE, bank);
    }
    return table.enter(block, sensor, bank, bank.payload + head, bank.size / 4 - head);
  });
}

// Two columns by four rows of pixels. From the top, `bits` has the sensor (8), the column (9), the row (7) and the
// pixels (8). The row has a spare bit, so that the top of one column is no neighbour of the foot of the next.
struct SuperPixel {
  static constexpr u32 COLUMN_STEP = 128;
  // Stands for a word with no pixels, and sorts last.
  static constexpr u32 EMPTY = 0xFFFFFF00u;
  u32 bits;

  HX_DEVICE u32 address() const { return bits >> 8; }
  HX_DEVICE u32 sensor() const { return bits >> 24; }
  HX_DEVICE u32 first_column() const { return 2 * (bits >> 15 & 0x1FF); }
  HX_DEVICE u32 first_row() const { return 4 * (bits >> 8 & 0x7F); }
  // Bit k is the pixel in column k / 4 and row k % 4.
  HX_DEVICE u32 pixels() const { return bits & 0xFF; }

  // Sets `valid` to false for a word that names no super-pixel. The isolation bit is ignored: the clustering is
  // hardly faster for it, and would be wrong wherever the bit is.
  HX_DEVICE static u32 from_word(u32 word, u32 sensor, u32 version, bool& valid) {
    if ((word & 0xFF) == 0) return EMPTY;
    const bool pairs = version >= VELO_FIRST_PAIR_VERSION;
    // Without pairs, the eight bits above the column are zero.
    const u32 column = word >> 14 & (pairs ? 0x1FF : 0x1FFFF);
    valid = column < VELO_COLUMNS / 2;
    return (sensor + (pairs ? word >> 23 & 1 : 0)) << 24 | column << 15 | (word & 0x3FFF);
  }
};

// A cluster found by the readout boards. From the top, `bits` has the sensor (8), the column (10), its eighths
// (3), the row (8) and its eighths (3).
struct RetinaCluster {
  static constexpr u32 EMPTY = 0xFFFFFFFFu;
  static constexpr u32 FIRST_QUARTERS_VERSION = 3;
  u32 bits;

  HX_DEVICE u32 sensor() const { return bits >> 24; }
  HX_DEVICE u32 column() const { return bits >> 14 & 0x3FF; }
  HX_DEVICE u32 column_eighths() const { return bits >> 11 & 7; }
  HX_DEVICE u32 row() const { return bits >> 3 & 0xFF; }
  HX_DEVICE u32 row_eighths() const { return bits & 7; }

  // Sets `valid` to false for a word that names no pixel.
  HX_DEVICE static u32 from_word(u32 word, u32 sensor, u32 version, bool& valid) {
    if (word == 0) return EMPTY;
    if (version >= VELO_FIRST_PAIR_VERSION) sensor += word >> 22 & 1;
    const u32 place =
        version >= FIRST_QUARTERS_VERSION ? (word >> 10 & 0xFFF) << 12 | (word & 0x3FF) << 1 : word & 0xFFFFFF;
    valid = RetinaCluster{place}.column() < VELO_COLUMNS;
    return sensor << 24 | place;
  }
};

// Collective: writes every word of the table as a Word's bits, and marks the event for any that is not valid.
// Returns how many of those that this thread wrote are not empty.
template <class Word, class Block>
HX_DEVICE u32 load_words(Block block, const DecodeInput& input, const BankTable& table, u32* words) {
  const u32 version = input.raw.version;
  u32 filled = 0;
  for_each_in_segments(block, table.starts, VELO_SENSORS, [&](u32 sensor, u32 i) {
    bool valid = true;
    const u32 bits = Word::from_word(table.words[sensor][i - table.starts[sensor]], sensor, version, valid);
    words[i] = bits;
    filled += bits != Word::EMPTY;
    if (!valid) mark(block, input.batch, FAULT_CHANNEL, table.source_ids[sensor]);
  });
  return filled;
}

}  // namespace hx::velo
