// Reads and writes the records of a Table, which keeps a column for each of their words.
#pragma once
#include "hadrix/batch.cuh"
#include "hadrix/generated/tracks.cuh"
#include "hadrix/rows.cuh"

namespace hx {

// The column of the word at `offset` bytes into a record.
HX_DEVICE Part<u32> column_of(const Table& table, u32 offset) {
  return {table.words + offset / 4 * table.pool.capacity, 0};
}

template <class Record>
struct WordsOf {
  static constexpr u32 COUNT = sizeof(Record) / 4;
  Wholes at[COUNT];
};

// The compiler drops the loads of the fields that are not used.
template <class Record, class Index>
HX_DEVICE Lanes<Record> load_row(const Table& table, const Index& row) {
  WordsOf<Record> words;
  HX_UNROLL
  for (u32 i = 0; i < words.COUNT; ++i) words.at[i] = load(column_of(table, 4 * i), row);
  return bit_cast<Lanes<Record>>(words);
}

// Stores the words before this offset.
template <class Record, u32 END = sizeof(Record)>
HX_DEVICE void store_row(const Table& table, Rows row, const Lanes<Record>& record) {
  const auto words = bit_cast<WordsOf<Record>>(record);
  HX_UNROLL
  for (u32 i = 0; i < END / 4; ++i) store(column_of(table, 4 * i), row, words.at[i]);
}

// Gives the block's event no rows.
template <class Block>
HX_DEVICE void clear_rows(Block block, const Table& table) {
  if (block.thread() != 0) return;
  table.rows[block.index()] = {0, 0};
  table.counts[block.index()] = 0;
}

// Collective: gives the block's event a row for each item of 0 .. count for which keep(items) holds, in order, and
// calls write(items, rows) for those. If the pool has no room, the event keeps the rows it had.
template <class Block, class Keep, class Write>
HX_DEVICE void write_rows(Block block, const Batch& batch, const Table& table, u32 count, Keep keep, Write write) {
  u32 kept = 0;
  visit_rows(block, 0, count, [&](Rows i) { kept += count_of(present(i) && keep(i)); });
  kept = sum(block, kept);
  const u32 first = take_rows(block, batch, table.pool, kept);
  if (first == NONE) return;
  // Listing the items first, in the first column, gives every lane one.
  list_where(block, 0, count, keep, table.words + first);
  visit_rows(block, first, first + kept, [&](Rows row) { write(load(table.words, row), row); });
  if (block.thread() != 0) return;
  table.rows[block.index()] = {first, kept};
  table.counts[block.index()] = kept;
}

// Adds an ID to those behind the VELO of the tracks in which the condition holds. `count` is their number so far.
HX_DEVICE void add_id_if(Truths condition, const TrackTable& tracks, Wholes row, Wholes& count, Wholes id) {
  store_if(condition, tracks.more_ids, row * TRACK_MORE_IDS + count, id);
  count += one_if(condition);
}

}  // namespace hx
