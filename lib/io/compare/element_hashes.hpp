#pragma once

#include "compare/shapes.hpp"

namespace meshweld::comparing {

/// What the hash of an element covers. No turn of its corners changes any of them.
enum class Hashing {
  corners,         ///< Their positions, and the attributes that have to be equal.
  own_cell,        ///< The cell of its centre, in a grid a little finer than the element.
  tolerance_cell,  ///< The same in a grid a little finer than the tolerance.
};

/// For each of `lists[0]`, the place in `lists[1]` of an element with its hash, or `no_index`. Unless they may `share`,
/// those of one hash pair off in order. If they may, the same follows for each of `lists[1]`.
Array<u32> pair_by_hash(const Shapes& shapes, const ElementLists& lists, Hashing how, bool share,
                        const Execution& execution);

}  // namespace meshweld::comparing
