// 1. The rims are traced, and flat ones take their islands (rims.hpp).
// 2. Each hole gets a patch, on all threads (patch.hpp).
// 3. Each part takes its patches or not, by the volume that they would enclose and the area that they would add.
// 4. The patched parts are oriented again, and the sheets that they hide are dropped.
#include "ops/repair/fill_holes.hpp"

#include <algorithm>

#include "base/union_find.hpp"
#include "mesh/bulk.hpp"
#include "mesh/face_geometry.hpp"
#include "ops/repair/gaps.hpp"
#include "ops/repair/patch.hpp"
#include "ops/repair/patch_sources.hpp"
#include "ops/repair/split.hpp"
#include "ops/topology/openings.hpp"

namespace meshweld::repair {
namespace {

// ---- Patches ----

struct Filling {
  std::vector<const Rim*> rims;
  Hole hole;
  Patch patch{};
  double area = 0;
};

Filling start_filling(const Surface& surface, const Adjacency& adjacency, std::vector<const Rim*> rims,
                      HoleShape shape) {
  Hole hole;
  hole.shape = shape;
  for (const Rim* rim : rims) {
    for (const u32 half : *rim) {
      hole.places.push_back(adjacency.from(start_of_side(surface, adjacency, half)));
      hole.points.push_back(surface.positions()[hole.places.back()]);
      hole.normals.push_back(unit_or_zero(surface.final_normal(adjacency.face_of(half))));
    }
    hole.loop_ends.push_back(static_cast<u32>(hole.places.size()));
  }
  return {std::move(rims), std::move(hole)};
}

std::vector<std::pair<u32, u32>> edges_between_rims(const Adjacency& adjacency, const std::vector<Filling>& fillings) {
  std::vector<bool> is_on_rim(adjacency.vertex_count(), false);
  for (const Filling& filling : fillings) {
    for (const u32 place : filling.hole.places) is_on_rim[place] = true;
  }
  std::vector<std::pair<u32, u32>> edges;
  for (const u32 edge : adjacency.edges_where(
           [&](u32 half) { return is_on_rim[adjacency.from(half)] && is_on_rim[adjacency.to(half)]; }))
    edges.emplace_back(std::minmax(adjacency.from(edge), adjacency.to(edge)));
  std::sort(edges.begin(), edges.end());
  return edges;
}

void find_patches(std::span<Filling> fillings, const Components& parts, const Obstacles& obstacles) {
  parallel_tasks(fillings.size(), [&](u64 k) {
    Filling& filling = fillings[k];
    filling.patch = patch_for(filling.hole, parts.part_of_vertex[filling.hole.places[0]], obstacles);
    for (const CornerTriple& corners : filling.patch.triangles) {
      const auto [a, b, c] = filling.patch.triangle(filling.hole, corners);
      filling.area += length(winding_normal(a, b, c)) / 2;
    }
  });
}

std::vector<Filling> patch_all_holes(Surface& surface, const std::vector<Rim>& rims, const Components& parts) {
  if (rims.empty()) return {};
  const Adjacency& adjacency = surface.adjacency();
  std::vector<Filling> fillings;
  std::vector<AlignedBox> rooms;
  for (const RimGroup& group : group_rims(surface, rims)) {
    std::vector<const Rim*> members;
    for (const u32 rim : group.rims) members.push_back(&rims[rim]);
    fillings.push_back(start_filling(surface, adjacency, std::move(members), group.shape));
    rooms.push_back(room_for_patch(fillings.back().hole));
  }
  const FaceView faces = surface.view();
  const FaceTree nearby(faces, surface.positions(), faces_near(faces, surface.positions(), std::move(rooms)));
  Array<u32> part_of_face(faces.size());
  parallel_for(faces.size(), [&](u64 face) { part_of_face[face] = parts.part_of_vertex[faces[face][0]]; });
  const std::vector<std::pair<u32, u32>> edges = edges_between_rims(adjacency, fillings);
  const Obstacles obstacles{nearby, part_of_face, edges};
  find_patches(fillings, parts, obstacles);

  const auto has_failed = [](const Filling& filling) { return filling.patch.triangles.empty(); };
  std::vector<Filling> lone;
  for (const Filling& filling : fillings) {
    if (!has_failed(filling)) continue;
    for (const Rim* rim : filling.rims)
      lone.push_back(start_filling(surface, adjacency, {rim}, shape_of_lone_rim(surface, *rim)));
  }
  find_patches(lone, parts, obstacles);
  std::erase_if(fillings, has_failed);
  std::ranges::move(lone, std::back_inserter(fillings));
  return fillings;
}

// ---- The choice ----

/// Parts that patches would join, as they would be with all their patches.
class Bodies {
 public:
  Bodies(const Surface& surface, const Components& parts, const std::vector<Filling>& fillings)
      : parts_(parts), body_of_part_(counting(parts.first_vertices.size())), bodies_(body_of_part_.size()) {
    const UnionFind joined{body_of_part_.data()};
    for (const Filling& filling : fillings) {
      for (const u32 end : filling.hole.loop_ends)
        joined.join(parts.part_of_vertex[filling.hole.places[0]], parts.part_of_vertex[filling.hole.places[end - 1]]);
    }
    const std::vector<AlignedBox> boxes = parts.boxes(surface.positions());
    for (u32 part = 0; part < boxes.size(); ++part) {
      body_of_part_[part] = joined.find(part);
      bodies_[body_of_part_[part]].box.add(boxes[part]);
    }
    for (const Filling& filling : fillings) add_patch(filling);
    add_faces(surface);
    for (const Filling& filling : fillings) {
      Body& body = bodies_[number_at(filling.hole.places[0])];
      if (is_pinhole(filling, body)) body.area_of_pinholes += filling.area;
    }
    double area_of_sheets = 0;
    double area_of_solids = 0;
    for (const Body& body : bodies_) (body.is_sheet() ? area_of_sheets : area_of_solids) += body.area;
    sheets_are_scraps_ = area_of_sheets <= most_added_area * area_of_solids;
  }

