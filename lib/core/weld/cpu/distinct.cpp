// The exact weld in input order. Cache misses are the cost, so hashes are made first, the table is sized to an
// estimate of the distinct keys, and slots and the keys they name are fetched well ahead of their use.
#include <algorithm>
#include <array>
#include <atomic>
#include <limits>
#include <numeric>
#include <optional>
#include <span>

#include "base/table.hpp"
#include "rules/key.hpp"
#include "weld/cpu/engine.hpp"

namespace meshweld::cpu {
namespace {

// The keys of the exact weld as the CPU reads them: by item, with a way to fetch one ahead.

/// Any key.
template <class K>
struct GeneralKey {
  K key;

  [[nodiscard]] MW_INLINE u32 hash(u32 item) const { return key.hash(item, key.position(item)); }
  [[nodiscard]] MW_INLINE bool equal(u32 a, u32 b) const { return key.equal(a, key.bits(a), b); }
  [[nodiscard]] const std::byte* address(u32 item) const { return key.points.address(item); }
  [[nodiscard]] static u32 size() { return sizeof(typename K::Position); }
};

template <class RowKey>
MW_INLINE void fetch(const RowKey& key, u32 item) {
  prefetch(key.address(item));
  prefetch(key.address(item) + key.size() - 1);
}

#ifdef __SIZEOF_INT128__  // GCC and Clang on 64 bits, which have vector types too.

/// A key whose parts lie side by side, as in a renderer's vertex: floats on whole words, and integers.
struct PackedRows {
  static constexpr u32 word_bytes = 4;
  static constexpr u32 vector_bytes = 16;
  static constexpr u32 most_vectors = 4;

  const std::byte* data;
  u64 stride;
  u32 size;
  u32 float_words;  ///< A bit for each word.

  [[nodiscard]] u32 vectors() const { return static_cast<u32>(divide_up(size, vector_bytes)); }
};

/// Nothing if the key is not laid out so, or is too short or too long.
inline std::optional<PackedRows> as_packed_rows(const Key<float>& key) {
  constexpr u32 most_words = PackedRows::most_vectors * PackedRows::vector_bytes / PackedRows::word_bytes;
  if (key.rest.rows != nullptr || key.rest.count == 0 || key.rest.count >= most_words) return std::nullopt;
  std::array<Stream, most_words> list{{{key.points.data, key.points.stride, key.points.dimensions, Scalar::float32}}};
  std::copy_n(key.rest.list, key.rest.count, list.begin() + 1);
  const std::span<Stream> parts(list.data(), key.rest.count + 1);
  std::ranges::sort(parts, std::less<>(), &Stream::data);

  PackedRows rows{parts[0].data, key.points.stride, 0, 0};
  for (const Stream& part : parts) {
    const u64 end = rows.size + u64{part.components} * size_of(part.type);
    const bool follows = part.data == rows.data + rows.size && part.stride == rows.stride;
    if (!follows || part.type == Scalar::float64 || end > u64{most_words} * PackedRows::word_bytes) return std::nullopt;
    if (part.type == Scalar::float32) {
      if (rows.size % PackedRows::word_bytes != 0) return std::nullopt;
      rows.float_words |= ((1U << part.components) - 1) << rows.size / PackedRows::word_bytes;
    }
    rows.size = static_cast<u32>(end);
  }
  if (rows.size < PackedRows::vector_bytes || rows.size % PackedRows::word_bytes != 0) return std::nullopt;
  return rows;
}

/// Reads such rows a vector at a time. The last vector ends with the row, and may overlap the one before.
template <u32 vectors>
class PackedKey {
 public:
  explicit PackedKey(const PackedRows& rows)
      : data_(rows.data), stride_(rows.stride), last_offset_(rows.size - PackedRows::vector_bytes) {
    for (u32 v = 0; v < vectors; ++v) {
      for (u32 lane = 0; lane < lanes; ++lane)
        is_float_[v][lane] = (rows.float_words >> (offset(v) / PackedRows::word_bytes + lane) & 1U) != 0 ? -1 : 0;
    }
  }

