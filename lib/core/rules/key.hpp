// What makes two vertices the same, and which of two comes first (rules 1, 2 and 5).
#pragma once

#include "base/hash.hpp"
#include "base/vec3.hpp"
#include "rules/equality.hpp"

namespace meshweld {

template <class T>
MW_INLINE Vec3<Bits<T>> canonical(const Vec3<T>& p) {
  return {canonical(p.x), canonical(p.y), canonical(p.z)};
}

/// Strided positions. Axes past `dimensions` read as zero.
template <class T>
struct Points {
  const std::byte* data;
  u64 stride;
  u32 dimensions;

  [[nodiscard]] MW_INLINE const std::byte* address(u64 row) const { return data + row * stride; }
  MW_INLINE Vec3<T> operator[](u64 row) const {
    const std::byte* at = address(row);
    if (dimensions == 3) return {load<T>(at), load<T>(at + sizeof(T)), load<T>(at + 2 * sizeof(T))};
    return {load<T>(at), dimensions == 2 ? load<T>(at + sizeof(T)) : T{}, T{}};
  }
};

template <class T>
Points<T> points_of(const View& view) {
  return {static_cast<const std::byte*>(view.data), view.step(), view.components};
}

template <class T>
Points<T> points_of(const Vec3<T>* packed) {
  return {reinterpret_cast<const std::byte*>(packed), sizeof(Vec3<T>), 3};
}

/// A strided attribute of any scalar type.
struct Stream {
  const std::byte* data;
  u64 stride;
  u32 components;
  Scalar type;

  [[nodiscard]] MW_INLINE double number(u64 row, u32 component) const {
    const std::byte* at = data + row * stride;
    return with_type(
        type, [=](auto zero) { return static_cast<double>(load<decltype(zero)>(at + component * sizeof zero)); });
  }

  MW_INLINE void hash(u64 row, Hasher& hasher) const {
    const std::byte* at = data + row * stride;
    const u32 count = components;
    // A sum of products by different odd numbers: the multiplies overlap, where a chain of them would wait.
    hasher.add(with_type(type, [=]<class T>(T /*zero*/) {
      u64 sum = 0;
      u64 factor = 0xC2B2AE3D27D4EB4FULL;
      for (u32 c = 0; c < count; ++c) {
        const u64 word = equal_bits(load<T>(at + c * sizeof(T)));
        sum += (sizeof(T) == 8 ? word ^ word >> 32 : word) * factor;
        factor = factor * 0x5851F42D4C957F2DULL + 2;
      }
      return sum;
    }));
  }

  [[nodiscard]] MW_INLINE bool equal(u64 a, u64 b) const {
    const std::byte* left = data + a * stride;
    const std::byte* right = data + b * stride;
    if (type == Scalar::float32) {  // Equal rows nearly always have the same bits.
      u32 differs = 0;
      for (u32 c = 0; c < components; ++c) differs |= load<u32>(left + 4 * c) ^ load<u32>(right + 4 * c);
      if (differs == 0) return true;
    }
    return compare(a, b) == 0;
  }

  /// Negative, zero or positive as row `a` sorts before, with or after row `b`.
  [[nodiscard]] MW_HD int compare(u64 a, u64 b) const {
    const std::byte* left = data + a * stride;
    const std::byte* right = data + b * stride;
    const u32 count = components;
    return with_type(type, [=](auto zero) {
      for (u32 c = 0; c < count; ++c) {
        const auto x = ordered(load<decltype(zero)>(left + c * sizeof zero));
        const auto y = ordered(load<decltype(zero)>(right + c * sizeof zero));
        if (x != y) return x < y ? -1 : 1;
      }
      return 0;
    });
  }
};

inline Stream stream_of(const View& view) {
  return {static_cast<const std::byte*>(view.data), view.step(), view.components, view.type};
}

/// The part of a key that follows the position. Item `i` reads row `rows[i]`, or row `i` when `rows` is null.
struct Streams {
  const Stream* list = nullptr;
  u32 count = 0;
  const u32* rows = nullptr;

