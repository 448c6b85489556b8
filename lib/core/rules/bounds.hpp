// Rule 9. The centroid is summed over one tree on every device:
//   1. A group is cut into chunks of 2048 rows. Lane l of a chunk sums rows l, l + 32, ... in order.
//   2. Lanes fold in halves: l takes l + 16, then l + 8, and so on.
//   3. Chunks fold sixteen at a time, in order, level by level.
#pragma once

#include <limits>

#include "meshweld/bounds.hpp"
#include "rules/key.hpp"

namespace meshweld {

inline constexpr u32 bounds_lanes = 32;
inline constexpr u32 bounds_chunk = 2048;
inline constexpr u32 bounds_fan = 16;

/// The bounds of some rows.
template <class T>
struct alignas(16) Extent {
  struct Axis {
    T min = std::numeric_limits<T>::infinity();
    T max = -std::numeric_limits<T>::infinity();
    u32 min_index = no_index;
    u32 max_index = no_index;
    double sum = 0;

    MW_INLINE void set_min(T value, u32 row) {
      min = value;
      min_index = row;
    }

    MW_INLINE void set_max(T value, u32 row) {
      max = value;
      max_index = row;
    }

    MW_INLINE void add(T value, u32 row) {
      if (value < min) set_min(value, row);
      if (value > max) set_max(value, row);
      sum += static_cast<double>(value);
    }

    MW_INLINE void merge(const Axis& o) {
      if (o.min < min || (o.min == min && o.min_index < min_index)) set_min(o.min, o.min_index);
      if (o.max > max || (o.max == max && o.max_index < max_index)) set_max(o.max, o.max_index);
      sum += o.sum;
    }

    MW_INLINE void report(Bounds& out, int axis, u32 rows) const {
      out.min[axis] = min;
      out.max[axis] = max;
      out.min_index[axis] = min_index;
      out.max_index[axis] = max_index;
      // Sums that overflow both ways give a NaN, whose sign differs between processors.
      out.centroid[axis] = same_bits<double>(canonical(sum / rows));
    }
  };

  Axis x, y, z;
  u32 count = 0;

  /// Rows have to come in rising order.
  MW_INLINE void add(const Vec3<T>& p, u32 row) {
    if (!is_finite(p)) return;
    x.add(p.x, row);
    y.add(p.y, row);
    z.add(p.z, row);
    ++count;
  }

  MW_INLINE void merge(const Extent& other) {
    x.merge(other.x);
    y.merge(other.y);
    z.merge(other.z);
    count += other.count;
  }

  [[nodiscard]] MW_INLINE Bounds finish() const {
    Bounds out;
    if (count == 0) return out;
    x.report(out, 0, count);
    y.report(out, 1, count);
    z.report(out, 2, count);
    out.count = count;
    return out;
  }
};

/// Gives every chunk of every group a slot, without a scan. Some slots stay idle.
struct BoundsPlan {
  const u64* offsets;  ///< Null for one group of all rows.
  u64 groups;
  u64 rows;

  struct Chunk {
    u64 group;
    u64 number;  ///< Within the group.
    u64 chunks;  ///< Of the group, at least one. A slot is idle if `number` is not below it.
    u64 begin, end;
  };

  [[nodiscard]] MW_INLINE u64 slots() const { return rows / bounds_chunk + groups; }

  [[nodiscard]] MW_INLINE Chunk chunk(u64 slot) const {
    const u64 group = first_not(groups - 1, [&](u64 g) { return first_slot(g + 1) <= slot; });
    if (slot < first_slot(group)) return {group, 1, 1, 0, 0};
    const u64 number = slot - first_slot(group);
    const u64 end = start(group + 1);
    const u64 size = end - start(group);
    const u64 begin = start(group) + number * bounds_chunk;
    return {group, number, size == 0 ? 1 : divide_up(size, bounds_chunk), begin,
            begin + bounds_chunk < end ? begin + bounds_chunk : end};
  }

  /// Step 3 for one slot, at the level whose members are `step` slots apart. A group's last fold writes its result.
  template <class T>
  MW_INLINE void fold(u64 slot, u64 step, Extent<T>* extents, Bounds* out) const {
    const Chunk at = chunk(slot);
    if (at.number >= at.chunks || at.number % (step * bounds_fan) != 0 || (step > 1 && at.chunks <= step)) return;
    Extent<T> total = extents[slot];
    const u64 members = divide_up(at.chunks - at.number, step);
    for (u64 k = 1; k < bounds_fan && k < members; ++k) prefetch(&extents[slot + k * step]);
    for (u64 k = 1; k < bounds_fan && k < members; ++k) total.merge(extents[slot + k * step]);
    extents[slot] = total;
    if (at.chunks <= step * bounds_fan) out[at.group] = total.finish();
  }

  /// Whether any group can still have members `step` slots apart.
  [[nodiscard]] bool has_level(u64 step) const { return step == 1 || step < divide_up(rows, bounds_chunk); }

 private:
  [[nodiscard]] MW_INLINE u64 start(u64 group) const { return offsets != nullptr ? offsets[group] : group * rows; }
  [[nodiscard]] MW_INLINE u64 first_slot(u64 group) const { return start(group) / bounds_chunk + group; }
};

}  // namespace meshweld
