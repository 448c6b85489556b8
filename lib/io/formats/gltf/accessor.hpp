// Reading accessors.
#pragma once

#include "formats/gltf/document.hpp"

namespace meshweld::io {

std::optional<Scalar> scalar_for_component_type(u64 code);
u64 component_type_for(Scalar type);

/// The value that stands for 1 in a normalised integer.
double largest_of(Scalar type);

struct AccessorShape {
  Scalar type;
  u32 components;
  u64 rows;

  /// What it takes at most once it is read.
  [[nodiscard]] double bytes() const { return static_cast<double>(rows) * components * sizeof(float); }
};

/// With no rows.
AccessorShape accessor_type(const GltfDocument& document, const Json& index);
/// It checks that the rows are there, and reads none.
AccessorShape accessor_shape(const GltfDocument& document, const Json& index);

/// An accessor's rows, with sparse ones filled in. Normalised integers become floats.
Column read_accessor(const GltfDocument& document, const Json& index);

}  // namespace meshweld::io
