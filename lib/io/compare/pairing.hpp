#pragma once

#include "compare/shapes.hpp"

namespace meshweld::comparing {

/// How many candidates the searches of one step may try together. Only meshes with little in common, or a tolerance far
/// above the size of their faces, use them up.
inline constexpr u64 search_budget = u64{1} << 24;

struct Unmatched {
  ElementLists elements;       ///< In order.
  double largest_matched = 0;  ///< The largest squared distance between the corners of those that did match.
  bool gave_up = false;        ///< Some might have found a partner with a larger budget.
};

/// Finds the elements that have no match. Faces and segments pair off one to one, and points may share.
Unmatched find_unmatched(const Shapes& shapes, const Execution& execution);

/// Works out what became of them, and adds that to the result.
void diagnose(const Shapes& shapes, const Unmatched& unmatched, const Execution& execution, Comparison& result);

}  // namespace meshweld::comparing
