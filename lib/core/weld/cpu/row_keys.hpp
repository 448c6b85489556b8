// The keys of the exact weld as the CPU reads them: by item, with a way to fetch one ahead. Each can also go by bits,
// which is quicker, and misses only keys with a second spelling: a -0 or a NaN.
#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <optional>
#include <span>

#include "rules/key.hpp"

namespace meshweld::cpu {

/// Any key.
template <class K>
struct GeneralKey {
  K key;

  [[nodiscard]] MW_INLINE u32 hash(u32 item) const { return key.hash(item, key.position(item)); }
  [[nodiscard]] MW_INLINE bool equal(u32 a, u32 b) const { return key.equal(a, key.bits(a), b); }
  [[nodiscard]] MW_INLINE u64 hash_of_bits(u64 item) const { return u64{hash(static_cast<u32>(item))} << 32; }
  [[nodiscard]] MW_INLINE bool has_same_bits(u64 a, u64 b) const {
    return equal(static_cast<u32>(a), static_cast<u32>(b));
  }
  [[nodiscard]] static bool has_second_spelling(u32 /*item*/) { return false; }
  [[nodiscard]] const std::byte* address(u32 item) const { return key.points.address(item); }
  [[nodiscard]] static u32 size() { return sizeof(typename K::Position); }
};

/// Item `k` is `items[k]` of another key.
template <class RowKey>
struct ListedKey {
  RowKey key;
  const u32* items;

  [[nodiscard]] MW_INLINE u32 hash(u32 k) const { return key.hash(items[k]); }
  [[nodiscard]] MW_INLINE bool equal(u32 a, u32 b) const { return key.equal(items[a], items[b]); }
  [[nodiscard]] const std::byte* address(u32 k) const { return key.address(items[k]); }
  [[nodiscard]] u32 size() const { return key.size(); }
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

using Words = std::int32_t __attribute__((vector_size(PackedRows::vector_bytes)));
using Floats = float __attribute__((vector_size(PackedRows::vector_bytes)));
using Halves = u64 __attribute__((vector_size(PackedRows::vector_bytes)));

/// Floats that are equal as numbers get the same bits: adding zero drops the sign of one, and a NaN becomes infinite.
MW_INLINE Words with_one_spelling(Words bits) {
  const Floats infinity = Floats{} + std::numeric_limits<float>::infinity();
  const Floats numbers = same_bits<Floats>(bits) + 0.0F;
  return same_bits<Words>(numbers < infinity ? numbers : infinity);
}

MW_INLINE bool is_zero(Words words) { return (same_bits<Halves>(words)[0] | same_bits<Halves>(words)[1]) == 0; }

/// An odd number for each half of each vector of a row.
inline constexpr std::array<u64, u64{2} * PackedRows::most_vectors> salts{
    0xC2B2AE3D27D4EB4FULL, 0x9FB21C651E98DF25ULL, 0xBF58476D1CE4E5B9ULL, 0x94D049BB133111EBULL,
    0xFF51AFD7ED558CCDULL, 0xC4CEB9FE1A85EC53ULL, 0x5851F42D4C957F2DULL, 0xD1342543DE82EF95ULL};

/// The folded product of a vector's halves, as in wyhash.
MW_INLINE u64 folded_product(Words words, u64 vector) {
  __extension__ using Wide = unsigned __int128;
  const Halves halves = same_bits<Halves>(words) ^ load<Halves>(&salts[2 * vector]);
  const Wide product = Wide{halves[0]} * halves[1];
  return static_cast<u64>(product) ^ static_cast<u64>(product >> 64);
}

/// Three floats and nothing else.
struct PositionKey {
  const std::byte* data;
  u64 stride;

  [[nodiscard]] MW_INLINE u32 hash(u32 item) const {
    return Hasher(folded_product(with_one_spelling(words(item)), 0)).finish();
  }
  [[nodiscard]] MW_INLINE bool equal(u32 a, u32 b) const {
    const Points<float> points{data, stride, 3};
    return has_same_bits(a, b) || canonical(points[a]) == canonical(points[b]);
  }

