// Rule 7 and the other clean-up of a mesh in blocks. All calls are collective, and return how many they have dropped.
#pragma once

#include "jobs/in_parts/block_mesh.hpp"

namespace meshweld::io {

/// `clusters` has a number for each corner, which corners at one position share.
u64 drop_degenerate_faces(BlockMesh& mesh, blocks::PerBlock<u64> clusters);

u64 drop_duplicate_faces(BlockMesh& mesh);

/// It keeps the `remap` in step, unless that has no arrays.
u64 drop_unused_vertices(BlockMesh& mesh, blocks::PerBlock<u64>& remap);

/// Replaces the vertices by those rows of `old` that each block names.
void keep_vertices(BlockMesh& mesh, blocks::RowTable old, const blocks::PerBlock<u32>& kept);

/// What `count_flat_faces` gives for the whole mesh.
u64 count_flat_faces(const BlockMesh& mesh);

}  // namespace meshweld::io
