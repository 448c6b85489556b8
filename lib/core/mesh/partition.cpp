// Binary space partitioning (Fuchs, Kedem and Naylor, 1980), with no tree kept. A cell is cut in two, either across the
// middle of its box or by a plane through an edge, whichever leaves the fewest pairs. A triangle that may reach both
// halves goes to both. Only the pairs with a triangle that is not yet known to cross count, so a cell ends when it has
// few of those. No result depends on the cuts.
#include "mesh/partition.hpp"

#include <algorithm>
#include <optional>

#include "base/hash.hpp"
#include "base/predicates.hpp"
#include "mesh/face_geometry.hpp"
#include "platform/parallel.hpp"

namespace meshweld {
namespace {

/// Whether a triangle goes to each of the two halves.
using Halves = std::array<bool, 2>;

/// By the separating axis theorem (Akenine-Moeller, 2001). Within rounding, it says yes.
bool may_meet(const Triangle& triangle, const AlignedBox& box) {
  constexpr double floats_of_rounding = 1e-5;  // Of a float's step, and so still thousands of a double's.
  AlignedBox both = box_of(triangle);
  if (!both.meets(box)) return false;
  if (box.holds(both)) return true;
  both.add(box);
  const AlignedBox wider = box.grown(floats_of_rounding * float_step_in(both));
  const Point3 centre = wider.low / 2 + wider.high / 2;
  const Point3 half = wider.high - centre;
  const Triangle corners{triangle[0] - centre, triangle[1] - centre, triangle[2] - centre};
  const auto separates = [&](const Point3& axis) {
    const double radius = dot(half, Point3{std::abs(axis.x), std::abs(axis.y), std::abs(axis.z)});
    const std::array heights{dot(corners[0], axis), dot(corners[1], axis), dot(corners[2], axis)};
    return std::ranges::min(heights) > radius || std::ranges::max(heights) < -radius;
  };
  for (std::size_t k = 0; k < 3; ++k) {
    const Point3 side = corners[(k + 1) % 3] - corners[k];
    if (separates({0, -side.z, side.y}) || separates({side.z, 0, -side.x}) || separates({-side.y, side.x, 0}))
      return false;
  }
  return !separates(winding_normal(corners[0], corners[1], corners[2]));
}

struct BoxCut {
  std::array<AlignedBox, 2> boxes;

  explicit BoxCut(const AlignedBox& box) : boxes{box, box} {
    constexpr std::array axes{&Point3::x, &Point3::y, &Point3::z};
    const auto axis = axes[largest_axis(box.high - box.low)];
    boxes[0].high.*axis = box.low.*axis / 2 + box.high.*axis / 2;
    boxes[1].low.*axis = boxes[0].high.*axis;
  }

  Halves operator()(const Triangle& triangle) const {
    return {may_meet(triangle, boxes[0]), may_meet(triangle, boxes[1])};
  }
};

/// A plane through an edge and a third point. Triangles on its two sides that touch it only at the ends of that edge
/// meet only in corners or an edge of both, which is no crossing. That parts a fan, whose triangles all touch.
struct EdgeCut {
  Point3 from;
  Point3 to;
  Point3 third;

  Halves operator()(const Triangle& triangle) const {
    Halves halves{};
    for (const Point3& corner : triangle) {
      if (corner == from || corner == to) continue;
      const int side = plain_orient3d(from, to, third, corner).value_or(0);
      halves = {halves[0] || side <= 0, halves[1] || side >= 0};
    }
    return halves;
  }
};

/// Wherever two triangles cross, some cell has both and holds a point of the crossing.
struct Cell {
  AlignedBox box;
  std::vector<u32> triangles;
  std::size_t open_count = 0;  ///< So many at the front were not known to cross when it was last looked at.
  u32 vain_cuts = 0;  ///< Those on the way here that left as many pairs. Among long triangles, only later ones pay.

  [[nodiscard]] double pairs() const { return static_cast<double>(open_count) * static_cast<double>(triangles.size()); }
};

class Partition {
 public:
  Partition(std::span<const Triangle> triangles, std::span<u8> is_crossing)
      : triangles_(triangles), is_crossing_(is_crossing) {}

  void run() const {
    constexpr u64 cells_for_a_thread = 16;
    const AlignedBox everywhere = AlignedBox{Point3{}, Point3{}}.grown(AlignedBox::far);
    std::vector<Cell> cells{{everywhere, parallel_select(triangles_.size(), [](u32 /*k*/) { return true; })}};
    while (!cells.empty() && cells.size() < cells_for_a_thread * thread_count()) {
      cells = collect_blocks<Cell>(
          cells.size(), [&](u64 k, std::vector<Cell>& finer) { cut_or_finish(std::move(cells[k]), finer); }, 1);
    }
    parallel_tasks(cells.size(), [&](u64 k) {
      std::vector<Cell> stack;
      stack.push_back(std::move(cells[k]));
      while (!stack.empty()) {
        Cell cell = std::move(stack.back());
        stack.pop_back();
        cut_or_finish(std::move(cell), stack);
      }
    });
  }

 private:
  [[nodiscard]] bool is_open(u32 k) const { return !is_raised(is_crossing_[k]); }

  /// Puts the open triangles first, and shrinks the box to them.
  void focus(Cell& cell) const {
    AlignedBox open;
    cell.open_count = 0;
    for (u32& number : cell.triangles) {
      if (!is_open(number)) continue;
      open.add(box_of(triangles_[number]));
      std::swap(number, cell.triangles[cell.open_count++]);
    }
    cell.box = cell.box.within(open);
  }

