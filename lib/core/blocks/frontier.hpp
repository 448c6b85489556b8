// Which points can meet a point of another block. In tiles those are few, and no other has to travel.
//
// Each block registers the cells that its points reach with a directory, which is spread over the blocks by hash. A
// point is on the frontier if another block has registered its cell too.
#pragma once

#include <optional>

#include "blocks/cell_filter.hpp"
#include "blocks/query.hpp"
#include "blocks/vertex_table.hpp"

namespace meshweld::blocks {

/// Some rows of a block, in order, or with nothing, all.
using ChosenRows = std::optional<std::span<const u32>>;

class Frontier {
 public:
  /// Collective. It looks at samples.
  Frontier(const Blocks& blocks, const VertexTable& table, double tolerance);

  /// Whether the blocks lie all through each other. Then any point may meet another block's, and the calls below are
  /// not to be made.
  [[nodiscard]] bool is_everywhere() const { return !grid_; }

  /// Some times the distance between neighbouring points.
  [[nodiscard]] double cell_width() const { return cell_width_; }

  /// The first step registers rows of each block's positions.
  void add(u32 block, const View& positions, ChosenRows rows);

  /// Collective.
  void exchange();

  /// The last step finds which of those rows are on the frontier, counted among them and in order.
  Array<u32> find(u32 block, const View& positions, ChosenRows rows);

 private:
  const Blocks& blocks_;
  double cell_width_ = 0;
  std::optional<SearchGrid> grid_;
  Query query_;
  PerBlock<u64> cells_;
  PerBlock<u32> cells_of_runs_;  ///< For each run of points, places in `cells_`, and then `no_index`.
};

}  // namespace meshweld::blocks
