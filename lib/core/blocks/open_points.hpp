#pragma once

#include "blocks/vertex_table.hpp"

namespace meshweld::blocks {

/// The points whose anchors are still to be found. None of them is within the tolerance of any other point.
struct OpenPoints {
  VertexTable table;
  PerBlock<u32> rows;  ///< Each block's own numbers for them, or no arrays at all while every point is open.
  Starts all_starts;   ///< Of all points, open or not.

  /// A block's own numbers for its open points.
  class Rows {
   public:
    Rows(const OpenPoints& points, u32 block)
        : rows_(points.rows.empty() ? Loaded<u32>() : points.rows[block].load()) {}
    u32 operator[](u64 point) const { return rows_.empty() ? static_cast<u32>(point) : rows_[point]; }

   private:
    Loaded<u32> rows_;
  };
};

/// Finds all their anchors, one block after another, and raises each block's `largest_move`. Collective.
PerBlock<u64> sweep_blocks(const Blocks& blocks, const OpenPoints& points, const WeldOptions& options,
                           std::vector<double>& largest_move);

}  // namespace meshweld::blocks
