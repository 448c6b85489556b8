#include "blocks/weld.hpp"

#include "base/message.hpp"
#include "blocks/query.hpp"

namespace meshweld::blocks {
namespace {

/// Rule 5: every vertex takes the position of its anchor.
PerBlock<std::byte> move_to_anchors(const Blocks& blocks, const VertexTable& vertices,
                                    const PerBlock<std::byte>& anchor_rows) {
  return blocks.keep_each([&](u32 block) {
    RawBytes rows = vertices.rows[block].copy();
    const Loaded<std::byte> anchors = anchor_rows[block].load();
    const u64 position_size = vertices.layout.position_size();
    for (u64 at = 0; at < rows.size(); at += vertices.row_size) std::memcpy(&rows[at], &anchors[at], position_size);
    return rows;
  });
}

/// Measures the survivors that are no anchors, each beside its anchor.
WeldEffects effects_in_block(const VertexTable& moved, const Kept<std::byte>& anchor_rows, const BlockWeld& weld,
                             u32 block) {
  Array<u32> apart;
  const Loaded<u64> clusters = weld.clusters[block].load();
  for (const u32 row : weld.numbering.sources[block].load()) {
    if (clusters[row] != moved.starts[block] + row) apart.push_back(row);
  }
  if (apart.empty()) return {};
  RawBytes rows = pick_rows(moved.rows[block].load(), moved.row_size, apart);
  const RawBytes anchors = pick_rows(anchor_rows.load(), moved.row_size, apart);
  rows.insert(rows.end(), anchors.begin(), anchors.end());
  Array<u32> numbers(2 * apart.size());
  std::iota(numbers.begin(), numbers.end(), 0U);
  const WeldView pairs{numbers, std::span(numbers).first(apart.size()), std::span(numbers).last(apart.size())};
  return weld_effects(moved.layout.vertices_in(rows, moved.row_size), pairs, {});
}

void measure_kept_apart(const Blocks& blocks, const VertexTable& moved, const PerBlock<std::byte>& anchor_rows,
                        BlockWeld& weld) {
  std::vector<std::vector<std::size_t>> causes_in_block(blocks.count());
  weld.effects.kept_apart = blocks.sum([&](u32 block) {
    WeldEffects effects = effects_in_block(moved, anchor_rows[block], weld, block);
    causes_in_block[block] = std::move(effects.kept_apart_by);
    return effects.kept_apart;
  });
  const auto make_set = [](std::vector<std::size_t> places) {
    std::ranges::sort(places);
    places.erase(std::unique(places.begin(), places.end()), places.end());
    return places;
  };
  std::vector<std::size_t> causes;
  for (const std::vector<std::size_t>& more : causes_in_block) causes.insert(causes.end(), more.begin(), more.end());
  weld.effects.kept_apart_by = make_set(blocks.team().all_gather(make_set(std::move(causes))));
}

}  // namespace

void check_block_options(const WeldOptions& options, const char* where) {
  if (options.chain) fail(ErrorCode::unsupported, "`chain` cannot work {}", where);
  if (options.order == Order::sorted) fail(ErrorCode::unsupported, "`order` sorted cannot work {}", where);
}

BlockWeld weld_blocks(const Blocks& blocks, VertexTable vertices, const WeldOptions& options) {
  BlockWeld weld;
  if (vertices.starts.total() == 0) {
    weld.numbering = {PerBlock<u64>(blocks.count()), PerBlock<u32>(blocks.count()), vertices.starts};
    weld.moved = std::move(vertices);
    return weld;
  }
  const bool has_attributes = std::ranges::any_of(
      vertices.layout.fields, [](const VertexLayout::Field& field) { return field.attribute.match != Match::ignore; });

  // 1. Positions cluster (rule 3).
  Anchors anchors;
  if (options.tolerance != 0) {
    anchors = find_anchors(blocks, vertices, options.tolerance, options.execution);
  } else {
    const VertexTable positions{vertices, {vertices.layout.type, vertices.layout.dimensions}};
    anchors.of_row = find_firsts(blocks, positions, options.execution);
  }
  weld.effects.largest_move = anchors.largest_move;
  if (!has_attributes) {
    weld.numbering = number_leaders(blocks, vertices.starts, std::move(anchors.of_row));
    weld.moved = std::move(vertices);
    return weld;
  }

  // 2. Attributes split the clusters (rule 5).
  const PerBlock<std::byte> anchor_rows = look_up_rows(blocks, vertices, anchors.of_row);
  vertices.rows = move_to_anchors(blocks, vertices, anchor_rows);
  PerBlock<u64> firsts = find_firsts(blocks, vertices, options.execution);
  weld.numbering = number_leaders(blocks, vertices.starts, std::move(firsts));
  weld.clusters = std::move(anchors.of_row);
  measure_kept_apart(blocks, vertices, anchor_rows, weld);
  if (weld.effects.kept_apart == 0) weld.clusters.clear();
  weld.moved = std::move(vertices);
  return weld;
}

Bounds unite_bounds(std::span<const Bounds> boxes, const Starts& starts) {
  Bounds all;
  for (const Bounds& box : boxes) all.count += box.count;
  bool is_first = true;
  for (u32 block = 0; block < boxes.size(); ++block) {
    const Bounds& box = boxes[block];
    if (box.empty()) continue;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (is_first || box.min[axis] < all.min[axis]) {
        all.min[axis] = box.min[axis];
        all.min_index[axis] = starts[block] + box.min_index[axis];
      }
      if (is_first || box.max[axis] > all.max[axis]) {
        all.max[axis] = box.max[axis];
        all.max_index[axis] = starts[block] + box.max_index[axis];
      }
      all.centroid[axis] += box.centroid[axis] * (static_cast<double>(box.count) / static_cast<double>(all.count));
    }
    is_first = false;
  }
  return all;
}

Bounds bounds_of_blocks(const Blocks& blocks, const VertexTable& vertices, const Execution& execution) {
  const auto box_of = [&](u32 block) { return bounds(vertices.positions_in(vertices.rows[block].load()), execution); };
  return unite_bounds(blocks.map(box_of), vertices.starts);
}

}  // namespace meshweld::blocks
