// Whether rounding positions to float shows. These take a checked mesh.
#pragma once

#include <optional>
#include <string>

#include "meshweld/bounds.hpp"
#include "meshweld/mesh.hpp"

namespace meshweld {

double diagonal_length(const Bounds& box);

/// The longest move that does not show: a hundredth of a short edge, which tilts its face by about half a degree.
///
/// A short edge is the first decile of a sample, so that a few slivers do not count. For a point cloud it is the
/// spacing that the points would have on a surface as large as their box.
double longest_unseen_move(const Mesh& mesh);

/// If rounding its doubles to float moves a vertex by more, words such as "by up to 0.25, 12% of a short edge". A
/// coordinate whose float keeps all its digits does not move.
std::optional<std::string> visible_rounding(const Mesh& mesh);

}  // namespace meshweld
