// The exact weld in input order.
//
// Where the items fit the cache, instructions and mispredicted branches are the cost, and `WindowWeld` has few of
// either. Beyond that, cache misses are, so only the firsts of such windows go into a table of all keys. Several
// threads share that table: hashes are made first, the table is sized to an estimate of the distinct keys, and slots
// and the keys they name are fetched well ahead of their use.
#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "base/table.hpp"
#include "weld/cpu/engine.hpp"
#include "weld/cpu/row_keys.hpp"

namespace meshweld::cpu {
namespace {

/// Returns the first item that equals this one, having entered it if that is itself.
template <class K>
MW_INLINE u32 find_or_enter(const K& key, const IndexTable& table, u32 hash, u32 item) {
  const u32 mine = table.entry(hash, item);
  for (u64 slot = table.home(hash);; slot = table.next(slot)) {
    const u32 seen = table.slots[slot];
    if (seen == 0) {
      table.slots[slot] = mine;
      return item;
    }
    if (table.same_tag(seen, mine) && key.equal(item, table.item_in(seen))) return table.item_in(seen);
  }
}

/// The item in a key's home slot if it looks like a match, and otherwise `item`. A branch would often mispredict.
MW_INLINE u32 likely_match(const IndexTable& table, u32 hash, u32 item) {
  const u32 seen = atomic_load(table.slots[table.home(hash)]);
  const u32 all_ones_unless_alike = 0U - u32{!table.same_tag(seen, table.entry(hash, 0))};
  return std::min(table.item_in(seen) | all_ones_unless_alike, item);
}

/// How many items one thread welds in its cache.
u32 window_size() { return static_cast<u32>(2 * block_size()); }

/// Up to here, one window that spills from the cache costs less than merging two.
u32 largest_single_window() { return 2 * window_size(); }

/// Welds a window of items by their bits, so equal keys with other spellings may stay apart.
///
/// The table is filled going backwards, with no probing: each item is stored in the slot of its hash, so the first
/// stays there. Going forwards, each is compared with the one in its slot, and only the few that differ probe on.
template <class K>
class WindowWeld {
 public:
  WindowWeld(const K& key, u32 most_items) : key_(key), slots_(slots_for(most_items)), firsts_(most_items) {}

  /// Numbers the items from 0 in `remap`, and returns the first with each number.
  MW_NOINLINE std::span<const u32> run(u64 begin, u64 end, u32* remap) {
    const K key = key_;  // Copies that no store can alias.
    u32* const slots = slots_.data();
    u32* const firsts = firsts_.data();
    slot_count_ = slots_for(end - begin);
    std::fill_n(slots, slot_count_, no_index);
    const int shift = 64 - std::countr_zero(slot_count_);
    const auto slot_of_item = [&](u64 item) { return static_cast<u32>(key.hash_of_bits(item) >> shift); };
    const auto enter = [&](u64 item, u32 slot) {
      remap[item] = slot;
      slots[slot] = static_cast<u32>(item);
    };
    // Where speculative store bypass is off, as on many virtual machines, no load passes a store whose address is not
    // yet known. So a group is hashed whole before any of it is stored.
    constexpr u64 group = 8;
    constexpr u64 lead = 128;
    u64 left = end;
    for (; left >= begin + group; left -= group) {
      const u64 coming = std::max(left, begin + lead + group) - lead - 1;
      std::array<u32, group> own_slots;
      for (u64 k = 0; k < group; ++k) own_slots[k] = slot_of_item(left - 1 - k);
      for (u64 k = 0; k < group; k += 2) prefetch(key.address(static_cast<u32>(coming - k)));
      for (u64 k = 0; k < group; ++k) enter(left - 1 - k, own_slots[k]);
    }
    for (; left != begin; --left) enter(left - 1, slot_of_item(left - 1));

    u64 found = 0;
    for (u64 item = begin; item != end; ++item) {
      u64 first = slots[remap[item]];
      if (!key.has_same_bits(item, first)) [[unlikely]]
        first = probe_after(remap[item], item);
      remap[item] = static_cast<u32>(found);  // It stays if the item is its own first.
      remap[item] = remap[first];
      firsts[found] = static_cast<u32>(item);
      found += first == item ? 1 : 0;
    }
    return {firsts, found};
  }

