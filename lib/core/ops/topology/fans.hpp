// A fan is a set of corners at one vertex whose faces are joined through edges. A manifold vertex has one.
#pragma once

#include <span>
#include <vector>

#include "mesh/adjacency.hpp"

namespace meshweld {

struct FanCorner {
  u32 corner;
  u32 first;  ///< The first corner of its fan.
};

/// In order, the corners of the fans that are not the first at their vertex. Without `partners` a fan takes in all the
/// faces on an edge. They may differ from the plain ones only at non-manifold edges.
std::vector<FanCorner> further_fans(const Adjacency& adjacency, std::span<const u32> partners = {});

}  // namespace meshweld
