#include "ops/repair/surface.hpp"

#include <algorithm>

#include "base/arguments.hpp"
#include "base/vec3.hpp"
#include "mesh/bulk.hpp"
#include "mesh/face_geometry.hpp"
#include "ops/repair/face_edits.hpp"

namespace meshweld::repair {
namespace {

CleanFaces faces_between(const FaceView& faces, const Weld& places) {
  Array<u32> indices(faces.indices.size());
  parallel_for(indices.size(), [&](u64 corner) { indices[corner] = places.remap[faces.indices[corner]]; });
  return clean_faces({indices, faces.offsets, faces.arity}, {.trace_corners = true});
}

/// The outline of one face with its new corners.
class Outline {
 public:
  /// Takes the face's cuts off the front of `cuts`.
  void trace(Surface& surface, const Adjacency& adjacency, u64 face, std::span<const Cut>& cuts) {
    const Array<u64>& sources = surface.faces.corner_sources;
    source_face_ = surface.faces.face_sources[face];
    corners_.clear();
    old_corners_.clear();
    const FaceView& faces = adjacency.faces();
    for (auto half = static_cast<u32>(faces.start(face)); half < faces.start(face + 1); ++half) {
      old_corners_.push_back(corners_.size());
      corners_.push_back({adjacency.from(half), sources[half]});
      for (; !cuts.empty() && cuts.front().half == half; cuts = cuts.subspan(1)) {
        const Cut& cut = cuts.front();
        const Blend blend{static_cast<u32>(sources[half]), static_cast<u32>(sources[adjacency.next(half)]), cut.share,
                          cut.neighbour};
        corners_.push_back({cut.place, surface.add_blend(blend)});
      }
    }
  }

  void add_to(FaceList& list) const {
    if (old_corners_.size() == 3) return add_triangles(list);
    for (const Corner& corner : corners_) list.add_corner(corner.place, corner.source);
    list.end_face(source_face_);
  }

 private:
  struct Corner {
    u32 place;
    u64 source;
  };

  /// The first side that is cut is joined to the opposite corner. The other two are joined to its outer cuts.
  void add_triangles(FaceList& list) const {
    const auto old_corner = [&](std::size_t k) { return old_corners_[k % 3] + k / 3 * corners_.size(); };
    std::size_t side = 0;
    while (old_corner(side + 1) == old_corner(side) + 1) ++side;
    const std::size_t first_cut = old_corner(side) + 1;
    const std::size_t last_cut = old_corner(side + 1) - 1;
    const std::size_t apex = old_corner(side + 2);
    add_fan(first_cut, apex, old_corner(side + 3), list);
    add_fan(apex, first_cut, last_cut, list);
    add_fan(last_cut, last_cut + 1, apex, list);
  }

  void add_fan(std::size_t hub, std::size_t first, std::size_t last, FaceList& list) const {
    for (std::size_t rim = first; rim < last; ++rim) {
      for (const std::size_t k : {hub, rim, rim + 1})
        list.add_corner(corners_[k % corners_.size()].place, corners_[k % corners_.size()].source);
      list.end_face(source_face_);
    }
  }

