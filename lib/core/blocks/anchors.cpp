// The tolerance weld, partitioned by space.
//
// A point's anchor depends only on its component: the points that steps within the tolerance connect it with. So
// whoever holds a whole component can settle it. Each round settles those that it can, and leaves the rest open.
//
// 1. Each block settles the components that touch no frontier.
// 2. Space is cut into cells, which go to blocks by hash. These settle the components that touch no wall. That is
//    repeated with wider cells, or narrower ones if blocks got too much, until what is left fits into one block.
// 3. Components that no cell holds, such as a dense row that runs through the whole mesh, are swept.
#include <algorithm>
#include <cmath>

#include "blocks/frontier.hpp"
#include "blocks/leaders.hpp"
#include "blocks/open_points.hpp"
#include "rules/distance.hpp"
#include "weld/copy_rows.hpp"

namespace meshweld::blocks {
namespace {

// In tolerances. At first about one point in thirty is near a wall. Cells of different widths have no wall in common.
constexpr double first_cell_width = 128;
constexpr double cell_growth = 4;
constexpr double narrowest_cell = 8;
constexpr double widest_cell = 1e6;
constexpr double one_cell = std::numeric_limits<double>::infinity();

/// How far apart two anchors can be whose clusters touch, if no point is further than this from its anchor.
double distance_of_touching_anchors(double tolerance, double largest_squared_move) {
  constexpr double margin_for_rounding = 1 + 1e-9;
  constexpr double least_with_an_exact_square = 1e-150;
  const double distance = (tolerance + 2 * std::sqrt(largest_squared_move)) * margin_for_rounding;
  return std::clamp(distance, least_with_an_exact_square, std::numeric_limits<double>::max());
}

/// Opens those of the `chosen` anchors that a chain of them connects with an open one, and returns them.
Array<u32> open_chains(const View& anchors, std::span<const u32> chosen, const WeldOptions& links, Array<u8>& is_open) {
  RawBytes picked(chosen.size() * anchors.row_size());
  copy_rows(anchors, chosen, picked.data(), anchors.row_size());
  const LocalWeld chains({View{picked.data(), chosen.size(), anchors.type, anchors.components}}, links);
  Array<u8> is_chain_open(chains.sources.size(), 0);
  for (u64 k = 0; k < chosen.size(); ++k) is_chain_open[chains.remap[k]] |= is_open[chosen[k]];
  Array<u32> opened;
  for (u64 k = 0; k < chosen.size(); ++k) {
    if (is_open[chosen[k]] != 0 || is_chain_open[chains.remap[k]] == 0) continue;
    is_open[chosen[k]] = 1;
    opened.push_back(chosen[k]);
  }
  return opened;
}

/// Opens every anchor that links connect with an open one. Mostly there are hardly any, so it starts as a breadth-first
/// search, and links all anchors only if that goes on for long. Cells of `cell_width` hold runs of anchors, unless it
/// is 0.
void open_linked_anchors(const View& anchors, const WeldOptions& links, double cell_width, Array<u8>& is_open) {
  constexpr int most_search_steps = 3;
  constexpr double links_in_a_cell = 8;
  constexpr u64 filter_bits_for_each_anchor = 64;
  const SearchGrid grid(links.tolerance, links_in_a_cell, cell_width);
  Array<u32> front;
  for (u32 anchor = 0; anchor < anchors.count; ++anchor) {
    if (is_open[anchor] != 0) front.push_back(anchor);
  }
  for (int step = 0; step < most_search_steps && !front.empty(); ++step) {
    CellFilter near_front(front.size(), filter_bits_for_each_anchor);
    with_points(anchors, [&](const auto points) {
      for (const u32 anchor : front) grid.for_each_cell_near(points[anchor], [&](u64 cell) { near_front.add(cell); });
      const auto point = [=](u64 anchor) { return points[anchor]; };
      for (u64 first = 0; first < anchors.count; first += run_length) {
        const u64 end = std::min(anchors.count, first + run_length);
        bool may_be_near = cell_width == 0;
        if (!may_be_near)
          for_each_cell_near_run(grid, point, first, end, [&](u64 cell) { may_be_near |= near_front.has(cell); });
        for (u64 anchor = first; may_be_near && anchor < end; ++anchor) {
          if (is_open[anchor] == 0 && near_front.has(grid.hash_of_cell(points[anchor])))
            front.push_back(static_cast<u32>(anchor));
        }
      }
    });
    front = open_chains(anchors, front, links, is_open);
  }
  if (front.empty()) return;
  Array<u32> all(anchors.count);
  std::iota(all.begin(), all.end(), 0U);
  open_chains(anchors, all, links, is_open);
}

/// How far points are from their anchors at most, squared. Clusters whose anchor is `no_index` do not count.
double largest_squared_move(const View& positions, const LocalWeld& clusters) {
  double largest = 0;
  with_points(positions, [&](const auto points) {
    for (u64 point = 0; point < positions.count; ++point) {
      const u32 anchor = clusters.leader_of(point);
      if (anchor != point && anchor != no_index)
        largest = std::max(largest, squared_distance(points[point], points[anchor]));
    }
  });
  return largest;
}

/// Takes the anchors away from the clusters that a chain of others can connect with one of the `open_points`.
void open_clusters(const View& positions, std::span<const u32> open_points, const WeldOptions& options,
                   double cell_width, LocalWeld& clusters) {
  const u64 count = clusters.sources.size();
  RawBytes anchors(count * positions.row_size());
  copy_rows(positions, std::span<const u32>(clusters.sources), anchors.data(), positions.row_size());
  Array<u8> is_open(count, 0);
  for (const u32 point : open_points) is_open[clusters.remap[point]] = 1;

  const double link = distance_of_touching_anchors(options.tolerance, largest_squared_move(positions, clusters));
  open_linked_anchors({anchors.data(), count, positions.type, positions.components},
                      {.tolerance = link, .chain = true, .execution = options.execution}, cell_width, is_open);
  parallel_for(count, [is_open = is_open.data(), anchor_of_cluster = clusters.sources.data()](u64 cluster) {
    if (is_open[cluster] != 0) anchor_of_cluster[cluster] = no_index;
  });
}

class AnchorSearch {
 public:
  AnchorSearch(const Blocks& blocks, const VertexTable& table, const WeldOptions& options)
      : blocks_(blocks),
        options_(options),
        all_{table, {}, table.starts},
        position_size_(table.layout.position_size()),
        capacity_(table.starts.largest_count() + table.starts.largest_count() / 4),
        largest_move_(blocks.count(), 0) {}

