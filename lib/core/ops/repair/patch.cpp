// A flat hole is a polygon. Any other gets a minimum-weight triangulation by dynamic programming (Barequet and Sharir,
// "Filling gaps in the boundary of a polyhedron", 1995), whose weight counts creases as well as area (after Liepa,
// "Filling holes in meshes", 2003). That takes cubic time, so a long rim is first cut in two at short chords.
//
// If the patch has flaws, other weights are tried, and the flawed triangles are banned. The last resort is a fan about
// a new vertex.
#include "ops/repair/patch.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "mesh/face_geometry.hpp"

namespace meshweld::repair {
namespace {

constexpr std::size_t longest_rim_in_one_piece = 120;
/// How far the tip of a fan may stand off its rim, as a share of the rim's diagonal.
constexpr double highest_fan = 0.2;

/// Triangles that were found flawed, each with its corners in rising order.
using Banned = std::set<CornerTriple>;

CornerTriple in_rising_order(CornerTriple corners) {
  std::sort(corners.begin(), corners.end());
  return corners;
}

AlignedBox box_of(const Hole& hole) {
  AlignedBox box;
  for (const Point3& point : hole.points) box.add(point);
  return box;
}

bool is_edge(const Hole& hole, const Obstacles& obstacles, u32 a, u32 b) {
  return std::ranges::binary_search(obstacles.edges, std::pair<u32, u32>(std::minmax(hole.places[a], hole.places[b])));
}

bool is_side(const Hole& hole, u32 from, u32 to) {
  const auto end = std::ranges::upper_bound(hole.loop_ends, from);
  const u32 start = end == hole.loop_ends.begin() ? 0 : *std::prev(end);
  return to == (from + 1 == *end ? start : from + 1);
}

// ---- Minimum weight ----

/// Some corners of a rim, in rising order.
using Subrim = std::vector<u32>;

/// For each two corners of a subrim, whether they are the ends of an edge already.
std::vector<bool> old_edges_across(const Hole& hole, const Obstacles& obstacles, const Subrim& subrim) {
  const std::size_t size = subrim.size();
  std::vector<bool> is_old(size * size, false);
  for (std::size_t a = 0; a < size; ++a) {
    const u32 place = hole.places[subrim[a]];
    auto edge = std::ranges::lower_bound(obstacles.edges, std::pair<u32, u32>(place, 0));
    for (; edge != obstacles.edges.end() && edge->first == place; ++edge) {
      for (std::size_t b = 0; b < size; ++b) {
        if (hole.places[subrim[b]] == edge->second) is_old[std::min(a, b) * size + std::max(a, b)] = true;
      }
    }
  }
  return is_old;
}

class LightestTriangulation {
 public:
  LightestTriangulation(const Hole& hole, const Obstacles& obstacles, const Subrim& subrim, double crease_weight,
                        const Banned& banned)
      : hole_(hole),
        subrim_(subrim),
        size_(subrim.size()),
        crease_weight_(crease_weight),
        banned_(banned),
        spans_(size_ * size_),
        weights_(size_ * size_, 0) {
    for (std::size_t corner = 0; corner < size_; ++corner) {
      for (int axis = 0; axis < 3; ++axis) coordinates_[axis][corner] = coordinate(point(corner), axis);
    }
    const double diagonal = box_of(hole).diagonal();
    penalty_ = penalty_in_squared_diagonals * diagonal * diagonal;
    const std::vector<bool> is_old_edge = old_edges_across(hole, obstacles, subrim);
    for (std::size_t last = 1; last < size_; ++last) {
      for (std::size_t first = last; first-- != 0;) {
        const Point3 chord = point(last) - point(first);
        span(first, last).squared_length = dot(chord, chord);
        if (first + 1 == last) {
          span(first, last).normal = normal_beyond(first, last);
          continue;
        }
        double weight = choose_apex(first, last);
        if (!is_whole(first, last) && is_old_edge[first * size_ + last])
          weight += penalty_ * static_cast<double>(size_);
        weights_[first * size_ + last] = weight;
        weights_[last * size_ + first] = weight;
      }
    }
  }

  void add_to(std::vector<CornerTriple>& triangles) const { add_span(0, size_ - 1, triangles); }

