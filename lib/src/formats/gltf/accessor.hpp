#pragma once

#include "formats/gltf/document.hpp"

namespace meshweld::io {

/// An accessor's rows, with sparse ones filled in. Normalised integers become floats.
Column read_accessor(const GltfDocument& document, const Json& index);

u32 accessor_components(const GltfDocument& document, const Json& index);

/// Whether an accessor's bytes can be read as they are.
bool is_plain_accessor(const GltfDocument& document, const Json& index);

/// An accessor that is ready but for its buffer view.
struct PackedAccessor {
  Json json;
  std::string bytes;
  u64 stride = 0;  ///< 0 for indices.

  /// Appends the bytes to a buffer and returns their view.
  [[nodiscard]] Json add_view(GltfDocument& document, u64 buffer) const;
};

/// Packs vertex data in the type that `like` has, or in the column's own if `like` is empty. The rest of `like` is
/// kept.
PackedAccessor pack_attribute(const Column& column, Json like, bool with_bounds);

/// Keeps the width that `like` has if the indices fit it.
PackedAccessor pack_indices(const Array<u32>& indices, Json like);

}  // namespace meshweld::io