  Anchors run() {
    Frontier frontier(blocks_, all_.table, options_.tolerance);
    PerBlock<u64> anchors = frontier.is_everywhere() ? settle_all(all_, first_cell_width) : settle_all(frontier);
    const std::vector<double> moves = blocks_.team().all_gather<double>({std::ranges::max(largest_move_)});
    return {std::move(anchors), std::ranges::max(moves)};
  }

 private:
  struct Round {
    PerBlock<u64> anchors;
    u64 overflow;  ///< The points that went to a block which got too many.
  };

  PerBlock<u64> settle_all(Frontier& frontier) {
    PerBlock<u64> anchors = settle_in_blocks(frontier);
    const OpenPoints rest = points_left_open(all_, anchors);
    if (rest.table.starts.total() != 0) fill_in(anchors, settle_all(rest, first_cell_width));
    return anchors;
  }

  PerBlock<u64> settle_all(const OpenPoints& points, double cell_width) {
    // While one block works, all others wait.
    constexpr u64 blocks_share_that_is_soon_done = 32;
    const u64 block_size = all_.table.starts.largest_count();
    if (points.table.starts.total() <= block_size / blocks_share_that_is_soon_done) cell_width = one_cell;
    auto [anchors, overflow] = settle_in_cells(points, cell_width);
    const OpenPoints rest = points_left_open(points, anchors);
    const u64 left = rest.table.starts.total();
    if (left == 0) return std::move(anchors);
    if (2 * overflow > left && cell_width > narrowest_cell) {
      fill_in(anchors, settle_all(rest, cell_width / cell_growth));
    } else if (2 * left <= points.table.starts.total() && cell_width < widest_cell) {
      fill_in(anchors, settle_all(rest, cell_width * cell_growth));
    } else if (left <= block_size) {
      fill_in(anchors, settle_all(rest, one_cell));
    } else {
      fill_in(anchors, sweep_blocks(blocks_, rest, options_, largest_move_));
    }
    return std::move(anchors);
  }

  /// Welds the points, and writes the number of each one's anchor. That is `no_row` for those that a chain of clusters
  /// can connect with one of the `open_points`.
  template <class NumberOf>
  void settle(u32 block, const View& positions, std::span<const u32> open_points, double cell_width,
              const NumberOf& number_of, u64* numbers) {
    if (open_points.size() == positions.count) {
      std::fill_n(numbers, positions.count, no_row);
      return;
    }
    LocalWeld clusters({positions}, options_);
    if (!open_points.empty()) open_clusters(positions, open_points, options_, cell_width, clusters);
    parallel_for(positions.count, [=, &clusters](u64 point) {
      const u32 anchor = clusters.leader_of(point);
      numbers[point] = anchor == no_index ? no_row : number_of(anchor);
    });
    largest_move_[block] = std::max(largest_move_[block], std::sqrt(largest_squared_move(positions, clusters)));
  }

  PerBlock<u64> settle_in_blocks(Frontier& frontier) {
    const VertexTable& table = all_.table;
    blocks_.for_each(
        [&](u32 block) { frontier.add(block, table.positions_in(table.rows[block].load()), std::nullopt); });
    frontier.exchange();
    return blocks_.keep_each([&](u32 block) {
      const Loaded<std::byte> rows = table.rows[block].load();
      const View positions = table.positions_in(rows);
      Array<u64> anchors(positions.count);
      const auto number_of = [start = table.starts[block]](u32 point) { return start + point; };
      const Array<u32> on_frontier = frontier.find(block, positions, std::nullopt);
      settle(block, positions, on_frontier, frontier.cell_width(), number_of, anchors.data());
      return anchors;
    });
  }