 private:
  static constexpr double penalty_in_squared_diagonals = 1e4;

  using PerCorner = std::array<double, longest_rim_in_one_piece>;

  /// The best triangulation between a chord and the corners that it cuts off.
  struct Span {
    double squared_length = 0;
    Point3 normal{};  ///< Of the triangle on the chord.
    std::size_t apex = 0;
  };

  Span& span(std::size_t first, std::size_t last) { return spans_[first * size_ + last]; }
  [[nodiscard]] bool is_whole(std::size_t first, std::size_t last) const { return last - first + 1 == size_; }
  [[nodiscard]] const Point3& point(std::size_t corner) const { return hole_.points[subrim_[corner]]; }
  /// Zero at a chord that the rim was cut at.
  [[nodiscard]] Point3 normal_beyond(std::size_t from, std::size_t to) const {
    return is_side(hole_, subrim_[from], subrim_[to]) ? hole_.normals[subrim_[from]] : Point3{};
  }

  [[nodiscard]] double crease(const Point3& normal, const Point3& other, double squared_length) const {
    const double bend = other == Point3{} ? 0 : 1 - dot(normal, other);
    return crease_weight_ * bend * bend * squared_length;
  }

  /// Returns the weight. Of apexes that weigh the same, it takes the first. Most are ruled out by a lower bound, which
  /// leaves out the creases and takes vector instructions.
  double choose_apex(std::size_t first, std::size_t last) {
    constexpr double length_weight = 0.01;  // Among patches of one area, it chooses that with the short chords.
    Span& best = span(first, last);
    const double chord_weight = length_weight * best.squared_length;
    const double* left_weights = &weights_[first * size_];
    const double* right_weights = &weights_[last * size_];
    const auto weight_without_triangle = [=](std::size_t apex) {
      return left_weights[apex] + right_weights[apex] + chord_weight;
    };
    const Point3 start = point(first);
    const Point3 end = point(last);
    PerCorner squared_areas;  // Of twice the triangle.
    for (std::size_t apex = first + 1; apex < last; ++apex) {
      const Point3 normal =
          winding_normal(start, {coordinates_[0][apex], coordinates_[1][apex], coordinates_[2][apex]}, end);
      squared_areas[apex] = dot(normal, normal);
    }

    double least = AlignedBox::far;
    best.apex = first + 1;
    const auto consider = [&](std::size_t apex) {
      const auto [weight, normal] = with_triangle(weight_without_triangle(apex), {first, apex, last}, least);
      if (!(weight < least || (weight == least && apex < best.apex))) return;
      least = weight;
      best.normal = normal;
      best.apex = apex;
    };
    // The span that is one corner shorter mostly has the answer.
    const std::size_t guess = last - first == 2 ? first + 1 : span(first + 1, last).apex;
    consider(guess);
    for (std::size_t apex = first + 1; apex < last; ++apex) {
      constexpr double rounding = 1e-14;
      const double room = 2 * (least * (1 + rounding) - weight_without_triangle(apex));
      if (!(std::abs(room) * room < squared_areas[apex]) && apex != guess) consider(apex);
    }
    return least;
  }

  /// The weight with a triangle's added, and its normal. A weight that is above `least` anyway gets no penalty.
  [[nodiscard]] std::pair<double, Point3> with_triangle(double weight, std::array<std::size_t, 3> corners,
                                                        double least) const {
    constexpr double thinnest_triangle = 1e-6;  // Its height over its length.
    const auto [first, apex, last] = corners;
    const Span& left = spans_[first * size_ + apex];
    const Span& right = spans_[apex * size_ + last];
    const double squared_chord = spans_[first * size_ + last].squared_length;
    Point3 normal = winding_normal(point(first), point(apex), point(last));
    const double twice_area = length(normal);
    const bool is_thin =
        twice_area <= thinnest_triangle * std::max({squared_chord, left.squared_length, right.squared_length});
    normal = is_thin ? Point3{} : normal / twice_area;
    weight += twice_area / 2 + crease(normal, left.normal, left.squared_length) +
              crease(normal, right.normal, right.squared_length);
    if (is_whole(first, last)) weight += crease(normal, normal_beyond(last, first), squared_chord);
    if (weight <= least && (is_thin || banned_.contains({subrim_[first], subrim_[apex], subrim_[last]})))
      weight += penalty_;
    return {weight, normal};
  }

