// Rule 3, one point after another. Only anchors enter the grid. No two are within the tolerance, so a cell holds a
// bounded number of them.
//
// In a slab, a point near a wall may have its anchor on the other side. It is left for later, and if it may turn out to
// be an anchor it enters the grid as undecided, so that the points which would join it are left for later too.
#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <span>
#include <utility>

#include "platform/memory.hpp"
#include "platform/progress.hpp"
#include "rules/distance.hpp"
#include "weld/pipeline/grid.hpp"
#include "weld/pipeline/steps.hpp"

namespace meshweld::cpu {

/// Some points, in input order, and the stretch of one axis in which no other point can reach them.
struct Slab {
  const u32* items;  ///< Null for 0, 1, 2 and so on.
  u32 count;
  u32 axis = 0;
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();
  Marks for_later{};  ///< Gets the points that are left for later, and the anchors that those may join.
};

template <class T>
class Sweeper {
 public:
  Sweeper(const Space<T>& space, u32 most_points) : space_(space), anchors_(u64{most_points} + 1) {}

  /// Gives each point that it can its anchor. Returns false, having stopped, if too many wait for a point at a wall.
  bool sweep(const Slab& slab, u32* anchors) {
    start(slab);
    std::array<Point, batch> points{};
    for (u64 begin = 0; begin < slab.count; begin += batch) {
      // Slabs are counted by whoever hands them out.
      if (begin % (64 * batch) == 0) report_progress(slab.items == nullptr ? begin : 0, slab.count);
      if (undecided_work_ > most_undecided_work * slab.count) return false;
      adapt(begin);
      const std::span<Point> loaded(points.data(), std::min<u64>(batch, slab.count - begin));
      load_batch(begin, loaded, anchors);
      for (const Point& point : loaded) prefetch(&anchors_[head(point.hash)]);
      for (const Point& point : loaded) anchors[point.item] = settle(point);
    }
    return true;
  }

  // The same a point at a time.

  void start(const Slab& slab) {
    slab_ = slab;
    anchor_count_ = 0;
    width_ = widest;
    visits_ = 0;
    done_at_width_ = 0;
    undecided_work_ = 0;
    rebuild();
  }

  /// Grows the table as it fills, and narrows the cells once they prove crowded.
  void adapt(u64 done) {
    // For each point. More cost more than narrower cells would. At the narrowest, a look takes many more cells.
    const u64 usual_visits = has_lone_anchors() ? 6 : 24;
    constexpr u64 grace_visits = 4096;
    const bool crowded = width_ != narrowest && visits_ > usual_visits * (done - done_at_width_) + grace_visits;
    if (crowded) {
      width_ /= 2;
      visits_ = 0;
      done_at_width_ = done;
    }
    if (crowded || (anchor_count_ > slots_ / 4 && slots_ < most_slots)) rebuild();
  }

  u32 settle(u32 item) { return settle(locate(item)); }

  /// For an anchor that another sweeper has found.
  void add_foreign_anchor(u32 item) { add_anchor(locate(item), false, false); }

 private:
  static constexpr u32 batch = 128;
  static constexpr double widest = 16;
  static constexpr double narrow = 2;
  static constexpr double narrowest = 1;
  static constexpr u64 most_slots = u64{1} << 32;
  /// A look at an undecided point counts as one, and a new one as `work_of_deferring`.
  static constexpr u64 most_undecided_work = 8;
  static constexpr u64 work_of_deferring = 64;

  struct Point {
    Vec3<T> position;
    u32 item;
    u32 hash;  ///< Of its cell.
  };

  struct Anchor {
    Vec3<T> position;
    u32 item;
    u32 next;    ///< In the same slot, in a ring: the newest leads on to the oldest.
    bool alone;  ///< No earlier anchor is within twice the tolerance, so whoever can join this one need not look on.
    bool undecided;
  };

  /// What a look around a point finds. The point itself stands for none.
  struct Surroundings {
    u32 first_anchor;
    u32 first_undecided;
    bool alone;
  };

  /// Among crowded anchors none would be alone, and the wider look that finds out is not worth its cost.
  [[nodiscard]] bool has_lone_anchors() const { return width_ > narrow; }

  /// The newest anchor of a slot. Anchors count from 1.
  [[nodiscard]] u32& head(u32 hash) const { return heads_[slot_of(hash, slots_)]; }
  [[nodiscard]] MW_INLINE u32 own_hash(u32 item, const Vec3<T>& p) const {
    return hash_cell(grid_.cell(p), space_.label(item));
  }

  [[nodiscard]] MW_INLINE Point locate(u32 item) const {
    const Vec3<T> position = space_.points[item];
    return {position, item, own_hash(item, position)};
  }

