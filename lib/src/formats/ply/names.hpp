#pragma once

#include <string_view>

#include "base/text.hpp"
#include "mesh/usage.hpp"

namespace meshweld::io {

/// Whether a property has one of the names under which a face lists its vertices.
inline bool is_corner_list(std::string_view property) {
  return is_one_of(property, {"vertex_indices", "vertex_index"});
}

}  // namespace meshweld::io
