#pragma once

#include "formats/ply/header.hpp"

namespace meshweld::io {

/// The property that lists the vertices of each row, or null. That is `vertex_indices` or `vertex_index`. In faces and
/// strips that have neither, it is the only list that could.
const PlyProperty* find_corner_list(const PlyElement& element);

/// Whether a property of an element that we only pass through could hold vertex numbers without our knowing.
bool may_hold_vertex_numbers(const PlyElement& element, const PlyProperty& property);

}  // namespace meshweld::io
