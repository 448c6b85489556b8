// `move_to_vertices` for a mesh in blocks. Both calls are collective.
#pragma once

#include "jobs/in_parts/block_mesh.hpp"

namespace meshweld::io {

/// Whether all corners of each vertex have the same row.
bool follows_vertices(const BlockMesh& mesh, const CornerPool& pool);

/// Vertices that follow each other in a file, with the corner values that have moved to them.
struct VertexRun {
  blocks::RowTable vertices;
  std::vector<blocks::PerBlock<std::byte>> split_values{};
};

/// Gives the vertices the values of some pools, and splits those whose corners differ in one that is `compared`.
/// Returns the mesh's own vertices and, if there are any, the copies.
std::vector<VertexRun> split_vertices(BlockMesh& mesh, const std::vector<CornerPool>& pools,
                                      const std::vector<const CornerPool*>& compared);

}  // namespace meshweld::io
