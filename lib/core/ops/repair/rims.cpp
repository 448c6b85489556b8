#include "ops/repair/rims.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>

#include "base/box_tree.hpp"
#include "mesh/bulk.hpp"
#include "mesh/face_geometry.hpp"

namespace meshweld::repair {
namespace {

// ---- Tracing ----

std::vector<Rim> trace_loops(const Surface& surface, const Adjacency& adjacency, const std::vector<u32>& open_edges) {
  Array<u32> side_from = filled(surface.place_count(), no_index);
  const auto start_of = [&](u32 half) { return adjacency.from(start_of_side(surface, adjacency, half)); };
  for (const u32 half : open_edges) side_from[start_of(half)] = half;

  std::vector<Rim> loops;
  for (const u32 first : open_edges) {
    Rim loop;
    u32 place = start_of(first);
    bool is_all_finite = true;
    while (side_from[place] != no_index) {  // Each step takes a side away.
      is_all_finite = is_all_finite && is_finite(dot(surface.positions()[place], surface.positions()[place]));
      loop.push_back(std::exchange(side_from[place], no_index));
      place = adjacency.from(end_of_side(surface, adjacency, loop.back()));
    }
    if (!loop.empty() && place == start_of(first) && is_all_finite) loops.push_back(std::move(loop));
  }
  return loops;
}

/// Adds the pieces of a loop between its returns to a position, and notes which place each return is to become.
void cut_at_returns(const Rim& loop, const Surface& surface, const Adjacency& adjacency, std::vector<Rim>& rims,
                    std::map<u32, u32>& joins) {
  const auto place_of = [&](u32 half) { return adjacency.from(start_of_side(surface, adjacency, half)); };
  const auto position_of = [&](u32 half) {
    const Point3 point = surface.positions()[place_of(half)];
    return std::tuple(point.x, point.y, point.z);
  };
  Rim path;
  std::map<std::tuple<double, double, double>, std::size_t> step_at_position;
  for (const u32 half : loop) {
    const auto [earlier, is_new] = step_at_position.try_emplace(position_of(half), path.size());
    const std::size_t start = earlier->second;
    if (!is_new && path.size() - start > 1) {
      const u32 first_place = place_of(path[start]);
      joins[place_of(half)] = joins.contains(first_place) ? joins[first_place] : first_place;
      for (std::size_t step = start + 1; step < path.size(); ++step) step_at_position.erase(position_of(path[step]));
      step_at_position[position_of(half)] = start;
      rims.emplace_back(path.begin() + static_cast<std::ptrdiff_t>(start), path.end());
      path.resize(start);
    }
    path.push_back(half);
  }
  rims.push_back(std::move(path));
}

// ---- Islands ----

struct RimShape {
  std::vector<Point3> points;
  Point3 normal{};  ///< A unit one.
  double area = 0;
  AlignedBox box{};
  double tolerance = 0;  ///< How far off its plane a point may be.
  bool is_flat = false;
  bool bounds_flat_sheet = false;  ///< Its patch would lie on the faces around it.
};

bool lies_in_plane_of(const RimShape& shape, const Point3& point) {
  return std::abs(dot(point - shape.points[0], shape.normal)) <= shape.tolerance;
}

RimShape shape_of(const Rim& rim, const Surface& surface, const Adjacency& adjacency) {
  constexpr double flatness = 1e-3;  // Of its diagonal.
  RimShape shape;
  for (const u32 half : rim) {
    shape.points.push_back(surface.positions()[adjacency.from(start_of_side(surface, adjacency, half))]);
    shape.box.add(shape.points.back());
  }
  const Point3 normal = polygon_normal(rim.size(), [&](std::size_t k) { return shape.points[k]; });
  shape.normal = unit_or_zero(normal);
  shape.area = length(normal) / 2;
  // A slit is narrow in every direction, and flat only if it is still flatter than that.
  const double width = shape.area / shape.box.diagonal();
  shape.tolerance = std::min(flatness * shape.box.diagonal(), width / 10);
  shape.is_flat = shape.area > 0 && std::ranges::all_of(shape.points, [&](const Point3& point) {
                    return lies_in_plane_of(shape, point);
                  });
  shape.bounds_flat_sheet = std::ranges::any_of(rim, [&](u32 half) {
    return is_fold(shape.normal, unit_or_zero(surface.final_normal(adjacency.face_of(half))), false);
  });
  return shape;
}

/// By the even-odd rule, for a point in its plane.
bool surrounds(const RimShape& shape, const Point3& point) {
  const int across = (largest_axis(shape.normal) + 1) % 3;
  const int up = (across + 1) % 3;
  bool is_inside = false;
  for (std::size_t k = 0; k < shape.points.size(); ++k) {
    const Point3 from = shape.points[k] - point;
    const Point3 to = shape.points[(k + 1) % shape.points.size()] - point;
    if ((coordinate(from, up) > 0) == (coordinate(to, up) > 0)) continue;
    const double share = coordinate(from, up) / (coordinate(from, up) - coordinate(to, up));
    if (coordinate(from + (to - from) * share, across) > 0) is_inside = !is_inside;
  }
  return is_inside;
}

/// For each flat rim, the smallest flat one around it in its plane.
std::vector<u32> find_rims_around(const std::vector<RimShape>& shapes) {
  const std::vector<u32> flat = parallel_select(shapes.size(), [&](u32 rim) { return shapes[rim].is_flat; });
  const BoxTree tree(flat.size(), [&](u32 k) { return shapes[flat[k]].box.grown(shapes[flat[k]].tolerance); });
  std::vector<u32> around(shapes.size(), no_index);
  parallel_for(flat.size(), [&](u64 k) {
    const RimShape& inner = shapes[flat[k]];
    u32& smallest = around[flat[k]];
    tree.for_each_in({inner.points[0], inner.points[0]}, [&](u32 other) {
      const RimShape& outer = shapes[flat[other]];
      if (outer.area <= inner.area || (smallest != no_index && outer.area >= shapes[smallest].area)) return;
      const auto is_in_plane = [&](const Point3& point) { return lies_in_plane_of(outer, point); };
      if (outer.box.grown(outer.tolerance).holds(inner.box) && std::ranges::all_of(inner.points, is_in_plane) &&
          surrounds(outer, inner.points[0]))
        smallest = flat[other];
    });
  });
  return around;
}

// ---- Bands ----

/// Joins each two lone rims that face each other, and whose boxes are more alike than they are to any other.
std::vector<RimGroup> with_bands(std::vector<RimGroup> groups, const std::vector<RimShape>& shapes) {
  constexpr double widest_band = 0.25;  // Of a rim's diagonal.
  constexpr double cosine_of_facing = -0.7;
  const std::vector<u32> lone =
      parallel_select(groups.size(), [&](u32 group) { return groups[group].rims.size() == 1; });
  const auto shape_at = [&](u64 k) -> const RimShape& { return shapes[groups[lone[k]].rims[0]]; };
  const BoxTree low_corners(lone.size(), [&](u32 k) { return AlignedBox{shape_at(k).box.low, shape_at(k).box.low}; });
  std::vector<u32> partners(lone.size(), no_index);
  parallel_for(lone.size(), [&](u64 k) {
    const AlignedBox& box = shape_at(k).box;
    double least = widest_band * box.diagonal();
    low_corners.for_each_in(AlignedBox{box.low, box.low}.grown(least), [&](u32 other) {
      const double apart =
          std::max(length(shape_at(other).box.low - box.low), length(shape_at(other).box.high - box.high));
      if (apart >= least || dot(shape_at(other).normal, shape_at(k).normal) > cosine_of_facing) return;
      least = apart;
      partners[k] = other;
    });
  });
  for (u32 k = 0; k < lone.size(); ++k) {
    if (partners[k] == no_index || partners[k] < k || partners[partners[k]] != k) continue;
    groups[lone[k]] = {{groups[lone[k]].rims[0], groups[lone[partners[k]]].rims[0]}, HoleShape::band};
    groups[lone[partners[k]]].rims.clear();
  }
  std::erase_if(groups, [](const RimGroup& group) { return group.rims.empty(); });
  return groups;
}

}  // namespace

u32 start_of_side(const Surface& surface, const Adjacency& adjacency, u32 half) {
  return surface.is_turned[adjacency.face_of(half)] ? half : adjacency.next(half);
}

u32 end_of_side(const Surface& surface, const Adjacency& adjacency, u32 half) {
  return surface.is_turned[adjacency.face_of(half)] ? adjacency.next(half) : half;
}

std::vector<Rim> trace_rims(Surface& surface) {
  const Adjacency& adjacency = surface.adjacency();
  std::vector<Rim> rims;
  std::map<u32, u32> joins;
  for (const Rim& loop : trace_loops(surface, adjacency, adjacency.open_edges()))
    cut_at_returns(loop, surface, adjacency, rims, joins);
  std::erase_if(rims, [](const Rim& rim) { return rim.size() < 3; });  // Joining its ends has closed it.
  if (joins.empty()) return rims;

  Array<u32> new_places = counting(surface.place_count());
  for (const auto& [place, into] : joins) new_places[place] = into;
  surface.move_corners(collect_blocks<MovedCorner>(adjacency.size(), [&](u64 corner, std::vector<MovedCorner>& moves) {
    const u32 place = surface.faces.indices[corner];
    if (new_places[place] != place) moves.push_back({static_cast<u32>(corner), new_places[place]});
  }));
  surface.report.split_vertices -= std::min<u64>(surface.report.split_vertices, joins.size());
  surface.has_new_faces = true;
  return rims;
}

HoleShape shape_of_lone_rim(Surface& surface, const Rim& rim) {
  return shape_of(rim, surface, surface.adjacency()).is_flat ? HoleShape::flat : HoleShape::bent;
}

std::vector<RimGroup> group_rims(Surface& surface, const std::vector<Rim>& rims) {
  const Adjacency& adjacency = surface.adjacency();
  std::vector<RimShape> shapes(rims.size());
  parallel_for(rims.size(), [&](u64 rim) { shapes[rim] = shape_of(rims[rim], surface, adjacency); });
  const std::vector<u32> around = find_rims_around(shapes);

  std::vector<u32> largest_first(rims.size());
  std::iota(largest_first.begin(), largest_first.end(), 0);
  std::ranges::stable_sort(largest_first, std::greater(), [&](u32 rim) { return shapes[rim].area; });
  std::vector<RimGroup> groups;
  std::vector<u32> own_group(rims.size(), no_index);
  for (const u32 rim : largest_first) {
    const u32 outer = around[rim];
    const bool is_island = outer != no_index && own_group[outer] != no_index && !shapes[outer].bounds_flat_sheet &&
                           dot(shapes[rim].normal, shapes[outer].normal) < 0;
    if (is_island) {
      groups[own_group[outer]].rims.push_back(rim);
    } else {
      own_group[rim] = static_cast<u32>(groups.size());
      groups.push_back({{rim}, shapes[rim].is_flat ? HoleShape::flat : HoleShape::bent});
    }
  }
  return with_bands(std::move(groups), shapes);
}

}  // namespace meshweld::repair
