#include "mesh/monotone.hpp"

#include <algorithm>
#include <numeric>
#include <optional>
#include <set>
#include <tuple>

namespace meshweld {
namespace {

/// Side `k` runs from corner `k` to the next.
struct Outline {
  std::span<const std::array<double, 3>> points;

  [[nodiscard]] u64 size() const { return points.size(); }
  [[nodiscard]] u64 next(u64 corner) const { return (corner + 1) % size(); }
  [[nodiscard]] u64 previous(u64 corner) const { return (corner + size() - 1) % size(); }

  /// The order of the sweep: downwards, and from left to right at one height.
  [[nodiscard]] bool above(u64 a, u64 b) const {
    return std::tie(points[b][1], points[a][0], a) < std::tie(points[a][1], points[b][0], b);
  }

  /// Positive if the three corners run anticlockwise.
  [[nodiscard]] double turn(u64 a, u64 b, u64 c) const {
    return (points[b][0] - points[a][0]) * (points[c][1] - points[a][1]) -
           (points[b][1] - points[a][1]) * (points[c][0] - points[a][0]);
  }
};

/// Orders from left to right the downward sides that the sweep line crosses. The later one's top decides.
struct LeftToRight {
  const Outline* outline;

  bool operator()(u64 a, u64 b) const {
    if (outline->above(a, b)) return outline->turn(a, outline->next(a), b) > 0;
    return outline->turn(b, outline->next(b), a) < 0;
  }
};

struct Diagonal {
  u64 first;
  u64 last;
};

/// The diagonals that leave only monotone pieces.
std::optional<std::vector<Diagonal>> monotone_diagonals(const Outline& outline) {
  std::vector<u64> events(outline.size());
  std::iota(events.begin(), events.end(), u64{0});
  std::ranges::sort(events, [&](u64 a, u64 b) { return outline.above(a, b); });

  std::multiset<u64, LeftToRight> crossed(LeftToRight{&outline});
  std::vector<decltype(crossed)::iterator> place_of_side(outline.size());
  std::vector<u64> helper_of_side(outline.size());  // The lowest corner so far that sees the side to its left.
  std::vector<bool> is_merge(outline.size(), false);
  std::vector<Diagonal> diagonals;
  for (const u64 corner : events) {
    const auto connect = [&](u64 other) { diagonals.push_back({std::min(corner, other), std::max(corner, other)}); };
    const u64 previous = outline.previous(corner);
    const bool from_above = outline.above(previous, corner);
    const bool goes_up = outline.above(outline.next(corner), corner);
    const bool reflex = outline.turn(previous, corner, outline.next(corner)) < 0;
    const bool is_split = reflex && !from_above && !goes_up;
    is_merge[corner] = reflex && from_above && goes_up;

    if (from_above) {
      if (is_merge[helper_of_side[previous]]) connect(helper_of_side[previous]);
      crossed.erase(place_of_side[previous]);
    }
    const bool inside_is_left = is_split || is_merge[corner] || (!from_above && goes_up);
    if (inside_is_left) {
      const auto right = crossed.lower_bound(corner);
      if (right == crossed.begin()) return std::nullopt;
      u64& helper = helper_of_side[*std::prev(right)];
      if (is_split || is_merge[helper]) connect(helper);
      helper = corner;
    }
    if (!goes_up) {
      place_of_side[corner] = crossed.insert(corner);
      helper_of_side[corner] = corner;
    }
  }
  return diagonals;
}

struct ChainCorner {
  u64 corner;
  bool on_left;
};

/// The corners of a monotone piece from top to bottom, merged from its two chains.
std::vector<ChainCorner> merge_chains(const Outline& outline, std::span<const u64> piece) {
  const u64 size = piece.size();
  const u64 top = std::ranges::min_element(piece, [&](u64 a, u64 b) { return outline.above(a, b); }) - piece.begin();
  std::vector<ChainCorner> merged{{piece[top], true}};
  u64 left = top + 1;
  u64 right = top + size - 1;
  while (left <= right) {
    const bool on_left = outline.above(piece[left % size], piece[right % size]);
    merged.push_back({piece[(on_left ? left : right) % size], on_left});
    if (on_left) {
      ++left;
    } else {
      --right;
    }
  }
  return merged;
}

/// Appends the triangles of a monotone piece, and returns whether none of them is turned over.
bool cut_monotone_piece(const Outline& outline, std::span<const u64> piece, std::vector<u64>& triangles) {
  if (piece.size() < 3) return false;
  // In the order of the outline, the corners of a triangle inside it run anticlockwise.
  const auto in_order = [](u64 a, u64 b, u64 c) {
    std::array corners{a, b, c};
    std::ranges::sort(corners);
    return corners;
  };
  const auto turn = [&](const std::array<u64, 3>& t) { return outline.turn(t[0], t[1], t[2]); };

  const std::vector<ChainCorner> corners = merge_chains(outline, piece);
  std::vector<u64> waiting{corners[0].corner, corners[1].corner};
  for (std::size_t k = 2; k < corners.size(); ++k) {
    const bool sees_all = k + 1 == corners.size() || corners[k].on_left != corners[k - 1].on_left;
    while (waiting.size() > 1) {
      const auto triangle = in_order(corners[k].corner, waiting.back(), waiting[waiting.size() - 2]);
      if (!sees_all && turn(triangle) <= 0) break;
      if (turn(triangle) < 0) return false;
      triangles.insert(triangles.end(), triangle.begin(), triangle.end());
      waiting.pop_back();
    }
    if (sees_all) waiting = {corners[k - 1].corner};
    waiting.push_back(corners[k].corner);
  }
  return true;
}

}  // namespace

std::vector<u64> cut_simple_polygon(std::span<const std::array<double, 3>> corners) {
  const Outline outline{corners};
  std::optional<std::vector<Diagonal>> diagonals = monotone_diagonals(outline);
  if (!diagonals) return {};

  // Diagonals nest like brackets along the outline, so each closes the piece that lies on top of a stack of corners.
  const auto closes_earlier = [](const Diagonal& a, const Diagonal& b) {
    return std::tie(a.last, b.first) < std::tie(b.last, a.first);
  };
  std::ranges::sort(*diagonals, closes_earlier);
  std::vector<u64> triangles;
  std::vector<u64> open;
  auto diagonal = diagonals->begin();
  for (u64 corner = 0; corner < outline.size(); ++corner) {
    open.push_back(corner);
    for (; diagonal != diagonals->end() && diagonal->last == corner; ++diagonal) {
      const auto first = std::ranges::lower_bound(open, diagonal->first);
      if (*first != diagonal->first || !cut_monotone_piece(outline, {first, open.end()}, triangles)) return {};
      open.erase(first + 1, open.end() - 1);
    }
  }
  if (!cut_monotone_piece(outline, open, triangles)) return {};
  return triangles;
}

}  // namespace meshweld
