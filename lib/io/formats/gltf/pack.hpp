// Making accessors.
#pragma once

#include <functional>

#include "formats/gltf/document.hpp"

namespace meshweld::io {

/// An accessor that is ready but for its buffer views.
struct PackedAccessor {  // NOLINT(bugprone-exception-escape): a false alarm about the JSON library's move.
  Json json;
  Array<std::byte> bytes;  ///< All the rows, or the sparse ones. Empty if it is sparse and all zeros.
  u64 stride = 0;          ///< 0 for indices and sparse rows.
  Array<std::byte> sparse_rows{};

  bool operator==(const PackedAccessor&) const = default;

  /// Appends the bytes to a buffer, and returns the finished accessor. `place_view` gives each view its number.
  [[nodiscard]] Json store(GltfDocument& document, u64 buffer, const std::function<u64(Json)>& place_view) const;
};

inline std::string_view as_text(const Array<std::byte>& bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

enum class Semantic { position, other };

/// Packs vertex data in the type that `like` has if that can hold it, or in the column's own if `like` is null. It is
/// sparse if `like` is, and that is smaller. The rest of `like` is kept.
PackedAccessor pack_attribute(Column column, Json like, Semantic semantic);

/// As narrow as they fit. Direct3D, Metal and WebGPU take no indices of one byte, so those stay only if `like` has
/// them.
PackedAccessor pack_indices(const Array<u32>& indices, Json like);

}  // namespace meshweld::io
