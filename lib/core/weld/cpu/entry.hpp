// The CPU engine, as the rest of the library sees it. Arguments have been checked.
#pragma once

#include "meshweld/normals.hpp"
#include "meshweld/weld.hpp"
#include "rules/bounds.hpp"
#include "weld/crack_search.hpp"

namespace meshweld::cpu {

u32 weld(const Vertices& vertices, const WeldBuffers& out, const WeldOptions& options);
u32 find_normals(const View& positions, const FaceView& faces, const NormalBuffers& out, const NormalOptions& options);
FoundCracks search_cracks(const View& positions, const FaceView& faces, const PinchTest& pinches,
                          const WeldBuffers& out);
void bounds(const View& positions, const BoundsPlan& plan, Bounds* out);

}  // namespace meshweld::cpu
