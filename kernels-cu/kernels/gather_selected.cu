// Counts each line's candidates, and copies out every selected object through its views.
//
// It knows no kind of container: all that it learns of an object comes through hx::IdSequence.
//
// Launch: one block per event, any block size, in the module that built the views.
// Reads:  every line's decisions, their offsets and its container.
// Writes: each line's number of candidates, after its prescale; and for each object that any line selects, one bit
//         for each line and then the object (see OBJECT_HEADER_WORDS), container by container and in their order.
// A marked event has no candidates. An event whose objects exceed MAX_SELECTED_WORDS, MAX_OBJECT_DEPTH, or 255 values
// or parts keeps its counts, but is marked and has no objects.
#include "hadrix/ids.cuh"

namespace hx::select {

constexpr u32 TOO_LARGE = MAX_SELECTED_WORDS + 1;
constexpr u32 MAX_FIELD = (1u << SHAPE_VALUES_SHIFT) - 1;

struct GatherShared {
  u32 candidates[MAX_LINES];
  bool runs[MAX_LINES];
};

// The finaliser of SplitMix64.
HX_DEVICE u64 mix(u64 x) {
  x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9ull;
  x = (x ^ x >> 27) * 0x94D049BB133111EBull;
  return x ^ x >> 31;
}

HX_DEVICE bool passes_prescale(const LineOutput& line, u32 run, u64 event) {
  return mix(mix(line.name_hash ^ run) ^ event) >> 1 < line.prescale;
}

// Calls visit(object, its number of parts) for an object and then for each of its parts in the same way, for as long
// as that returns true. Returns false if it did not, or if the parts nest too deeply.
template <class Visit>
HX_DEVICE bool walk(const IdSequence& top, Visit visit) {
  struct Level {
    const IdSequence* object;
    u32 next_part, parts;
  } above[MAX_OBJECT_DEPTH - 1];
  u32 depth = 0;
  HX_SHORT_LOOP
  for (const IdSequence* object = &top;; object = above[depth - 1].object->part(above[depth - 1].next_part++)) {
    const u32 parts = object->part_count();
    if (!visit(*object, parts)) return false;
    if (parts != 0) {
      if (depth == MAX_OBJECT_DEPTH - 1) return false;
      above[depth++] = {object, 0, parts};
    }
    while (depth != 0 && above[depth - 1].next_part == above[depth - 1].parts) --depth;
    if (depth == 0) return true;
  }
}

// The words that an object takes, or TOO_LARGE.
HX_DEVICE u32 measure(const IdSequence& top) {
  u32 words = 0;
  const bool fits = walk(top, [&](const IdSequence& object, u32 parts) {
    const u32 values = object.value_count();
    words += OBJECT_HEADER_WORDS + values + (parts == 0 ? lesser(object.id_count(), TOO_LARGE) : 0);
    return values <= MAX_FIELD && parts <= MAX_FIELD && words < TOO_LARGE;
  });
  return fits ? words : TOO_LARGE;
}

HX_DEVICE void write(const IdSequence& top, u32* out) {
  walk(top, [&](const IdSequence& object, u32 parts) {
    const u32 values = object.value_count(), ids = parts == 0 ? object.id_count() : 0;
    const u64 address = reinterpret_cast<u64>(&object);
    *out++ = u32(address);
    *out++ = u32(address >> 32);
    *out++ = object.report_class() << SHAPE_CLASS_SHIFT | values << SHAPE_VALUES_SHIFT | parts;
    *out++ = ids;
    HX_SHORT_LOOP
    for (u32 i = 0; i < values; ++i) *out++ = bit_cast<u32>(object.value(i));
    HX_SHORT_LOOP
    for (u32 i = 0; i < ids; ++i) *out++ = object.id(i);
    return true;
  });
}

// The lines that share a container, as they stand in one event.
struct Group {
  const GatherArgs& args;
  const GatherShared& shared;
  u32 event, first_line, end_line;
  const IdContainer& objects;

  HX_DEVICE bool selects(u32 line, u32 object) const {
    return shared.runs[line] && args.lines[line].decisions[args.lines[line].offsets[event].begin + object];
  }