  void add_anchor(const Point& point, bool alone, bool undecided) {
    ++anchor_count_;
    anchors_[anchor_count_] = {point.position, point.item, anchor_count_, alone, undecided};
    enter(anchor_count_, point.hash);
  }

  void enter(u32 anchor, u32 hash) {
    const u32 newest = std::exchange(head(hash), anchor);
    anchors_[anchor].next = anchor;
    std::swap(anchors_[anchor].next, anchors_[newest != 0 ? newest : anchor].next);
  }

  void load_batch(u64 begin, std::span<Point> points, const u32* anchors) const {
    const bool has_next_batch = slab_.items != nullptr && begin + points.size() + batch <= slab_.count;
    for (u32 k = 0; k < points.size(); ++k) {
      if (has_next_batch) {
        prefetch(space_.points.address(slab_.items[begin + batch + k]));
        prefetch(&anchors[slab_.items[begin + batch + k]]);
      }
      const u32 item = pipeline::row_of(slab_.items, static_cast<u32>(begin + k));
      points[k] = locate(item);
      prefetch(&head(points[k].hash));
    }
  }

  [[nodiscard]] bool joins(const Point& point, const Anchor& anchor) const {
    return space_.joins(point.item, point.position, anchor.item, anchor.position);
  }

  MW_INLINE u32 settle(const Point& point) {
    const double along_axis = load<T>(reinterpret_cast<const std::byte*>(&point.position) + slab_.axis * sizeof(T));
    const bool is_at_wall = along_axis < slab_.low || along_axis > slab_.high;
    const u32 newest = is_at_wall ? 0 : head(point.hash);
    for (u32 a = newest; a != 0;) {
      if (anchors_[a].alone && joins(point, anchors_[a])) return anchors_[a].item;
      a = has_lone_anchors() && anchors_[a].next != newest ? anchors_[a].next : 0;
    }
    return settle_by_search(point, is_at_wall);
  }

  MW_NOINLINE u32 settle_by_search(const Point& point, bool is_at_wall) {
    const Surroundings found = look_around(point);
    const bool waits = is_at_wall || found.first_undecided < found.first_anchor;
    if (waits) {
      slab_.for_later.add(point.item);
      slab_.for_later.add(found.first_anchor);
      undecided_work_ += work_of_deferring;
    }
    if (found.first_anchor == point.item) add_anchor(point, found.alone && !waits, waits);
    return found.first_anchor;
  }

  Surroundings look_around(const Point& point) {
    const Vec3<T>& p = point.position;
    Surroundings found{point.item, point.item, has_lone_anchors()};
    const double nearby = grid_.twice_reach_squared() + space_.limit;
    const u32 label = space_.label(point.item);
    static_cast<void>(grid_.around(p, p, found.alone ? 2 * grid_.reach : grid_.reach).any([&](const Cell& cell) {
      const u32 newest = head(hash_cell(cell, label));
      for (u32 a = newest; a != 0; a = a != newest ? a : 0) {
        a = anchors_[a].next;
        const Anchor& anchor = anchors_[a];
        if (anchor.item > found.first_anchor) break;
        ++visits_;
        undecided_work_ += anchor.undecided ? 1 : 0;
        if (squared_distance(p, anchor.position) > nearby && is_finite(p)) continue;
        found.alone = false;
        u32& first = anchor.undecided ? found.first_undecided : found.first_anchor;
        if (anchor.item < first && joins(point, anchor)) first = anchor.item;
      }
      return false;
    }));
    return found;
  }

  void rebuild() {
    grid_ = Grid::make(space_.limit, width_);
    slots_ = std::min(most_slots, 2 * std::max<u64>({6 * u64{anchor_count_}, slab_.count / 2, 1}));
    if (slots_ > room_for_slots_) {
      heads_ = HostBuffer<u32>(slots_, Fill::zero);
      room_for_slots_ = slots_;
    } else {
      std::fill_n(heads_.data(), slots_, 0);
    }
    for (u32 a = 1; a <= anchor_count_; ++a) enter(a, own_hash(anchors_[a].item, anchors_[a].position));
  }

  const Space<T> space_;
  Slab slab_{};
  HostBuffer<Anchor> anchors_;
  u32 anchor_count_ = 0;
  HostBuffer<u32> heads_;
  u64 slots_ = 0;
  u64 room_for_slots_ = 0;
  double width_ = widest;
  Grid grid_{};
  u64 visits_ = 0;         ///< Since the cells got their width,
  u64 done_at_width_ = 0;  ///< which was after so many points.
  u64 undecided_work_ = 0;
};

}  // namespace meshweld::cpu
