// The exact weld in input order. Cache misses are the cost, so hashes are made first, the table is sized to an
// estimate of the distinct keys, and slots and the keys they name are fetched well ahead of their use.
#include <array>
#include <atomic>
#include <numeric>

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

/// Gives an item its new number, and returns the count of new vertices so far.
MW_INLINE u32 number_item(u32 item, u32 leader, u32 found, u32* remap, u32* sources) {
  if (leader != item) {
    remap[item] = remap[leader];
    return found;
  }
  if (sources != nullptr) sources[found] = item;
  remap[item] = found;
  return found + 1;
}

/// The table fits the cache, so nothing needs fetching ahead.
template <class K>
u32 distinct_small(const K key, u32 count, u32* remap, u32* sources) {
  const u64 size = 4 * u64{count};
  const HostBuffer<u32> slots(size, Fill::zero);
  const IndexTable table{slots.data(), size, IndexTable::mask_for(count)};
  u32 found = 0;
  for (u32 item = 0; item < count; ++item)
    found = number_item(item, find_or_enter(key, table, key.hash(item), item), found, remap, sources);
  return found;
}

/// On one thread: one pass, with no atomics. Returns nothing once the table is over half full.
template <class K>
std::optional<u32> distinct_in_one_pass(const K key, u32 count, u64 size, u32* remap, u32* sources) {
  constexpr u32 batch = 64;
  constexpr u32 cached_items = 1U << 14;  // So many of the latest are likely to be in the cache still.
  const HostBuffer<u32> slots(size, Fill::zero);
  const IndexTable table{slots.data(), size, IndexTable::mask_for(count)};
  std::array<u32, batch> hashes{};
  u32 found = 0;
  bool fetch_ahead = false;
  for (u64 begin = 0; begin < count; begin += batch) {
    const auto first = static_cast<u32>(begin);
    const u32 length = std::min(batch, count - first);
    if (found + length > size / 2) return std::nullopt;
    if (begin % block_size() == 0) report_progress(begin, count);
    for (u32 k = 0; k < length; ++k) {
      hashes[k] = key.hash(first + k);
      prefetch(&table.slots[table.home(hashes[k])]);
    }
    for (u32 k = 0; fetch_ahead && k < length; ++k) {
      const u32 likely = likely_match(table, hashes[k], first);
      fetch(key, likely);
      prefetch(&remap[likely]);
    }
    u32 farthest = 0;
    const u32 lead = count - first > 3 * batch ? 2 * batch : 0;
    for (u32 k = 0; k < length; ++k) {
      const u32 item = first + k;
      prefetch(key.address(item + lead));
      const u32 leader = find_or_enter(key, table, hashes[k], item);
      found = number_item(item, leader, found, remap, sources);
      farthest = std::max(farthest, item - leader);
    }
    fetch_ahead = farthest > cached_items;
  }
  return found;
}

template <class K>
u32 distinct_serial(const K& key, u32 count, u32* remap, u32* sources) {
  // A soup of triangles has a sixth as many vertices as corners, and one of quads a quarter. Only more need a second
  // try.
  const Stage stage(1);
  for (u64 size = 2 * u64{count / 3};; size = 2 * u64{count}) {
    if (const auto found = distinct_in_one_pass(key, count, size, remap, sources)) return *found;
  }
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
u32 distinct_large(const K& key, u32 count, u32* remap, u32* sources, u32 expected) {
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
  if (filled > room) return distinct_large(key, count, remap, sources, count);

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

}  // namespace

template <class T>
u32 Engine::distinct(const Key<T>& key, u32 count, u32* remap, u32* sources, u32 expected) {
  return with_row_key(key, [=](const auto& rows) {
    if (count <= block_size()) return distinct_small(rows, count, remap, sources);
    if (count <= 2 * block_size() || thread_count() == 1) return distinct_serial(rows, count, remap, sources);
    return distinct_large(rows, count, remap, sources, expected);
  });
}

template u32 Engine::distinct(const Key<float>&, u32, u32*, u32*, u32);
template u32 Engine::distinct(const Key<double>&, u32, u32*, u32*, u32);

}  // namespace meshweld::cpu
