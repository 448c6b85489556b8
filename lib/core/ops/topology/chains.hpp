// A chain is a set of edges that are joined through their vertices.
#pragma once

#include <vector>

#include "mesh/adjacency.hpp"

namespace meshweld {

struct Chains {
  Chains(const Adjacency& adjacency, const std::vector<u32>& edges);

  std::vector<u32> chain_of_edge;  ///< For each of the edges given. Chains are numbered as they first occur.
  u64 count = 0;
};

/// The cycle rank of the edges.
u64 count_loops(const Adjacency& adjacency, const std::vector<u32>& edges);

}  // namespace meshweld
