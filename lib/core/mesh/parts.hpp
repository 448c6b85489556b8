#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "meshweld/mesh.hpp"
#include "platform/portable.hpp"

namespace meshweld {

/// Faces, lines or points: where a mesh keeps them, and where a part says its own begin.
struct ElementKind {
  Elements Mesh::*elements;
  u64 Part::*first;
};

inline constexpr std::array<ElementKind, 3> element_kinds{
    {{&Mesh::faces, &Part::first_face}, {&Mesh::lines, &Part::first_line}, {&Mesh::points, &Part::first_point}}};

struct Range {
  u64 begin, end;

  [[nodiscard]] u64 size() const { return end - begin; }
};

/// What two ranges have in common. If that is nothing, it still lies inside `b`.
inline Range overlap_of(Range a, Range b) {
  return {std::clamp(a.begin, b.begin, b.end), std::clamp(a.end, b.begin, b.end)};
}

inline Range vertices_of_part(const Mesh& mesh, std::size_t part) {
  return {mesh.parts[part].first_vertex,
          part + 1 < mesh.parts.size() ? mesh.parts[part + 1].first_vertex : mesh.vertex_count()};
}

inline Range elements_of_part(const Mesh& mesh, std::size_t part, const ElementKind& kind = element_kinds[0]) {
  return {mesh.parts[part].*kind.first,
          part + 1 < mesh.parts.size() ? mesh.parts[part + 1].*kind.first : (mesh.*kind.elements).size()};
}

/// For each part, a number for its object. An object lasts until the name changes or a part starts another.
inline std::vector<u32> number_objects(const Mesh& mesh) {
  std::vector<u32> objects(mesh.parts.size(), 0);
  for (std::size_t p = 1; p < objects.size(); ++p) {
    const bool another = mesh.parts[p].starts_object || mesh.parts[p].object != mesh.parts[p - 1].object;
    objects[p] = objects[p - 1] + (another ? 1 : 0);
  }
  return objects;
}

}  // namespace meshweld
