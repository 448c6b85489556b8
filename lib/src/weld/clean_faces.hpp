#pragma once

#include "meshweld/faces.hpp"

namespace meshweld {

/// A quick look that spares most meshes a copy of their faces. The faces have been checked.
bool needs_cleaning(const FaceView& faces, const CleanOptions& options);

/// Where the rotation of `corners` that sorts first begins. Linear in their number.
template <class Corners>
std::size_t least_rotation(const Corners& corners) {
  const std::size_t size = corners.size();
  std::size_t best = 0;
  for (std::size_t rival = 1, matched = 0; rival < size && matched < size;) {
    const auto& a = corners[(best + matched) % size];
    const auto& b = corners[(rival + matched) % size];
    if (a == b) {
      ++matched;
      continue;
    }
    if (b < a) {
      best = std::max(best + matched + 1, rival);
      rival = best + 1;
    } else {
      rival += matched + 1;
    }
    matched = 0;
  }
  return best;
}

}  // namespace meshweld