  void cut_or_finish(Cell cell, std::vector<Cell>& finer) const {
    constexpr std::size_t few_open = 4;
    constexpr double few_pairs = 1000;
    constexpr double most_pairs_left = 0.95;
    constexpr double most_pairs_left_in_vain = 1.3;
    constexpr u32 most_vain_cuts = 6;
    constexpr u32 most_attempts = 8;
    constexpr std::size_t open_for_an_attempt = 64;
    poll_progress();
    focus(cell);
    if (cell.open_count == 0) return;
    const bool is_large = cell.open_count > few_open && cell.pairs() > few_pairs;
    for (u32 attempt = 0; is_large && attempt < most_attempts && attempt * open_for_an_attempt < cell.open_count;
         ++attempt) {
      std::array<Cell, 2> halves = best_halves(cell, attempt);
      const double pairs_left = (halves[0].pairs() + halves[1].pairs()) / cell.pairs();
      const u32 vain_cuts = cell.vain_cuts + (pairs_left > most_pairs_left ? 1 : 0);
      if (vain_cuts > most_vain_cuts || pairs_left > most_pairs_left_in_vain) continue;
      for (Cell& half : halves) half.vain_cuts = vain_cuts;
      std::ranges::move(halves, std::back_inserter(finer));
      return;
    }
    compare_all(cell);
  }

  template <class Cut>
  [[nodiscard]] std::array<Cell, 2> halves_by(const Cut& cut, const Cell& cell,
                                              const std::array<AlignedBox, 2>& boxes) const {
    std::array<Cell, 2> halves{Cell{boxes[0], {}}, Cell{boxes[1], {}}};
    for (std::size_t k = 0; k < cell.triangles.size(); ++k) {
      const Halves goes_to = cut(triangles_[cell.triangles[k]]);
      for (std::size_t half = 0; half < 2; ++half) {
        if (!goes_to[half]) continue;
        halves[half].triangles.push_back(cell.triangles[k]);
        halves[half].open_count += k < cell.open_count ? 1 : 0;
      }
    }
    return halves;
  }

  /// The share of the pairs that a cut leaves, by a sample.
  template <class Cut>
  [[nodiscard]] double pairs_left_by(const Cut& cut, const Cell& cell, u32 seed) const {
    const auto shares_among_first = [&](std::size_t count) {
      constexpr std::size_t sample_size = 24;
      const std::size_t size = std::min(count, sample_size);
      std::array<double, 2> shares{};
      for (std::size_t k = 0; k < size; ++k) {
        const Halves goes_to = cut(triangles_[cell.triangles[(k * count / size + seed) % count]]);
        for (std::size_t half = 0; half < 2; ++half) shares[half] += goes_to[half] ? 1 / static_cast<double>(size) : 0;
      }
      return shares;
    };
    const std::array<double, 2> of_open = shares_among_first(cell.open_count);
    const std::array<double, 2> of_all =
        cell.open_count == cell.triangles.size() ? of_open : shares_among_first(cell.triangles.size());
    return of_open[0] * of_all[0] + of_open[1] * of_all[1];
  }

  /// It tries the planes that hold a triangle, and those that stand upright on its sides.
  [[nodiscard]] std::array<Cell, 2> best_halves(const Cell& cell, u32 attempt) const {
    constexpr u32 triangles_tried = 3;
    constexpr double good_enough = 0.65;  // One half is the best there is.
    const u32 seed = Hasher().add(attempt).finish();
    const BoxCut box_cut(cell.box);
    constexpr double lead_of_box_cut = 0.8;  // It also narrows the cells, and the best of many samples flatters.
    double least = lead_of_box_cut * std::min(1.0, pairs_left_by(box_cut, cell, seed));
    std::optional<EdgeCut> edge_cut;
    for (u32 tried = 0; tried < triangles_tried && least > good_enough; ++tried) {
      const Triangle& corners = triangles_[cell.triangles[Hasher().add(seed).add(tried).finish() % cell.open_count]];
      const Point3 normal = unit_or_zero(winding_normal(corners[0], corners[1], corners[2]));
      for (std::size_t k = 0; k < 3; ++k) {
        const Point3& from = corners[k];
        const Point3& to = corners[(k + 1) % 3];
        for (const Point3& third : {corners[(k + 2) % 3], from + normal * length(to - from)}) {
          const double left = pairs_left_by(EdgeCut{from, to, third}, cell, seed);
          if (left >= least) continue;
          least = left;
          edge_cut = {from, to, third};
        }
      }
    }
    return edge_cut ? halves_by(*edge_cut, cell, {cell.box, cell.box}) : halves_by(box_cut, cell, box_cut.boxes);
  }

  void compare_all(const Cell& cell) const {
    std::vector<AlignedBox> boxes;
    boxes.reserve(cell.triangles.size());
    for (const u32 number : cell.triangles) boxes.push_back(box_of(triangles_[number]));
    for (std::size_t k = 0; k < cell.open_count; ++k) {
      poll_progress();
      const u32 own = cell.triangles[k];
      const AlignedBox box = boxes[k].within(cell.box);
      for (std::size_t j = 0; j < boxes.size() && is_open(own); ++j) {
        const u32 other = cell.triangles[j];
        const bool has_been_compared = j < k && is_open(other);
        if (has_been_compared || j == k || !box.meets(boxes[j]) || !triangles_cross(triangles_[own], triangles_[other]))
          continue;
        raise_flag(is_crossing_[own]);
        raise_flag(is_crossing_[other]);
      }
    }
  }

  std::span<const Triangle> triangles_;
  std::span<u8> is_crossing_;
};

}  // namespace

void mark_crossings_by_partition(std::span<const Triangle> triangles, std::span<u8> is_crossing) {
  if (triangles.size() > 1) Partition(triangles, is_crossing).run();
}

}  // namespace meshweld
