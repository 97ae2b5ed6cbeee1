// One way to reach an event's banks in either layout.
//
// The host validates the four arrays, so these methods check nothing. What is inside a payload is not validated.
#pragma once
#include "hadrix/generated/raw.cuh"

namespace hx {

// An event block is its number of banks, their offsets from the end of that table, and each bank's source ID
// and payload. Sizes and types are indexed by event, then bank.
class AllenEvent {
 public:
  HX_DEVICE AllenEvent(const RawArrays& raw, u32 event)
      : block_(reinterpret_cast<const u32*>(raw.data + raw.offsets[event])),
        sizes_(reinterpret_cast<const u16*>(raw.sizes) + raw.sizes[event]),
        types_(reinterpret_cast<const u8*>(raw.types) + raw.types[event]) {}

  HX_DEVICE u32 bank_count() const { return block_[0]; }
  HX_DEVICE u32 source_id(u32 bank) const { return prefixed(bank)[0]; }
  HX_DEVICE const u32* payload(u32 bank) const { return prefixed(bank) + 1; }
  HX_DEVICE u32 size(u32 bank) const { return sizes_[bank]; }
  HX_DEVICE u32 type(u32 bank) const { return types_[bank]; }

 private:
  HX_DEVICE const u32* prefixed(u32 bank) const { return block_ + bank_count() + 2 + block_[1 + bank] / 4; }

  const u32* block_;
  const u16* sizes_;
  const u8* types_;
};

// Every event has the same sources, listed once at the head of the offsets; one that an event lacks has the type
// BANK_ABSENT. Sizes and types are indexed by bank, then event.
class MepEvent {
 public:
  HX_DEVICE MepEvent(const RawArrays& raw, u32 event) : raw_(raw), event_(u32(raw.first_event) + event) {}

  HX_DEVICE u32 bank_count() const { return raw_.offsets[0]; }
  HX_DEVICE u32 source_id(u32 bank) const { return raw_.offsets[2 + bank]; }
  HX_DEVICE const u32* payload(u32 bank) const {
    return reinterpret_cast<const u32*>(raw_.data + raw_.offsets[2 + bank_count() * (1 + event_) + bank]);
  }
  HX_DEVICE u32 size(u32 bank) const { return reinterpret_cast<const u16*>(raw_.sizes)[raw_.sizes[bank] + event_]; }
  HX_DEVICE u32 type(u32 bank) const { return reinterpret_cast<const u8*>(raw_.types)[raw_.types[bank] + event_]; }

 private:
  RawArrays raw_;
  u32 event_;
};

// Calls read(banks) with the accessor that suits the arrays, so that `read` is compiled for both.
template <class Read>
HX_DEVICE void with_banks(const RawArrays& raw, u32 event, Read read) {
  if (raw.layout == LAYOUT_MEP) {
    read(MepEvent(raw, event));
  } else {
    read(AllenEvent(raw, event));
  }
}

HX_DEVICE bool is_daq_error(u32 type) {
  return type >= BANK_DAQ_ERROR_FIRST && type < BANK_DAQ_ERROR_FIRST + 32 &&
         (BANK_DAQ_ERROR_MASK >> (type - BANK_DAQ_ERROR_FIRST) & 1);
}

}  // namespace hx
