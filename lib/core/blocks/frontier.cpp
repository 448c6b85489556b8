#include "blocks/frontier.hpp"

#include <algorithm>
#include <cmath>

#include "base/table.hpp"
#include "meshweld/bounds.hpp"
#include "rules/distance.hpp"

namespace meshweld::blocks {
namespace {

/// What a sample says of a block. No result depends on it.
struct BlockShape {
  Bounds box;
  double spacing = 0;  ///< Between neighbouring points.
};

double median_of(std::vector<double> values) {
  if (values.empty()) return 0;
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

BlockShape sample_shape(const VertexTable& table, u32 block) {
  constexpr u64 most_runs = 32;
  constexpr u64 longest_run = 6;
  const u64 count = table.starts.count(block);
  const u64 run = std::min(count, longest_run);
  if (run == 0) return {};
  const u64 runs = std::min(most_runs, count / run);
  const u64 run_size = run * table.row_size;
  RawBytes sample(runs * run_size);
  for (u64 k = 0; k < runs; ++k) {
    const u64 first = Hasher().add(k).wide() % (count - run + 1);
    table.rows[block].read(first * table.row_size, std::span(sample).subspan(k * run_size, run_size));
  }

  const View positions = table.positions_in(sample);
  BlockShape shape{bounds(positions, on_this_cpu())};
  std::vector<double> steps;
  with_points(positions, [&](const auto points) {
    for (u64 row = 1; row < positions.count; ++row) {
      const double step = std::sqrt(squared_distance(points[row - 1], points[row]));
      if (row % run != 0 && step > 0 && is_finite(step)) steps.push_back(step);
    }
  });
  // Points that follow each other are mostly neighbours. If not, they are taken to cover a surface in their box.
  const Bounds& box = shape.box;
  const double diagonal = std::hypot(box.max[0] - box.min[0], box.max[1] - box.min[1], box.max[2] - box.min[2]);
  shape.spacing = std::min(median_of(std::move(steps)), diagonal / std::sqrt(static_cast<double>(count)));
  return shape;
}

/// Whether most blocks fill most of the box of all, on every axis.
bool are_scattered(const std::vector<BlockShape>& shapes) {
  constexpr double most_of_an_axis = 0.75;
  if (shapes.size() < 2) return false;
  Bounds all = shapes.front().box;
  for (const BlockShape& shape : shapes) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      all.min[axis] = std::min(all.min[axis], shape.box.min[axis]);
      all.max[axis] = std::max(all.max[axis], shape.box.max[axis]);
    }
  }
  const auto fills_all = [&](const BlockShape& shape) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (shape.box.max[axis] - shape.box.min[axis] < most_of_an_axis * (all.max[axis] - all.min[axis])) return false;
    }
    return true;
  };
  return 2 * static_cast<u64>(std::ranges::count_if(shapes, fills_all)) > shapes.size();
}

/// Lists cells. A cache of recent ones takes out most repeats, and the rest do no harm.
class CellList {
 public:
  explicit CellList(u64 points)
      : shift_(std::countl_zero(std::clamp<u64>(points, 1, largest_cache - 1))), recent_((~u64{0} >> shift_) + 1) {}

  /// Returns the cell's place in the list.
  u32 add(u64 cell) {
    Entry& entry = recent_[cell >> shift_];
    if (entry.cell != cell || entry.place == no_index) {
      entry = {cell, static_cast<u32>(cells.size())};
      cells.push_back(cell);
    }
    return entry.place;
  }

  Array<u64> cells;

 private:
  struct Entry {
    u64 cell = 0;
    u32 place = no_index;
  };
  static constexpr u64 largest_cache = u64{1} << 13;

  int shift_;
  std::vector<Entry> recent_;
};

u64 count_of_rows(const View& positions, ChosenRows rows) { return rows ? rows->size() : positions.count; }

}  // namespace

Frontier::Frontier(const Blocks& blocks, const VertexTable& table, double tolerance)
    : blocks_(blocks), query_(blocks, sizeof(u64), sizeof(u8)), cells_(blocks.count()), cells_of_runs_(blocks.count()) {
  std::vector<BlockShape> shapes = blocks.map([&](u32 block) { return sample_shape(table, block); });
  std::erase_if(shapes, [](const BlockShape& shape) { return shape.box.empty(); });
  if (are_scattered(shapes)) return;

  // Narrower cells make more to register, and wider ones a wider frontier.
  constexpr double cells_across_a_block = 160;
  constexpr double fewest_spacings_in_a_cell = 3;
  const double points_across_a_block = std::sqrt(static_cast<double>(table.starts.largest_count()));
  const double spacings_in_a_cell = std::max(fewest_spacings_in_a_cell, points_across_a_block / cells_across_a_block);
  constexpr double tolerances_in_a_cell = 8;
  std::vector<double> spacings;
  spacings.reserve(shapes.size());
  for (const BlockShape& shape : shapes) spacings.push_back(shape.spacing);
  cell_width_ = spacings_in_a_cell * median_of(std::move(spacings));
  grid_.emplace(tolerance, tolerances_in_a_cell, cell_width_);
}

