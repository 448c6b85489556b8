#include "formats/gltf/geometry.hpp"

#include <map>

#include "formats/gltf/accessor.hpp"
#include "mesh/used_vertices.hpp"

namespace meshweld::io {
namespace {

using DrawKey = std::pair<std::optional<u64>, DrawMode>;

/// For each glTF mesh, the first one that draws the same shape, whatever its materials.
std::vector<std::size_t> find_first_of_shape(const GltfDocument& document, const std::vector<PrimitivePlace>& places) {
  std::vector<std::string> shapes(list_in(document.json, "meshes").size());
  for (const PrimitivePlace place : places) {
    for (const char* key : {"attributes", "targets", "indices", "mode"})
      shapes[place.mesh] += place.in(document).value(key, Json()).dump() + ",";
  }
  std::map<std::string_view, std::size_t> first_with;
  std::vector<std::size_t> firsts;
  firsts.reserve(shapes.size());
  for (const std::string& shape : shapes) firsts.push_back(first_with.try_emplace(shape, firsts.size()).first->second);
  return firsts;
}

/// The geometries among primitives that share their vertices.
std::vector<Geometry> find_geometries(const GltfDocument& document, const std::vector<PrimitivePlace>& places,
                                      const std::vector<std::size_t>& first_of_shape) {
  std::vector<Geometry> geometries;
  std::map<std::size_t, std::size_t> geometry_of_shape;
  for (auto place = places.begin(); place != places.end();) {
    const std::size_t mesh = place->mesh;
    std::vector<Draw> draws;
    std::map<DrawKey, std::size_t> draw_of_key;
    for (; place != places.end() && place->mesh == mesh; ++place) {
      const Json& primitive = place->in(document);
      const DrawKey key{index_accessor_of(document, primitive), mode_of(document, primitive)};
      const auto [entry, is_new] = draw_of_key.try_emplace(key, draws.size());
      if (is_new) draws.push_back({key.second});
      draws[entry->second].places.push_back(*place);
    }

    const auto [entry, is_new] = geometry_of_shape.try_emplace(first_of_shape[mesh], geometries.size());
    if (is_new) {
      geometries.push_back({std::move(draws)});
      continue;
    }
    for (std::size_t draw = 0; draw < draws.size(); ++draw) {
      std::vector<PrimitivePlace>& all = geometries[entry->second].draws[draw].places;
      all.insert(all.end(), draws[draw].places.begin(), draws[draw].places.end());
    }
  }
  return geometries;
}

double bytes_to_read(const GltfDocument& document, const std::vector<Geometry>& sharers) {
  const Json& first = sharers.front().first_place().in(document);
  const double vertex_bytes = vertex_bytes_of(document, first, Targets::included);
  const double vertices =
      std::max(1.0, static_cast<double>(accessor_shape(document, first.at("attributes").at("POSITION")).rows));
  double bytes = vertex_bytes;
  for (const Geometry& geometry : sharers) {
    double corners = 0;
    for (const Draw& draw : geometry.draws)
      corners += static_cast<double>(corner_count_of(document, draw.places.front().in(document)));
    bytes += corners * sizeof(u32);
    if (sharers.size() > 1) bytes += vertex_bytes * std::min(1.0, corners / vertices);
  }
  return bytes;
}

void read_draws(const GltfDocument& document, const Geometry& geometry, u64 vertex_count, Mesh& mesh) {
  for (const Draw& draw : geometry.draws) {
    if (geometry.draws.size() > 1)
      mesh.parts.push_back({.first_face = mesh.faces.size(), .first_point = mesh.points.size()});
    read_elements(document, draw.places.front(), vertex_count, mesh);
  }
}

}  // namespace

std::vector<std::pair<Geometry, Mesh>> read_geometries(const GltfDocument& document,
                                                       const std::vector<PrimitivePlace>& places) {
  std::vector<std::vector<Geometry>> sharers_of_vertices;
  MemoryBudget budget(document);
  const std::vector<std::size_t> first_of_shape = find_first_of_shape(document, places);
  for (const std::vector<PrimitivePlace>& group : group_by_vertices(document, places, Targets::included)) {
    sharers_of_vertices.push_back(find_geometries(document, group, first_of_shape));
    budget.take(bytes_to_read(document, sharers_of_vertices.back()), "the accessors of the primitives");
  }

  std::map<PrimitivePlace, std::pair<Geometry, Mesh>> by_first_place;
  for (std::size_t set = 0; set < sharers_of_vertices.size(); ++set) {
    report_progress(set, sharers_of_vertices.size());
    const std::vector<Geometry>& sharers = sharers_of_vertices[set];
    Mesh vertices = read_vertices(document, sharers.front().first_place(), Targets::included);
    const u64 vertex_count = vertices.vertex_count();
    if (sharers.size() == 1) {
      read_draws(document, sharers.front(), vertex_count, vertices);
      by_first_place.try_emplace(sharers.front().first_place(), sharers.front(), std::move(vertices));
      continue;
    }
    UsedVertices used(vertex_count);
    for (const Geometry& geometry : sharers) {
      Mesh mesh;
      read_draws(document, geometry, vertex_count, mesh);
      used.copy_to(mesh, vertices);
      by_first_place.try_emplace(geometry.first_place(), geometry, std::move(mesh));
    }
  }

  std::vector<std::pair<Geometry, Mesh>> all;
  all.reserve(by_first_place.size());
  for (auto& entry : by_first_place) all.push_back(std::move(entry.second));
  return all;
}

}  // namespace meshweld::io
