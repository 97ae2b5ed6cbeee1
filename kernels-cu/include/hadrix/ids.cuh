// The three interfaces through which any container's LHCbIDs are walked, and the kernel that builds its views.
//
// A view holds pointers and offsets into columns, never IDs. Views are built in place, in arena memory, and never
// destroyed. A virtual call works only within the module that built the view.
#pragma once
#include "hadrix/batch.cuh"
#include "hadrix/generated/select.cuh"

namespace hx {

// One object, such as a track.
struct IdSequence {
  HX_METHOD virtual u32 id_count() const = 0;
  HX_METHOD virtual u32 id(u32 index) const = 0;

  // What the reports say of it: its class, and at most 255 numbers.
  HX_METHOD virtual u32 report_class() const = 0;
  HX_METHOD virtual u32 value_count() const { return 0; }
  HX_METHOD virtual float value(u32) const { return 0.0f; }

  // An object made of at most 255 others, such as a vertex, is reported as those parts and not as its own IDs.
  HX_METHOD virtual u32 part_count() const { return 0; }
  HX_METHOD virtual const IdSequence* part(u32) const { return nullptr; }
};

// The objects of one event.
struct IdContainer {
  HX_METHOD virtual u32 sequence_count() const = 0;
  HX_METHOD virtual const IdSequence& sequence(u32 index) const = 0;
};

// The objects of a batch.
struct MultiEventIdContainer {
  HX_METHOD virtual u32 container_count() const = 0;
  HX_METHOD virtual const IdContainer& container(u32 event) const = 0;
};

template <class View>
class EventView final : public IdContainer {
 public:
  HX_METHOD EventView(const View* first, u32 count) : first_(first), count_(count) {}
  HX_METHOD u32 sequence_count() const override { return count_; }
  HX_METHOD const IdSequence& sequence(u32 index) const override { return first_[index]; }

 private:
  const View* first_;
  u32 count_;
};

template <class View>
class BatchView final : public MultiEventIdContainer {
 public:
  HX_METHOD BatchView(const EventView<View>* first, u32 count) : first_(first), count_(count) {}
  HX_METHOD u32 container_count() const override { return count_; }
  HX_METHOD const IdContainer& container(u32 event) const override { return first_[event]; }

 private:
  const EventView<View>* first_;
  u32 count_;
};

// Builds the views of a container whose objects are a View, made by View(const View::Input*, u32 row).
//
// Launch: one block per event, any block size.
// Writes: the view of row r at index r of args.sequences, as an array of View; then one for each event and one
//         for the batch. It leaves out the events that are not wanted. If a View is larger than declared, it flags
//         the batch and writes nothing.
template <class View, class Block>
HX_DEVICE void build_views(Block block, const ViewArgs& args, NoShared&) {
  static_assert(sizeof(EventView<View>) <= CONTAINER_VIEW_BYTES && sizeof(BatchView<View>) <= CONTAINER_VIEW_BYTES, "");
  if (sizeof(View) > args.sequence_bytes) return block.set_across_blocks(args.batch.flags, BATCH_WRONG_VIEW_SIZE);

  EventView<View>* const events = reinterpret_cast<EventView<View>*>(args.containers);
  if (block.index() == 0 && block.thread() == 0) new (args.multi_event) BatchView<View>(events, args.events);
  if (!args.wanted[block.index()]) return;

  const Span rows = args.rows[block.index()];
  View* const objects = reinterpret_cast<View*>(args.sequences) + rows.begin;
  const auto* const input = static_cast<const typename View::Input*>(args.input);
  for (u32 i = block.thread(); i < rows.count; i += block.size()) new (objects + i) View(input, rows.begin + i);
  if (block.thread() == 0) new (events + block.index()) EventView<View>(objects, rows.count);
}

}  // namespace hx

// Defines the kernel `name`, which builds a container's views.
#define HX_VIEW_KERNEL(name, View) HX_KERNEL(name, ::hx::build_views<View>, ::hx::ViewArgs, ::hx::NoShared)
