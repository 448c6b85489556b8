#include "ops/repair/surface.hpp"

#include "base/arguments.hpp"
#include "base/vec3.hpp"

namespace meshweld::repair {
namespace {

CleanFaces faces_between(const FaceView& faces, const Weld& places) {
  Array<u32> indices(faces.indices.size());
  parallel_for(indices.size(), [&](u64 corner) { indices[corner] = places.remap[faces.indices[corner]]; });
  return clean_faces({indices, faces.offsets, faces.arity}, {.trace_corners = true});
}

}  // namespace

Surface::Surface(const Mesh& mesh, const Weld& places)
    : points(take_rows(mesh.positions, places.anchors)),
      faces(faces_between(mesh.faces.view(), places)),
      input_corners(mesh.faces.indices.size()),
      input_indices(mesh.faces.indices),
      merged_into(counting(points.rows())) {}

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
  keep_up_to(surface_.view().size());
  return std::move(made_);
}

void FaceList::keep_up_to(u64 end) {
  const auto append = []<class Item>(Array<Item>& to, const Array<Item>& from, u64 first, u64 last) {
    to.resize(to.size() + (last - first));
    std::copy_backward(from.data() + first, from.data() + last, to.data() + to.size());
  };
  const FaceView view = surface_.view();
  const u64 first = std::exchange(next_face_, end);
  if (!made_.offsets.empty()) {
    for (u64 face = first; face < end; ++face) made_.offsets.push_back(made_.offsets.back() + view[face].size());
  }
  append(made_.indices, surface_.faces.indices, view.start(first), view.start(end));
  append(made_.corner_sources, surface_.faces.corner_sources, view.start(first), view.start(end));
  append(made_.face_sources, surface_.faces.face_sources, first, end);
}

}  // namespace meshweld::repair
