// The CPU engine, as the rest of the library sees it. Arguments have been checked.
#pragma once

#include "meshweld/weld.hpp"
#include "rules/bounds.hpp"
#include "weld/pipeline/faces.hpp"

namespace meshweld::cpu {

u32 weld(const Vertices& vertices, const WeldBuffers& out, const WeldOptions& options);
void bounds(const View& positions, const BoundsPlan& plan, Bounds* out);

u32 surviving_faces(const pipeline::FaceFilter& job);

}  // namespace meshweld::cpu
