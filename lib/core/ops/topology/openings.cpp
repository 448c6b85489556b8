#include "ops/topology/openings.hpp"

#include "mesh/face_geometry.hpp"
#include "ops/topology/chains.hpp"

namespace meshweld {

Openings::Openings(const Adjacency& adjacency, const std::vector<u32>& edges, const Positions& positions)
    : parts_(adjacency), open_parts_(parts_.first_vertices.size()) {
  const Chains chains(adjacency, edges);
  std::vector<AlignedBox> boxes(chains.count);
  for (std::size_t k = 0; k < edges.size(); ++k) {
    if (chains.chain_of_edge[k] == openings_.size()) openings_.push_back({edges[k], 0});
    for (const u32 end : {adjacency.from(edges[k]), adjacency.to(edges[k])}) {
      if (is_finite(positions[end])) boxes[chains.chain_of_edge[k]].add(positions[end]);
    }
  }
  for (std::size_t chain = 0; chain < boxes.size(); ++chain) openings_[chain].size = boxes[chain].diagonal();

  for (std::size_t k = 0; k < edges.size(); ++k) {
    const AlignedBox& box = boxes[chains.chain_of_edge[k]];
    const u32 from = adjacency.from(edges[k]);
    OpenPart& part = open_parts_[parts_.part_of_vertex[from]];
    part.is_open = true;
    part.area_of_cones +=
        length(winding_normal(box.low / 2 + box.high / 2, positions[from], positions[adjacency.to(edges[k])])) / 2;
  }
  measure_parts(adjacency.faces(), positions);
}

void Openings::measure_parts(const FaceView& faces, const Positions& positions) {
  std::vector<Point3> largest_normals(open_parts_.size(), Point3{});
  for (u64 face = 0; face < faces.size(); ++face) {
    if (faces[face].empty()) continue;
    const u32 part = parts_.part_of_vertex[faces[face][0]];
    if (!open_parts_[part].is_open) continue;
    const Point3 normal = face_normal(positions, faces[face]);
    open_parts_[part].area += length(normal) / 2;
    if (dot(normal, normal) > dot(largest_normals[part], largest_normals[part])) largest_normals[part] = normal;
  }

  const std::vector<AlignedBox> boxes = parts_.boxes(positions);
  for (u64 vertex = 0; vertex < parts_.corner_of_vertex.size(); ++vertex) {
    if (parts_.corner_of_vertex[vertex] == no_index) continue;
    const u32 part = parts_.part_of_vertex[vertex];
    if (!open_parts_[part].is_open || !open_parts_[part].is_flat) continue;
    const Point3 offset = positions[vertex] - positions[parts_.first_vertices[part]];
    const double height = dot(offset, unit_or_zero(largest_normals[part]));
    open_parts_[part].is_flat = std::abs(height) <= thinnest_part * boxes[part].diagonal();
  }
}

FillHoles Openings::filling_at(u32 vertex) const {
  const OpenPart& part = open_parts_[parts_.part_of_vertex[vertex]];
  if (!part.is_open || part.is_flat || !is_finite(part.area)) return FillHoles::none;
  return part.area_of_cones <= most_added_area * part.area ? FillHoles::automatic : FillHoles::all;
}

}  // namespace meshweld
