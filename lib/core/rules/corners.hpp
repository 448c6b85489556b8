#pragma once

#include "platform/portable.hpp"

namespace meshweld {

/// The corners of checked faces, on either device.
struct Corners {
  const u32* vertices;
  const u64* offsets;         ///< Null if every face has `arity` corners.
  const u32* face_of_corner;  ///< Set if the offsets are.
  u32 arity;
  u32 count;
  u32 face_count;

  [[nodiscard]] MW_INLINE u32 start(u32 face) const {
    return offsets != nullptr ? static_cast<u32>(offsets[face]) : face * arity;
  }
  [[nodiscard]] MW_INLINE u32 face_of(u32 corner) const {
    if (offsets != nullptr) return face_of_corner[corner];
    return arity == 3 ? corner / 3 : corner / arity;  // A division by a constant is far quicker.
  }
  [[nodiscard]] MW_INLINE u32 next(u32 corner, u32 face) const {
    return corner + 1 == start(face + 1) ? start(face) : corner + 1;
  }
  [[nodiscard]] MW_INLINE u32 previous(u32 corner, u32 face) const {
    return corner == start(face) ? start(face + 1) - 1 : corner - 1;
  }
};

}  // namespace meshweld
