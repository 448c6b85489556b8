// One shaded view of a mesh, with its defects marked.
#pragma once

#include "files/preview/camera.hpp"
#include "files/preview/colours.hpp"
#include "files/preview/shape_cache.hpp"

namespace meshweld::io {

MarkCounts draw_view(const Mesh& mesh, const Mesh& marked, const Camera& camera, ShapeCache& cache, Canvas& canvas,
                     int left, int top);

}  // namespace meshweld::io
