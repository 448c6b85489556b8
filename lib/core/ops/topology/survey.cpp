// Most meshes are oriented manifolds that face outward. Two quick tests prove that, and spare them the search for fans
// and shells.
#include "ops/topology/survey.hpp"

#include <algorithm>

#include "base/arguments.hpp"
#include "mesh/columns.hpp"
#include "mesh/face_geometry.hpp"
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

struct EdgeCounts {
  u64 paired_halves = 0;
  u64 flipped_halves = 0;
  u64 open = 0;
  u64 non_manifold = 0;

  [[nodiscard]] Topology with(const Components& parts) const {
    return {.edges = paired_halves / 2 + open + non_manifold,
            .open_edges = open,
            .non_manifold_edges = non_manifold,
            .parts = parts.first_vertices.size()};
  }
};

EdgeCounts count_edges(const Adjacency& adjacency) {
  const auto count_block = [&](u64 begin, u64 end) {
    EdgeCounts counts;
    for (auto half = static_cast<u32>(begin); half < end; ++half) {
      if (adjacency.is_paired(half)) {
        ++counts.paired_halves;
        counts.flipped_halves += adjacency.is_flipped(half) ? 1 : 0;
      } else if (adjacency.is_open(half)) {
        ++counts.open;
      } else if (adjacency.stands_for_edge(half)) {
        ++counts.non_manifold;
      }
    }
    return counts;
  };
  EdgeCounts total;
  for (const EdgeCounts& counts : map_blocks(adjacency.size(), count_block)) {
    total.paired_halves += counts.paired_halves;
    total.flipped_halves += counts.flipped_halves;
    total.open += counts.open;
    total.non_manifold += counts.non_manifold;
  }
  return total;
}

/// The corners of the fan that holds one, where each edge is open or has two faces that are wound alike.
u32 size_of_fan(const Adjacency& adjacency, u32 corner) {
  u32 size = 1;
  for (u32 leaving = corner; !adjacency.is_open(leaving); ++size) {
    leaving = adjacency.next(adjacency.radial(leaving));
    if (leaving == corner) return size;
  }
  for (u32 arriving = adjacency.previous(corner); !adjacency.is_open(arriving); ++size)
    arriving = adjacency.previous(adjacency.radial(arriving));
  return size;
}

/// It is one if a single fan at each vertex accounts for all corners.
bool is_oriented_manifold(const Adjacency& adjacency, const EdgeCounts& edges, const Components& parts) {
  if (edges.flipped_halves != 0 || edges.paired_halves + edges.open != adjacency.size()) return false;
  return adjacency.size() == parallel_sum(adjacency.vertex_count(), [&](u64 vertex) {
           const u32 corner = parts.corner_of_vertex[vertex];
           return corner == no_index ? 0 : size_of_fan(adjacency, corner);
         });
}

/// For an oriented manifold, whose parts are its shells.
bool closed_parts_face_outward(const Survey& survey, const Components& parts, const std::vector<double>& volumes) {
  std::vector<bool> is_open(parts.first_vertices.size(), false);
  for (const u32 edge : survey.open_edges) is_open[parts.part_of_vertex[survey.adjacency.from(edge)]] = true;
  for (std::size_t part = 0; part < volumes.size(); ++part) {
    if (!is_open[part] && !(is_finite(volumes[part]) && volumes[part] > 0)) return false;
  }
  return true;
}

std::vector<u32> vertices_with_several_fans(const Adjacency& adjacency) {
  const Array<u32> fans = find_fans(adjacency, [&](u32 half) { return adjacency.radial(half); });
  std::vector<u32> vertices = further_fans(adjacency, fans);
  for (u32& corner : vertices) corner = adjacency.from(corner);
  std::sort(vertices.begin(), vertices.end());
  vertices.erase(std::unique(vertices.begin(), vertices.end()), vertices.end());
  return vertices;
}

}  // namespace

Topology count_edges_and_parts(const Adjacency& adjacency) {
  return count_edges(adjacency).with(Components(adjacency));
}

Survey::Survey(Adjacency all_faces, const View& all_positions)
    : positions(all_positions), adjacency(std::move(all_faces)) {
  find_defects();
}

Survey::Survey(const FaceView& all_faces, const View& all_positions)
    : soup(as_soup(all_faces, all_positions)),
      positions(soup ? soup->rest.positions.view() : all_positions),
      adjacency(soup ? soup->rest.faces.view() : all_faces, positions.count) {
  find_defects();
  if (!soup) return;
  topology.volume = Volumes(all_faces, all_positions, nullptr).total;
  topology.edges += soup->lone_corners;
  topology.open_edges += soup->lone_corners;
  topology.parts += soup->lone_faces;
  topology.holes += soup->lone_faces;
}

void Survey::find_defects() {
  const EdgeCounts edges = count_edges(adjacency);
  const Components parts(adjacency);
  if (edges.open != 0) open_edges = adjacency.open_edges();
  if (edges.non_manifold != 0) non_manifold_edges = adjacency.non_manifold_edges();
  if (edges.flipped_halves != 0)
    flipped_edges = adjacency.edges_where([&](u32 half) { return adjacency.is_flipped(half); });
  const bool is_manifold = is_oriented_manifold(adjacency, edges, parts);
  if (!is_manifold) non_manifold_vertices = vertices_with_several_fans(adjacency);
  const Volumes volumes(adjacency.faces(), positions, is_manifold ? &parts : nullptr);
  if (!is_manifold || !closed_parts_face_outward(*this, parts, volumes.sixfold_of_part)) judge_shells();

  static_cast<Topology&>(topology) = edges.with(parts);
  topology.non_manifold_vertices = non_manifold_vertices.size();
  topology.flipped_edges = flipped_edges.size();
  topology.holes = count_loops(adjacency, open_edges);
  topology.inverted_parts = inverted_parts.size();
  topology.volume = volumes.total;
}

void Survey::judge_shells() {
  const Shells shells(adjacency, plain_partners(adjacency), Positions(positions));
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

Mesh mesh_of_faces(const std::vector<u32>& chosen, const FaceView& faces, const View& positions) {
  Mesh mesh;
  Array<u32>& indices = mesh.faces.indices;
  mesh.faces.offsets.push_back(0);
  for (const u32 face : chosen) {
    indices.insert(indices.end(), faces[face].begin(), faces[face].end());
    mesh.faces.offsets.push_back(indices.size());
  }
  std::vector<u32> used(indices.begin(), indices.end());
  std::sort(used.begin(), used.end());
  used.erase(std::unique(used.begin(), used.end()), used.end());
  for (u32& vertex : indices) vertex = static_cast<u32>(std::ranges::lower_bound(used, vertex) - used.begin());
  mesh.positions = new_column("position", positions.type, positions.components, used.size());
  copy_rows(positions, std::span<const u32>(used), mesh.positions.data.data(), positions.row_size());
  return mesh;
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
