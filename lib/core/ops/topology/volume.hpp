#pragma once

#include "ops/topology/components.hpp"

namespace meshweld {

/// Signed volumes, by the divergence theorem.
struct Volumes {
  /// `parts` may be null.
  Volumes(const FaceView& faces, const View& positions, const Components* parts);

  double total = 0;  ///< About the centre of the box, which matters only for an open mesh.
  /// Six times that of each part, about its first vertex. It is not finite if a position is not.
  std::vector<double> sixfold_of_part;
};

}  // namespace meshweld
