// The keys of the exact weld as the CPU reads them: by item, with a way to fetch one ahead.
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

}  // namespace meshweld::cpu
