#include "preview/defect_marks.hpp"

#include "mesh/columns.hpp"
#include "ops/topology/chains.hpp"
#include "ops/topology/survey.hpp"
#include "preview/stroke_bundles.hpp"

namespace meshweld::io {
namespace {

/// The vertices of a mesh, on the screen.
struct SeenVertices {
  const Camera& camera;
  Positions positions;

  Point3 operator[](u32 vertex) const { return seen_by(camera, positions[vertex]); }
};

void stroke_edges(const SeenVertices& seen, const Adjacency& adjacency, const std::vector<u32>& edges,
                  MarkLayer& layer) {
  std::vector<Stroke> long_strokes = collect_blocks<Stroke>(edges.size(), [&](u64 k, std::vector<Stroke>& put_off) {
    const Stroke stroke(seen[adjacency.from(edges[k])], seen[adjacency.to(edges[k])]);
    if (is_worth_bundling(stroke)) {
      put_off.push_back(stroke);
    } else {
      layer.draw(stroke, stroke.steps());
    }
  });
  draw_in_bundles(long_strokes, layer);
}

/// A chain of edges that is too small to see gets a ring, unless there are so many that rings would hide the mesh.
void ring_small_chains(const SeenVertices& seen, const Adjacency& adjacency, const std::vector<u32>& edges,
                       MarkLayer& layer) {
  constexpr double least_visible_size = 16;
  constexpr std::size_t most_rings = 200;
  const Chains chains(adjacency, edges);
  std::vector<AlignedBox> boxes(chains.count);
  for (std::size_t k = 0; k < edges.size(); ++k) {
    boxes[chains.chain_of_edge[k]].add(seen[adjacency.from(edges[k])]);
    boxes[chains.chain_of_edge[k]].add(seen[adjacency.to(edges[k])]);
  }
  std::erase_if(boxes, [](const AlignedBox& box) {
    return std::max(box.high.x - box.low.x, box.high.y - box.low.y) >= least_visible_size;
  });
  if (boxes.size() > most_rings) return;
  for (const AlignedBox& box : boxes) layer.draw_ring((box.low + box.high) / 2);
}

}  // namespace

DefectMarks::DefectMarks(const Mesh& mesh, const Camera& camera, const DepthBuffer& surface, ShapeCache& cache) {
  const Survey survey(Adjacency(mesh.faces.view(), mesh.vertex_count()), mesh.positions.view());
  const SeenVertices seen{camera, Positions(mesh.positions.view())};
  const auto start_layer = [&](Mark mark, std::size_t count) -> MarkLayer& {
    counts_[static_cast<std::size_t>(mark)] = count;
    return layers_[static_cast<std::size_t>(mark)].emplace(surface);
  };
  const auto mark_edges = [&](Mark mark, const std::vector<u32>& edges) {
    if (edges.empty()) return;
    MarkLayer& layer = start_layer(mark, edges.size());
    stroke_edges(seen, survey.adjacency, edges, layer);
    ring_small_chains(seen, survey.adjacency, edges, layer);
  };
  const auto mark_points = [&](Mark mark, const auto& items, const auto& seen_item) {
    if (items.empty()) return;
    MarkLayer& layer = start_layer(mark, items.size());
    parallel_for(items.size(), [&](u64 k) { layer.draw_ring(seen_item(items[k])); });
  };

  mark_edges(Mark::open_edge, survey.open_edges);
  mark_edges(Mark::non_manifold_edge, survey.non_manifold_edges);
  mark_edges(Mark::flipped_edge, survey.flipped_edges);
  mark_points(Mark::non_manifold_vertex, survey.non_manifold_vertices, [&](u32 vertex) { return seen[vertex]; });
  if (survey.open_edges.empty()) return;
  mark_points(Mark::t_junction, cache.t_junctions(), [&](const Point3& at) { return seen_by(camera, at); });
}

Colour DefectMarks::over(Colour colour, int sample) const {
  for (const MarkLayer::State state : {MarkLayer::State::hidden, MarkLayer::State::visible}) {
    for (std::size_t mark = 0; mark < layers_.size(); ++mark) {
      const std::optional<MarkLayer>& layer = layers_[mark];
      if (!layer || layer->state_at(sample) != state) continue;
      colour = state == MarkLayer::State::hidden ? paler(mark_colours[mark], colour) : mark_colours[mark];
    }
  }
  return colour;
}

}  // namespace meshweld::io
