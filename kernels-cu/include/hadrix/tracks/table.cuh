// Reads and writes the records of a Table, which keeps a column for each of their words.
#pragma once
#include "hadrix/batch.cuh"
#include "hadrix/generated/tracks.cuh"

namespace hx {

template <class Record>
struct Words {
  u32 word[sizeof(Record) / 4];
};

// The compiler drops the loads of the fields that are not used.
template <class Record>
HX_DEVICE Record load_row(const Table& table, u32 row) {
  Words<Record> words;
  HX_UNROLL
  for (u32 i = 0; i < sizeof(Record) / 4; ++i) words.word[i] = table.words[i * table.pool.capacity + row];
  return bit_cast<Record>(words);
}

template <class Record>
HX_DEVICE void store_row(const Table& table, u32 row, const Record& record) {
  const auto words = bit_cast<Words<Record>>(record);
  HX_UNROLL
  for (u32 i = 0; i < sizeof(Record) / 4; ++i) table.words[i * table.pool.capacity + row] = words.word[i];
}

// The word at `offset` bytes into a row's record.
HX_DEVICE u32& word_at(const Table& table, u32 offset, u32 row) {
  return table.words[offset / 4 * table.pool.capacity + row];
}

// Gives the block's event no rows.
template <class Block>
HX_DEVICE void clear_rows(Block block, const Table& table) {
  if (block.thread() != 0) return;
  table.rows[block.index()] = {0, 0};
  table.counts[block.index()] = 0;
}

// Collective: gives the block's event a row for each item of 0 .. count for which keep(item) holds, in order, and
// calls write(item, row) for each. If the pool has no room, the event keeps the rows it had.
template <class Block, class Keep, class Write>
HX_DEVICE void write_rows(Block block, const Batch& batch, const Table& table, u32 count, Keep keep, Write write) {
  u32 kept = 0;
  for (u32 i = block.thread(); i < count; i += block.size()) kept += keep(i);
  kept = sum(block, kept);
  const u32 first = take_rows(block, batch, table.pool, kept);
  if (first == NONE) return;
  compact(block, count, [&](u32 i) { return u32(keep(i)); }, [&](u32 i, u32 place) { write(i, first + place); });
  if (block.thread() != 0) return;
  table.rows[block.index()] = {first, kept};
  table.counts[block.index()] = kept;
}

HX_DEVICE u32* more_ids_of(const TrackTable& tracks, u32 row) { return tracks.more_ids + u64(row) * TRACK_MORE_IDS; }

}  // namespace hx