  /// Whether the part of a place has no thickness, even with its patches.
  [[nodiscard]] bool is_sheet_at(u32 place) const { return bodies_[number_at(place)].is_sheet(); }

  [[nodiscard]] bool takes(const Filling& filling, FillHoles which) const {
    const Body& body = bodies_[number_at(filling.hole.places[0])];
    if (which == FillHoles::all && (!body.is_sheet() || sheets_are_scraps_)) return true;
    if (!body.is_sheet() && body.area_of_patches <= most_added_area * body.area) return true;
    return is_pinhole(filling, body) && body.area_of_pinholes <= most_added_area * most_added_area * body.area;
  }

 private:
  struct Body {
    AlignedBox box{};
    double area = 0;
    double area_of_patches = 0;
    double area_of_pinholes = 0;
    double volume = 0;

    [[nodiscard]] bool is_sheet() const {
      return 2 * std::abs(volume) <= thinnest_part * box.diagonal() * (area + area_of_patches);
    }
  };

  /// A part that stays open still has these filled, unless they are so many that they make it a sieve.
  static bool is_pinhole(const Filling& filling, const Body& body) {
    constexpr double largest_share_of_area = 1e-3;
    return filling.area <= largest_share_of_area * body.area;
  }

  [[nodiscard]] u32 number_at(u32 place) const { return body_of_part_[parts_.part_of_vertex[place]]; }

  void add_faces(const Surface& surface) {
    struct FacesOfBody {
      u32 body;
      double area = 0;
      double volume = 0;
    };
    const FaceView faces = surface.view();
    const Positions positions = surface.positions();
    const auto add_face = [&](u64 face, std::vector<FacesOfBody>& runs) {
      const u32 body = number_at(faces[face][0]);
      if (runs.empty() || runs.back().body != body) runs.push_back({body});
      const Point3 normal = surface.final_normal(static_cast<u32>(face));
      runs.back().area += length(normal) / 2;
      runs.back().volume += cone_volume(bodies_[body].box.low, positions[faces[face][0]], normal);
    };
    for (const FacesOfBody& run : collect_blocks<FacesOfBody>(faces.size(), add_face, faces_in_a_sum)) {
      bodies_[run.body].area += run.area;
      bodies_[run.body].volume += run.volume;
    }
  }

  void add_patch(const Filling& filling) {
    Body& body = bodies_[number_at(filling.hole.places[0])];
    body.area_of_patches += filling.area;
    for (const CornerTriple& corners : filling.patch.triangles) {
      const auto [a, b, c] = filling.patch.triangle(filling.hole, corners);
      body.volume += cone_volume(body.box.low, a, winding_normal(a, b, c - filling.patch.lift));
    }
  }

