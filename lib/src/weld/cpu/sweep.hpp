#pragma once

#include "rules/distance.hpp"

namespace meshweld::cpu {

/// Rule 3 on one thread: gives each item its anchor. Linear in `count` however the points lie.
template <class T>
void sweep(const Space<T>& space, u32 count, u32* anchors);

}  // namespace meshweld::cpu
