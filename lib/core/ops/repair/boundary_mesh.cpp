#include "ops/repair/boundary_mesh.hpp"

#include <algorithm>

#include "base/arguments.hpp"
#include "mesh/face_geometry.hpp"
#include "rules/indices.hpp"

namespace meshweld::repair {
namespace {

constexpr std::size_t most_corners_of_a_whole_face = 32;

/// The faces at the vertices that `is_on_boundary` marks, and those across their edges.
template <class IsRim>
std::vector<u32> faces_near_rim(const Adjacency& adjacency, const IsRim& is_on_boundary) {
  const FaceView& faces = adjacency.faces();
  std::vector<bool> is_near(faces.size(), false);
  std::vector<bool> is_seen(adjacency.size(), false);
  for (const u32 face :
       parallel_select(faces.size(), [&](u32 f) { return std::ranges::any_of(faces[f], is_on_boundary); })) {
    for (auto side = static_cast<u32>(faces.start(face)); side < faces.start(face + 1); ++side) {
      if (is_seen[side]) continue;
      adjacency.for_each_on_edge(side, [&](u32 half) {
        is_seen[half] = true;
        is_near[adjacency.face_of(half)] = true;
      });
    }
  }
  return parallel_select(faces.size(), [&](u32 face) { return is_near[face]; });
}

}  // namespace

BoundaryMesh::BoundaryMesh(const Surface& surface, const Adjacency& adjacency, const std::vector<u32>& odd_edges)
    : first_blend_source_(static_cast<u32>(surface.input_corners + surface.blends.size())),
      input_corners_(surface.input_corners) {
  const Positions positions = surface.positions();
  Array<u32> vertex_of_place(surface.place_count(), no_index);
  const auto vertex_for = [&](u32 place) {
    if (vertex_of_place[place] == no_index) {
      vertex_of_place[place] = static_cast<u32>(places_.size());
      places_.push_back(place);
      points_.push_back(positions[place]);
      faces_at_.emplace_back();
      revisions_.push_back(0);
    }
    return vertex_of_place[place];
  };
  std::vector<bool> is_odd(adjacency.size(), false);
  for (const u32 edge : odd_edges) {
    vertex_for(adjacency.from(edge));
    vertex_for(adjacency.to(edge));
    adjacency.for_each_on_edge(edge, [&](u32 half) { is_odd[half] = true; });
  }
  boundary_size_ = static_cast<u32>(places_.size());

  const FaceView& faces = adjacency.faces();
  for (const u32 face : faces_near_rim(adjacency, [&](u32 place) { return vertex_of_place[place] != no_index; })) {
    std::vector<Corner> corners;
    corners.reserve(faces[face].size());
    for (u64 c = faces.start(face); c < faces.start(face + 1); ++c)
      corners.push_back({vertex_for(faces.indices[c]), static_cast<u32>(surface.faces.corner_sources[c]), is_odd[c]});
    add_face(std::move(corners), face);
    for (; original_faces_ < faces_.size(); ++original_faces_) set_alive(original_faces_, true);
  }
}

template <class Use>
void BoundaryMesh::for_each_side_on(Edge edge, const Use& use) const {
  const auto [a, b] = edge;
  const auto [hub, far_end] = face_count_at(a) < face_count_at(b) ? edge : Edge(b, a);
  for (const u32 face : faces_at_[hub]) {
    const std::span<const Corner> corners = corners_of(face);
    if (corners.size() == 3) {  // Most lack the far end, which this finds with one branch.
      const auto is_far_end = [&, end = far_end](u32 k) { return u32{corners[k].vertex == end}; };
      if ((is_far_end(0) | is_far_end(1) | is_far_end(2)) == 0) continue;
    }
    for (u32 k = 0; k < faces_[face].sides(); ++k) {
      const u32 from = corners[k].vertex;
      const u32 to = corners[k + 1 == corners.size() ? 0 : k + 1].vertex;
      if ((from == a && to == b) || (from == b && to == a)) use(face, k);
    }
  }
}

std::vector<BoundaryMesh::Spoke> BoundaryMesh::spokes(u32 vertex) const {
  std::vector<Spoke> sides;
  sides.reserve(2 * face_count_at(vertex));
  for (const u32 face : faces_at_[vertex]) {
    const std::span<const Corner> corners = corners_of(face);
    for (std::size_t k = 0; k < faces_[face].sides(); ++k) {
      const Corner& next = corners[k + 1 == corners.size() ? 0 : k + 1];
      if (corners[k].vertex == vertex) sides.push_back({next.vertex, 1, corners[k].was_odd});
      if (next.vertex == vertex) sides.push_back({corners[k].vertex, 1, corners[k].was_odd});
    }
  }
  std::ranges::sort(sides, {}, &Spoke::end);
  std::size_t count = 0;
  for (const Spoke side : sides) {
    if (count != 0 && sides[count - 1].end == side.end) {
      ++sides[count - 1].uses;
      sides[count - 1].was_odd = sides[count - 1].was_odd || side.was_odd;
    } else {
      sides[count++] = side;
    }
  }
  sides.resize(count);
  return sides;
}

Joint BoundaryMesh::joint_on(u32 a, u32 b) const {
  Joint joint{no_index, no_index, false};
  int sides_from_a = 0;
  for_each_side_on({a, b}, [&](u32 face, u32 corner) {
    if (joint.face == no_index) joint.face = faces_[face].original;
    joint.other_face = faces_[face].original;
    if (corners_of(face)[corner].vertex == a) ++sides_from_a;
  });
  joint.run_alike = sides_from_a != 1;
  return joint;
}

BoundaryMesh::Tally BoundaryMesh::tally(Edge edge) const {
  int uses = 0;
  std::array<u32, 2> faces{};
  std::array<u32, 2> starts{};
  for_each_side_on(edge, [&](u32 face, u32 corner) {
    faces[uses % 2] = face;
    starts[uses % 2] = corners_of(face)[corner].vertex;
    ++uses;
  });
  const bool is_folded = uses == 2 && is_fold(faces_[faces[0]].normal, faces_[faces[1]].normal, starts[0] == starts[1]);
  return {uses % 2, uses > 2 ? 1 : 0, is_folded ? 1 : 0};
}

BoundaryMesh::Tally BoundaryMesh::tally(const std::vector<Edge>& edges) const {
  Tally total;
  for (const Edge& edge : edges) {
    const Tally more = tally(edge);
    total.odd += more.odd;
    total.non_manifold += more.non_manifold;
    total.folded += more.folded;
  }
  return total;
}

u32 BoundaryMesh::input_corner_at(u32 vertex) const {
  for (const u32 face : faces_at_[vertex]) {
    for (const Corner& corner : corners_of(face)) {
      if (corner.vertex == vertex && corner.source < input_corners_) return corner.source;
    }
  }
  return no_index;
}

BoundaryMesh::Edit BoundaryMesh::start_edit(std::vector<u32> old) const {
  return {std::move(old), static_cast<u32>(faces_.size()), corners_.size(), blends_.size()};
}

/// As in a weld, a run of corners at one vertex shrinks.
void BoundaryMesh::append_corner(const Corner& corner, u32 first_of_face) {
  if (corners_.size() != first_of_face && corners_.back().vertex == corner.vertex) {
    corners_.back().was_odd = corner.was_odd;
  } else {
    corners_.push_back(corner);
  }
}

/// One with fewer than three vertices is left out.
void BoundaryMesh::add_face(std::vector<Corner> corners, u32 original) {
  if (is_degenerate(0, corners.size(), [&](u64 k) { return corners[k].vertex; })) return;
  while (corners.back().vertex == corners.front().vertex) corners.pop_back();
  const auto first = static_cast<u32>(corners_.size());
  for (const Corner& corner : corners) append_corner(corner, first);
  const auto size = static_cast<u32>(corners_.size() - first);
  const Point3 normal = polygon_normal(size, [&](std::size_t k) { return points_[corners_[first + k].vertex]; });
  if (size <= most_corners_of_a_whole_face) return faces_.push_back({first, size, original, unit_or_zero(normal)});
  corners.assign(corners_.begin() + first, corners_.end());
  corners.push_back(corners.front());
  corners_.resize(first);
  add_stretches(corners, {first, size, original, unit_or_zero(normal), true, 0, 1});
}

void BoundaryMesh::add_stretches(std::span<const Corner> corners, Face model) {
  constexpr std::size_t most_corners = 8;
  constexpr double shortest = 0x1p-50;  // Sums of such lengths are exact.
  if (corners.size() > most_corners && model.stretch_length > shortest) {
    model.stretch_length /= 2;
    add_stretches(corners.first(corners.size() / 2 + 1), model);
    model.stretch_start += model.stretch_length;
    return add_stretches(corners.subspan(corners.size() / 2), model);
  }
  model.first_corner = static_cast<u32>(corners_.size());
  for (const Corner& corner : corners) append_corner(corner, model.first_corner);
  model.size = static_cast<u32>(corners_.size() - model.first_corner);
  faces_.push_back(model);
}

void BoundaryMesh::add_replacement(std::vector<Corner> corners, u32 old_face) {
  if (faces_[old_face].is_stretch()) return add_stretches(corners, faces_[old_face]);
  add_face(std::move(corners), faces_[old_face].original);
}

void BoundaryMesh::set_alive(u32 face, bool is_alive) {
  faces_[face].is_alive = is_alive;
  for (const Corner& corner : corners_of(face)) {
    std::vector<u32>& star = faces_at_[corner.vertex];
    if (is_alive) {
      if (star.empty() || star.back() != face) star.push_back(face);
    } else if (const auto found = std::find(star.rbegin(), star.rend(), face); found != star.rend()) {
      star.erase(std::next(found).base());
    }
  }
}

bool BoundaryMesh::turns_a_face_over(const Edit& edit) const {
  // New faces come in the order of the old ones that they are made from.
  auto old = edit.old.begin();
  for (u32 face = edit.first_new; face < faces_.size(); ++face) {
    while (faces_[*old].original != faces_[face].original) ++old;
    if (dot(faces_[*old].normal, faces_[face].normal) < 0) return true;
  }
  return false;
}

bool BoundaryMesh::finish_edit(const Edit& edit, const Tally& allowed) {
  std::vector<Edge> edges;
  const auto add_edges = [&](u32 face) {
    const std::span<const Corner> corners = corners_of(face);
    for (std::size_t k = 0; k < faces_[face].sides(); ++k)
      edges.emplace_back(std::minmax(corners[k].vertex, corners[(k + 1) % corners.size()].vertex));
  };
  for (const u32 face : edit.old) add_edges(face);
  for (u32 face = edit.first_new; face < faces_.size(); ++face) add_edges(face);
  std::sort(edges.begin(), edges.end());
  edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
  const auto set_made = [&](bool is_made) {
    for (const u32 face : edit.old) set_alive(face, !is_made);
    for (u32 face = edit.first_new; face < faces_.size(); ++face) set_alive(face, is_made);
  };

  const auto is_spine_of_pile = [&](const Edge& edge) {
    constexpr std::size_t most_faces = 256;  // More would take long to tally, and are no surface with a crack.
    return std::min(face_count_at(edge.first), face_count_at(edge.second)) > most_faces;
  };
  if (!turns_a_face_over(edit) && std::ranges::none_of(edges, is_spine_of_pile)) {
    const Tally before = tally(edges);
    set_made(true);
    const Tally after = tally(edges);
    if (after.odd <= before.odd + allowed.odd && after.non_manifold <= before.non_manifold + allowed.non_manifold &&
        (after.folded <= before.folded || allows_knife_edges_)) {
      ++edit_count_;
      for (const Edge& edge : edges) {
        revisions_[edge.first] = edit_count_;
        revisions_[edge.second] = edit_count_;
      }
      return true;
    }
    set_made(false);
  }
  faces_.resize(edit.first_new);
  corners_.resize(edit.first_corner);
  blends_.resize(edit.first_blend);
  return false;
}

bool BoundaryMesh::merge(u32 vertex, u32 into) {
  const Edit edit = start_edit(faces_at_[vertex]);
  for (const u32 face : edit.old) {
    std::vector<Corner> corners(corners_of(face).begin(), corners_of(face).end());
    for (Corner& corner : corners) {
      if (corner.vertex == vertex) corner.vertex = into;
    }
    add_replacement(std::move(corners), face);
  }
  return finish_edit(edit, {});
}

void BoundaryMesh::add_cut_face(u32 face, u32 corner, u32 vertex) {
  std::vector<Corner> corners(corners_of(face).begin(), corners_of(face).end());
  const u32 original = faces_[face].original;
  const std::size_t next = (corner + 1) % corners.size();
  const double share =
      Projection(points_[vertex], points_[corners[corner].vertex], points_[corners[next].vertex]).share;
  check_vertex_count(u64{first_blend_source_} + blends_.size());
  const Corner added{vertex, static_cast<u32>(first_blend_source_ + blends_.size()), corners[corner].was_odd};
  blends_.push_back({corners[corner].source, corners[next].source, is_finite(share) ? std::clamp(share, 0.0, 1.0) : 0,
                     input_corner_at(vertex)});

  if (corners.size() > 3 || faces_[face].is_stretch()) {
    corners.insert(corners.begin() + corner + 1, added);
    return add_replacement(std::move(corners), face);
  }
  std::vector<Corner> second = corners;
  corners[next] = {added.vertex, added.source, false};
  second[corner] = added;
  second[(corner + 2) % 3].was_odd = false;
  add_face(std::move(corners), original);
  add_face(std::move(second), original);
}

std::map<u32, u32> BoundaryMesh::sides_on(Edge edge) const {
  std::map<u32, u32> sides;
  bool runs_along_twice = false;
  for_each_side_on(edge, [&](u32 face, u32 corner) { runs_along_twice |= !sides.emplace(face, corner).second; });
  return runs_along_twice ? std::map<u32, u32>{} : sides;
}

bool BoundaryMesh::cut(u32 a, u32 b, u32 vertex) { return cut(sides_on({a, b}), vertex, {}); }

bool BoundaryMesh::pull_and_cut(u32 a, u32 b, u32 vertex) {
  const Point3 old_point = points_[vertex];
  points_[vertex] = points_[a] + (points_[b] - points_[a]) * Projection(old_point, points_[a], points_[b]).share;
  if (!cut(sides_on({a, b}), vertex, faces_at_[vertex])) {
    points_[vertex] = old_point;
    return false;
  }
  pulled_.push_back(vertex);
  return true;
}

bool BoundaryMesh::cut(const std::map<u32, u32>& sides, u32 vertex, std::vector<u32> moved_faces) {
  if (sides.empty()) return false;
  std::erase_if(moved_faces, [&](u32 face) { return sides.contains(face); });
  for (const auto& side : sides) moved_faces.push_back(side.first);
  const Edit edit = start_edit(std::move(moved_faces));
  for (const u32 face : edit.old) {
    if (sides.contains(face)) {
      add_cut_face(face, sides.at(face), vertex);
    } else {
      add_replacement({corners_of(face).begin(), corners_of(face).end()}, face);
    }
  }
  // One edge becomes two of its kind, and the two faces of a wall between solids are cut along one line.
  return finish_edit(edit, {.odd = 1, .non_manifold = sides.size() > 2 ? static_cast<int>(sides.size()) : 0});
}

std::vector<u32> BoundaryMesh::held_faces() const {
  std::vector<u32> held(original_faces_);
  for (u32 face = 0; face < original_faces_; ++face) held[face] = faces_[face].original;
  held.erase(std::unique(held.begin(), held.end()), held.end());
  return held;
}

template <class Use>
void BoundaryMesh::for_each_new_face(const std::vector<u32>& replaced, const Use& use) const {
  std::vector<u32> alive = parallel_select(faces_.size(), [&](u32 face) {
    return faces_[face].is_alive &&
           (face >= original_faces_ ||
            (faces_[face].is_stretch() && std::ranges::binary_search(replaced, faces_[face].original)));
  });
  std::ranges::stable_sort(alive, {},
                           [&](u32 face) { return std::pair(faces_[face].original, faces_[face].stretch_start); });
  std::vector<Corner> outline;
  for (const u32 number : alive) {
    const Face& face = faces_[number];
    const std::span<const Corner> starts_of_sides = corners_of(number).first(face.sides());
    outline.insert(outline.end(), starts_of_sides.begin(), starts_of_sides.end());
    if (face.is_stretch() && face.stretch_start + face.stretch_length != 1) continue;
    if (!is_degenerate(0, outline.size(), [&](u64 k) { return outline[k].vertex; })) use(face.original, outline);
    outline.clear();
  }
}

std::vector<u32> BoundaryMesh::replaced_faces() const {
  std::vector<u32> replaced;
  for (const Face& face : std::span(faces_).first(original_faces_)) {
    if (!face.is_alive && (replaced.empty() || replaced.back() != face.original)) replaced.push_back(face.original);
  }
  return replaced;
}

BoundaryMesh::Edits BoundaryMesh::edits() const {
  Edits edits{.faces = {}, .replaced = replaced_faces()};
  edits.faces.offsets.push_back(0);
  for_each_new_face(edits.replaced, [&](u32 original, std::span<const Corner> corners) {
    for (const Corner& corner : corners) edits.faces.indices.push_back(corner.vertex);
    edits.faces.offsets.push_back(edits.faces.indices.size());
    edits.faces.face_sources.push_back(original);
  });
  return edits;
}

void BoundaryMesh::store(Surface& surface) const {
  const std::vector<u32> replaced = replaced_faces();
  FaceList list(surface);
  auto next_replaced = replaced.begin();
  const auto replace_up_to = [&](u32 last) {
    for (; next_replaced != replaced.end() && *next_replaced <= last; ++next_replaced) list.replace(*next_replaced);
  };
  for_each_new_face(replaced, [&](u32 original, std::span<const Corner> corners) {
    replace_up_to(original);
    for (const Corner& corner : corners) list.add_corner(places_[corner.vertex], corner.source);
    list.end_face(surface.faces.face_sources[original]);
  });
  replace_up_to(no_index);
  surface.set_faces(list.take());
  for (const u32 vertex : pulled_) surface.move(places_[vertex], points_[vertex]);
  surface.blends.insert(surface.blends.end(), blends_.begin(), blends_.end());
}

}  // namespace meshweld::repair
