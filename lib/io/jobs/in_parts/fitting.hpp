// What a writer would work out from a whole mesh, worked out in blocks beforehand. All calls are collective.
#pragma once

#include "jobs/in_parts/block_mesh.hpp"

namespace meshweld::io {

/// Only as much of it as `fit_precision` will ask for.
Narrowing survey_narrowing(const BlockMesh& mesh, const Codec& output, const WriteOptions& options);

/// Vertices that follow each other in a file, with the corner values that have moved to them.
struct VertexRun {
  blocks::RowTable vertices;
  std::vector<blocks::PerBlock<std::byte>> split_values{};
};

struct SplitVertices {
  std::vector<Column> columns{};  ///< Without rows: one for each of the `split_values` of a run.
  std::vector<VertexRun> runs{};  ///< The mesh's own vertices and, if any were split, the copies.
};

/// For PLY: moves normals, and UVs that need no list, from the corners to the vertices, as `move_to_vertices` does.
/// `has_numbered_textures` keeps the UVs on the corners.
SplitVertices split_for_ply(BlockMesh& mesh, const WriteOptions& options, bool has_numbered_textures,
                            const std::string& name);

struct ObjPools {
  struct Pool {
    Column shape{};
    CornerPool values{};  ///< With no arrays if the file has no such values, and with no rows for a point cloud.
    bool is_from_vertices = false;
  };
  Pool uvs{};
  Pool normals{};
  bool refers_forward = false;
};

/// For OBJ: takes the values for `vt` and `vn` lines from the corners or the vertices, as `fit_to_obj` does.
ObjPools pool_for_obj(BlockMesh& mesh, const std::string& name);

/// The attribute that OBJ pools, taken out of a mesh's vertices.
std::optional<Column> take_pooled_attribute(Mesh& mesh, Usage usage);

/// Removes a corner attribute from the mesh and its outline. Nothing if there is none.
std::optional<std::pair<Column, CornerPool>> take_pool(BlockMesh& mesh, Usage usage);

}  // namespace meshweld::io
