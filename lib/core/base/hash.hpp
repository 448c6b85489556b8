#pragma once

#include "platform/portable.hpp"

namespace meshweld {

/// Folds the high half down after each multiply, because lattice coordinates differ in their high bits alone.
class Hasher {
 public:
  Hasher() = default;
  /// For a state that is mixed already.
  MW_INLINE explicit Hasher(u64 state) : state_(state) {}

  MW_INLINE Hasher& add(u64 word) {
    state_ = (state_ ^ word) * 0x9E3779B97F4A7C15ULL;
    state_ ^= state_ >> 32;
    return *this;
  }
  [[nodiscard]] MW_INLINE u64 wide() const { return state_ * 0xD6E8FEB86659FD93ULL; }
  [[nodiscard]] MW_INLINE u32 finish() const { return static_cast<u32>(wide() >> 32); }

 private:
  u64 state_ = 0x2545F4914F6CDD1DULL;
};

/// Spreads a hash over an even number of slots, 2^33 at most.
MW_INLINE u64 slot_of(u32 hash, u64 slots) { return (hash * (slots >> 1)) >> 31; }

}  // namespace meshweld