  [[nodiscard]] MW_INLINE u32 hash(u32 item) const {
    // A sum of folded products of the vectors' halves, as in wyhash. The multiplies overlap.
    constexpr std::array<u64, 2 * PackedRows::most_vectors> salts{
        0xC2B2AE3D27D4EB4FULL, 0x9FB21C651E98DF25ULL, 0xBF58476D1CE4E5B9ULL, 0x94D049BB133111EBULL,
        0xFF51AFD7ED558CCDULL, 0xC4CEB9FE1A85EC53ULL, 0x5851F42D4C957F2DULL, 0xD1342543DE82EF95ULL};
    u64 sum = 0;
    for (u32 v = 0; v < vectors; ++v) {
      const Halves halves = same_bits<Halves>(hashed_words(item, v)) ^ load<Halves>(&salts[2 * v]);
      const Wide product = Wide{halves[0]} * halves[1];
      sum += static_cast<u64>(product) ^ static_cast<u64>(product >> 64);
    }
    return Hasher(sum).finish();
  }

  [[nodiscard]] bool equal(u32 a, u32 b) const {
    Words differs{};
    for (u32 v = 0; v < vectors; ++v) differs |= words(a, v) ^ words(b, v);
    return is_zero(differs) || equal_as_numbers(a, b);  // Equal rows nearly always have the same bits.
  }

  [[nodiscard]] const std::byte* address(u32 item) const { return data_ + item * stride_; }
  [[nodiscard]] u32 size() const { return last_offset_ + PackedRows::vector_bytes; }

 private:
  using Words = std::int32_t __attribute__((vector_size(PackedRows::vector_bytes)));
  using Floats = float __attribute__((vector_size(PackedRows::vector_bytes)));
  __extension__ using Wide = unsigned __int128;
  using Halves = u64 __attribute__((vector_size(PackedRows::vector_bytes)));

  static constexpr u32 lanes = PackedRows::vector_bytes / PackedRows::word_bytes;

  static bool is_zero(Words words) { return (same_bits<Halves>(words)[0] | same_bits<Halves>(words)[1]) == 0; }

  [[nodiscard]] u32 offset(u32 v) const { return v + 1 == vectors ? last_offset_ : v * PackedRows::vector_bytes; }
  [[nodiscard]] Words words(u32 item, u32 v) const { return load<Words>(address(item) + offset(v)); }

  /// Floats that are equal as numbers get the same bits: adding zero drops the sign of one, and a NaN becomes infinite.
  [[nodiscard]] Words hashed_words(u32 item, u32 v) const {
    const Floats infinity = Floats{} + std::numeric_limits<float>::infinity();
    const Words bits = words(item, v);
    const Floats numbers = same_bits<Floats>(bits) + 0.0F;
    const auto plain = same_bits<Words>(numbers < infinity ? numbers : infinity);
    return is_float_[v] < 0 ? plain : bits;
  }

  [[nodiscard]] MW_NOINLINE bool equal_as_numbers(u32 a, u32 b) const {
    for (u32 v = 0; v < vectors; ++v) {
      for (u32 lane = 0; lane < lanes; ++lane) {
        const auto value = [&](u32 item) {
          const auto bits = static_cast<u32>(words(item, v)[lane]);
          return is_float_[v][lane] != 0 ? canonical(same_bits<float>(bits)) : bits;
        };
        if (value(a) != value(b)) return false;
      }
    }
    return true;
  }

  const std::byte* data_;
  u64 stride_;
  u32 last_offset_;
  Words is_float_[vectors]{};  // NOLINT(modernize-avoid-c-arrays): a template argument would drop the attribute.
};

#endif

/// Calls `use` with the quickest reader of a key.
template <class T, class Use>
auto with_row_key(const Key<T>& key, const Use& use) {
#ifdef __SIZEOF_INT128__
  if constexpr (std::is_same_v<T, float>) {
    if (const std::optional<PackedRows> rows = as_packed_rows(key)) {
      switch (rows->vectors()) {
        case 1:
        case 2: return use(PackedKey<2>(*rows));
        case 3: return use(PackedKey<3>(*rows));
        default: return use(PackedKey<PackedRows::most_vectors>(*rows));
      }
    }
  }
#endif
  return with_plainest(key, [&]<class K>(const K& plain) { return use(GeneralKey<K>{plain}); });
}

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
