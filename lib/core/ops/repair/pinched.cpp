#include "ops/repair/pinched.hpp"

#include <algorithm>
#include <unordered_map>

#include "mesh/face_geometry.hpp"

namespace meshweld::repair {
namespace {

/// The loops of corners into which a polygon falls where it names a place again.
std::vector<std::vector<u32>> loops_of(const FaceView& faces, u32 face) {
  std::vector<std::vector<u32>> loops;
  std::vector<u32> path;
  std::unordered_map<u32, std::size_t> step_at_place;
  for (auto corner = static_cast<u32>(faces.start(face)); corner < faces.start(face + 1); ++corner) {
    const auto [earlier, is_new] = step_at_place.try_emplace(faces.indices[corner], path.size());
    if (is_new) {
      path.push_back(corner);
      continue;
    }
    const std::size_t start = earlier->second;
    loops.emplace_back(path.begin() + static_cast<std::ptrdiff_t>(start), path.end());
    for (std::size_t step = start + 1; step < path.size(); ++step) step_at_place.erase(faces.indices[path[step]]);
    path.resize(start + 1);
  }
  loops.push_back(std::move(path));
  return loops;
}

/// A keyhole is none: its inner loop runs the other way, around a hole.
bool is_pinched(const Surface& surface, u32 face) {
  const FaceView faces = surface.view();
  if (faces[face].size() <= 3) return false;
  std::vector<u32> places(faces[face].begin(), faces[face].end());
  std::sort(places.begin(), places.end());
  if (std::adjacent_find(places.begin(), places.end()) == places.end()) return false;
  const Positions positions = surface.positions();
  const Point3 normal = face_normal(positions, faces[face]);
  return std::ranges::all_of(loops_of(faces, face), [&](const std::vector<u32>& loop) {
    return dot(normal, polygon_normal(loop.size(), [&](std::size_t k) { return positions[faces.indices[loop[k]]]; })) >=
           0;
  });
}

}  // namespace

std::vector<u32> pinched_polygons(const Surface& surface) {
  if (surface.faces.offsets.empty()) return {};
  return parallel_select(surface.view().size(), [&](u32 face) { return is_pinched(surface, face); });
}

bool cut_pinched_polygons(Surface& surface) {
  const FaceView faces = surface.view();
  const std::vector<u32> pinched = pinched_polygons(surface);
  if (pinched.empty()) return false;
  FaceList list(surface);
  for (const u32 face : pinched) {
    list.replace(face);
    for (const std::vector<u32>& loop : loops_of(faces, face)) {
      if (loop.size() < 3) continue;
      for (const u32 corner : loop) list.add_corner(faces.indices[corner], surface.faces.corner_sources[corner]);
      list.end_face(surface.faces.face_sources[face]);
    }
  }
  surface.set_faces(list.take());
  return true;
}

}  // namespace meshweld::repair
