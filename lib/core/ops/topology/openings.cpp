#include "ops/topology/openings.hpp"

#include "mesh/face_geometry.hpp"
#include "ops/topology/chains.hpp"

namespace meshweld {

Openings::Openings(const Adjacency& adjacency, const Components& parts, const std::vector<u32>& edges,
                   const Positions& positions)
    : parts_(parts), open_parts_(parts_.first_vertices.size()) {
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
  struct Run {
    u32 part;
    double area = 0;
    Point3 largest_normal{};

    void add(double more_area, const Point3& normal) {
      area += more_area;
      if (dot(normal, normal) > dot(largest_normal, largest_normal)) largest_normal = normal;
    }
  };
  std::vector<std::vector<Run>> blocks(divide_up(faces.size(), faces_in_a_sum));
  const auto measure_block = [&](u64 begin, u64 end) {
    std::vector<Run>& runs = blocks[begin / faces_in_a_sum];
    for (u64 face = begin; face < end; ++face) {
      if (faces[face].empty()) continue;
      const u32 part = parts_.part_of_vertex[faces[face][0]];
      if (!open_parts_[part].is_open) continue;
      if (runs.empty() || runs.back().part != part) runs.push_back({part});
      const Point3 normal = face_normal(positions, faces[face]);
      runs.back().add(length(normal) / 2, normal);
    }
  };
  parallel_blocks(faces.size(), measure_block, faces_in_a_sum);
  std::vector<Run> totals(open_parts_.size());
  for (const std::vector<Run>& runs : blocks) {
    for (const Run& run : runs) totals[run.part].add(run.area, run.largest_normal);
  }

  const std::vector<AlignedBox> boxes = parts_.boxes(positions);
  std::vector<u32> is_bent(open_parts_.size(), 0);
  parallel_for(parts_.corner_of_vertex.size(), [&](u64 vertex) {
    if (parts_.corner_of_vertex[vertex] == no_index) return;
    const u32 part = parts_.part_of_vertex[vertex];
    if (!open_parts_[part].is_open || atomic_load(is_bent[part]) != 0) return;
    const double height =
        dot(positions[vertex] - positions[parts_.first_vertices[part]], unit_or_zero(totals[part].largest_normal));
    if (!(std::abs(height) <= thinnest_part * boxes[part].diagonal())) atomic_store(is_bent[part], 1);
  });
  for (std::size_t part = 0; part < open_parts_.size(); ++part) {
    open_parts_[part].area = totals[part].area;
    open_parts_[part].is_flat = is_bent[part] == 0;
  }
}

FillHoles Openings::filling_at(u32 vertex) const {
  const OpenPart& part = open_parts_[parts_.part_of_vertex[vertex]];
  if (!part.is_open || part.is_flat || !is_finite(part.area)) return FillHoles::none;
  return part.area_of_cones <= most_added_area * part.area ? FillHoles::automatic : FillHoles::all;
}

}  // namespace meshweld
