#include "mesh/face_tree.hpp"

#include <algorithm>

namespace meshweld {

FaceTree::FaceTree(const FaceView& faces, const Positions& positions, std::span<const u32> chosen)
    : positions_(positions),
      pieces_(pieces_of(faces, positions, chosen)),
      tree_(pieces_.size(), [&](u32 piece) { return box_of(triangle_of(piece)); }) {}

std::vector<FaceTree::Piece> FaceTree::pieces_of(const FaceView& faces, const Positions& positions,
                                                 std::span<const u32> chosen) {
  const auto cut_block = [&](u64 begin, u64 end) {
    std::vector<Piece> pieces;
    pieces.reserve(end - begin);
    PolygonCutter cutter;
    for (const u32 number : chosen.subspan(begin, end - begin)) {
      const std::span<const u32> face = faces[number];
      for (const auto [a, b, c] : cutter.cut(positions, face)) {
        if (has_area({positions[face[a]], positions[face[b]], positions[face[c]]}))
          pieces.push_back({{face[a], face[b], face[c]}, number});
      }
    }
    return pieces;
  };
  std::vector<Piece> all;
  all.reserve(chosen.size());
  for (const std::vector<Piece>& block : map_blocks(chosen.size(), cut_block))
    all.insert(all.end(), block.begin(), block.end());
  return all;
}

std::vector<u32> FaceTree::crossing_faces() const {
  std::vector<u32> faces =
      tree_.items_in_pairs([&](u32 a, u32 b) { return triangles_cross(triangle_of(a), triangle_of(b)); });
  for (u32& piece : faces) piece = pieces_[piece].face;
  faces.erase(std::unique(faces.begin(), faces.end()), faces.end());
  return faces;
}

/// Two triangles judge the edge between them alike, so a ray through it passes just one.
int FaceTree::passage_of_ray(const Point3& origin, const Triangle& corners) {
  bool is_inside = false;
  for (std::size_t k = 0; k < 3; ++k) {
    Point3 low = corners[k];
    Point3 high = corners[(k + 1) % 3];
    if (high.y < low.y) std::swap(low, high);
    if (origin.y < low.y || origin.y >= high.y) continue;
    const double z = low.z + (high.z - low.z) * ((origin.y - low.y) / (high.y - low.y));
    if (origin.z < z) is_inside = !is_inside;
  }
  const Point3 normal = winding_normal(corners[0], corners[1], corners[2]);
  if (!is_inside || (dot(corners[0] - origin, normal) > 0) != (normal.x > 0)) return 0;
  return normal.x > 0 ? 1 : -1;
}

AlignedBox box_of(const Positions& positions, std::span<const u32> face) {
  AlignedBox box;
  for (const u32 vertex : face) {
    if (const Point3 corner = positions[vertex]; is_finite(corner)) box.add(corner);
  }
  return box;
}

std::vector<u32> faces_near(const FaceView& faces, const Positions& positions, std::vector<AlignedBox> boxes) {
  std::erase_if(boxes, [](const AlignedBox& box) { return !is_finite(box.low) || !is_finite(box.high); });
  const BoxTree tree(boxes.size(), [&](u32 box) { return boxes[box]; });
  return parallel_select(faces.size(), [&](u32 face) {
    return tree.any_in(box_of(positions, faces[face]), [](u32 /*box*/) { return true; });
  });
}

}  // namespace meshweld
