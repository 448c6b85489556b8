// Most parts are oriented manifolds that face outward, which spares them the search for shells.
#include "ops/topology/survey.hpp"

#include <algorithm>

#include "base/arguments.hpp"
#include "mesh/columns.hpp"
#include "mesh/face_geometry.hpp"
#include "mesh/used_vertices.hpp"
#include "mesh/validate.hpp"
#include "ops/topology/chains.hpp"
#include "ops/topology/components.hpp"
#include "ops/topology/facing.hpp"
#include "ops/topology/fans.hpp"
#include "ops/topology/shells.hpp"
#include "platform/call.hpp"
#include "weld/copy_rows.hpp"

namespace meshweld {
namespace {

// ---- Volumes ----

/// Signed volumes, by the divergence theorem.
struct Volumes {
  /// `parts` may be null.
  Volumes(const FaceView& faces, const View& positions, const Components* parts);

  double total = 0;  ///< About the centre of the box, which matters only for an open mesh.
  /// Six times that of each part, about its first vertex. It is not finite if a position is not.
  std::vector<double> sixfold_of_part;
};

/// Of the finite points. `bounds` also finds their indices and centroid, and takes several times as long.
template <class T>
Point3 centre_of_box(Points<T> points, u64 count) {
  const auto box_of_block = [points](u64 begin, u64 end) {
    AlignedBox box;
    for (u64 row = begin; row < end; ++row) {
      if (const Vec3<T> point = points[row]; is_finite(point)) box.add(vec3_cast<double>(point));
    }
    return box;
  };
  AlignedBox whole;
  for (const AlignedBox& box : map_blocks(count, box_of_block)) whole.add(box);
  return whole.low / 2 + whole.high / 2;
}

struct BlockSums {
  /// Consecutive faces of one part.
  struct Run {
    u32 part;
    double sixfold;
  };
  double total = 0;
  double unsigned_total = 0;
  std::vector<Run> runs;
};

template <class T>
BlockSums sum_cones(FaceView faces, u64 begin, u64 end, Points<T> points, Point3 centre, const Components* parts) {
  const auto position = [points](u32 vertex) { return vec3_cast<double>(points[vertex]); };
  std::vector<BlockSums::Run> runs;
  double total = 0;
  double unsigned_total = 0;
  double sixfold = 0;
  u32 part = no_index;
  Point3 apex{};
  for (u64 f = begin; f < end; ++f) {
    const std::span<const u32> face = faces[f];
    if (face.empty()) continue;
    const Point3 corner = position(face[0]);
    const Point3 normal = face.size() == 3 ? winding_normal(corner, position(face[1]), position(face[2]))
                                           : polygon_normal(face.size(), [&](u64 k) { return position(face[k]); });
    const double volume = cone_volume(centre, corner, normal);
    total += volume;
    unsigned_total += std::abs(volume);
    if (parts == nullptr) continue;
    if (parts->part_of_vertex[face[0]] != part) [[unlikely]] {
      if (part != no_index) runs.push_back({part, sixfold});
      part = parts->part_of_vertex[face[0]];
      apex = position(parts->first_vertices[part]);
      sixfold = 0;
    }
    sixfold += dot(corner - apex, normal);
  }
  if (part != no_index) runs.push_back({part, sixfold});
  return {total, unsigned_total, std::move(runs)};
}

template <class T>
std::vector<BlockSums> sum_blocks(const FaceView& faces, const View& positions, const Components* parts) {
  const Points<T> points = points_of<T>(positions);
  const Point3 centre = centre_of_box(points, positions.count);
  std::vector<BlockSums> blocks(divide_up(faces.size(), faces_in_a_sum));
  const auto sum_block = [&](u64 begin, u64 end) {
    blocks[begin / faces_in_a_sum] = sum_cones(faces, begin, end, points, centre, parts);
  };
  parallel_blocks(faces.size(), sum_block, faces_in_a_sum);
  return blocks;
}

Volumes::Volumes(const FaceView& faces, const View& positions, const Components* parts)
    : sixfold_of_part(parts != nullptr ? parts->first_vertices.size() : 0, 0) {
  const auto sum = positions.type == Scalar::float32 ? sum_blocks<float> : sum_blocks<double>;
  double unsigned_total = 0;
  for (const BlockSums& block : sum(faces, positions, parts)) {
    total += block.total;
    unsigned_total += block.unsigned_total;
    for (const BlockSums::Run& run : block.runs) sixfold_of_part[run.part] += run.sixfold;
  }
  constexpr double rounding_of_the_sum = 1e-14;  // It would make a solid of a two-sided sheet.
  if (std::abs(total) <= rounding_of_the_sum * unsigned_total) total = 0;
}

// ---- Edges and vertices ----

Topology count_edges(const Adjacency& adjacency, const Components& parts) {
  const u64 irregular_edges = adjacency.irregular_edges_where([](u32 /*edge*/) { return true; }).size();
  return {.edges = (adjacency.size() - adjacency.irregular_halves().size()) / 2 + irregular_edges,
          .open_edges = adjacency.open_edges().size(),
          .non_manifold_edges = adjacency.non_manifold_edges().size(),
          .parts = parts.first_vertices.size()};
}

/// The faces of the parts that are more than one shell, or not wound alike, or closed and not facing outward. Only
/// among those can a shell be inside out.
std::vector<u32> doubtful_faces(const Survey& survey, const Components& parts, const std::vector<double>& volumes) {
  const Adjacency& adjacency = survey.adjacency;
  std::vector<bool> is_doubtful(volumes.size());
  for (std::size_t part = 0; part < volumes.size(); ++part)
    is_doubtful[part] = !(is_finite(volumes[part]) && volumes[part] > 0);
  for (const u32 edge : survey.open_edges) is_doubtful[parts.part_of_vertex[adjacency.from(edge)]] = false;
  for (const u32 half : adjacency.irregular_halves()) {
    if (!adjacency.is_open(half)) is_doubtful[parts.part_of_vertex[adjacency.from(half)]] = true;
  }
  for (const u32 vertex : survey.non_manifold_vertices) is_doubtful[parts.part_of_vertex[vertex]] = true;
  if (std::ranges::count(is_doubtful, true) == 0) return {};
  const FaceView& faces = adjacency.faces();
  return parallel_select(faces.size(), [&](u32 face) {
    return !faces[face].empty() && is_doubtful[parts.part_of_vertex[faces[face][0]]];
  });
}

Mesh mesh_of_faces(const std::vector<u32>& chosen, const FaceView& faces, const View& positions) {
  Mesh mesh;
  Array<u32>& indices = mesh.faces.indices;
  mesh.faces.offsets.push_back(0);
  for (const u32 face : chosen) {
    indices.insert(indices.end(), faces[face].begin(), faces[face].end());
    mesh.faces.offsets.push_back(indices.size());
  }
  const Array<u32> used = UsedVertices(positions.count).renumber({&indices});
  mesh.positions = new_column("position", positions.type, positions.components, used.size());
  copy_rows(positions, std::span<const u32>(used), mesh.positions.data.data(), positions.row_size());
  return mesh;
}

/// Whether few faces are in doubt, and their shells turn out to be wound alike, and to face outward if they are closed.
bool are_few_and_face_outward(const std::vector<u32>& doubtful, const FaceView& faces, const View& positions) {
  constexpr u64 fewer_than_one_in = 16;
  if (doubtful.size() > faces.size() / fewer_than_one_in) return false;
  const Mesh mesh = mesh_of_faces(doubtful, faces, positions);
  const Adjacency adjacency(mesh.faces.view(), mesh.vertex_count());
  const auto is_right = [](const Shell& shell) {
    return shell.is_wound_alike && (!shell.is_closed || shell.volume > 0);
  };
  return std::ranges::all_of(Shells(adjacency, {}, Positions(mesh.positions.view())).all, is_right);
}

std::vector<u32> vertices_with_several_fans(const Adjacency& adjacency) {
  std::vector<u32> vertices;
  for (const FanCorner& fan : further_fans(adjacency)) vertices.push_back(adjacency.from(fan.corner));
  std::sort(vertices.begin(), vertices.end());
  vertices.erase(std::unique(vertices.begin(), vertices.end()), vertices.end());
  return vertices;
}

}  // namespace

Topology count_edges_and_parts(const Adjacency& adjacency) { return count_edges(adjacency, Components(adjacency)); }

Survey::Survey(Adjacency all_faces, const View& all_positions)
    : positions(all_positions), adjacency(std::move(all_faces)), parts(adjacency) {
  find_defects();
}

Survey::Survey(const FaceView& all_faces, const View& all_positions)
    : soup(as_soup(all_faces, all_positions)),
      positions(soup ? soup->rest.positions.view() : all_positions),
      adjacency(soup ? soup->rest.faces.view() : all_faces, positions.count),
      parts(adjacency) {
  find_defects();
  if (!soup) return;
  topology.volume = Volumes(all_faces, all_positions, nullptr).total;
  topology.edges += soup->lone_corners;
  topology.open_edges += soup->lone_corners;
  topology.parts += soup->lone_faces;
  topology.holes += soup->lone_faces;
}

void Survey::find_defects() {
  open_edges = adjacency.open_edges();
  non_manifold_edges = adjacency.non_manifold_edges();
  flipped_edges = adjacency.flipped_edges();
  non_manifold_vertices = vertices_with_several_fans(adjacency);
  const Volumes volumes(adjacency.faces(), positions, &parts);
  const std::vector<u32> doubtful = doubtful_faces(*this, parts, volumes.sixfold_of_part);
  if (!doubtful.empty() && !are_few_and_face_outward(doubtful, adjacency.faces(), positions)) judge_shells();

  static_cast<Topology&>(topology) = count_edges(adjacency, parts);
  topology.non_manifold_vertices = non_manifold_vertices.size();
  topology.flipped_edges = flipped_edges.size();
  topology.holes = count_loops(adjacency, open_edges);
  topology.inverted_parts = inverted_parts.size();
  topology.volume = volumes.total;
}

void Survey::judge_shells() {
  const Shells shells(adjacency, {}, Positions(positions));
  const std::vector<bool> turns = shells_to_turn(shells, adjacency.faces(), Positions(positions));
  for (std::size_t shell = 0; shell < turns.size(); ++shell) {
    if (turns[shell] && shells.all[shell].is_wound_alike) inverted_parts.push_back(shells.all[shell].first_face);
  }
  for (const u32 edge : flipped_edges)
    unorientable_flips += shells.all[shells.shell_of_face[adjacency.face_of(edge)]].is_orientable ? 0 : 1;
}

// ---- Soups ----

namespace {

constexpr u64 most_shared_one_in = 32;

/// Also those with fewer than three corners, whose sides are not all open.
std::vector<u32> faces_that_share(const FaceView& faces, u64 vertex_count) {
  // Of the corners at a vertex, one writes last, and any other then finds that it is not alone.
  Array<u32> only_corners(vertex_count);
  u32* only_corner = only_corners.data();
  const u32* vertex_of = faces.indices.data();
  parallel_for(faces.indices.size(), [=](u64 c) { atomic_store(only_corner[vertex_of[c]], static_cast<u32>(c)); });
  parallel_for(faces.indices.size(), [=](u64 c) {
    if (atomic_load(only_corner[vertex_of[c]]) != c) atomic_store(only_corner[vertex_of[c]], no_index);
  });
  const auto is_shared = [=](u32 vertex) { return only_corner[vertex] == no_index; };
  return parallel_select(
      faces.size(), [=](u32 face) { return faces[face].size() < 3 || std::ranges::any_of(faces[face], is_shared); });
}

}  // namespace

std::optional<Soup> as_soup(const FaceView& faces, const View& positions) {
  const u64 corners = faces.indices.size();
  if (corners > max_vertices || positions.count < corners - corners / most_shared_one_in) return std::nullopt;
  const std::vector<u32> sharing = faces_that_share(faces, positions.count);
  if (sharing.size() > faces.size() / most_shared_one_in) return std::nullopt;
  Mesh rest = mesh_of_faces(sharing, faces, positions);
  return Soup{faces.size() - sharing.size(), corners - rest.faces.indices.size(), std::move(rest)};
}

// ---- The public calls ----

Topology topology(const FaceView& faces, u64 vertex_count) {
  check_vertex_count(vertex_count);
  check_layout(faces);
  check_indices(faces.indices, vertex_count);
  return count_edges_and_parts(Adjacency(faces, vertex_count));
}

MeshTopology topology(const Mesh& mesh, const Execution& execution) {
  MeshTopology found;
  run_call(execution.threads, execution.on_progress, [&] {
    check_mesh(mesh);
    found = Survey(mesh.faces.view(), mesh.positions.view()).topology;
  });
  return found;
}

}  // namespace meshweld