  void add_span(std::size_t first, std::size_t last, std::vector<CornerTriple>& triangles) const {
    if (last - first < 2) return;
    const std::size_t apex = spans_[first * size_ + last].apex;
    triangles.push_back({subrim_[first], subrim_[apex], subrim_[last]});
    add_span(first, apex, triangles);
    add_span(apex, last, triangles);
  }

  const Hole& hole_;
  const Subrim& subrim_;
  std::size_t size_;
  double crease_weight_;
  const Banned& banned_;
  double penalty_ = 0;
  std::array<PerCorner, 3> coordinates_{};
  std::vector<Span> spans_;
  std::vector<double> weights_;  ///< Of each span, under both orders of its ends, so that a row has all of one end.
};

/// Of a sample of the chords that leave each side a quarter of the corners, the shortest that leads into the hole.
std::pair<std::size_t, std::size_t> short_chord(const Hole& hole, const Obstacles& obstacles, const Subrim& subrim) {
  constexpr std::size_t sampled_corners = 128;
  constexpr double cosine_of_going_back = -0.3;
  const std::size_t size = subrim.size();
  const auto leads_over_faces = [&](u32 from, u32 to) {
    const Point3 side = hole.points[(from + 1) % hole.points.size()] - hole.points[from];
    return dot(unit_or_zero(cross(hole.normals[from], side)), unit_or_zero(hole.points[to] - hole.points[from])) <
           cosine_of_going_back;
  };
  std::pair<std::size_t, std::size_t> best{0, size / 2};
  std::pair least{true, AlignedBox::far};
  const std::size_t step = 1 + size / sampled_corners;
  for (std::size_t first = 0; first < size; first += step) {
    for (std::size_t last = first + size / 4; last < std::min(size, first + size - size / 4); last += step) {
      const u32 a = subrim[first];
      const u32 b = subrim[last];
      const double distance = length(hole.points[b] - hole.points[a]);
      if (!least.first && distance >= least.second) continue;
      const std::pair rank{leads_over_faces(a, b) || leads_over_faces(b, a), distance};
      if (rank >= least || is_edge(hole, obstacles, a, b)) continue;
      least = rank;
      best = {first, last};
    }
  }
  return best;
}

std::vector<Subrim> cut_into_short_subrims(const Hole& hole, const Obstacles& obstacles) {
  std::vector<Subrim> subrims{Subrim(hole.points.size())};
  std::iota(subrims[0].begin(), subrims[0].end(), 0);
  for (std::size_t k = 0; k < subrims.size(); ++k) {
    while (subrims[k].size() > longest_rim_in_one_piece) {
      const auto [first, last] = short_chord(hole, obstacles, subrims[k]);
      const auto begin = subrims[k].begin() + static_cast<std::ptrdiff_t>(first);
      const auto end = subrims[k].begin() + static_cast<std::ptrdiff_t>(last);
      Subrim cut_off(begin, end + 1);
      subrims[k].erase(begin + 1, end);
      subrims.push_back(std::move(cut_off));
    }
  }
  return subrims;
}

// ---- Bands ----

/// From the first corner and the nearest opposite one, it goes forward along the first rim and back along the second,
/// by the shorter chord.
std::vector<CornerTriple> band_between_rims(const Hole& hole) {
  const u32 first_size = hole.loop_ends[0];
  const u32 second_size = hole.loop_ends[1] - first_size;
  const auto distance = [&](u32 a, u32 b) { return length(hole.points[a] - hole.points[b]); };
  u32 nearest = 0;
  for (u32 corner = 1; corner < second_size; ++corner) {
    if (distance(0, first_size + corner) < distance(0, first_size + nearest)) nearest = corner;
  }
  const auto on_first = [&](u32 steps) { return steps % first_size; };
  const auto on_second = [&](u32 steps) {
    return first_size + (nearest + second_size - steps % second_size) % second_size;
  };

  std::vector<CornerTriple> triangles;
  for (u32 along = 0, back = 0; along < first_size || back < second_size;) {
    const bool first_is_nearer =
        distance(on_first(along + 1), on_second(back)) <= distance(on_first(along), on_second(back + 1));
    if (back == second_size || (along < first_size && first_is_nearer)) {
      triangles.push_back({on_first(along), on_first(along + 1), on_second(back)});
      ++along;
    } else {
      triangles.push_back({on_second(back + 1), on_second(back), on_first(along)});
      ++back;
    }
  }
  return triangles;
}

/// If it is much smaller, and does not lie back on the faces beside it, as it would between the ends of a short tube.
bool is_better_than_lids(const Patch& band, const Hole& hole) {
  constexpr double largest_share_of_lids = 0.5;
  constexpr double cosine_of_lying_back = -0.5;
  double twice_area = 0;
  double agreement = 0;
  std::set<std::pair<u32, u32>> chords;
  for (const CornerTriple& corners : band.triangles) {
    const auto [a, b, c] = band.triangle(hole, corners);
    twice_area += length(winding_normal(a, b, c));
    agreement += dot(winding_normal(a, b, c), hole.normals[corners[0]]);
    if (!chords.emplace(corners[1], corners[2]).second || !chords.emplace(corners[2], corners[0]).second) return false;
  }
  const u32 first_size = hole.loop_ends[0];
  const Point3 one_lid = polygon_normal(first_size, [&](std::size_t k) { return hole.points[k]; });
  const Point3 other_lid =
      polygon_normal(hole.points.size() - first_size, [&](std::size_t k) { return hole.points[first_size + k]; });
  return twice_area <= largest_share_of_lids * (length(one_lid) + length(other_lid)) &&
         agreement > cosine_of_lying_back * twice_area;
}

// ---- The choice ----

class PatchSearch {
 public:
  PatchSearch(const Hole& hole, u32 part, const Obstacles& obstacles)
      : hole_(hole), part_(part), obstacles_(obstacles) {}

