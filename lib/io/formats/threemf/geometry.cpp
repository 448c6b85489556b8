#include "formats/threemf/geometry.hpp"

#include <algorithm>
#include <numeric>

#include "mesh/append.hpp"
#include "mesh/apply.hpp"
#include "mesh/columns.hpp"
#include "mesh/triangulate.hpp"
#include "ops/weld_mesh.hpp"

namespace meshweld::io::threemf {
namespace {

constexpr const char* source_triangle = "source_triangle";
constexpr const char* source_corner = "source_corner";

bool holds_one(const Column& column, Scalar type) {
  return column.type == type && column.components == 1 && !column.is_list();
}

/// A caller may have done anything to the columns. A face for which they make no sense has no source.
void append_sources(Array<FaceSource>& sources, const Mesh& mesh, u64 triangle_count) {
  const Column* triangles = find_column(mesh.faces.attributes, source_triangle);
  const CornerColumn* corners = find_column(mesh.faces.corner_attributes, source_corner);
  const u64 first = sources.size();
  sources.resize(first + mesh.faces.size(), FaceSource{});
  if (triangles == nullptr || !holds_one(*triangles, Scalar::uint32)) return;
  if (corners == nullptr || !holds_one(corners->values, Scalar::uint8)) return;

  const std::span<const u32> triangle_of_face = triangles->values<u32>();
  const std::span<const u8> corner_numbers = corners->values.values<u8>();
  parallel_for(triangle_of_face.size(), [&](u64 face) {
    FaceSource source{triangle_of_face[face]};
    for (u64 c = 0; c < 3; ++c) {
      const u64 row = corners->row(3 * face + c);
      if (row >= corner_numbers.size() || corner_numbers[row] >= 3) return;
      source.corners[c] = corner_numbers[row];
    }
    if (source.triangle < triangle_count) sources[first + face] = source;
  });
}

/// Such an element gets copies of all its vertices, so that it touches no other. They go after all other vertices.
void separate_repeated_vertices(Mesh& mesh) {
  const u64 count = mesh.vertex_count();
  Array<u32> originals;
  for (Elements* elements : {&mesh.faces, &mesh.lines}) {
    const FaceView view = elements->view();
    for (u64 element = 0, end = view.size(); element < end; ++element) {
      const std::span<u32> corners(elements->indices.data() + view.start(element), view[element].size());
      if (std::ranges::adjacent_find(corners) == corners.end() && corners.front() != corners.back()) continue;
      // A beam keeps its first end, where others may meet it.
      for (u32& corner : corners.subspan(elements == &mesh.lines ? 1 : 0)) {
        originals.push_back(corner);
        corner = static_cast<u32>(count + originals.size() - 1);
      }
    }
  }
  if (originals.empty()) return;
  if (count + originals.size() > max_vertices)
    fail(ErrorCode::too_large, "keeping collapsed triangles takes more vertices than the limit of {}", max_vertices);
  Array<u32> rows = counting(count);
  rows.insert(rows.end(), originals.begin(), originals.end());
  mesh.positions = take_rows(mesh.positions, rows);
  for (Column& column : mesh.attributes) column = take_rows(column, rows);
}

}  // namespace

void track_triangles(Mesh& mesh, const Object& object, u64 first_triangle) {
  if (object.triangle_tags.empty()) return;
  Column triangles = new_column(source_triangle, Scalar::uint32, 1, mesh.faces.size());
  const std::span<u32> numbers = triangles.values<u32>();
  std::iota(numbers.begin(), numbers.end(), static_cast<u32>(first_triangle));
  Column corners = new_column(source_corner, Scalar::uint8, 1, mesh.faces.indices.size());
  parallel_for(corners.rows(), [out = corners.values<u8>()](u64 c) { out[c] = static_cast<u8>(c % 3); });
  triangles.usage = Usage::label;
  corners.usage = Usage::label;
  mesh.faces.attributes.push_back(std::move(triangles));
  mesh.faces.corner_attributes.push_back({std::move(corners)});
}

void untrack_triangles(Mesh& mesh) {
  std::erase_if(mesh.faces.attributes, [](const Column& column) { return column.name == source_triangle; });
  std::erase_if(mesh.faces.corner_attributes,
                [](const CornerColumn& column) { return column.values.name == source_corner; });
}

bool has_further_attributes(const Mesh& mesh) {
  const auto is_further = [](const Column& column) {
    return column.name != source_triangle && column.name != source_corner;
  };
  return !mesh.attributes.empty() || std::ranges::any_of(mesh.faces.attributes, is_further) ||
         std::ranges::any_of(mesh.faces.corner_attributes, is_further, &CornerColumn::values);
}

std::vector<Mesh> split_volumes(Mesh& mesh, const Object& object) {
  std::vector<Mesh> volumes;
  if (object.volumes.size() < 2) {
    track_triangles(mesh, object);
    volumes.push_back(std::move(mesh));
    return volumes;
  }
  if (mesh.lines.size() + mesh.points.size() != 0) return {};

  u64 first_vertex = 0;
  for (const Range triangles : object.volumes) {
    Mesh& volume = volumes.emplace_back();
    volume.faces.indices.assign(mesh.faces.indices.data() + 3 * triangles.begin,
                                mesh.faces.indices.data() + 3 * triangles.end);
    const auto [lowest, highest] = std::ranges::minmax(volume.faces.indices);
    if (lowest < first_vertex) return {};
    const u64 end_vertex = triangles.end == object.triangle_count ? mesh.vertex_count() : u64{highest} + 1;
    for (u32& vertex : volume.faces.indices) vertex -= static_cast<u32>(first_vertex);
    Array<u64> rows(end_vertex - first_vertex);
    std::iota(rows.begin(), rows.end(), first_vertex);
    volume.positions = take_rows(mesh.positions, rows);
    track_triangles(volume, object, triangles.begin);
    first_vertex = end_vertex;
  }
  return volumes;
}

u64 make_triangles(Mesh& mesh) {
  if (mesh.positions.components == 2) mesh.positions = reshape(mesh.positions, mesh.positions.type, 3);
  split_lines(mesh);
  return cut_polygons(mesh);
}

void fit_to_model(Mesh& mesh) {
  make_triangles(mesh);
  separate_repeated_vertices(mesh);
}

bool make_valid(Mesh& mesh) {
  make_triangles(mesh);
  const bool is_split = split_non_manifold(mesh);
  separate_repeated_vertices(mesh);
  return is_split;
}

Geometry join_volumes(std::span<const Mesh> volumes, const Object& object) {
  Geometry geometry;
  for (const Mesh& volume : volumes) {
    Mesh bare{volume.positions};
    for (const ElementKind& kind : element_kinds) (bare.*kind.elements).indices = (volume.*kind.elements).indices;
    const u64 first_face = geometry.mesh.faces.size();
    append_mesh(geometry.mesh, std::move(bare));
    geometry.volumes.push_back({first_face, geometry.mesh.faces.size()});
    if (!object.triangle_tags.empty()) append_sources(geometry.sources, volume, object.triangle_count);
  }
  geometry.mesh.parts.clear();
  return geometry;
}

void drop_special_volumes(Geometry& geometry, const Object& object) {
  if (object.special_volumes.empty()) return;
  const u64 faces = geometry.mesh.faces.size();
  // Volumes that were not handed out one by one have not been edited either.
  const bool is_divided = geometry.volumes.size() == object.volumes.size();
  std::vector<i64> starts_minus_ends(faces + 1, 0);
  for (const SpecialVolume& volume : object.special_volumes) {
    const bool is_listed = is_divided && volume.number < geometry.volumes.size();
    const Range range = overlap_of(is_listed ? geometry.volumes[volume.number] : volume.triangles, {0, faces});
    if (range.begin >= range.end) continue;
    ++starts_minus_ends[range.begin];
    --starts_minus_ends[range.end];
  }
  std::vector<i64> volumes_at_face(faces + 1);
  std::partial_sum(starts_minus_ends.begin(), starts_minus_ends.end(), volumes_at_face.begin());

  Array<FaceSource> sources;
  for (u64 face = 0; face < geometry.sources.size(); ++face) {
    if (volumes_at_face[face] == 0) sources.push_back(geometry.sources[face]);
  }
  geometry.sources = std::move(sources);
  keep_elements(geometry.mesh, &Mesh::faces, [&](u64 face) { return volumes_at_face[face] == 0; });
  drop_unused_vertices(geometry.mesh);
  geometry.volumes = {{0, geometry.mesh.faces.size()}};
}

}  // namespace meshweld::io::threemf
