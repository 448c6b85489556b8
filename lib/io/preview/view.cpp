#include "preview/view.hpp"

#include <optional>

#include "mesh/columns.hpp"
#include "mesh/joined.hpp"
#include "ops/diagnosis.hpp"
#include "ops/topology/chains.hpp"
#include "ops/topology/survey.hpp"
#include "platform/parallel.hpp"
#include "preview/colours.hpp"
#include "preview/paint.hpp"

namespace meshweld::io {
namespace {

// ---- Marks ----

/// Marks of one colour over a finished surface. Any number of threads may mark it at once, in any order.
class MarkLayer {
 public:
  enum class State : u32 { unmarked, hidden, visible };

  explicit MarkLayer(const DepthBuffer& surface) : surface_(surface) {}

  void draw(const Stroke& stroke) {
    stroke.for_each_sample([&](int sample, u32 depth) { mark(sample, depth); });
  }

  /// A dot in a ring, which is as pale or as strong as the dot is.
  void draw_ring(const Point3& centre) {
    constexpr int radius = 14;
    constexpr int thickness = 3;
    if (!is_finite(centre)) return;
    draw(Stroke(centre, centre));
    const auto nearest = [](double at) { return std::min(first_sample(at), screen_size - 1); };
    const bool is_hidden =
        depth_of(centre.z) < surface_.least_visible_depth(sample_at(nearest(centre.x), nearest(centre.y)));
    const u32 depth = depth_of(is_hidden ? -1 : 1);
    const Interval rows = samples_between(centre.y - radius, centre.y + radius);
    const Interval columns = samples_between(centre.x - radius, centre.x + radius);
    for (int row = rows.begin; row < rows.end; ++row) {
      for (int column = columns.begin; column < columns.end; ++column) {
        const double distance = length(Point3{column - centre.x, row - centre.y, 0});
        if (distance <= radius && distance > radius - thickness) mark(sample_at(column, row), depth);
      }
    }
  }

  [[nodiscard]] State state_at(int sample) const { return static_cast<State>(states_[sample]); }

 private:
  void mark(int sample, u32 depth) {
    const u32 old = atomic_load(states_[sample]);
    if (old == static_cast<u32>(State::visible)) return;
    const auto state = static_cast<u32>(depth < surface_.least_visible_depth(sample) ? State::hidden : State::visible);
    if (state > old) atomic_max(states_[sample], state);
  }

  const DepthBuffer& surface_;
  Array<u32> states_ = Array<u32>(screen_size * screen_size, 0);
};

// ---- Defects ----

/// The defects of a mesh, drawn over a finished surface.
class DefectMarks {
 public:
  /// The cache has been turned to the mesh.
  DefectMarks(const Marked& marked, const Camera& camera, const DepthBuffer& surface, ShapeCache& cache);

  [[nodiscard]] const MarkCounts& counts() const { return counts_; }
  /// What the marks make of the surface's colour at a sample.
  [[nodiscard]] Colour over(Colour colour, int sample) const;

 private:
  std::array<std::optional<MarkLayer>, mark_colours.size()> layers_;  ///< By `Mark`. Only those with a mark exist.
  MarkCounts counts_{};
};

/// The vertices of a mesh, on the screen.
struct SeenVertices {
  const Camera& camera;
  Positions positions;

