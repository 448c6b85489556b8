#pragma once

#include <cstdint>
#include <span>

namespace meshweld {

/// Polygons in memory that the caller owns.
struct FaceView {
  std::span<const std::uint32_t> indices;
  /// Face `f` is `indices[offsets[f]]` up to `indices[offsets[f + 1]]`. If empty, every face has `arity` corners.
  std::span<const std::uint64_t> offsets{};
  std::uint32_t arity = 3;

  [[nodiscard]] std::uint64_t size() const { return offsets.empty() ? indices.size() / arity : offsets.size() - 1; }
  /// The first corner of a face; `start(size())` is the end of the last.
  [[nodiscard]] std::uint64_t start(std::uint64_t face) const { return offsets.empty() ? face * arity : offsets[face]; }
  std::span<const std::uint32_t> operator[](std::uint64_t face) const {
    return {indices.data() + start(face), indices.data() + start(face + 1)};
  }
};

}  // namespace meshweld
