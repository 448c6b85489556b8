#pragma once

#include "io/compare/shapes.hpp"

namespace meshweld::io {

struct Unmatched {
  std::array<Array<u32>, 2> elements;  ///< Of each mesh, in order.
  double largest_matched = 0;          ///< The largest squared distance between the corners of those that did match.
};

/// Finds the elements that have no match. Faces and segments count as often as they occur, and points once.
Unmatched find_unmatched(const Shapes& shapes, const MeshPair& meshes, const Execution& execution);

/// Works out what became of them, and adds that to the result.
void diagnose(const Shapes& shapes, const Unmatched& unmatched, Comparison& result);

}  // namespace meshweld::io
