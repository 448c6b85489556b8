// Finds the faces that cross a triangle, lie near a point or meet a ray, and those that cross each other.
#pragma once

#include <span>
#include <vector>

#include "base/box_tree.hpp"
#include "mesh/columns.hpp"
#include "mesh/crossing.hpp"
#include "mesh/polygon.hpp"
#include "meshweld/face_view.hpp"

namespace meshweld {

/// A polygon counts as its triangles, and a triangle without area is left out. It points at the positions.
class FaceTree {
 public:
  FaceTree(const FaceView& faces, const Positions& positions) : FaceTree(faces, positions, counting(faces.size())) {}
  FaceTree(const FaceView& faces, const Positions& positions, std::span<const u32> chosen);

  /// In order: the faces in pairs of which `triangles_cross` holds.
  [[nodiscard]] std::vector<u32> crossing_faces() const;

  /// Whether a triangle that has an area crosses a face for which `counts(face)` holds.
  template <class Counts>
  [[nodiscard]] bool crosses(const Triangle& triangle, const Counts& counts) const {
    const Spine spine(triangle);
    return tree_.any_along(box_of(triangle), spine.from, spine.to, spine.margin, [&](u32 piece) {
      return counts(pieces_.faces[piece]) && triangles_cross(triangle, triangle_of(piece));
    });
  }

  /// The same for a face of any mesh.
  template <class Counts>
  [[nodiscard]] bool crosses(const Positions& positions, std::span<const u32> face, const Counts& counts) const {
    PolygonCutter cutter;
    return std::ranges::any_of(cutter.cut(positions, face), [&](const CornerTriple& corners) {
      const Triangle triangle{positions[face[corners[0]]], positions[face[corners[1]]], positions[face[corners[2]]]};
      return has_area(triangle) && crosses(triangle, counts);
    });
  }

  /// Whether `test(face, triangle)` holds for a triangle near a box.
  template <class Test>
  [[nodiscard]] bool any_in(const AlignedBox& box, const Test& test) const {
    return tree_.any_in(box, [&](u32 piece) { return test(pieces_.faces[piece], triangle_of(piece)); });
  }

  /// Calls `use(face, leaves)` wherever the ray from a point towards +x passes a face for which `counts(face)` holds.
  /// It leaves through a face that it meets from behind.
  template <class Counts, class Use>
  void for_each_on_ray(const Point3& origin, const Counts& counts, const Use& use) const {
    tree_.for_each_in({origin, {AlignedBox::far, origin.y, origin.z}}, [&](u32 piece) {
      if (!counts(pieces_.faces[piece])) return;
      if (const int side = passage_of_ray(origin, triangle_of(piece)); side != 0) use(pieces_.faces[piece], side > 0);
    });
  }

 private:
  /// The longest side of a triangle, and how far the rest lies from it. A slanted sliver fills little of its box.
  struct Spine {
    explicit Spine(const Triangle& corners);

    Point3 from;
    Point3 to;
    double margin;
  };

  struct Pieces {
    Array<u32> vertices;  ///< Three for each.
    Array<u32> faces;
  };

  static Pieces pieces_of(const FaceView& faces, const Positions& positions, std::span<const u32> chosen);
  /// 1 if the ray leaves through it, -1 if it enters, and 0 if it misses.
  static int passage_of_ray(const Point3& origin, const Triangle& corners);

  [[nodiscard]] MW_INLINE Triangle triangle_of(u64 piece) const {
    const u32* corners = &pieces_.vertices[3 * piece];
    return {positions_[corners[0]], positions_[corners[1]], positions_[corners[2]]};
  }

  Positions positions_;
  Pieces pieces_;
  BoxTree tree_;
};

inline std::vector<u32> crossing_faces_of(const Mesh& mesh) {
  return FaceTree(mesh.faces.view(), Positions(mesh.positions.view())).crossing_faces();
}

/// Of its finite corners.
AlignedBox box_of(const Positions& positions, std::span<const u32> face);

/// In order, the faces whose boxes meet any of some boxes. Empty boxes do not count.
std::vector<u32> faces_near(const FaceView& faces, const Positions& positions, std::vector<AlignedBox> boxes);

}  // namespace meshweld
