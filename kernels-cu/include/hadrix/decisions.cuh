// Steps through the table of lines by the words that hold their decisions. See hx::LineOutput.
#pragma once
#include "hadrix/batch.cuh"
#include "hadrix/generated/select.cuh"

namespace hx::selections {

// The first line after `line` whose decisions are in other words.
HX_DEVICE u32 end_of_word(const LineOutput* lines, u32 line) {
  return lesser(u32(lines[line].group_end), line / 32 * 32 + 32);
}

}  // namespace hx::selections