  const Components& parts_;
  Array<u32> body_of_part_;
  std::vector<Body> bodies_;
  /// A few scraps beside the solids are closed too, thin as they are, so that they do not keep the whole from being
  /// one.
  bool sheets_are_scraps_ = false;
};

void add_patches(Surface& surface, std::vector<Filling>& fillings) {
  std::vector<std::pair<PatchSources, const Filling*>> patches;
  for (Filling& filling : fillings) {
    PatchSources sources = sources_for_patch(surface, filling.rims);
    Hole& hole = filling.hole;
    AlignedBox box;
    for (const Point3& point : hole.points) box.add(point);
    surface.report.widest_filled_hole = std::max(surface.report.widest_filled_hole, box.diagonal());
    surface.report.added_faces += filling.patch.triangles.size();
    ++surface.report.filled_holes;
    if (filling.patch.flaws.crossing_other_parts != 0) surface.places_of_bodies.push_back(hole.places[0]);
    if (filling.patch.centre) {
      const auto opposite = static_cast<u32>(sources.corners[hole.places.size() / 2]);
      sources.corners.push_back(surface.add_blend({static_cast<u32>(sources.corners[0]), opposite, 0.5, no_index}));
      hole.places.push_back(surface.add_place(*filling.patch.centre, hole.places[0]));
    }
    patches.emplace_back(std::move(sources), &filling);
  }
  std::ranges::stable_sort(patches, {}, [](const auto& patch) { return patch.first.face; });

  FaceList list(surface);
  for (const auto& [sources, filling] : patches) {
    list.follow(sources.face);
    for (const CornerTriple& triangle : filling->patch.triangles) {
      for (const u32 corner : triangle) list.add_corner(filling->hole.places[corner], sources.corners[corner]);
      list.end_face(surface.faces.face_sources[sources.face] | added_face);
    }
  }
  surface.set_faces(list.take());
}

// ---- Hidden sheets ----

/// Drops the sheets that lie inside a solid, or on a surface that looks as they do. `is_in_sheet` has an entry for each
/// older place.
void drop_hidden_sheets(Surface& surface, const Array<u8>& is_in_sheet, Folds folds) {
  if (std::ranges::count(is_in_sheet, 1) == 0) return;
  const FaceView faces = surface.view();
  const Positions positions = surface.positions();
  const Shells& shells = surface.plain_shells();
  const auto is_of_sheet = [&](u32 face) {
    return faces[face][0] < is_in_sheet.size() && is_in_sheet[faces[face][0]] != 0;
  };
  const std::vector<u32> sheet_faces = parallel_select(faces.size(), is_of_sheet);
  const BoxTree sheets(sheet_faces.size(), [&](u32 k) {
    const AlignedBox box = box_of(positions, faces[sheet_faces[k]]);
    return is_finite(box.low) ? box : AlignedBox{Point3{}, Point3{}};
  });
  std::vector<bool> could_hide(shells.all.size(), false);
  double widest_gap = 0;
  for (std::size_t number = 0; number < shells.all.size(); ++number) {
    const Shell& shell = shells.all[number];
    const double gap = usual_gap_share * shell.box.diagonal();
    could_hide[number] = shell.encloses_space() && sheets.any_in(shell.box.grown(gap), [](u32 /*k*/) { return true; });
    if (could_hide[number]) widest_gap = std::max(widest_gap, gap);
  }
  const auto is_solid = [&](u32 face) {
    const u32 shell = shells.shell_of_face[face];
    return shell != no_index && could_hide[shell] && !is_of_sheet(face);
  };
  const FaceTree solids(faces, positions, parallel_select(faces.size(), is_solid));
  Array<u32> parents = counting(surface.place_count());
  const UnionFind parts{parents.data()};
  parallel_for(sheet_faces.size(), [&](u64 k) {
    for (const u32 place : faces[sheet_faces[k]]) parts.join(place, faces[sheet_faces[k]][0]);
  });

  const auto is_hidden = [&](u32 sheet_face, const Point3& point) {
    int winding_number = 0;
    solids.for_each_on_ray(
        point, is_solid, [&](u32 face, bool leaves) { winding_number += leaves != surface.is_turned[face] ? 1 : -1; });
    return winding_number > 0 ||
           solids.any_in(AlignedBox{point, point}.grown(widest_gap), [&](u32 face, const Triangle& triangle) {
             return distance_to_triangle(point, triangle) <=
                        usual_gap_share * shells.all[shells.shell_of_face[face]].box.diagonal() &&
                    surface.look_alike(sheet_face, face);
           });
  };
  Array<u32> shows = filled<u32>(surface.place_count(), 0);
  parallel_for(sheet_faces.size(), [&](u64 k) {
    const std::span<const u32> face = faces[sheet_faces[k]];
    u32& part_shows = shows[parts.find(face[0])];
    const auto is_hidden_at = [&](const Point3& point) { return is_hidden(sheet_faces[k], point); };
    if (atomic_load(part_shows) == 0 && !holds_all_over(positions, face, is_hidden_at)) atomic_store(part_shows, 1);
  });

  FaceSet dropped(faces.size(), false);
  for (const u32 face : sheet_faces) dropped[face] = shows[parts.find(faces[face][0])] == 0;
  if (std::ranges::none_of(sheet_faces, [&](u32 face) { return dropped[face]; })) return;
  for (const u64 source : drop_oriented_parts(surface, dropped, folds)) {
    if (source >= added_face) {
      --surface.report.added_faces;
      continue;
    }
    surface.hidden.push_back(source);
    ++surface.report.hidden_faces;
  }
}

}  // namespace

void fill_holes(Surface& surface, FillHoles which, Folds folds) {
  const std::vector<Rim> rims = trace_rims(surface);
  const Components parts(surface.adjacency());
  std::vector<Filling> fillings = patch_all_holes(surface, rims, parts);

  const Bodies bodies(surface, parts, fillings);
  Array<u8> is_in_sheet(surface.place_count());
  parallel_for(is_in_sheet.size(), [&](u64 place) {
    is_in_sheet[place] =
        parts.corner_of_vertex[place] != no_index && bodies.is_sheet_at(static_cast<u32>(place)) ? 1 : 0;
  });
  std::erase_if(fillings, [&](const Filling& filling) { return !bodies.takes(filling, which); });
  if (!fillings.empty()) add_patches(surface, fillings);

  if (!rims.empty()) orient(surface, folds);
  drop_hidden_sheets(surface, is_in_sheet, folds);
  if (!rims.empty()) split(surface, folds);
}

}  // namespace meshweld::repair
