// A whole mesh, spread over blocks. Vertices, faces and corner values are each in input order, and numbered in 64 bits.
#pragma once

#include "blocks/vertex_table.hpp"
#include "formats/codec.hpp"
#include "jobs/in_parts/slices.hpp"
#include "meshweld/weld_file.hpp"

namespace meshweld::io {

/// One of the faces' corner attributes.
struct CornerPool {
  blocks::RowTable values;
  blocks::PerBlock<u64> rows;  ///< For each corner, a row of the values, or `no_row`.
  bool is_indexed = true;      ///< Otherwise a mesh in memory has a value for each corner, and merges none.
};

struct BlockMesh {
  blocks::Blocks blocks;
  Mesh outline{};
  blocks::RowTable vertices{};
  std::vector<KeptFaces> faces{};  ///< For each block. Their attributes may be only some of the outline's.
  blocks::Starts face_starts{};
  bool is_soup = false;             ///< Each corner is the vertex of its own number, and there are no `corners`.
  blocks::PerBlock<u64> corners{};  ///< The number of each one's vertex.
  std::vector<CornerPool> pools{};  ///< One for each corner attribute of the outline.

  /// The vertices, for code that looks only at their positions.
  [[nodiscard]] blocks::VertexTable positions() const {
    return {vertices, {outline.positions.type, outline.positions.components}};
  }

  /// Collective.
  [[nodiscard]] u64 corner_total() const {
    return blocks.sum([&](u32 block) { return faces[block].corner_count(); });
  }
};

// The steps of a job, all collective.

/// Joins the inputs as `Joiner` does, and scales and turns them as the options say.
BlockMesh join_slices(Slices slices, const std::vector<std::string>& inputs, const Codec& output, const Budget& budget,
                      const FileWeldOptions& options);

/// Welds and cleans up as `weld_mesh` does. Returns the remap, if the options ask for it.
blocks::PerBlock<u64> weld_block_mesh(BlockMesh& mesh, const FileWeldOptions& job, FileReport& report);

/// Merges equal values, as `merge_corner_values` does. `shape` is their column.
void merge_pool(const BlockMesh& mesh, const Column& shape, CornerPool& pool);

/// The positions alone, with no attributes between them.
blocks::RowTable packed_positions(const BlockMesh& mesh);

}  // namespace meshweld::io