 private:
  /// A table that stays in the first cache may as well be sparse.
  static u64 slots_for(u64 items) {
    constexpr u64 slots_in_first_cache = 8192;
    return std::bit_ceil(std::max(2 * items, std::min(8 * items, slots_in_first_cache)));
  }

  /// Returns the first item with the bits of this one, having entered it if that is itself.
  MW_INLINE u64 probe_after(u64 slot, u64 item) {
    do {
      slot = (slot + 1) & (slot_count_ - 1);
      if (slots_[slot] == no_index) slots_[slot] = static_cast<u32>(item);
    } while (!key_.has_same_bits(item, slots_[slot]));
    return slots_[slot];
  }

  K key_;
  HostBuffer<u32> slots_;
  HostBuffer<u32> firsts_;
  u64 slot_count_ = 0;
};

/// Numbers the firsts of the windows among those of all windows so far.
template <class K>
class Numbering {
 public:
  Numbering(const K& key, u32 count, u64 size, u32* remap, u32* sources)
      : key_(key),
        slots_(size, Fill::zero),
        table_{slots_.data(), size, IndexTable::mask_for(count)},
        numbers_(std::min(count, largest_single_window())),
        remap_(remap),
        sources_(sources) {}

  [[nodiscard]] u32 found() const { return found_; }

  /// Replaces a window's own numbers in the remap. Returns false if the table could get over two thirds full.
  MW_NOINLINE bool add(u32 begin, u32 end, std::span<const u32> firsts) {
    if (found_ + firsts.size() > table_.size / 3 * 2) return false;
    const K key = key_;  // Copies that no store can alias.
    const IndexTable table = table_;
    u32* const numbers = numbers_.data();
    u32 found = found_;
    for (std::size_t k = 0; k < firsts.size(); ++k) numbers[k] = key.hash(firsts[k]);
    for (std::size_t k = 0; k < firsts.size(); ++k) {
      constexpr std::size_t slot_lead = 48;
      constexpr std::size_t key_lead = 16;
      const u32 item = firsts[k];
      if (k + slot_lead < firsts.size()) {
        prefetch(&table.slots[table.home(numbers[k + slot_lead])]);
        const u32 likely = likely_match(table, numbers[k + key_lead], item);
        fetch(key, likely);
        prefetch(&remap_[likely]);
      }
      const u32 leader = find_or_enter(key, table, numbers[k], item);
      if (leader == item) {
        if (sources_ != nullptr) sources_[found] = item;
        numbers[k] = found++;
      } else {
        numbers[k] = leader < begin ? remap_[leader] : numbers[remap_[leader]];
      }
    }
    for (u32& number : std::span(remap_ + begin, remap_ + end)) number = numbers[number];
    found_ = found;
    return true;
  }

