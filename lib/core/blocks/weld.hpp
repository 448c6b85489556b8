// The weld of a mesh in blocks. It gives what `weld` gives for all blocks one after another.
#pragma once

#include "blocks/leaders.hpp"
#include "meshweld/apply.hpp"
#include "meshweld/bounds.hpp"

namespace meshweld::blocks {

struct BlockWeld {
  Numbering numbering;
  /// The old vertices. Those that survive are at their anchors' positions.
  RowTable moved;
  /// For each old vertex, the number of its anchor. Only where attributes have kept vertices apart.
  PerBlock<u64> clusters;
  WeldEffects effects;
};

/// Throws `unsupported` for the options that need the whole mesh in one place. `where` ends the message.
void check_block_options(const WeldOptions& options, const char* where);

/// Collective. The options have been checked.
BlockWeld weld_blocks(const Blocks& blocks, VertexTable vertices, const WeldOptions& options);

/// Collective. The centroid is the weighted mean of the blocks', so its last digits depend on how the rows are spread.
Bounds bounds_of_blocks(const Blocks& blocks, const VertexTable& vertices, const Execution& execution);

/// The box of all, from those of blocks whose rows start at `starts`.
Bounds unite_bounds(std::span<const Bounds> boxes, const Starts& starts);

}  // namespace meshweld::blocks
