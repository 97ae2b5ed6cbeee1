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
  Wholes bits;

  HX_DEVICE Wholes address() const { return bits >> 8; }
  HX_DEVICE Wholes sensor() const { return bits >> 24; }
  HX_DEVICE Wholes first_column() const { return bits >> 14 & 0x3FE; }
  HX_DEVICE Wholes first_row() const { return bits >> 6 & 0x1FC; }
  // Bit k is the pixel in column k / 4 and row k % 4.
  HX_DEVICE Wholes pixels() const { return bits & 0xFF; }

  // Sets `valid` to false for a word that names no super-pixel. The isolation bit is ignored: the clustering is
  // hardly faster for it, and would be wrong wherever the bit is.
  HX_DEVICE static Wholes from_word(Wholes word, u32 sensor, u32 version, Truths& valid) {
    const bool pairs = version >= VELO_FIRST_PAIR_VERSION;
    // Without pairs, the eight bits above the column are zero.
    const Wholes column = word >> 14 & (pairs ? 0x1FF : 0x1FFFF);
    const Truths is_empty = (word & 0xFF) == 0u;
    valid = is_empty || column < VELO_COLUMNS / 2;
    return select(is_empty, EMPTY, (sensor + (word >> 23 & u32(pairs))) << 24 | column << 15 | (word & 0x3FFF));
  }
};

// A cluster found by the readout boards. From the top, `bits` has the sensor (8), the column (10), its eighths
// (3), the row (8) and its eighths (3).
struct RetinaCluster {
  static constexpr u32 EMPTY = 0xFFFFFFFFu;
  static constexpr u32 FIRST_QUARTERS_VERSION = 3;
  Wholes bits;

  HX_DEVICE Wholes sensor() const { return bits >> 24; }
  HX_DEVICE Wholes column() const { return bits >> 14 & 0x3FF; }
  HX_DEVICE Wholes column_eighths() const { return bits >> 11 & 7; }
  HX_DEVICE Wholes row() const { return bits >> 3 & 0xFF; }
  HX_DEVICE Wholes row_eighths() const { return bits & 7; }

  // Sets `valid` to false for a word that names no pixel.
  HX_DEVICE static Wholes from_word(Wholes word, u32 sensor, u32 version, Truths& valid) {
    const Wholes place =
        version >= FIRST_QUARTERS_VERSION ? (word >> 10 & 0xFFF) << 12 | (word & 0x3FF) << 1 : word & 0xFFFFFF;
    valid = RetinaCluster{place}.column() < VELO_COLUMNS;
    return select(word == 0u, EMPTY, (sensor + (word >> 22 & u32(version >= VELO_FIRST_PAIR_VERSION))) << 24 | place);
  }
};

// Collective: writes every word of the table as a Word's bits, and marks the event for any that is not valid.
template <class Word, class Block>
HX_DEVICE void load_words(Block block, const DecodeInput& input, const BankTable& table, const Part<u32>& words) {
  for_each_in_segments(block, table.starts, VELO_SENSORS, [&](u32 sensor, Rows rows) {
    const Wholes word = load(table.words[sensor], shifted(rows, -i32(table.starts[sensor])));
    Truths valid;
    store(words, rows, Word::from_word(word, sensor, input.raw.version, valid));
    if (any(!valid)) mark(block, input.batch, FAULT_CHANNEL, table.source_ids[sensor]);
  });
}

}  // namespace hx::velo