  Patch run() {
    constexpr std::array crease_weights{0.1, 0.0, 1.0, 0.1, 0.1, 0.0};
    const bool is_flat = hole_.shape == HoleShape::flat;
    if (hole_.shape == HoleShape::band) return band_or_nothing();
    if (is_flat && try_polygon()) return *best_;
    if (hole_.loop_ends.size() > 1) return best_->flaws.on_old_edge == 0 ? *best_ : Patch{};
    const std::vector<Subrim> subrims = cut_into_short_subrims(hole_, obstacles_);
    for (const double crease_weight : crease_weights) {
      if (try_lightest(subrims, crease_weight)) return *best_;
      if (is_hopeless(*best_)) break;
    }
    if (!is_flat && try_polygon()) return *best_;
    for (const double height : {0.0, highest_fan / 10, highest_fan}) {
      if (try_fan(height)) break;
    }
    return *best_;
  }

 private:
  Patch band_or_nothing() {
    Patch band{band_between_rims(hole_)};
    count_flaws(band);
    return band.flaws == Patch::Flaws{} && is_better_than_lids(band, hole_) ? band : Patch{};
  }

  // Each of these returns whether the best patch so far will do.

  bool try_polygon() {
    PolygonCutter cutter;
    const std::span<const CornerTriple> triangles = cutter.cut(hole_.points, hole_.loop_ends);
    return consider({{triangles.begin(), triangles.end()}});
  }

  bool try_lightest(const std::vector<Subrim>& subrims, double crease_weight) {
    Patch patch;
    for (const Subrim& subrim : subrims) {
      poll_progress();
      LightestTriangulation(hole_, obstacles_, subrim, crease_weight, banned_).add_to(patch.triangles);
    }
    return consider(std::move(patch));
  }

  bool try_fan(double height) {
    const auto size = static_cast<u32>(hole_.points.size());
    Point3 centre{};
    Patch patch;
    for (u32 corner = 0; corner < size; ++corner) {
      centre += hole_.points[corner] / static_cast<double>(size);
      patch.triangles.push_back({corner, (corner + 1) % size, size});
    }
    const Point3 normal = polygon_normal(size, [&](std::size_t k) { return hole_.points[k]; });
    patch.lift = unit_or_zero(normal) * (height * box_of(hole_).diagonal());
    patch.centre = centre + patch.lift;
    count_flaws(patch);
    // A fan is a poor shape, and has to mend something to be worth it.
    const bool helps = patch.flaws == Patch::Flaws{} || best_->flaws.on_old_edge != 0 ||
                       (patch.flaws.without_area + patch.flaws.crossing_own_part == 0 && !will_do(*best_));
    if (helps && patch.flaws < best_->flaws) best_ = std::move(patch);
    return best_->flaws == Patch::Flaws{};
  }