  Point3 operator[](u32 vertex) const { return seen_by(camera, positions[vertex]); }
};

void stroke_edges(const SeenVertices& seen, const Adjacency& adjacency, const std::vector<u32>& edges,
                  MarkLayer& layer) {
  constexpr u64 edges_in_a_task = 1024;  // One may cross the whole screen.
  const auto draw = [&](u64 begin, u64 end) {
    for (u64 k = begin; k < end; ++k) layer.draw({seen[adjacency.from(edges[k])], seen[adjacency.to(edges[k])]});
  };
  parallel_blocks(edges.size(), draw, edges_in_a_task);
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

std::vector<u32> sides_of(const FaceView& faces, const std::vector<u32>& chosen) {
  return collect_blocks<u32>(chosen.size(), [&](u64 k, std::vector<u32>& sides) {
    for (u64 side = faces.start(chosen[k]); side < faces.start(chosen[k] + 1); ++side)
      sides.push_back(static_cast<u32>(side));
  });
}

DefectMarks::DefectMarks(const Marked& marked, const Camera& camera, const DepthBuffer& surface, ShapeCache& cache) {
  const Mesh& mesh = marked.mesh;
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

  if (!marked.crossing_faces.empty()) {
    MarkLayer& layer = start_layer(Mark::crossing_face, marked.crossing_faces.size());
    const std::vector<u32> sides = sides_of(mesh.faces.view(), marked.crossing_faces);
    stroke_edges(seen, survey.adjacency, sides, layer);
    ring_small_chains(seen, survey.adjacency, sides, layer);
  }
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

// ---- The view ----

/// The mean of its four samples.
Colour pixel_at(int x, int y, const Painting& painting, const DefectMarks& marks) {
  constexpr Colour outline_colour{60, 60, 60};
  std::array<int, 3> sum{};
  for (int k = 0; k < 4; ++k) {
    const int sample = sample_at(2 * x + k % 2, 2 * y + k / 2);
    const bool is_outline = painting.has_faces && painting.buffer.is_outline(sample);
    const Colour colour = marks.over(is_outline ? outline_colour : painting.buffer.colour_at(sample), sample);
    for (int c = 0; c < 3; ++c) sum[c] += colour[c];
  }
  return {static_cast<u8>(sum[0] / 4), static_cast<u8>(sum[1] / 4), static_cast<u8>(sum[2] / 4)};
}

}  // namespace

MarkCounts draw_view(const Mesh& mesh, const Marked& marked, const Camera& camera, ShapeCache& cache, Canvas& canvas,
                     int left, int top) {
  cache.turn_to(marked.mesh);
  const auto painting =
      &mesh == &marked.mesh ? cache.painting_of(mesh, camera) : std::make_shared<Painting>(mesh, camera);
  const DefectMarks marks(marked, camera, painting->buffer, cache);
  parallel_for(view_size * view_size, [&](u64 pixel) {
    const auto x = static_cast<int>(pixel % view_size);
    const auto y = static_cast<int>(pixel / view_size);
    canvas.fill(left + x, top + y, 1, 1, pixel_at(x, y, *painting, marks));
  });
  return marks.counts();
}

namespace {

/// Whether it is painted as triangles and nothing else, with no stored normals or colours.
bool is_plain(const Mesh& mesh) {
  const Elements& faces = mesh.faces;
  const bool has_values = !mesh.attributes.empty() || !faces.corner_attributes.empty() ||
                          find_column(faces.attributes, Usage::color) != nullptr;
  const bool has_triangles = faces.size() != 0 && faces.offsets.empty() && faces.arity == 3;
  return has_triangles && !has_values && mesh.lines.size() + mesh.points.size() == 0;
}

}  // namespace

void ShapeCache::turn_to(const Mesh& mesh) {
  Mesh merged = merged_by_position(mesh, on_this_cpu());
  if (have_same_bare_faces(merged, merged_)) return;
  merged_ = std::move(merged);
  plain_painting_.reset();
  t_junctions_.reset();
}

std::shared_ptr<const Painting> ShapeCache::painting_of(const Mesh& mesh, const Camera& camera) {
  if (!is_plain(mesh)) return std::make_shared<Painting>(mesh, camera);
  if (!plain_painting_) plain_painting_ = std::make_shared<Painting>(mesh, camera);
  return plain_painting_;
}

const std::vector<Point3>& ShapeCache::t_junctions() {
  if (!t_junctions_) t_junctions_ = find_t_junctions(merged_, max_gap_);
  return *t_junctions_;
}

}  // namespace meshweld::io
