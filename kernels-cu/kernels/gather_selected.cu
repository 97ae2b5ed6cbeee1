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
// Most events have few selected objects. Up to this many are listed first, so that they are measured side by side, and
// then share the threads, so that an object's IDs are fetched side by side too.
constexpr u32 MAX_LISTED = 128;

// An object of the container whose lines start at `first_line`.
struct Place {
  u32 first_line, index;

  HX_DEVICE bool operator<(const Place& other) const {
    return first_line != other.first_line ? first_line < other.first_line : index < other.index;
  }
};

struct GatherShared {
  // A bit for each line.
  u32 fired[MAX_LINES / 32];
  u32 selected;
  struct {
    const IdSequence* object;
    Place place;
    u32 words, first_word;
  } listed[MAX_LISTED];
};

HX_DEVICE u32 mask_words(const GatherArgs& args) { return (u32(args.line_count) + 31) / 32; }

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
class Group {
 public:
  HX_DEVICE Group(const GatherArgs& args, const GatherShared& shared, u32 event, u32 first_line)
      : first_line(first_line),
        args_(args),
        shared_(shared),
        event_(event),
        end_line_(u32(args.lines[first_line].group_end)),
        first_row_(args.lines[first_line].offsets[event].begin) {}

  u32 first_line;

  HX_DEVICE const IdContainer& objects() const {
    return static_cast<const MultiEventIdContainer*>(args_.lines[first_line].container)->container(event_);
  }

  HX_DEVICE bool selects(u32 object) const {
    u32 any = 0;
    for_each_word(object, [&](u32, u32 bits) { any |= bits; });
    return any != 0;
  }

  // Writes a bit for each line, which is set if it has fired and selects the object.
  HX_DEVICE void write_mask(u32 object, u32* mask) const {
    HX_SHORT_LOOP
    for (u32 word = 0; word < mask_words(args_); ++word) mask[word] = 0;
    for_each_word(object, [&](u32 word, u32 bits) { mask[word] = bits; });
  }

 private:
  // Calls visit(w, bits) for each word w of that mask that has some of the group's lines.
  template <class Visit>
  HX_DEVICE void for_each_word(u32 object, Visit visit) const {
    HX_SHORT_LOOP
    for (u32 line = first_line; line < end_line_; line = end_of_word(args_.lines, line)) {
      visit(line / 32, args_.lines[line].decisions[first_row_ + object] & shared_.fired[line / 32]);
    }
  }

  const GatherArgs& args_;
  const GatherShared& shared_;
  u32 event_, end_line_, first_row_;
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
    if (line.container != nullptr && any_fired(args, shared, first, end)) visit(Group(args, shared, event, first));
  }
}

// Collective: counts the selected objects, and lists the places of the first to come.
template <class Block>
HX_DEVICE u32 list_selected(Block block, const GatherArgs& args, GatherShared& shared) {
  for_each_group(args, shared, block.index(), [&](const Group& group) {
    share_out(block, 0, group.objects().sequence_count(), 1, [&](u32 i) {
      if (!group.selects(i)) return;
      const u32 k = block.increment(&shared.selected);
      if (k < MAX_LISTED) shared.listed[k].place = {group.first_line, i};
    });
  });
  block.sync();
  return shared.selected;
}

// Collective: returns the event's room for so many words, or null.
template <class Block>
HX_DEVICE u32* take_words(Block block, const GatherArgs& args, u32 words) {
  if (words > MAX_SELECTED_WORDS) return mark(block, args.batch, FAULT_TOO_MANY_SELECTED), nullptr;
  const u32 first = take_rows(block, args.batch, args.word_pool, words);
  if (first == NONE) return nullptr;
  if (block.thread() == 0) args.word_rows[block.index()] = {first, words};
  return args.words + first;
}

// Collective: gathers `count` objects, which are all listed.
template <class Block>
HX_DEVICE void gather_listed(Block block, const GatherArgs& args, GatherShared& shared, u32 count) {
  const auto group_of = [&](Place place) { return Group(args, shared, block.index(), place.first_line); };
  u32 words = 0;
  share_out(block, 0, count, 1, [&](u32 k) {
    auto& own = shared.listed[k];
    own.object = &group_of(own.place).objects().sequence(own.place.index);
    words += own.words = mask_words(args) + measure(*own.object);
  });
  u32* const out = take_words(block, args, sum(block, words));
  if (out == nullptr) return;
  for_each(block, 0, count, [&](u32 k) {
    const Place place = shared.listed[k].place;
    u32 before = 0;
    for (u32 j = 0; j < count; ++j) before += shared.listed[j].place < place ? shared.listed[j].words : 0;
    group_of(place).write_mask(place.index, out + before);
    shared.listed[k].first_word = before + mask_words(args);
  });
  const u32 team = greater(1u, block.size() / greater(count, 1u));
  share_out(block, 0, count * team, 1, [&](u32 i) {
    write(*shared.listed[i / team].object, out + shared.listed[i / team].first_word, i % team, team);
  });
}

// Collective: gathers any number, each by one thread.
template <class Block>
HX_DEVICE void gather_many(Block block, const GatherArgs& args, const GatherShared& shared) {
  const auto size_of = [&](const Group& group, u32 i) {
    return group.selects(i) ? mask_words(args) + measure(group.objects().sequence(i)) : 0;
  };
  u32 words = 0;
  for_each_group(args, shared, block.index(), [&](const Group& group) {
    share_out(block, 0, group.objects().sequence_count(), 1,
              [&](u32 i) { words = lesser(words + size_of(group, i), TOO_LARGE); });
  });
  u32* out = take_words(block, args, sum(block, words));
  if (out == nullptr) return;
  for_each_group(args, shared, block.index(), [&](const Group& group) {
    const auto place = [&](u32 i, u32 first) {
      group.write_mask(i, out + first);
      write(group.objects().sequence(i), out + first + mask_words(args), 0, 1);
    };
    out += compact(block, group.objects().sequence_count(), [&](u32 i) { return size_of(group, i); }, place);
  });
}

template <class Block>
HX_DEVICE void gather(Block block, const GatherArgs& args, GatherShared& shared) {
  const u32 event = block.index(), line_count = u32(args.line_count);
  if (block.thread() == 0) args.word_rows[event] = {0, 0};
  if (!args.has_objects[event]) return;

  for (u32 word = block.thread(); word < mask_words(args); word += block.size()) shared.fired[word] = 0;
  if (block.thread() == 0) shared.selected = 0;
  // A flagged batch is void, and its views may not exist. Another block may flag it at any moment.
  if (block.any(block.load(args.batch.flags) != 0)) return;
  for_each(block, 0, line_count, [&](u32 line) {
    if (args.candidates[u64(event) * line_count + line] != 0) block.add(&shared.fired[line / 32], 1u << line % 32);
  });
  const u32 count = list_selected(block, args, shared);
  if (count <= MAX_LISTED) return gather_listed(block, args, shared, count);
  gather_many(block, args, shared);
}

}  // namespace hx::selections

HX_KERNEL(gather_selected, hx::selections::gather, hx::GatherArgs, hx::selections::GatherShared)
