// Rule 3 as it is written, a block at a time: each is welded behind the anchors of the earlier blocks that are near it.
// It needs no component to be small, but blocks wait for each other.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "blocks/cell_filter.hpp"
#include "blocks/leaders.hpp"
#include "blocks/open_points.hpp"
#include "meshweld/bounds.hpp"
#include "rules/distance.hpp"

namespace meshweld::blocks {
namespace {

struct NumberedPoint {
  Vec3<double> position;
  u64 number;
};

struct Extents {
  Bounds box;
  bool has_points_outside = false;  ///< Those that are not finite.
};

bool can_meet(const Extents& a, const Extents& b, double tolerance) {
  if (a.has_points_outside && b.has_points_outside) return true;
  if (a.box.empty() || b.box.empty()) return false;
  // Rounding keeps the order of numbers, so no two points are nearer than their boxes.
  std::array<double, 3> gap{};
  for (std::size_t axis = 0; axis < gap.size(); ++axis)
    gap[axis] = std::max({a.box.min[axis] - b.box.max[axis], b.box.min[axis] - a.box.max[axis], 0.0});
  const Vec3<double> step{gap[0], gap[1], gap[2]};
  return dot(step, step) <= tolerance * tolerance;
}

/// The weld of one block. Earlier anchors are offered in input order, and welded in batches of a size that fits.
class BlockSweep {
 public:
  BlockSweep(const OpenPoints& points, u32 block, const WeldOptions& options, double& largest_move)
      : options_(options),
        grid_(options.tolerance, tolerances_in_a_cell),
        reached_cells_(points.table.starts.count(block), filter_bits_for_each_point),
        largest_move_(largest_move),
        anchors_(points.table.starts.count(block)),
        batch_size_(divide_up(points.all_starts.largest_count(), batches_in_a_block)) {
    const Loaded<std::byte> rows = points.table.rows[block].load();
    const OpenPoints::Rows own_numbers(points, block);
    own_.reserve(anchors_.size());
    with_points(points.table.positions_in(rows), [&](const auto positions) {
      for (u64 point = 0; point < anchors_.size(); ++point) {
        own_.push_back({vec3_cast<double>(positions[point]), points.all_starts[block] + own_numbers[point]});
        grid_.for_each_cell_near(own_.back().position, [&](u64 cell) { reached_cells_.add(cell); });
      }
    });
    place_of_own_.resize(own_.size());
    std::iota(place_of_own_.begin(), place_of_own_.end(), 0U);
  }

  void offer(std::span<const NumberedPoint> earlier_anchors) {
    for (const NumberedPoint& anchor : earlier_anchors) {
      if (own_.empty()) return;
      if (reached_cells_.has(grid_.hash_of_cell(anchor.position))) batch_.push_back(anchor);
      if (batch_.size() >= batch_size_) weld_batch(Batch::not_the_last);
    }
  }

  /// Returns the block's own anchors.
  Array<NumberedPoint> finish() {
    weld_batch(Batch::the_last);
    return std::move(own_);
  }

  Array<u64> take_anchors() { return std::move(anchors_); }

 private:
  enum class Batch { not_the_last, the_last };
  static constexpr u64 filter_bits_for_each_point = 64;
  static constexpr double tolerances_in_a_cell = 2.5;
  static constexpr u64 batches_in_a_block = 2;

  /// Anchors are never within the tolerance of each other, so those of the batch stay anchors, and take what they can.
  /// What is left of the block's points stays for the next batch, or after the last, is its anchors.
  void weld_batch(Batch kind) {
    const u64 offered = batch_.size();
    batch_.reserve(offered + own_.size());
    batch_.insert(batch_.end(), own_.begin(), own_.end());
    const LocalWeld weld({View{batch_.data(), batch_.size(), Scalar::float64, 3, sizeof(NumberedPoint)}}, options_);

    u64 left = 0;
    double largest = 0;
    for (u64 point = 0; point < own_.size(); ++point) {
      const u32 leader = weld.leader_of(offered + point);
      const bool is_settled = leader < offered || kind == Batch::the_last;
      if (is_settled) {
        anchors_[place_of_own_[point]] = batch_[leader].number;
        largest = std::max(largest, squared_distance(own_[point].position, batch_[leader].position));
      }
      if (is_settled && leader != offered + point) continue;
      own_[left] = own_[point];
      place_of_own_[left] = place_of_own_[point];
      ++left;
    }
    own_.resize(left);
    batch_.clear();
    largest_move_ = std::max(largest_move_, std::sqrt(largest));
  }

  const WeldOptions& options_;
  SearchGrid grid_;
  CellFilter reached_cells_;
  double& largest_move_;
  Array<u64> anchors_;
  u64 batch_size_;
  Array<NumberedPoint> own_;
  Array<u32> place_of_own_;
  Array<NumberedPoint> batch_;
};

}  // namespace

PerBlock<u64> sweep_blocks(const Blocks& blocks, const OpenPoints& points, const WeldOptions& options,
                           std::vector<double>& largest_move) {
  const std::vector<Extents> extents = blocks.map([&](u32 block) {
    const Bounds box = bounds(points.table.positions_in(points.table.rows[block].load()), on_this_cpu());
    return Extents{box, box.count != points.table.starts.count(block)};
  });
  const auto meet = [&](u32 a, u32 b) { return can_meet(extents[a], extents[b], options.tolerance); };

  Team& team = blocks.team();
  PerBlock<u64> anchor_of_point(blocks.count());
  PerBlock<NumberedPoint> anchors(blocks.count());
  const Stage stage(0.5);
  for (u32 block = 0; block < blocks.count(); ++block) {
    report_progress(block, blocks.count());
    const Stage unheard(0);
    if (points.table.starts.count(block) == 0) continue;
    Array<NumberedPoint> own_anchors;
    if (blocks.owns(block)) {
      BlockSweep sweep(points, block, options, largest_move[block]);
      for (u32 earlier = 0; earlier < block; ++earlier) {
        if (meet(earlier, block)) sweep.offer(anchors[earlier].load());
      }
      own_anchors = sweep.finish();
      anchor_of_point[block] = blocks.keep(sweep.take_anchors());
    }

    // They go to the ranks with a later block that they can meet.
    std::vector<ByteSpan> messages(team.size());
    for (u32 rank = team.rank() + 1; rank < team.size(); ++rank) {
      for (u32 later = blocks.first_of_rank(rank); later < blocks.first_of_rank(rank + 1); ++later) {
        if (meet(block, later)) messages[rank] = std::as_bytes(std::span(own_anchors));
      }
    }
    for (RawBytes& arrived : team.all_to_all(messages)) {
      if (!arrived.empty()) anchors[block] = blocks.keep(std::move(arrived)).as<NumberedPoint>();
    }
    if (blocks.owns(block)) anchors[block] = blocks.keep(std::move(own_anchors));
  }
  return anchor_of_point;
}

}  // namespace meshweld::blocks
