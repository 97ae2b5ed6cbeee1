// What the two kernels of the search for long tracks both know of an event.
#pragma once
#include "hadrix/batch.cuh"
#include "hadrix/long/segment.cuh"

namespace hx::tracks {

constexpr u32 FAULT_OF_SEARCH = FAULT_TOO_DENSE + FAULT_OF_SCIFI;

class LongEvent {
 public:
  HX_DEVICE LongEvent(const LongFindArgs& args, u32 event)
      : hits(args, event),
        tracks(args.upstream.tracks.rows[event]),
        args_(args),
        event_(event),
        first_row_(args.hits.rows[event].begin) {}

  FibreHits hits;
  // The VELO's.
  Span tracks;

  // Collective.
  template <class Block>
  HX_DEVICE bool is_searched(Block block) const {
    return !is_marked(block, args_.batch) && tracks.count != 0 && hits.count != 0;
  }

  HX_DEVICE bool has_ut_hits() const {
    return args_.upstream.ut != nullptr && args_.upstream.ut_hits.counts[event_] != 0;
  }

  // The event's part of an array that has the rows of the VELO's tracks.
  template <class T>
  HX_DEVICE Part<T> by_track(T* array) const {
    return {array, tracks.begin};
  }

  // Likewise for the rows of the SciFi's hits, of which it has `room`.
  template <class T>
  HX_DEVICE Part<T> by_hit(T* array, u32 per_row = 1) const {
    return {array, per_row * first_row_};
  }
  HX_DEVICE u32 room() const { return hits.count + ZONES_HIT_PADDING; }

  template <class Item, class Slot>
  HX_DEVICE List<Item> list_in(Slot* array, u32 per_row, u32& counter) const {
    return {&by_hit(array, per_row)[0], per_row * room(), counter};
  }

  // The room for the seeds that are worth fitting, whose number grows very steeply with the density.
  HX_DEVICE u32 raised_room() const { return lesser(room() * greater(1u, square(hits.count) >> 24), LONG_MAX_SEEDS); }

  HX_DEVICE Path path_of(const Seed& seed) const { return load_as<Path>(by_track(args_.paths), seed.track()); }
  HX_DEVICE Line exit_of(Wholes track) const { return load(by_track(args_.upstream.at_exit), track); }

 private:
  const LongFindArgs& args_;
  u32 event_, first_row_;
};

}  // namespace hx::tracks
