#pragma once

#include "rules/distance.hpp"

namespace meshweld::cpu {

/// Rule 3, one item after another: gives each its anchor. Without spans it is linear in `count` however the points lie.
template <class T>
void sweep(const Space<T>& space, u32 count, u32* anchors);

/// The same if walls can be found that cut the points into slabs. Otherwise it returns false, and does nothing.
template <class T>
bool sweep_in_slabs(const Space<T>& space, u32 count, u32* anchors);

/// `sweep` for a space that has spans and labels, with or without `chain`. The labels have to be small numbers.
void sweep_features(const Space<double>& space, u32 count, bool chain, u32* anchors);

}  // namespace meshweld::cpu
