#pragma once

#include "meshweld/inspect.hpp"

namespace meshweld {

/// A mesh's bare faces, with equal positions merged.
Mesh merged_by_position(const Mesh& mesh, const Execution& execution);

}  // namespace meshweld
