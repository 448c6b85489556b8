#pragma once

#include "meshweld/face_view.hpp"
#include "meshweld/weld.hpp"

namespace meshweld::internal {

struct CrackWeld {
  double tolerance;
  Weld weld;
};

/// `crack_tolerance`, and the weld of the positions with it, which the search has often made already.
MESHWELD_API CrackWeld weld_cracks(const View& positions, const FaceView& faces, const Execution& execution);

}  // namespace meshweld::internal
