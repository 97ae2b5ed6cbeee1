// The functions of the table that take any number of children, and the pass that walks the table for each event.
//
// Include it after a header that defines Node.
#pragma once

namespace hx {

__device__ Result sum(Event event, Place place) {
  Node node(event, place);
  node.advance();
  double total = 0.0;
  for (u32 i = 0, terms = node.parameters(); i != terms; ++i) total += node.child() * node.parameter(i);
  return node.result(total);
}

__device__ Result product(Event event, Place place) {
  Node node(event, place);
  node.advance();
  double total = 1.0;
  for (u32 left = u32(node.constant(0)); left != 0; --left) total *= node.child();
  return node.result(node.normalisations() != 0 ? total * node.normalisation(0) : total);
}

__device__ Result branch(Event event, Place place) {
  Node node(event, place);
  node.advance();
  const bool takes_first = node.child() != 0.0;
  if (!takes_first) node.skip_child();
  const double value = node.child();
  if (takes_first) node.skip_child();
  return node.result(value);
}

// The container's values come in place of the scalars that do not fit into the arguments.
struct WalkPass {
  static constexpr u32 SUMS = 1, COLUMNS = 0;

  HX_DEVICE void add(const PassArgs& args, u64 row, const double*) {
    total += walk({args.more_scalars, args.columns + row, args.rows});
  }

  HX_DEVICE void finish(double* sums) const { sums[0] = total; }

  double total = 0.0;
};

}  // namespace hx