  bool consider(Patch patch) {
    count_flaws(patch);
    if (!best_ || patch.flaws < best_->flaws) best_ = std::move(patch);
    return will_do(*best_);
  }

  /// Where parts overlap, no patch keeps clear of the others, so crossing those does not count.
  static u64 flawed_triangles(const Patch& patch) {
    return patch.flaws.on_old_edge + patch.flaws.without_area + patch.flaws.crossing_own_part;
  }

  static bool will_do(const Patch& patch) { return flawed_triangles(patch) == 0; }

  /// Whether other chords cannot help. If all of many triangles are flawed, the rim is the outline of a sheet, on
  /// which any of them would lie.
  static bool is_hopeless(const Patch& patch) {
    constexpr std::size_t many = 8;
    const std::size_t triangles = patch.triangles.size();
    return triangles == 1 || (triangles >= many && flawed_triangles(patch) == triangles);
  }

  /// It also bans the flawed triangles.
  void count_flaws(Patch& patch) {
    if (patch.triangles.empty()) patch.flaws.on_old_edge = std::numeric_limits<u64>::max();
    const std::vector<u32> crossing_each_other = find_crossing_triangles(patch);
    const auto is_own = [&](u32 face) { return obstacles_.part_of_face[face] == part_; };
    const auto is_other = [&](u32 face) { return !is_own(face); };
    for (u32 k = 0; k < patch.triangles.size(); ++k) {
      const CornerTriple& corners = patch.triangles[k];
      const Triangle triangle = patch.triangle(hole_, corners);
      if (!patch.centre && has_old_edge(corners)) {
        ++patch.flaws.on_old_edge;
      } else if (!has_area(triangle)) {
        ++patch.flaws.without_area;
      } else if (std::ranges::binary_search(crossing_each_other, k) || obstacles_.faces.crosses(triangle, is_own)) {
        ++patch.flaws.crossing_own_part;
        banned_.insert(in_rising_order(corners));
      } else if (obstacles_.faces.crosses(triangle, is_other)) {
        ++patch.flaws.crossing_other_parts;
      }
    }
  }

  [[nodiscard]] bool has_old_edge(const CornerTriple& corners) const {
    for (std::size_t k = 0; k < 3; ++k) {
      const u32 from = corners[k];
      const u32 to = corners[(k + 1) % 3];
      if (!is_side(hole_, from, to) && (hole_.places[from] == hole_.places[to] || is_edge(hole_, obstacles_, from, to)))
        return true;
    }
    return false;
  }

  [[nodiscard]] std::vector<u32> find_crossing_triangles(const Patch& patch) const {
    if (patch.triangles.size() < 2) return {};
    std::vector<Point3> points = hole_.points;
    if (patch.centre) points.push_back(*patch.centre);
    std::vector<u32> corners;
    for (const CornerTriple& triangle : patch.triangles)
      corners.insert(corners.end(), triangle.begin(), triangle.end());
    return FaceTree({corners, {}}, Positions(view_of(&points[0].x, points.size(), 3))).crossing_faces();
  }

  const Hole& hole_;
  u32 part_;
  const Obstacles& obstacles_;
  Banned banned_;
  std::optional<Patch> best_;
};

}  // namespace

Triangle Patch::triangle(const Hole& hole, const CornerTriple& corners) const {
  const auto point = [&](u32 corner) {
    return corner < hole.points.size() ? hole.points[corner] : centre.value_or(Point3{});
  };
  return {point(corners[0]), point(corners[1]), point(corners[2])};
}

Patch patch_for(const Hole& hole, u32 part, const Obstacles& obstacles) {
  return PatchSearch(hole, part, obstacles).run();
}

AlignedBox room_for_patch(const Hole& hole) { return box_of(hole).grown(highest_fan * box_of(hole).diagonal()); }

}  // namespace meshweld::repair
