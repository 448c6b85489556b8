// Every defect of a mesh, going by its indices.
#pragma once

#include <optional>
#include <vector>

#include "mesh/adjacency.hpp"
#include "meshweld/diagnosis.hpp"
#include "meshweld/mesh.hpp"
#include "ops/topology/components.hpp"
#include "platform/portable.hpp"

namespace meshweld {

// A face that shares no vertex is a part and a hole by itself, and needs no half-edges to say so.

struct Soup {
  u64 lone_faces = 0;
  u64 lone_corners = 0;
  Mesh rest;  ///< The other faces and their vertices, both in their order.
};

/// Nothing unless nearly all faces are lone.
std::optional<Soup> as_soup(const FaceView& faces, const View& positions);

/// The lists are in rising order, and name the half-edges, vertices and faces of `adjacency` and `positions`.
struct Survey {
  Survey(Adjacency all_faces, const View& all_positions);
  /// Of a soup, the lists and the adjacency hold only the faces that share vertices. `topology` counts all.
  Survey(const FaceView& all_faces, const View& all_positions);
  Survey(const Survey&) = delete;
  Survey& operator=(const Survey&) = delete;

  std::optional<Soup> soup;
  View positions;
  Adjacency adjacency;
  Components parts;

  MeshTopology topology;
  std::vector<u32> open_edges;
  std::vector<u32> non_manifold_edges;
  std::vector<u32> flipped_edges;
  std::vector<u32> non_manifold_vertices;
  std::vector<u32> inverted_parts;  ///< The first face of each.
  u64 unorientable_flips = 0;       ///< The flipped edges that no winding could mend.

 private:
  void find_defects();
  void judge_shells();
};

/// The counts that need no positions.
Topology count_edges_and_parts(const Adjacency& adjacency);

}  // namespace meshweld
