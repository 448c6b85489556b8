#pragma once

#include "platform/portable.hpp"

namespace meshweld {

/// The marks of 32 items, and how many items before them are marked.
struct alignas(8) MarkWord {
  u32 bits;
  u32 before;

  [[nodiscard]] MW_INLINE bool has(u32 item) const { return (bits >> (item % 32) & 1U) != 0; }
  [[nodiscard]] MW_INLINE u32 rank(u32 item) const { return before + count_bits(bits & ((1U << (item % 32)) - 1)); }
};

/// A bit for each item that also numbers the marked items in order. At two bits an item it stays in cache.
struct Marks {
  MarkWord* words;

  MW_INLINE static u64 words_for(u64 items) { return divide_up(items, 32); }
  [[nodiscard]] MW_INLINE MarkWord word(u32 item) const { return same_bits<MarkWord>(load<u64>(&words[item / 32])); }
  [[nodiscard]] MW_INLINE bool has(u32 item) const { return word(item).has(item); }
  /// How many items before this one are marked.
  [[nodiscard]] MW_INLINE u32 rank(u32 item) const { return word(item).rank(item); }
  /// Any thread may. Ranks hold again once the marks have been counted.
  MW_INLINE void add(u32 item) const { atomic_or(words[item / 32].bits, 1U << (item % 32)); }
};

}  // namespace meshweld
