// GooFit's older scheme, for comparison with cursors.cuh: each value is found through an array of indices.
//
// A node's indices are: its number of parameters; where its constants start; its number of columns; its number of
// normalisations, and where they start; the place of each parameter; each column's number; and for each child its
// function's number and the start of its indices.
#pragma once

#include "fit/sum.cuh"

namespace hx {

struct Event {
  const double* container;
  const double* row;
  u64 stride;
};

using Place = const u32*;
using Result = double;
using Function = Result (*)(Event, Place);
using Metric = Result (*)(Event, Place, double);

HX_DEVICE Function function_at(u32 index);
HX_DEVICE Metric metric();
HX_DEVICE Place indices_at(u32 start);

class Node {
 public:
  HX_DEVICE Node(Event event, Place indices) : event_(event), indices_(indices) {}

  HX_DEVICE u32 parameters() const { return index(0); }
  HX_DEVICE u32 normalisations() const { return index(3); }
  HX_DEVICE double parameter(u32 i) const { return read(index(FIRST + i)); }
  HX_DEVICE double constant(u32 i) const { return read(index(1) + i); }
  HX_DEVICE double shared(u32 i) const { return read(index(1) + i); }
  HX_DEVICE double normalisation(u32 i) const { return read(index(4) + i); }
  HX_DEVICE double column(u32 i) const { return __ldg(event_.row + event_.stride * index(columns_ + i)); }

  HX_DEVICE void advance(u32 parameters, u32, u32 observables, u32) {
    columns_ = FIRST + parameters;
    child_ = columns_ + observables;
  }

  HX_DEVICE void advance() { advance(parameters(), 0, index(2), 0); }

  HX_DEVICE double child() {
    skip_child();
    return function_at(index(child_ - 2))(event_, indices_at(index(child_ - 1)));
  }

  HX_DEVICE void skip_child() { child_ += 2; }
  HX_DEVICE Result result(double value) const { return value; }

 private:
  static constexpr u32 FIRST = 5;

  HX_DEVICE u32 index(u32 i) const { return __ldg(indices_ + i); }
  HX_DEVICE double read(u32 index) const { return __ldg(event_.container + index); }

  Event event_;
  Place indices_;
  u32 columns_ = 0, child_ = 0;
};

HX_DEVICE double walk(Event event) {
  return metric()(event, indices_at(METRIC_INDICES), function_at(0)(event, indices_at(0)));
}

}  // namespace hx
