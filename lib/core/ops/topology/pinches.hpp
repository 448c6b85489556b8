#pragma once

#include <span>

#include "meshweld/face_view.hpp"

namespace meshweld {

/// Whether merging vertices by `remap` gives more non-manifold edges, or more bow-ties, than the faces have now. It
/// looks only at the faces around the vertices that merge.
bool merging_pinches(const FaceView& faces, std::span<const std::uint32_t> remap);

}  // namespace meshweld