  Round settle_in_cells(const OpenPoints& points, double cell_width) {
    const VertexTable& table = points.table;
    const bool is_one_cell = cell_width == one_cell;
    const Grid grid = is_one_cell ? Grid{} : Grid::make(options_.tolerance * options_.tolerance, cell_width);
    const u64 question_size = position_size_ + sizeof(u32);
    Query query(blocks_, question_size, sizeof(u64));

    blocks_.for_each([&](u32 block) {
      const Loaded<std::byte> rows = table.rows[block].load();
      const OpenPoints::Rows own_numbers(points, block);
      with_points(table.positions_in(rows), [&](const auto positions) {
        const auto receiver_of = [&](u32 point) {
          return is_one_cell ? 0 : block_of_hash(cell_hasher(grid.cell(positions[point]), 0).wide(), blocks_);
        };
        with_known_size(position_size_, [&](auto size) {
          query.ask(block, table.starts.count(block), receiver_of, [&](u32 point, std::byte* to) {
            std::memcpy(to, positions.address(point), size);
            store(to + size, own_numbers[point]);
          });
        });
      });
    });

    std::vector<u64> overflow(blocks_.count(), 0);
    query.answer(capacity_ * question_size, [&](u32 block, const Inbox& inbox, std::byte* answers) {
      const View positions = table.layout.positions_in(inbox.bytes, question_size);
      u64* const anchors = reinterpret_cast<u64*>(answers);
      if (!inbox.is_whole) {  // A block that gets too much settles nothing.
        overflow[block] += positions.count;
        std::fill_n(anchors, positions.count, no_row);
        return;
      }
      const std::vector<u32> near_wall = is_one_cell ? std::vector<u32>() : points_near_walls(positions, grid);
      const Array<u64> numbers = numbers_of_questions(inbox, question_size, points.all_starts);
      const auto number_of = [&](u32 point) { return numbers[point]; };
      settle(block, positions, near_wall, 0, number_of, anchors);
    });

    const auto anchors_of = [&](u32 block) {
      Array<u64> anchors(table.starts.count(block));
      query.for_each_answer(block, [&](u32 point, const std::byte* anchor) { anchors[point] = load<u64>(anchor); });
      return anchors;
    };
    return {blocks_.keep_each(anchors_of), blocks_.sum([&](u32 block) { return overflow[block]; })};
  }

  static std::vector<u32> points_near_walls(const View& positions, const Grid& grid) {
    std::vector<u32> near_wall;
    with_points(positions, [&](const auto points) {
      near_wall = parallel_select(positions.count, [=](u32 point) {
        const CellRange reached = grid.around(points[point], points[point], grid.reach);
        return reached.low != reached.high;
      });
    });
    return near_wall;
  }

  [[nodiscard]] OpenPoints points_left_open(const OpenPoints& points, const PerBlock<u64>& anchors) const {
    PerBlock<u32> rows(blocks_.count());
    PerBlock<std::byte> positions = blocks_.keep_each([&](u32 block) {
      const Loaded<u64> found = anchors[block].load();
      Array<u32> open;
      for (u32 point = 0; point < found.size(); ++point) {
        if (found[point] == no_row) open.push_back(point);
      }
      RawBytes picked(open.size() * position_size_);
      if (open.empty()) return picked;
      const Loaded<std::byte> all = points.table.rows[block].load();
      copy_rows(points.table.positions_in(all), std::span<const u32>(open), picked.data(), position_size_);
      const OpenPoints::Rows own_numbers(points, block);
      for (u32& point : open) point = own_numbers[point];
      rows[block] = blocks_.keep(std::move(open));
      return picked;
    });
    const VertexLayout layout{all_.table.layout.type, all_.table.layout.dimensions};
    return {{make_table(blocks_, std::move(positions), position_size_), layout}, std::move(rows), points.all_starts};
  }

  void fill_in(PerBlock<u64>& anchors, PerBlock<u64> of_open_points) const {
    blocks_.for_each([&](u32 block) {
      const Loaded<u64> more = of_open_points[block].take();
      if (more.empty()) return;
      Array<u64> all = anchors[block].release();
      const u64* next = more.data();
      for (u64& anchor : all) {
        if (anchor == no_row) anchor = *next++;
      }
      anchors[block] = blocks_.keep(std::move(all));
    });
  }

  const Blocks& blocks_;
  WeldOptions options_;
  OpenPoints all_;
  u64 position_size_;
  u64 capacity_;  ///< The most points that a block takes in.
  std::vector<double> largest_move_;
};

}  // namespace

Anchors find_anchors(const Blocks& blocks, const VertexTable& table, double tolerance, const Execution& execution) {
  return AnchorSearch(blocks, table, {.tolerance = tolerance, .execution = execution}).run();
}

}  // namespace meshweld::blocks