  u64 source_face_ = 0;
  std::vector<Corner> corners_;
  std::vector<std::size_t> old_corners_;  ///< Where they are among the corners.
};

}  // namespace

Surface::Surface(const Mesh& mesh, const Weld& places)
    : points(take_rows(mesh.positions, places.anchors)),
      welded_places(points.rows()),
      faces(faces_between(mesh.faces.view(), places)),
      input_corners(mesh.faces.indices.size()),
      input_indices(mesh.faces.indices),
      merged_into(counting(points.rows())) {}

Surface::Surface(const Surface& whole, const Array<u32>& places, CleanFaces own_faces)
    : points(take_rows(whole.points, places)),
      welded_places(places.size()),
      objects(whole.objects.empty() ? Array<u32>() : look_up(places, whole.objects)),
      faces(std::move(own_faces)),
      input_corners(whole.input_corners),
      input_indices(whole.input_indices),
      merged_into(counting(places.size())),
      looks(whole.looks),
      blends(whole.blends) {}

const Adjacency& Surface::adjacency() {
  if (!cache.adjacency) cache.adjacency.emplace(view(), place_count());
  if (std::optional<FaceEdits> edits = std::exchange(cache.edits, std::nullopt))
    cache.adjacency = Adjacency(view(), place_count(), *cache.adjacency, std::move(*edits));
  return *cache.adjacency;
}

Adjacency Surface::take_adjacency() {
  if (cache.edits) adjacency();
  std::optional<Adjacency> cached = std::exchange(cache.adjacency, std::nullopt);
  return cached ? std::move(*cached) : Adjacency(view(), place_count());
}

const Shells& Surface::plain_shells() {
  if (!cache.plain_shells) cache.plain_shells.emplace(adjacency(), Partners(), positions());
  return *cache.plain_shells;
}

void Surface::set_faces(CleanFaces new_faces) {
  SurfaceCache next;
  if (cache.adjacency && !cache.edits && new_faces.indices.size() <= max_vertices) {
    next.adjacency = std::move(cache.adjacency);
    next.edits = edits_between(faces, new_faces, place_count());
  }
  cache = std::move(next);
  faces = std::move(new_faces);
  has_new_faces = true;
}

void Surface::move_corners(std::span<const MovedCorner> moves) {
  const Adjacency& before = adjacency();
  FaceEdits edits{{{0, 0, static_cast<u32>(before.size())}}, filled<u8>(place_count(), 0)};
  u32 last_face = no_index;
  for (const MovedCorner& move : moves) {
    if (move.place < place_count()) edits.is_touched[move.place] = 1;
    if (before.face_of(move.corner) == last_face) continue;
    last_face = before.face_of(move.corner);
    for (const u32 place : view()[last_face]) edits.is_touched[place] = 1;
  }
  for (const MovedCorner& move : moves) faces.indices[move.corner] = move.place;
  cache.edits = std::move(edits);
  cache.plain_shells.reset();
  cache.partners = {};
}

std::vector<u64> Surface::drop_faces(const FaceSet& dropped) {
  std::vector<u64> sources;
  for (const u32 face : faces_in(dropped)) sources.push_back(faces.face_sources[face]);
  set_faces(faces_without(*this, dropped));
  return sources;
}

u64 Surface::input_corner(u32 corner) const {
  u64 source = faces.corner_sources[corner];
  while (source >= input_corners) source = blends[source - input_corners].nearer();
  return source;
}

bool Surface::look_alike(u32 face, u32 other) const {
  const auto match = [&](u64 corner, u64 other_corner) {
    const u64 a = input_corner(static_cast<u32>(corner));
    const u64 b = input_corner(static_cast<u32>(other_corner));
    return looks.have_same(Usage::uv, a, b) && looks.have_same(Usage::color, a, b);
  };
  if (!looks.have_same_material_and_colour(input_face(face), input_face(other))) return false;
  const FaceView all = view();
  bool share_a_place = false;
  for (u64 corner = all.start(face); corner < all.start(face + 1); ++corner) {
    const auto found = std::ranges::find(all[other], all.indices[corner]);
    if (found == all[other].end()) continue;
    if (!match(corner, all.start(other) + (found - all[other].begin()))) return false;
    share_a_place = true;
  }
  return share_a_place || match(all.start(face), all.start(other));
}

u64 Surface::add_blend(const Blend& blend) {
  check_vertex_count(input_corners + blends.size() + 1);
  blends.push_back(blend);
  return input_corners + blends.size() - 1;
}

Point3 Surface::final_normal(u32 face) const {
  const Point3 normal = face_normal(positions(), view()[face]);
  return !is_turned.empty() && is_turned[face] ? -normal : normal;
}

std::optional<u64> Surface::input_edge(const Adjacency& adjacency, u32 half) const {
  const u64 from = faces.corner_sources[half];
  const u64 to = faces.corner_sources[adjacency.next(half)];
  if (std::max(from, to) >= input_corners) return std::nullopt;
  const auto [low, high] = std::minmax(input_indices[from], input_indices[to]);
  return u64{low} << 32 | high;
}

void Surface::merge(u32 place, u32 into) {
  merged_into[place] = into;
  ++report.stitched_vertices;
  report.widest_gap = std::max(report.widest_gap, length(positions()[place] - positions()[into]));
}

void Surface::note_cut(u32 place, double gap) {
  cut_at.push_back(place);
  ++report.cut_edges;
  report.widest_gap = std::max(report.widest_gap, gap);
}

u32 Surface::add_place(const Point3& at, u32 beside) {
  check_vertex_count(place_count() + 1);
  const auto place = static_cast<u32>(place_count());
  points.data.resize(points.data.size() + points.components * size_of(points.type));
  move(place, at);
  merged_into.push_back(place);
  if (!objects.empty()) objects.push_back(u32{objects[beside]});
  return place;
}

void Surface::copy_places(const std::vector<u32>& originals) {
  check_vertex_count(place_count() + originals.size());
  Array<u32> rows = counting(place_count());
  for (const u32 original : originals) {
    merged_into.push_back(static_cast<u32>(rows.size()));
    rows.push_back(original);
    if (!objects.empty()) objects.push_back(u32{objects[original]});
  }
  points = take_rows(points, rows);
}

void Surface::move(u32 place, const Point3& to) {
  for (u32 axis = 0; axis < points.components; ++axis) {
    const double value = coordinate(to, static_cast<int>(axis));
    const u64 item = u64{place} * points.components + axis;
    if (points.type == Scalar::float64) {
      points.values<double>()[item] = value;
    } else {
      points.values<float>()[item] = static_cast<float>(value);
    }
  }
}

FaceList::FaceList(const Surface& surface) : surface_(surface) {
  const auto with_room_to_grow = [](std::size_t size) { return size + size / 8; };
  made_.indices.reserve(with_room_to_grow(surface.faces.indices.size()));
  made_.corner_sources.reserve(made_.indices.capacity());
  made_.face_sources.reserve(with_room_to_grow(surface.faces.face_sources.size()));
  if (!surface.faces.offsets.empty()) made_.offsets.push_back(0);
}

void FaceList::add_corner(u32 place, u64 source) {
  made_.indices.push_back(place);
  made_.corner_sources.push_back(source);
}

void FaceList::end_face(u64 source) {
  made_.face_sources.push_back(source);
  if (!made_.offsets.empty()) made_.offsets.push_back(made_.indices.size());
}

void FaceList::replace(u64 face) {
  keep_up_to(face);
  ++next_face_;
}

CleanFaces FaceList::take() {
  const FaceView view = surface_.view();
  keep_up_to(view.size());
  const CleanFaces& old = surface_.faces;
  parallel_blocks(view.size(), [&](u64 begin, u64 end) {
    for (auto kept = std::ranges::upper_bound(kept_, begin, {}, &Kept::end); kept != kept_.end() && kept->begin < end;
         ++kept) {
      const u64 first = std::max(begin, kept->begin);
      const u64 last = std::min(end, kept->end);
      const u64 corner = kept->new_corner + view.start(first) - view.start(kept->begin);
      const u64 corners = view.start(last) - view.start(first);
      std::copy_n(&old.face_sources[first], last - first, &made_.face_sources[kept->new_face + first - kept->begin]);
      std::copy_n(&old.indices[view.start(first)], corners, &made_.indices[corner]);
      std::copy_n(&old.corner_sources[view.start(first)], corners, &made_.corner_sources[corner]);
    }
  });
  return std::move(made_);
}

void FaceList::keep_up_to(u64 end) {
  const FaceView view = surface_.view();
  const u64 first = std::exchange(next_face_, end);
  if (first == end) return;
  if (!made_.offsets.empty()) {
    for (u64 face = first; face < end; ++face) made_.offsets.push_back(made_.offsets.back() + view[face].size());
  }
  kept_.push_back({first, end, made_.face_sources.size(), made_.indices.size()});
  made_.face_sources.resize(made_.face_sources.size() + (end - first));
  made_.indices.resize(made_.indices.size() + (view.start(end) - view.start(first)));
  made_.corner_sources.resize(made_.indices.size());
}

CleanFaces faces_without(const Surface& surface, const FaceSet& dropped) {
  FaceList list(surface);
  for (const u32 face : faces_in(dropped)) list.replace(face);
  return list.take();
}

void cut_faces(Surface& surface, std::span<const Cut> cuts) {
  const Adjacency& adjacency = surface.adjacency();
  FaceList list(surface);
  Outline outline;
  while (!cuts.empty()) {
    const u32 face = adjacency.face_of(cuts.front().half);
    list.replace(face);
    outline.trace(surface, adjacency, face, cuts);
    outline.add_to(list);
  }
  surface.set_faces(list.take());
}

}  // namespace meshweld::repair