 private:
  K key_;
  HostBuffer<u32> slots_;
  IndexTable table_;
  HostBuffer<u32> numbers_;  ///< For each first of the window; its hash until then.
  u32* remap_;
  u32* sources_;
  u32 found_ = 0;
};

template <class K>
u32 distinct_in_one_window(const K& key, u32 count, u32* remap, u32* sources) {
  WindowWeld window(key, count);
  const std::span<const u32> firsts = window.run(0, count, remap);
  if (std::ranges::any_of(firsts, [&](u32 item) { return key.has_second_spelling(item); })) {
    Numbering numbering(key, count, 4 * firsts.size(), remap, sources);
    numbering.add(0, count, firsts);
    return numbering.found();
  }
  if (sources != nullptr) std::ranges::copy(firsts, sources);
  return static_cast<u32>(firsts.size());
}

/// On one thread, with no atomics. A table that proves too small is replaced by one for `count` keys.
template <class K>
u32 distinct_by_windows(const K& key, u32 count, u32* remap, u32* sources, u32 expected) {
  const Stage stage(1);
  {
    WindowWeld window(key, window_size());
    Numbering numbering(key, count, 2 * (u64{expected} + window_size()), remap, sources);
    for (u32 begin = 0;;) {
      report_progress(begin, count);
      const u32 end = begin + std::min(window_size(), count - begin);
      if (!numbering.add(begin, end, window.run(begin, end, remap))) break;
      if (end == count) return numbering.found();
      begin = end;
    }
  }
  return distinct_by_windows(key, count, remap, sources, count);
}

/// Stores every key's hash, and estimates how many differ from the least hash in each of 1024 ranges (to about 3%).
template <class K>
u64 hash_and_estimate(const K& key, u32 count, u32* hashes) {
  constexpr u32 rest_bits = 22;
  constexpr u32 rest = (1U << rest_bits) - 1;
  std::array<u32, 1024> gaps{};  // How far each range's least hash lies below the top of the range.
  const Stage stage(0.2);
  parallel_blocks(count, [&](u64 begin, u64 end) {
    report_progress(begin, count);
    const K local = key;  // Copies that no store can alias.
    u32* out = hashes;
    u32* least = gaps.data();
    for (auto i = static_cast<u32>(begin); i < end; ++i) {
      const u32 hash = local.hash(i);
      out[i] = hash;
      atomic_max(least[hash >> rest_bits], ~hash & rest);
    }
  });
  const u64 sum = gaps.size() * u64{rest} - std::accumulate(gaps.begin(), gaps.end(), u64{0});
  return sum == 0 ? count : std::min<u64>(count, (gaps.size() * gaps.size() << rest_bits) / sum);
}

/// Enters a block, replacing each hash in `remap` by the item's leader so far. Returns the number of slots it filled.
template <class K>
u32 enter_block(const K key, const IndexTable table, const Leaders leaders, u64 begin, u64 end, u32* remap) {
  constexpr u64 slot_lead = 64;
  constexpr u64 key_lead = 24;
  for (u64 i = begin; i < std::min(end, begin + slot_lead); ++i) prefetch(&table.slots[table.home(remap[i])]);
  u32 filled = 0;
  u32 leading = 0;
  for (u64 i = begin; i < end; ++i) {
    if (i + slot_lead < end) {
      prefetch(&table.slots[table.home(remap[i + slot_lead])]);
      fetch(key, likely_match(table, remap[i + key_lead], static_cast<u32>(i)));
    }
    const auto item = static_cast<u32>(i);
    u64 slot = 0;
    const Claim claim = table.claim(
        remap[i], item, [&](u32 other) { return key.equal(item, other); }, slot);
    remap[i] = claim.first;
    leading |= u32{claim.first == item} << (i % 32);
    if (claim.displaced != no_index) {
      leaders.displace(claim.displaced, item);
      --filled;
    }
    if (i % 32 == 31 || i + 1 == end) {
      atomic_flip(leaders.marks.words[i / 32].bits, leading);
      filled += count_bits(leading);
      leading = 0;
    }
  }
  return filled;
}

template <class K>
u32 distinct_in_shared_table(const K& key, u32 count, u32* remap, u32* sources, u32 expected) {
  const u64 estimate = hash_and_estimate(key, count, remap);
  // Blocks stop being handed out once `room` is used, so the table needs slack for those already running.
  const u64 room = std::min<u64>(count, (expected != 0 ? expected : estimate) * 5 / 4);
  // Threads contest the vertices that their blocks share, which long blocks make rare.
  const u64 block = block_size() * std::clamp<u64>(count / (8 * block_size() * thread_count()), 1, 8);
  const u64 size = 2 * std::min<u64>(count, room * 5 / 2 + thread_count() * block);

  const HostBuffer<MarkWord> words(Marks::words_for(count), Fill::zero);
  const HostBuffer<u32> displaced_by(count, Fill::sparse);
  const Leaders leaders{{words.data()}, displaced_by.data()};
  std::atomic<u64> filled = 0;
  {
    const Stage stage(0.8);
    const HostBuffer<u32> slots(size, Fill::zero);
    fault_in(slots.data(), size * sizeof(u32));
    const IndexTable table{slots.data(), size, IndexTable::mask_for(count)};
    parallel_blocks(
        count,
        [&](u64 begin, u64 end) {
          report_progress(begin, count);
          if (filled <= room) filled += enter_block(key, table, leaders, begin, end, remap);
        },
        block);
  }
  if (filled > room) return distinct_in_shared_table(key, count, remap, sources, count);

  const u32 found = count_marks(leaders.marks, count);
  const Stage stage(1);
  parallel_blocks(count, [=](u64 begin, u64 end) {
    report_progress(begin, count);
    constexpr u64 lead = 32;
    for (u64 i = begin; i < end; ++i) {
      if (i + lead < end) prefetch(&leaders.marks.words[remap[i + lead] / 32]);
      leaders.renumber(static_cast<u32>(i), remap[i], remap, sources);
    }
  });
  return found;
}

/// Whether a window in the middle holds enough duplicates to pay for welding windows first. It spoils the remap.
template <class K>
bool are_duplicates_near(const K& key, u32 count, u32* remap) {
  const auto size = static_cast<u32>(block_size());
  const u32 begin = (count - size) / 2;
  return WindowWeld(key, size).run(begin, begin + size, remap).size() < size / 2;
}

template <class K>
u32 distinct_by_parallel_windows(const K& key, u32 count, u32* remap, u32* sources) {
  // 1. Each window is welded by itself.
  std::vector<std::vector<u32>> firsts_of_window(divide_up(count, window_size()));
  in_stage(0.5, [&] {
    const u64 windows_in_a_task = std::clamp<u64>(firsts_of_window.size() / (u64{4} * thread_count()), 1, 8);
    const auto weld_windows = [&](u64 begin, u64 end) {
      WindowWeld window(key, window_size());
      for (; begin < end; begin += window_size()) {
        report_progress(begin, count);
        const std::span<const u32> found = window.run(begin, std::min(end, begin + window_size()), remap);
        firsts_of_window[begin / window_size()].assign(found.begin(), found.end());
      }
    };
    parallel_blocks(count, weld_windows, windows_in_a_task * window_size());
  });

  // 2. Their firsts are welded together.
  std::vector<u32> starts{0};
  for (const std::vector<u32>& own : firsts_of_window) starts.push_back(starts.back() + static_cast<u32>(own.size()));
  const HostBuffer<u32> firsts(starts.back());
  parallel_tasks(firsts_of_window.size(),
                 [&](u64 w) { std::ranges::copy(std::exchange(firsts_of_window[w], {}), &firsts[starts[w]]); });
  const HostBuffer<u32> numbers(starts.back());
  const u32 found = in_stage(0.9, [&] {
    return distinct_in_shared_table(ListedKey<K>{key, firsts.data()}, starts.back(), numbers.data(), sources, 0);
  });

  // 3. The tables go from firsts back to items.
  const auto renumber = [&](u64 begin, u64 end) {
    const u32* of_window = &numbers[starts[begin / window_size()]];
    for (u32& number : std::span(remap + begin, remap + end)) number = of_window[number];
  };
  parallel_blocks(count, renumber, window_size());
  if (sources != nullptr) parallel_for(found, [&](u64 vertex) { sources[vertex] = firsts[sources[vertex]]; });
  return found;
}

}  // namespace

template <class T>
u32 Engine::distinct(const Key<T>& key, u32 count, u32* remap, u32* sources, u32 expected) {
  return with_row_key(key, [=](const auto& rows) {
    if (count <= largest_single_window()) return distinct_in_one_window(rows, count, remap, sources);
    constexpr u64 windows_that_pay_for_a_sample = 16;
    const bool is_serial = thread_count() == 1;
    const bool takes_sample = !is_serial || count > windows_that_pay_for_a_sample * window_size();
    if (takes_sample && !are_duplicates_near(rows, count, remap))
      return distinct_in_shared_table(rows, count, remap, sources, expected);
    // A soup of triangles has a sixth as many vertices as corners, and one of quads a quarter.
    if (is_serial) return distinct_by_windows(rows, count, remap, sources, count / 4);
    return distinct_by_parallel_windows(rows, count, remap, sources);
  });
}

template u32 Engine::distinct(const Key<float>&, u32, u32*, u32*, u32);
template u32 Engine::distinct(const Key<double>&, u32, u32*, u32*, u32);

}  // namespace meshweld::cpu
