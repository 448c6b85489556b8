// The searches of a partitioned weld. Each gives every row the number of its *leader*: the row that it merges into,
// which may be itself. They run today's engines on one block at a time, and give what those give on the whole.
#pragma once

#include "blocks/vertex_table.hpp"

namespace meshweld::blocks {

/// Collective. Rows merge if their positions are equal and their attributes match as the layout says.
PerBlock<u64> find_firsts(const Blocks& blocks, const VertexTable& table, const Execution& execution);

struct Anchors {
  PerBlock<u64> of_row;
  double largest_move = 0;
};

/// Collective. Rule 3, on positions alone.
Anchors find_anchors(const Blocks& blocks, const VertexTable& table, double tolerance, const Execution& execution);

/// The leaders in input order, which is rule 6.
struct Numbering {
  PerBlock<u64> remap;    ///< For each row, its leader's new number.
  PerBlock<u32> sources;  ///< A block's own numbers of its leaders.
  Starts starts;          ///< Of the new numbers.
};

/// Collective.
Numbering number_leaders(const Blocks& blocks, const Starts& starts, PerBlock<u64> leaders);

/// An engine's weld, without the anchors that would cost a second search where there are attributes.
struct LocalWeld {
  LocalWeld(const Vertices& vertices, const WeldOptions& options)
      : remap(vertices.positions.count), sources(vertices.positions.count) {
    if (!remap.empty()) sources.resize(weld_into(vertices, WeldBuffers{remap.data(), sources.data()}, options));
  }

  [[nodiscard]] u32 leader_of(u64 row) const { return sources[remap[row]]; }

  Array<u32> remap;
  Array<u32> sources;
};

}  // namespace meshweld::blocks