void Frontier::add(u32 block, const View& positions, ChosenRows rows) {
  if (blocks_.count() == 1) return;
  const u64 count = count_of_rows(positions, rows);

  CellList list(count);
  Array<u32> places;
  const auto add_cell = [&](u64 cell) {
    const u32 place = list.add(cell);
    if (places.empty() || places.back() != place) places.push_back(place);
  };
  with_points(positions, [&, grid = *grid_](const auto points) {
    const auto add_runs = [&](const auto& point) {
      for (u64 first = 0; first < count; first += run_length) {
        for_each_cell_near_run(grid, point, first, std::min(count, first + run_length), add_cell);
        places.push_back(no_index);
      }
    };
    if (count == positions.count) return add_runs([=](u64 k) { return points[k]; });
    add_runs([=, chosen = rows->data()](u64 k) { return points[chosen[k]]; });
  });

  const auto registry_of = [&](u32 k) { return block_of_hash(list.cells[k], blocks_); };
  query_.ask(block, list.cells.size(), registry_of, [&](u32 k, std::byte* to) { store(to, list.cells[k]); });
  cells_[block] = blocks_.keep(std::move(list.cells));
  cells_of_runs_[block] = blocks_.keep(std::move(places));
}

void Frontier::exchange() {
  query_.answer(unlimited, [](u32 /*block*/, const Inbox& inbox, std::byte* is_shared) {
    const auto count = static_cast<u32>(inbox.bytes.size() / sizeof(u64));
    const auto cell = [&](u32 question) { return load<u64>(&inbox.bytes[question * sizeof(u64)]); };
    Array<u32> slots(2 * u64{count}, 0);
    const IndexTable table{slots.data(), slots.size(), IndexTable::mask_for(count)};
    Array<u32> first_question(count);  // About the same cell.
    for (u32 sender = 0; sender + 1 < inbox.offsets.size(); ++sender) {
      const auto first_of_sender = static_cast<u32>(inbox.offsets[sender] / sizeof(u64));
      for (u32 question = first_of_sender; question < inbox.offsets[sender + 1] / sizeof(u64); ++question) {
        const auto is_same_cell = [&](u32 other) { return cell(other) == cell(question); };
        u64 slot = 0;
        const u32 first = table.claim(static_cast<u32>(cell(question) >> 32), question, is_same_cell, slot).first;
        first_question[question] = first;
        is_shared[first] = static_cast<std::byte>(first < first_of_sender);
      }
    }
    for (u32 question = 0; question < count; ++question) is_shared[question] = is_shared[first_question[question]];
  });
}

Array<u32> Frontier::find(u32 block, const View& positions, ChosenRows rows) {
  const Loaded<u64> cells = cells_[block].take();
  const Loaded<u32> cells_of_runs = cells_of_runs_[block].take();
  Array<u8> is_shared(cells.size());
  query_.for_each_answer(block, [&](u32 k, const std::byte* answer) { is_shared[k] = load<u8>(answer); });
  const u64 count = count_of_rows(positions, rows);
  Array<u32> on_frontier;
  const auto shared_count = static_cast<u64>(std::ranges::count(is_shared, 1));
  if (shared_count == 0) return on_frontier;

  constexpr u64 bits_for_each_cell = 64;
  CellFilter filter(std::min(shared_count, count), bits_for_each_cell);
  for (u64 k = 0; k < cells.size(); ++k) {
    if (is_shared[k] != 0) filter.add(cells[k]);
  }
  with_points(positions, [&, grid = *grid_](const auto points) {
    const u32* place = cells_of_runs.data();
    for (u64 first = 0; first < count; first += run_length) {
      u8 reaches_shared_cell = 0;
      for (; *place != no_index; ++place) reaches_shared_cell |= is_shared[*place];
      ++place;
      const u64 end = reaches_shared_cell != 0 ? std::min(count, first + run_length) : first;
      for (u64 k = first; k < end; ++k) {
        if (filter.has(grid.hash_of_cell(points[rows ? (*rows)[k] : k]))) on_frontier.push_back(static_cast<u32>(k));
      }
    }
  });
  return on_frontier;
}

}  // namespace meshweld::blocks
