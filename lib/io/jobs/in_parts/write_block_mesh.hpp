#pragma once

#include "formats/output.hpp"
#include "jobs/in_parts/block_mesh.hpp"

namespace meshweld::io {

struct BlockOutput {
  const Codec& codec;
  const WriteOptions& options;
  std::string name;  ///< For messages.
  Output* output;    ///< Only the first rank has it, and hears of losses.
};

/// Collective. It fits the mesh to the format in place, and fills in the report's `written` and `bytes.after`.
void write_block_mesh(BlockMesh& mesh, const BlockOutput& to, FileReport& report);

/// Collective. Only the first rank has the `file`. Its numbers have 32 bits if the `new_count` allows.
void write_block_remap(const blocks::Blocks& blocks, blocks::PerBlock<u64> remap, u64 new_count, OutputFile* file,
                       const std::string& name);

}  // namespace meshweld::io
