// What every decoder does first: goes through its event's banks, and lists their words by board.
#pragma once
#include "hadrix/batch.cuh"
#include "hadrix/raw.cuh"

namespace hx {

struct Bank {
  const u32* payload;
  u32 size, type, source_id;
};

// How a detector's decoder treats the banks that are not of its own type.
struct BankKinds {
  // The detector's FAULT_OF_ constant.
  u32 faults;
  u32 error_type;
  // Whether banks of the error type hold hits like any other.
  bool decodes_errors;
};

// What is wrong with a bank. The code is 0 if nothing is.
struct BankFault {
  u32 code, source;
};

HX_DEVICE BankFault bank_fault(u32 code, const Bank& bank) { return {code, bank.source_id}; }

// Collective: calls read(bank) for each bank that is to be decoded, and marks the event with the BankFault that it
// returns, and for error banks. An event that failed the global event cut has no banks.
template <class Block, class Read>
HX_DEVICE void for_each_bank(Block block, const DecodeInput& input, BankKinds kinds, Read read) {
  const bool passes = input.passes_gec == nullptr || input.passes_gec[block.index()] != 0;
  with_banks(input.raw, block.index(), [&](const auto& banks) {
    for_each(block, 0, passes ? banks.bank_count() : 0, [&](u32 i) {
      const Bank bank{banks.payload(i), banks.size(i), banks.type(i), banks.source_id(i)};
      BankFault fault{};
      if (bank.type == input.bank_type || (kinds.decodes_errors && bank.type == kinds.error_type)) {
        fault = read(bank);
      } else if (bank.type == kinds.error_type || is_daq_error(bank.type)) {
        fault = bank_fault(FAULT_ERROR_BANK, bank);
      }
      if (fault.code != 0) mark(block, input.batch, kinds.faults + fault.code, fault.source);
    });
  });
}

// Banks by board, so that their order in the event does not matter. It belongs in shared memory.
template <u32 BOARDS>
struct BankTable {
  const u32* words[BOARDS];
  // Each board's number of items, until a scan turns them into where each board's start.
  u32 starts[BOARDS + 1];
  u32 source_ids[BOARDS];

  // Collective.
  template <class Block>
  HX_DEVICE void clear(Block block) {
    for (u32 i = block.thread(); i < BOARDS; i += block.size()) source_ids[i] = NONE;
    fill(block, starts, BOARDS + 1, 0u);
  }

  // Gives a board its bank, unless it has one.
  template <class Block>
  HX_DEVICE BankFault enter(Block block, u32 board, const Bank& bank, const u32* first_word, u32 items) {
    // Which of two banks comes second depends on the threads, so the board stands for both.
    if (!block.replace(&source_ids[board], NONE, bank.source_id)) return {FAULT_REPEATED_SOURCE, board};
    words[board] = first_word;
    starts[board] = items;
    return {};
  }

  HX_DEVICE const u16* half_words(u32 board) const { return reinterpret_cast<const u16*>(words[board]); }
};

}  // namespace hx
