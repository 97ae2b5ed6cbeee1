// Generated from the Rust definitions. Do not edit.
#pragma once
#include "hadrix/generated/prelude.cuh"
#include "hadrix/generated/batch.cuh"

namespace hx {
using namespace ::hx::types;

// The most lines in a configuration.
constexpr u32 MAX_LINES = 1024u;
// The most words that one event's selected objects may take.
constexpr u32 MAX_SELECTED_WORDS = 1048576u;
// The most levels in a selected object: a vertex of tracks has two.
constexpr u32 MAX_OBJECT_DEPTH = 4u;
// The room for the view of one event, and for that of a batch.
constexpr u32 CONTAINER_VIEW_BYTES = 24u;
// A gathered object starts with this many words: its view's address (low, high), its shape, and its number of
// IDs. Its values, its IDs and its parts follow.
constexpr u32 OBJECT_HEADER_WORDS = 4u;
// A shape's bits from here up are the object's class in the reports.
constexpr u32 SHAPE_CLASS_SHIFT = 16u;
// A shape's eight bits from here up count the values, and the eight below them the parts.
constexpr u32 SHAPE_VALUES_SHIFT = 8u;

// The class of a track in the reports.
constexpr u32 REPORT_TRACK = 10010u;
// The class of an object with parts.
constexpr u32 REPORT_VERTEX = 10030u;

// Arguments of a container's kernel that builds its views.
struct alignas(8) ViewArgs {
  // The batch.
  Batch batch;
  // The container's own struct, which each view is given.
  void const* input;
  // Each event's objects.
  Span const* rows;
  // For each event, whether its views are needed.
  u32 const* wanted;
  // Room for the view of each object.
  u64* sequences;
  // Room for the view of each event.
  u64* containers;
  // Room for the view of the batch.
  u64* multi_event;
  // The room for one object's view.
  u32 sequence_bytes;
  // The number of events.
  u32 events;
};
HX_ASSERT_SIZE(ViewArgs, 72);
HX_ASSERT_OFFSET(ViewArgs, batch, 0);
HX_ASSERT_OFFSET(ViewArgs, input, 16);
HX_ASSERT_OFFSET(ViewArgs, rows, 24);
HX_ASSERT_OFFSET(ViewArgs, wanted, 32);
HX_ASSERT_OFFSET(ViewArgs, sequences, 40);
HX_ASSERT_OFFSET(ViewArgs, containers, 48);
HX_ASSERT_OFFSET(ViewArgs, multi_event, 56);
HX_ASSERT_OFFSET(ViewArgs, sequence_bytes, 64);
HX_ASSERT_OFFSET(ViewArgs, events, 68);

// What one line yields. The gatherer reads an array of these, in which lines on one container are adjacent.
struct alignas(8) LineOutput {
  // A word for each object, or for each event. Element n of the array has bit n mod 32, and shares the words
  // with those of its container that have the same n div 32. Other bits are 0.
  u32* decisions;
  // Each event's place in `decisions`. Null for a line with one decision per event.
  Span const* offsets;
  // The `MultiEventIdContainer` that the decisions are about. Null for a line with one decision per event.
  void const* container;
  // The end, in the array, of the lines on this container.
  u64 group_end;
  // A hash of the line's name, for its prescale and its postscale.
  u64 name_hash;
  // The fraction of events on which the line runs, times 2^63.
  u64 prescale;
  // The fraction of its events that are kept, times 2^63.
  u64 postscale;
};
HX_ASSERT_SIZE(LineOutput, 56);
HX_ASSERT_OFFSET(LineOutput, decisions, 0);
HX_ASSERT_OFFSET(LineOutput, offsets, 8);
HX_ASSERT_OFFSET(LineOutput, container, 16);
HX_ASSERT_OFFSET(LineOutput, group_end, 24);
HX_ASSERT_OFFSET(LineOutput, name_hash, 32);
HX_ASSERT_OFFSET(LineOutput, prescale, 40);
HX_ASSERT_OFFSET(LineOutput, postscale, 48);

// Arguments of the generated kernel that runs the lines.
struct alignas(8) LinesArgs {
  // The batch.
  Batch batch;
  // Where the decisions go.
  LineOutput const* lines;
  // The address of every column.
  void const* const* columns;
};
HX_ASSERT_SIZE(LinesArgs, 32);
HX_ASSERT_OFFSET(LinesArgs, batch, 0);
HX_ASSERT_OFFSET(LinesArgs, lines, 16);
HX_ASSERT_OFFSET(LinesArgs, columns, 24);

// Arguments of `count_candidates`.
struct alignas(8) CountArgs {
  // The batch.
  Batch batch;
  // Every line.
  LineOutput const* lines;
  // The number of lines.
  u64 line_count;
  // Each event's run number.
  u32 const* runs;
  // Each event's number.
  u64 const* event_numbers;
  // Out: for each event, each line's number of candidates.
  u32* candidates;
  // Out: for each event, whether a line on a container fired.
  u32* has_objects;
};
HX_ASSERT_SIZE(CountArgs, 64);
HX_ASSERT_OFFSET(CountArgs, batch, 0);
HX_ASSERT_OFFSET(CountArgs, lines, 16);
HX_ASSERT_OFFSET(CountArgs, line_count, 24);
HX_ASSERT_OFFSET(CountArgs, runs, 32);
HX_ASSERT_OFFSET(CountArgs, event_numbers, 40);
HX_ASSERT_OFFSET(CountArgs, candidates, 48);
HX_ASSERT_OFFSET(CountArgs, has_objects, 56);

// Arguments of `gather_selected`.
struct alignas(8) GatherArgs {
  // The batch.
  Batch batch;
  // Every line.
  LineOutput const* lines;
  // The number of lines.
  u64 line_count;
  // For each event, each line's number of candidates.
  u32 const* candidates;
  // For each event, whether a line on a container fired.
  u32 const* has_objects;
  // Hands out `words`.
  Pool word_pool;
  // Out: each selected object once, as one bit for each line and then the object.
  u32* words;
  // Out: each event's part of `words`.
  Span* word_rows;
};
HX_ASSERT_SIZE(GatherArgs, 80);
HX_ASSERT_OFFSET(GatherArgs, batch, 0);
HX_ASSERT_OFFSET(GatherArgs, lines, 16);
HX_ASSERT_OFFSET(GatherArgs, line_count, 24);
HX_ASSERT_OFFSET(GatherArgs, candidates, 32);
HX_ASSERT_OFFSET(GatherArgs, has_objects, 40);
HX_ASSERT_OFFSET(GatherArgs, word_pool, 48);
HX_ASSERT_OFFSET(GatherArgs, words, 64);
HX_ASSERT_OFFSET(GatherArgs, word_rows, 72);

}  // namespace hx
