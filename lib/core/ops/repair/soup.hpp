#pragma once

#include "ops/repair/gaps.hpp"

namespace meshweld::repair {

/// Whether its faces share few places.
bool is_soup(const Surface& surface);

/// A quick start for a surface most of whose edges are open, such as a soup whose corners differ by noise. Call it
/// once, before all other operations. It leaves any other surface as it is. No place moves further than `widest_gap`
/// or, if that is infinite, than the usual share of the diagonal.
void stitch_soup(Surface& surface, double widest_gap);

}  // namespace meshweld::repair
