// Tells libFuzzer which blocks of the kernels an input reaches.
//
// g++ can only call `__sanitizer_cov_trace_pc` in each block, and libFuzzer's function of that name refuses to work.
// So the linker sends the calls here, to counters in a section that libFuzzer reads.
#include <cstdint>

__attribute__((section("__libfuzzer_extra_counters"), aligned(8), used)) static std::uint8_t counters[1 << 16];

extern "C" void __wrap___sanitizer_cov_trace_pc() {
  // Counted from here, so that a block keeps its counter wherever the program is loaded.
  const auto block = reinterpret_cast<std::uintptr_t>(__builtin_return_address(0));
  std::uint8_t& count = counters[(block - reinterpret_cast<std::uintptr_t>(counters)) / 4 % sizeof counters];
  count += count != UINT8_MAX;
}