  [[nodiscard]] MW_INLINE u32 row(u32 item) const { return rows != nullptr ? rows[item] : item; }

  MW_INLINE void hash(u32 item, Hasher& hasher) const {
    for (u32 s = 0; s < count; ++s) list[s].hash(row(item), hasher);
  }

  [[nodiscard]] MW_INLINE bool equal(u32 a, u32 b) const {
    for (u32 s = 0; s < count; ++s) {
      if (!list[s].equal(row(a), row(b))) return false;
    }
    return true;
  }

  [[nodiscard]] MW_HD int compare(u32 a, u32 b) const {
    for (u32 s = 0; s < count; ++s) {
      if (const int order = list[s].compare(row(a), row(b)); order != 0) return order;
    }
    return 0;
  }
};

/// Stands in for `Streams` where there are none, so that the commonest weld compiles to positions alone.
struct NoStreams {
  MW_INLINE static void hash(u32 /*item*/, Hasher& /*hasher*/) {}
  MW_INLINE static bool equal(u32 /*a*/, u32 /*b*/) { return true; }
  MW_INLINE static int compare(u32 /*a*/, u32 /*b*/) { return 0; }
};

template <class T, class Rest = Streams>
struct Key {
  using Position = Vec3<Bits<T>>;
  Points<T> points;
  Rest rest;

  [[nodiscard]] MW_INLINE Position position(u32 item) const { return canonical(points[item]); }

  [[nodiscard]] MW_INLINE Hasher hasher(u32 item, const Position& p) const {
    Hasher state;
    if constexpr (sizeof(T) == 4) {
      state.add(p.x | u64{p.y} << 32).add(p.z);
    } else {
      state.add(p.x).add(p.y).add(p.z);
    }
    rest.hash(item, state);
    return state;
  }

  [[nodiscard]] MW_INLINE u32 hash(u32 item, const Position& p) const { return hasher(item, p).finish(); }

  [[nodiscard]] MW_INLINE Position bits(u32 item) const {
    return Points<Bits<T>>{points.data, points.stride, points.dimensions}[item];
  }

  /// Whether `item` equals `other`. `p` is its position or its plain bits, which nearly always settle the matter.
  [[nodiscard]] MW_INLINE bool equal(u32 item, const Position& p, u32 other) const {
    const Position q = bits(other);
    const auto plain = [](const Position& v) { return canonical(same_bits<Vec3<T>>(v)); };
    return (((p.x ^ q.x) | (p.y ^ q.y) | (p.z ^ q.z)) == 0 || plain(p) == plain(q)) && rest.equal(item, other);
  }
};

/// Calls `use` with the key, in its positions-only form if it has no streams.
template <class T, class Use>
auto with_plainest(const Key<T>& key, Use use) {
  if (key.rest.count == 0) return use(Key<T, NoStreams>{key.points, {}});
  return use(key);
}

/// What a sort moves: the position as ordered bits, and the item that it came from.
template <class T>
struct alignas(16) SortRecord {
  Bits<T> x, y, z;
  u32 item;
};

template <class T>
MW_INLINE SortRecord<T> sort_record(const Points<T>& points, u32 item) {
  const Vec3<T> p = points[item];
  return {ordered(p.x), ordered(p.y), ordered(p.z), item};
}

/// Rule 2: by x, then y, then z, then attributes.
template <class T, class Rest>
struct SortsBefore {
  Rest rest;
  MW_INLINE bool operator()(const SortRecord<T>& a, const SortRecord<T>& b) const {
    if (a.x != b.x) return a.x < b.x;
    if (a.y != b.y) return a.y < b.y;
    if (a.z != b.z) return a.z < b.z;
    return rest.compare(a.item, b.item) < 0;
  }
};

}  // namespace meshweld
