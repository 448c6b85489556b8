// Finds the faces that are a rotation of an earlier one, by hashing each in its least rotation.
#pragma once

#include "base/table.hpp"
#include "rules/faces.hpp"
#include "weld/pipeline/steps.hpp"

namespace meshweld::pipeline {

/// The corners of one face, read from corner `turn` onward.
struct Ring {
  const u32* corners;
  u64 count;
  u64 turn = 0;

  [[nodiscard]] MW_INLINE u64 size() const { return count; }
  MW_INLINE u32 operator[](u64 k) const { return corners[turn + k < count ? turn + k : turn + k - count]; }

  MW_INLINE bool operator==(const Ring& other) const {
    if (count != other.count) return false;
    for (u64 k = 0; k < count; ++k) {
      if ((*this)[k] != other[k]) return false;
    }
    return true;
  }

  [[nodiscard]] MW_INLINE u32 hash() const {
    Hasher hasher;
    for (u64 k = 0; k < count; ++k) hasher.add((*this)[k]);
    return hasher.finish();
  }
};

struct PackedFaces {
  const u32* indices;
  const u64* offsets;  ///< Null for triangles.

  [[nodiscard]] MW_INLINE Ring ring(u64 face, u64 turn) const {
    if (offsets == nullptr) return {indices + 3 * face, 3, turn};
    return {indices + offsets[face], offsets[face + 1] - offsets[face], turn};
  }
};

/// Marks each face that is no rotation of an earlier one.
template <WeldEngine Engine>
Marked<Engine> mark_first_faces(Engine& engine, PackedFaces faces, u32 count) {
  const auto turn_buffer = engine.template allocate<u64>(count);
  u64* turn_of_face = turn_buffer.data();
  engine.for_each(count, [=] MW_HD(u32 f) { turn_of_face[f] = least_rotation(faces.ring(f, 0)); });

  const u64 slot_count = 2 * u64{count};
  const auto slots = engine.template zeroed<u32>(slot_count);
  const IndexTable table{slots.data(), slot_count, IndexTable::mask_for(count)};
  const auto slot_buffer = engine.template allocate<u64>(count);
  u64* slot_of_face = slot_buffer.data();
  engine.for_each(count, [=] MW_HD(u32 f) {
    const Ring own = faces.ring(f, turn_of_face[f]);
    const auto equals = [&](u32 other) { return own == faces.ring(other, turn_of_face[other]); };
    table.claim(own.hash(), f, equals, slot_of_face[f]);
  });
  return engine.mark(count, [=] MW_HD(u32 f) { return table.item_in(table.slots[slot_of_face[f]]) == f; });
}

}  // namespace meshweld::pipeline
