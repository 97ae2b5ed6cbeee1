// Reads the flattened container through five cursors, which travel in registers from one function to the next.
//
// The including file defines PARAMETERS, CONSTANTS, OBSERVABLES, NORMALISATIONS and SHARED: where each array starts
// among the container's values. It also defines FUNCTIONS and SKIPS, after the functions.
#pragma once

#include "fit/sum.cuh"

namespace hx {

struct Event {
  const double* container;
  // The event's value in the first column, and the distance to the next.
  const double* row;
  u64 stride;
};

struct Cursor {
  u32 function, parameter, constant, observable, normalisation;
};

struct Result {
  double value;
  // The cursors after the subtree.
  Cursor next;
};

using Place = Cursor;
using Function = Result (*)(Event, Place);
using Metric = Result (*)(Event, Place, double);

HX_DEVICE Function function_at(u32 index);
HX_DEVICE Metric metric();
HX_DEVICE Cursor skip_at(u32 index);

// One function's view of its node, and then of its children in turn.
class Node {
 public:
  HX_DEVICE Node(Event event, Cursor at) : event_(event), at_(at), next_(at) {}

  HX_DEVICE u32 parameters() const { return u32(read(PARAMETERS + at_.parameter)); }
  HX_DEVICE u32 normalisations() const { return u32(read(NORMALISATIONS + at_.normalisation)); }
  HX_DEVICE double parameter(u32 i) const { return read(PARAMETERS + at_.parameter + 1 + i); }
  HX_DEVICE double constant(u32 i) const { return read(CONSTANTS + at_.constant + 1 + i); }
  HX_DEVICE double shared(u32 i) const { return read(SHARED + u32(constant(0)) + i); }
  HX_DEVICE double normalisation(u32 i) const { return read(NORMALISATIONS + at_.normalisation + 1 + i); }
  HX_DEVICE double column(u32 i) const {
    return __ldg(event_.row + event_.stride * u32(read(OBSERVABLES + at_.observable + 1 + i)));
  }

  // Moves on to the first child, by counts that the caller knows.
  HX_DEVICE void advance(u32 parameters, u32 constants, u32 observables, u32 normalisations) {
    next_ = {at_.function + 1, at_.parameter + parameters + 1, at_.constant + constants + 1,
             at_.observable + observables + 1, at_.normalisation + normalisations + 1};
  }

  // The same, by the counts that lead the node's blocks.
  HX_DEVICE void advance() {
    advance(parameters(), u32(read(CONSTANTS + at_.constant)), u32(read(OBSERVABLES + at_.observable)), normalisations());
  }

  HX_DEVICE double child() {
    const Result result = function_at(next_.function)(event_, next_);
    next_ = result.next;
    return result.value;
  }

  HX_DEVICE void skip_child() { next_ = skip_at(next_.function); }
  HX_DEVICE Result result(double value) const { return {value, next_}; }

 private:
  HX_DEVICE double read(u32 index) const { return __ldg(event_.container + index); }

  Event event_;
  Cursor at_, next_;
};

// An event's share of the cost. A walk that does not end at the end has read the wrong slots, and gives NaN.
HX_DEVICE double walk(Event event) {
  const Result density = function_at(0)(event, Cursor{});
  const Result share = metric()(event, density.next, density.value);
  const Cursor at = share.next;
  const bool ended = at.parameter == CONSTANTS - PARAMETERS && at.constant == OBSERVABLES - CONSTANTS &&
                     at.observable == NORMALISATIONS - OBSERVABLES && at.normalisation == SHARED - NORMALISATIONS;
  return ended ? share.value : nan("");
}

}  // namespace hx
