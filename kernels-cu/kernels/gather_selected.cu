// Copies out every selected object through its views.
//
// It knows no kind of container: all that it learns of an object comes through hx::IdSequence.
//
// Launch: one block per event, any block size, in the module that built the views.
// Reads:  what count_candidates wrote; and of the lines that fired, the decisions, their offsets and the container.
// Writes: for each object that any such line selects, one bit for each line and then the object (see
//         OBJECT_HEADER_WORDS), container by container and in their order.
// An event whose objects exceed MAX_SELECTED_WORDS, MAX_OBJECT_DEPTH, or 255 values or parts keeps its counts, but is
// marked and has no objects.
#include "hadrix/decisions.cuh"
#include "hadrix/ids.cuh"

namespace hx::selections {

constexpr u32 TOO_LARGE = MAX_SELECTED_WORDS + 1;
constexpr u32 MAX_FIELD = (1u << SHAPE_VALUES_SHIFT) - 1;
// Most events have few selected objects. This many wait until their number is known, and then share the threads,
// so that an object's IDs are fetched side by side and not each after the last.
constexpr u32 MAX_WAITING = 64;

struct GatherShared {
  // A bit for each line.
  u32 fired[MAX_LINES / 32];
  // The objects that have their places so far.
  u32 placed;
  struct {
    const IdSequence* object;
    u32* out;
  } waiting[MAX_WAITING];
};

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

// Writes the share of one `member` of a team of threads.
HX_DEVICE void write(const IdSequence& top, u32* out, u32 member, u32 team) {
  walk(top, [&](const IdSequence& object, u32 parts) {
    const u32 values = object.value_count(), ids = parts == 0 ? object.id_count() : 0;
    if (member == 0) {
      const u64 address = reinterpret_cast<u64>(&object);
      out[0] = u32(address);
      out[1] = u32(address >> 32);
      out[2] = object.report_class() << SHAPE_CLASS_SHIFT | values << SHAPE_VALUES_SHIFT | parts;
      out[3] = ids;
    }
    out += OBJECT_HEADER_WORDS;
    HX_SHORT_LOOP
    for (u32 i = member; i < values; i += team) out[i] = bit_cast<u32>(object.value(i));
    HX_SHORT_LOOP
    for (u32 i = member; i < ids; i += team) out[values + i] = object.id(i);
    out += values + ids;
    return true;
  });
}

// The lines that share a container, as they stand in one event.
struct Group {
  const LineOutput* lines;
  const GatherShared& shared;
  u32 first_line, end_line, first_row;
  const IdContainer& objects;

  // Calls visit(w, bits) with the fired lines that select the object, for each word w that has some of the group's.
  // Says whether there are any.
  template <class Visit>
  HX_DEVICE bool for_each_word(u32 object, Visit visit) const {
    u32 any = 0;
    HX_SHORT_LOOP
    for (u32 line = first_line; line < end_line; line = end_of_word(lines, line)) {
      const u32 bits = lines[line].decisions[first_row + object] & shared.fired[line / 32];
      visit(line / 32, bits);
      any |= bits;
    }
    return any != 0;
  }

  // The words that the object takes, which are none unless it is selected.
  HX_DEVICE u32 size_of(u32 object, u32 mask_words) const {
    return for_each_word(object, [](u32, u32) {}) ? mask_words + measure(objects.sequence(object)) : 0;
  }
};

HX_DEVICE bool any_fired(const GatherArgs& args, const GatherShared& shared, u32 first_line, u32 end_line) {
  u32 any = 0;
  HX_SHORT_LOOP
  for (u32 line = first_line, end; line < end_line; line = end) {
    end = end_of_word(args.lines, line);
    any |= shared.fired[line / 32] >> line % 32 << (32 - (end - line));
  }
  return any != 0;
}

// Calls visit(group) for each container on which a line fired.
template <class Visit>
HX_DEVICE void for_each_group(const GatherArgs& args, const GatherShared& shared, u32 event, Visit visit) {
  HX_SHORT_LOOP
  for (u32 first = 0, end; first < args.line_count; first = end) {
    const LineOutput& line = args.lines[first];
    end = u32(line.group_end);
    if (line.container == nullptr || !any_fired(args, shared, first, end)) continue;
    const IdContainer& objects = static_cast<const MultiEventIdContainer*>(line.container)->container(event);
    visit(Group{args.lines, shared, first, end, line.offsets[event].begin, objects});
  }
}

// Collective: the words that the objects take.
template <class Block>
HX_DEVICE u32 measure_selected(Block block, const GatherArgs& args, const GatherShared& shared, u32 mask_words) {
  u32 words = 0;
  for_each_group(args, shared, block.index(), [&](const Group& group) {
    for (u32 i = block.thread(), count = group.objects.sequence_count(); i < count; i += block.size()) {
      words = lesser(words + group.size_of(i, mask_words), TOO_LARGE);
    }
  });
  return sum(block, words);
}

// Collective.
template <class Block>
HX_DEVICE void write_selected(Block block, const GatherArgs& args, GatherShared& shared, u32 mask_words, u32* out) {
  for_each_group(args, shared, block.index(), [&](const Group& group) {
    const auto size_of = [&](u32 i) { return group.size_of(i, mask_words); };
    out += compact(block, group.objects.sequence_count(), size_of, [&](u32 i, u32 first) {
      u32* const mask = out + first;
      HX_SHORT_LOOP
      for (u32 word = 0; word < mask_words; ++word) mask[word] = 0;
      group.for_each_word(i, [&](u32 word, u32 bits) { mask[word] = bits; });
      const IdSequence& object = group.objects.sequence(i);
      const u32 place = block.add(&shared.placed, 1);
      if (place >= MAX_WAITING) return write(object, mask + mask_words, 0, 1);
      shared.waiting[place] = {&object, mask + mask_words};
    });
  });

  const u32 waiting = lesser(shared.placed, MAX_WAITING);
  const u32 team = waiting != 0 && waiting < block.size() ? block.size() / waiting : 1;
  HX_SHORT_LOOP
  for (u32 i = block.thread(); i < waiting * team; i += block.size()) {
    write(*shared.waiting[i / team].object, shared.waiting[i / team].out, i % team, team);
  }
}

template <class Block>
HX_DEVICE void gather(Block block, const GatherArgs& args, GatherShared& shared) {
  const u32 event = block.index(), line_count = u32(args.line_count), mask_words = (line_count + 31) / 32;
  if (block.thread() == 0) args.word_rows[event] = {0, 0};
  if (!args.has_objects[event]) return;

  for (u32 word = block.thread(); word < mask_words; word += block.size()) shared.fired[word] = 0;
  if (block.thread() == 0) shared.placed = 0;
  // A flagged batch is void, and its views may not exist. Another block may flag it at any moment.
  if (block.any(block.load(args.batch.flags) != 0)) return;
  for_each(block, 0, line_count, [&](u32 line) {
    if (args.candidates[u64(event) * line_count + line] != 0) block.add(&shared.fired[line / 32], 1u << line % 32);
  });

  const u32 words = measure_selected(block, args, shared, mask_words);
  if (words > MAX_SELECTED_WORDS) return mark(block, args.batch, FAULT_TOO_MANY_SELECTED);
  const u32 first = take_rows(block, args.batch, args.word_pool, words);
  if (first == NONE) return;
  write_selected(block, args, shared, mask_words, args.words + first);
  if (block.thread() == 0) args.word_rows[event] = {first, words};
}

}  // namespace hx::selections

HX_KERNEL(gather_selected, hx::selections::gather, hx::GatherArgs, hx::selections::GatherShared)
