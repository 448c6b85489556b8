// A hash table in which the lowest index of each key wins, whatever order threads arrive in.
#pragma once

#include "base/hash.hpp"
#include "base/marks.hpp"
#include "meshweld/view.hpp"

namespace meshweld {

/// What an item learns by entering a table.
struct Claim {
  u32 first;                 ///< The lowest equal item so far, which may be the item itself.
  u32 displaced = no_index;  ///< A later item that led until now.
};

/// Settles two equal items. A slot's low bits, `mask`, hold an index inverted, so the lowest is the greatest.
MW_INLINE Claim contest(u32& slot, u32 seen, u32 entry, u32 mask) {
  if (seen < entry) seen = atomic_max(slot, entry);
  if (seen > entry) return {~seen & mask};
  return {~entry & mask, ~seen & mask};
}

/// Open addressing over zeroed 4-byte slots. The bits that an index does not need hold part of the hash, which spares
/// most collisions a look at the other key.
struct IndexTable {
  u32* slots;
  u64 size;  ///< Even, and more than the number of distinct keys.
  u32 mask;  ///< The bits of a slot that hold the index.

  static u32 mask_for(u32 items) { return static_cast<u32>((u64{1} << std::bit_width(items)) - 1); }

  [[nodiscard]] MW_INLINE u64 home(u32 hash) const { return slot_of(hash, size); }
  [[nodiscard]] MW_INLINE u64 next(u64 slot) const { return slot + 1 == size ? 0 : slot + 1; }
  [[nodiscard]] MW_INLINE u32 entry(u32 hash, u32 item) const { return hash * (mask + 1) | (~item & mask); }
  [[nodiscard]] MW_INLINE u32 item_in(u32 entry) const { return ~entry & mask; }
  [[nodiscard]] MW_INLINE bool same_tag(u32 a, u32 b) const { return (a ^ b) <= mask; }

  /// Enters `item`; `equals(other)` compares it with another. Leaves `slot` at the key's slot.
  template <class Equals>
  MW_INLINE Claim claim(u32 hash, u32 item, Equals equals, u64& slot) const {
    const u32 mine = entry(hash, item);
    Claim found{item};
    slot = home(hash);
    while (!try_slot(slot, mine, equals, found)) slot = next(slot);
    return found;
  }

  /// Returns false if another key has the slot. `found` has to come as the item's own claim.
  template <class Equals>
  MW_INLINE bool try_slot(u64 slot, u32 mine, Equals equals, Claim& found) const {
    // A GPU may read a stale slot from its L1 cache. That is harmless: the atomics below have the last word.
    u32 seen = on_gpu ? slots[slot] : atomic_load(slots[slot]);
    if (seen == 0) seen = atomic_replace(slots[slot], 0, mine);
    if (seen == 0) return true;
    if (!same_tag(seen, mine) || !equals(item_in(seen))) return false;
    found = contest(slots[slot], seen, mine, mask);
    return true;
  }
};

/// Who leads each key. An item's mark is flipped when it takes the lead and again when it is displaced; flips commute,
/// so once every item has entered, exactly the first of each key is marked.
struct Leaders {
  Marks marks;
  u32* displaced_by;  ///< An entry for each item, written and read only for the displaced.

  MW_INLINE void displace(u32 loser, u32 winner) const {
    displaced_by[loser] = winner;
    atomic_flip(marks.words[loser / 32].bits, 1U << (loser % 32));
  }

  /// Turns `remap[item]` from the item that led when it entered into its new number.
  MW_INLINE void renumber(u32 item, u32 first, u32* remap, u32* sources) const {
    MarkWord word = marks.word(first);
    while (!word.has(first)) {
      first = displaced_by[first];
      word = marks.word(first);
    }
    const u32 number = word.rank(first);
    remap[item] = number;
    if (first == item && sources != nullptr) sources[number] = item;
  }
};

}  // namespace meshweld