  /// By multiply-shift, so only its high bits are good.
  [[nodiscard]] MW_INLINE u64 hash_of_bits(u64 item) const { return x_and_y(item) * salts[0] + z(item) * salts[1]; }
  [[nodiscard]] MW_INLINE bool has_same_bits(u64 a, u64 b) const { return x_and_y(a) == x_and_y(b) && z(a) == z(b); }
  [[nodiscard]] MW_INLINE bool has_second_spelling(u32 item) const {
    return !is_zero(with_one_spelling(words(item)) ^ words(item));
  }

  [[nodiscard]] const std::byte* address(u64 item) const { return data + item * stride; }
  [[nodiscard]] static u32 size() { return 3 * sizeof(float); }

  [[nodiscard]] MW_INLINE u64 x_and_y(u64 item) const { return load<u64>(address(item)); }
  [[nodiscard]] MW_INLINE u32 z(u64 item) const { return load<u32>(address(item) + sizeof(u64)); }
  [[nodiscard]] MW_INLINE Words words(u32 item) const { return same_bits<Words>(Halves{x_and_y(item), z(item)}); }
};

/// Reads packed rows a vector at a time. The last vector ends with the row, and may overlap the one before.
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
    u64 sum = 0;
    for (u32 v = 0; v < vectors; ++v) sum += folded_product(hashed_words(item, v), v);
    return Hasher(sum).finish();
  }

  [[nodiscard]] MW_INLINE bool equal(u32 a, u32 b) const { return has_same_bits(a, b) || equal_as_numbers(a, b); }

  /// By multiply-shift, so only its high bits are good.
  [[nodiscard]] MW_INLINE u64 hash_of_bits(u64 item) const {
    u64 sum = 0;
    for (u32 half = 0; half < 2 * vectors; ++half)
      sum += load<u64>(address(item) + offset(half / 2) + half % 2 * sizeof(u64)) * salts[half];
    return sum;
  }

  [[nodiscard]] MW_INLINE bool has_same_bits(u64 a, u64 b) const {
    Words differs{};
    for (u32 v = 0; v < vectors; ++v) differs |= words(a, v) ^ words(b, v);
    return is_zero(differs);
  }

  [[nodiscard]] MW_INLINE bool has_second_spelling(u32 item) const {
    Words differs{};
    for (u32 v = 0; v < vectors; ++v) differs |= hashed_words(item, v) ^ words(item, v);
    return !is_zero(differs);
  }

  [[nodiscard]] const std::byte* address(u64 item) const { return data_ + item * stride_; }
  [[nodiscard]] u32 size() const { return static_cast<u32>(last_offset_) + PackedRows::vector_bytes; }

 private:
  static constexpr u32 lanes = PackedRows::vector_bytes / PackedRows::word_bytes;

  [[nodiscard]] u64 offset(u64 v) const { return v + 1 == vectors ? last_offset_ : v * PackedRows::vector_bytes; }
  [[nodiscard]] Words words(u64 item, u32 v) const { return load<Words>(address(item) + offset(v)); }

  [[nodiscard]] MW_INLINE Words hashed_words(u32 item, u32 v) const {
    const Words bits = words(item, v);
    return is_float_[v] < 0 ? with_one_spelling(bits) : bits;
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
  u64 last_offset_;
  Words is_float_[vectors]{};  // NOLINT(modernize-avoid-c-arrays): a template argument would drop the attribute.
};

#endif

/// Calls `use` with the quickest reader of a key.
template <class T, class Use>
auto with_row_key(const Key<T>& key, const Use& use) {
#ifdef __SIZEOF_INT128__
  if constexpr (std::is_same_v<T, float>) {
    if (key.rest.count == 0 && key.points.dimensions == 3) return use(PositionKey{key.points.data, key.points.stride});
    if (const std::optional<PackedRows> rows = as_packed_rows(key)) {
      if (rows->vectors() <= 2) return use(PackedKey<2>(*rows));
      if (rows->vectors() == 3) return use(PackedKey<3>(*rows));
      return use(PackedKey<PackedRows::most_vectors>(*rows));
    }
  }
#endif
  return with_plainest(key, [&]<class K>(const K& plain) { return use(GeneralKey<K>{plain}); });
}

}  // namespace meshweld::cpu
