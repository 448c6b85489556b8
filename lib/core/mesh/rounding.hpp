// Whether rounding positions to float shows. These take a checked mesh.
#pragma once

#include <optional>
#include <string>

#include "meshweld/bounds.hpp"
#include "meshweld/mesh.hpp"

namespace meshweld {

double diagonal_length(const Bounds& box);
/// Without its sign. 0 for an empty box.
double largest_coordinate(const Bounds& box);

/// The longest move that does not show: a hundredth of a short edge, which tilts its face by about half a degree.
///
/// A short edge is the first decile of a sample, so that a few slivers do not count. For a point cloud it is the
/// spacing that the points would have on a surface as large as their box.
double longest_unseen_move(const Mesh& mesh);

/// If rounding its doubles to float moves a vertex by more, words such as "by up to 0.25, 12% of a short edge". A
/// coordinate whose float keeps all its digits does not move.
std::optional<std::string> visible_rounding(const Mesh& mesh);

// The steps of that, for a mesh in blocks.

/// The sample is every so many elements, and the first edges of each.
inline std::uint64_t edge_sample_step(std::uint64_t elements) {
  constexpr std::uint64_t sampled_elements = 4096;
  return 1 + elements / sampled_elements;
}
inline constexpr std::uint64_t most_sampled_edges = 16;

double short_edge(const Mesh& mesh);
/// 0 if no edge has a length.
double short_edge_of_elements(const Mesh& mesh);
double spacing_in(const Bounds& box);
/// 0 if no move shows beside such an edge.
double largest_visible_rounding(const Column& positions, double edge);
std::optional<std::string> describe_rounding(double move, double edge);

}  // namespace meshweld