  // Calls visit(line) for each line that selects the object, and says whether any does.
  template <class Visit>
  HX_DEVICE bool for_each_selecting(u32 object, Visit visit) const {
    bool any = false;
    HX_SHORT_LOOP
    for (u32 line = first_line; line < end_line; ++line) {
      if (!selects(line, object)) continue;
      visit(line);
      any = true;
    }
    return any;
  }
};

template <class Visit>
HX_DEVICE void for_each_group(const GatherArgs& args, const GatherShared& shared, u32 event, Visit visit) {
  for (u32 first = 0, end = 0; first < args.line_count; first = end) {
    const void* const container = args.lines[first].container;
    while (end < args.line_count && args.lines[end].container == container) ++end;
    if (container == nullptr) continue;
    visit(
        Group{args, shared, event, first, end, static_cast<const MultiEventIdContainer*>(container)->container(event)});
  }
}

// Collective: adds the objects' lines to shared.candidates, and returns the words that the objects take.
template <class Block>
HX_DEVICE u32 count_selected(Block block, const GatherArgs& args, GatherShared& shared, u32 mask_words) {
  u32 words = 0;
  for_each_group(args, shared, block.index(), [&](const Group& group) {
    for (u32 i = block.thread(), count = group.objects.sequence_count(); i < count; i += block.size()) {
      if (!group.for_each_selecting(i, [&](u32 line) { block.add(&shared.candidates[line], 1); })) continue;
      words = lesser(words + mask_words + measure(group.objects.sequence(i)), TOO_LARGE);
    }
  });
  return sum(block, words);
}

// Collective.
template <class Block>
HX_DEVICE void write_selected(Block block, const GatherArgs& args, const GatherShared& shared, u32 mask_words,
                              u32* out) {
  for_each_group(args, shared, block.index(), [&](const Group& group) {
    const auto size_of = [&](u32 i) {
      return group.for_each_selecting(i, [](u32) {}) ? mask_words + measure(group.objects.sequence(i)) : 0;
    };
    out += compact(block, group.objects.sequence_count(), size_of, [&](u32 i, u32 first) {
      u32* const mask = out + first;
      HX_SHORT_LOOP
      for (u32 word = 0; word < mask_words; ++word) mask[word] = 0;
      group.for_each_selecting(i, [&](u32 line) { mask[line / 32] |= 1u << line % 32; });
      write(group.objects.sequence(i), mask + mask_words);
    });
  });
}

template <class Block>
HX_DEVICE void gather(Block block, const GatherArgs& args, GatherShared& shared) {
  const u32 event = block.index(), line_count = u32(args.line_count), mask_words = (line_count + 31) / 32;
  // A flagged batch is void, and its views may not exist. Another block may flag it at any moment.
  const bool skip = block.any(block.load(args.batch.flags) != 0 || args.batch.status[event] != 0);
  for (u32 line = block.thread(); line < line_count; line += block.size()) {
    const LineOutput& output = args.lines[line];
    const bool runs = !skip && passes_prescale(output, args.runs[event], args.event_numbers[event]);
    shared.runs[line] = runs;
    shared.candidates[line] = runs && output.container == nullptr && output.decisions[event];
  }
  if (block.thread() == 0) args.word_rows[event] = {0, 0};
  block.sync();

  const u32 words = skip ? 0 : count_selected(block, args, shared, mask_words);
  for (u32 line = block.thread(); line < line_count; line += block.size()) {
    args.candidates[u64(event) * line_count + line] = shared.candidates[line];
  }
  if (words == 0) return;
  if (words > MAX_SELECTED_WORDS) return mark(block, args.batch, FAULT_TOO_MANY_SELECTED);
  const u32 first = take_rows(block, args.batch, args.word_pool, words);
  if (first == NONE) return;
  write_selected(block, args, shared, mask_words, args.words + first);
  if (block.thread() == 0) args.word_rows[event] = {first, words};
}

}  // namespace hx::select

HX_KERNEL(gather_selected, hx::select::gather, hx::GatherArgs, hx::select::GatherShared)
