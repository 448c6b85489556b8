// Every defect of a mesh, going by its indices.
#pragma once

#include <vector>

#include "mesh/adjacency.hpp"
#include "meshweld/diagnosis.hpp"

namespace meshweld {

/// The lists are in rising order, and edges are given as half-edges.
struct Survey {
  Survey(const Adjacency& adjacency, const View& positions);

  MeshTopology topology;
  std::vector<u32> open_edges;
  std::vector<u32> non_manifold_edges;
  std::vector<u32> flipped_edges;
  std::vector<u32> non_manifold_vertices;
  std::vector<u32> inverted_parts;  ///< The first face of each.
  u64 unorientable_flips = 0;       ///< The flipped edges that no winding could mend.
};

/// The counts that need no positions.
Topology count_edges_and_parts(const Adjacency& adjacency);

/// Edges that are joined through their vertices.
struct Chains {
  Chains(const Adjacency& adjacency, const std::vector<u32>& edges);

  std::vector<u32> chain_of_edge;  ///< For each of the edges given. Chains are numbered as they first occur.
  u64 count = 0;
  u64 loops = 0;  ///< The cycle rank.
};

}  // namespace meshweld
