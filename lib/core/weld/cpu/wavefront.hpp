#pragma once

#include "rules/distance.hpp"

namespace meshweld::cpu {

/// The sweep for points that depend on each other all over, as in an ordered mesh with edges below the tolerance.
/// Returns false, having done nothing, if no threads could work side by side.
template <class T>
bool sweep_as_wavefront(const Space<T>& space, u32 count, u32* anchors);

}  // namespace meshweld::cpu
