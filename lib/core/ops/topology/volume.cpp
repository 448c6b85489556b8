#include "ops/topology/volume.hpp"

#include "mesh/face_geometry.hpp"
#include "ops/topology/shells.hpp"

namespace meshweld {
namespace {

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
  std::vector<Run> runs;
};

template <class T>
BlockSums sum_cones(FaceView faces, u64 begin, u64 end, Points<T> points, Point3 centre, const Components* parts) {
  const auto position = [points](u32 vertex) { return vec3_cast<double>(points[vertex]); };
  std::vector<BlockSums::Run> runs;
  double total = 0;
  double sixfold = 0;
  u32 part = no_index;
  Point3 apex{};
  for (u64 f = begin; f < end; ++f) {
    const std::span<const u32> face = faces[f];
    if (face.empty()) continue;
    const Point3 corner = position(face[0]);
    const Point3 normal = face.size() == 3 ? winding_normal(corner, position(face[1]), position(face[2]))
                                           : polygon_normal(face.size(), [&](u64 k) { return position(face[k]); });
    total += cone_volume(centre, corner, normal);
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
  return {total, std::move(runs)};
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

}  // namespace

Volumes::Volumes(const FaceView& faces, const View& positions, const Components* parts)
    : sixfold_of_part(parts != nullptr ? parts->first_vertices.size() : 0, 0) {
  const auto sum = positions.type == Scalar::float32 ? sum_blocks<float> : sum_blocks<double>;
  for (const BlockSums& block : sum(faces, positions, parts)) {
    total += block.total;
    for (const BlockSums::Run& run : block.runs) sixfold_of_part[run.part] += run.sixfold;
  }
}

}  // namespace meshweld
