// One shaded view of a mesh, with its defects marked.
#pragma once

#include "preview/camera.hpp"
#include "preview/colours.hpp"
#include "preview/shape_cache.hpp"

namespace meshweld::io {

MarkCounts draw_view(const Mesh& mesh, const Mesh& marked, const Camera& camera, ShapeCache& cache, Canvas& canvas,
                     int left, int top);

}  // namespace meshweld::io
