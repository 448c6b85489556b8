// Only anchors enter the grid. No two are within the tolerance, so a cell holds a bounded number of them.
#include "weld/cpu/sweep.hpp"

#include <algorithm>
#include <array>
#include <type_traits>

#include "platform/memory.hpp"
#include "platform/progress.hpp"
#include "weld/pipeline/grid.hpp"

namespace meshweld::cpu {
namespace {

template <class T>
class Sweep {
 public:
  Sweep(const Space<T>& space, u32 count) : space_(space), count_(count), anchors_(u64{count} + 1) { rebuild(); }

  void run(u32* out) {
    std::array<u32, batch> hashes{};
    for (u64 begin = 0; begin < count_; begin += batch) {
      const auto size = static_cast<u32>(std::min<u64>(batch, count_ - begin));
      if (begin % (64 * batch) == 0) report_progress(begin, count_);
      adapt(begin);
      for (u32 k = 0; k < size; ++k) {
        hashes[k] = own_hash(static_cast<u32>(begin + k), space_.points[begin + k]);
        prefetch(&head(hashes[k]));
      }
      for (u32 k = 0; k < size; ++k) prefetch(&anchors_[head(hashes[k])]);
      for (u32 k = 0; k < size; ++k) out[begin + k] = settle(static_cast<u32>(begin + k), hashes[k]);
    }
  }

 private:
  static constexpr u32 batch = 128;
  static constexpr double narrowest = 2;

  struct Anchor {
    Vec3<T> point;
    u32 item;
    u32 next;    ///< In the same slot. Anchors count from 1, and 0 ends a list.
    bool alone;  ///< No earlier anchor is within twice the tolerance, so whoever can join this one need not look on.
  };

  [[nodiscard]] u32& head(u32 hash) const { return heads_[slot_of(hash, slots_)]; }
  [[nodiscard]] u32 own_hash(u32 item, const Vec3<T>& p) const { return hash_cell(grid_.cell(p), space_.label(item)); }

  u32 settle(u32 item, u32 hash) {
    const Vec3<T> p = space_.points[item];
    for (u32 a = head(hash); a != 0; a = anchors_[a].next) {
      const Anchor& anchor = anchors_[a];
      if (anchor.alone && space_.joins(item, p, anchor.item, anchor.point)) return anchor.item;
      if (width_ == narrowest) break;
    }

    // Among crowded anchors none would be alone, and the wider look is not worth its cost.
    bool alone = width_ != narrowest;
    const double nearby = grid_.twice_reach_squared() + space_.limit;
    const u32 label = space_.label(item);
    u32 earliest = item;
    static_cast<void>(grid_.around(p, p, alone ? 2 * grid_.reach : grid_.reach).any([&](const Cell& cell) {
      for (u32 a = head(hash_cell(cell, label)); a != 0; a = anchors_[a].next) {
        ++visits_;
        const Anchor& anchor = anchors_[a];
        if (squared_distance(p, anchor.point) > nearby && is_finite(p)) continue;
        alone = false;
        if (anchor.item < earliest && space_.joins(item, p, anchor.item, anchor.point)) earliest = anchor.item;
      }
      return false;
    }));
    if (earliest == item) {
      ++anchor_count_;
      anchors_[anchor_count_] = {p, item, head(hash), alone};
      head(hash) = anchor_count_;
    }
    return earliest;
  }

  /// Grows the table as it fills, and narrows the cells once they prove crowded.
  void adapt(u64 done) {
    constexpr u64 usual_visits = 6;  // For each point. More cost more than narrower cells would.
    constexpr u64 grace_visits = 4096;
    const bool crowded = width_ != narrowest && visits_ > usual_visits * done + grace_visits;
    if (crowded) {
      width_ /= 2;
      visits_ = 0;
    }
    if (crowded || (anchor_count_ > slots_ / 4 && slots_ < most_slots)) rebuild();
  }

  void rebuild() {
    grid_ = Grid::make(space_.limit, width_);
    slots_ = std::min(most_slots, 2 * std::max<u64>({6 * u64{anchor_count_}, count_ / 2, 1}));
    heads_ = HostBuffer<u32>(slots_, Fill::zero);
    for (u32 a = 1; a <= anchor_count_; ++a) {
      u32& first = head(own_hash(anchors_[a].item, anchors_[a].point));
      anchors_[a].next = first;
      first = a;
    }
  }

  static constexpr u64 most_slots = u64{1} << 32;
  const Space<T> space_;
  const u32 count_;
  HostBuffer<Anchor> anchors_;
  u32 anchor_count_ = 0;
  HostBuffer<u32> heads_;
  u64 slots_ = 0;
  double width_ = 16;
  Grid grid_{};
  u64 visits_ = 0;
};

}  // namespace

template <class T>
void sweep(const Space<T>& space, u32 count, u32* anchors) {
  const Stage stage(1);
  if constexpr (std::is_same_v<T, double>) {
    if (space.span_count != 0) return sweep_features(space, count, false, anchors);
  }
  Sweep<T>(space, count).run(anchors);
}

template void sweep(const Space<float>&, u32, u32*);
template void sweep(const Space<double>&, u32, u32*);

}  // namespace meshweld::cpu
