// The faces around a surface's odd edges, in a form that can be edited one step at a time.
#pragma once

#include <map>
#include <vector>

#include "base/point_tree.hpp"
#include "ops/repair/surface.hpp"
#include "ops/topology/shells.hpp"

namespace meshweld::repair {

/// An edge is odd if an odd number of faces use it. It holds the faces at the vertices of such edges, and
/// their neighbours. It numbers its own vertices, those of odd edges first.
///
/// An edit is made only if it folds no face over, makes no further edge non-manifold and leaves the odd edges no worse.
class BoundaryMesh {
 public:
  BoundaryMesh(const Surface& surface, const Adjacency& adjacency, const std::vector<u32>& odd_edges);

  /// How many vertices lay on odd edges at the start. Only those can be edited.
  [[nodiscard]] u32 boundary_size() const { return boundary_size_; }
  [[nodiscard]] const Point3& point(u32 vertex) const { return points_[vertex]; }
  [[nodiscard]] u32 place(u32 vertex) const { return places_[vertex]; }
  [[nodiscard]] std::size_t face_count_at(u32 vertex) const { return faces_at_[vertex].size(); }

  /// It rises with each edit of a face at the vertex.
  [[nodiscard]] u32 revision(u32 vertex) const { return revisions_[vertex]; }

  struct Spoke {
    u32 end;
    u32 uses;
    bool was_odd;

    [[nodiscard]] bool is_odd() const { return uses % 2 == 1; }
    /// An edge that the edits have closed.
    [[nodiscard]] bool is_seam() const { return was_odd && !is_odd(); }
  };
  /// The edges at a vertex.
  [[nodiscard]] std::vector<Spoke> spokes(u32 vertex) const;
  [[nodiscard]] bool is_odd(u32 a, u32 b) const { return tally({a, b}).odd != 0; }

  /// Of an edge with two faces, as the surface numbers them.
  [[nodiscard]] Joint joint_on(u32 a, u32 b) const;

  /// Each returns whether the edit was made.
  bool merge(u32 vertex, u32 into);
  /// Gives each face on the edge from `a` to `b` a corner at `vertex`. A triangle becomes two.
  bool cut(u32 a, u32 b, u32 vertex);
  /// The same, but the vertex moves onto the edge instead of the edge bending to it.
  bool pull_and_cut(u32 a, u32 b, u32 vertex);
  /// Lets edits join two faces that lie on each other already, as at a knife edge. None is ever turned over.
  void allow_knife_edges() { allows_knife_edges_ = true; }

  [[nodiscard]] Positions positions() const { return Positions(view_of(&points_[0].x, points_.size(), 3)); }
  /// The faces of the surface that it was made from.
  [[nodiscard]] std::vector<u32> held_faces() const;
  struct Edits {
    CleanFaces faces;           ///< The new ones, between its own vertices. Their sources are faces of the surface.
    std::vector<u32> replaced;  ///< In order.
  };
  [[nodiscard]] Edits edits() const;

  /// Writes the faces, their blends and the positions back.
  void store(Surface& surface) const;

 private:
  struct Corner {
    u32 vertex;
    u32 source;
    bool was_odd;  ///< Of the side that starts here.
  };
  /// Never changed: an edit replaces faces by new ones. So that an edit costs little, a long polygon is held as
  /// *stretches* of its outline. Each ends at the corner at which the next one starts, and has the polygon's normal.
  struct Face {
    u32 first_corner;
    u32 size;
    u32 original;  ///< The face of the surface that it is made from.
    Point3 normal;
    bool is_alive = true;
    double stretch_start = 0;   ///< Along the outline, which runs from 0 to 1.
    double stretch_length = 0;  ///< 0 for a whole face.

    [[nodiscard]] bool is_stretch() const { return stretch_length != 0; }
    [[nodiscard]] u32 sides() const { return is_stretch() ? size - 1 : size; }
  };
  using Edge = std::pair<u32, u32>;
  struct Tally {
    int odd = 0;
    int non_manifold = 0;
    int folded = 0;
  };
  /// The faces from `first_new` on are to replace the `old` ones.
  struct Edit {
    std::vector<u32> old;
    u32 first_new;
    std::size_t first_corner;
    std::size_t first_blend;
  };

  [[nodiscard]] std::span<const Corner> corners_of(u32 face) const {
    return {corners_.data() + faces_[face].first_corner, faces_[face].size};
  }
  /// Calls `use(face, corner)` for each side on the edge, with the corner that it starts at.
  template <class Use>
  void for_each_side_on(Edge edge, const Use& use) const;
  [[nodiscard]] Tally tally(Edge edge) const;
  [[nodiscard]] Tally tally(const std::vector<Edge>& edges) const;
  [[nodiscard]] u32 input_corner_at(u32 vertex) const;

  [[nodiscard]] Edit start_edit(std::vector<u32> old) const;
  void append_corner(const Corner& corner, u32 first_of_face);
  void add_face(std::vector<Corner> corners, u32 original);
  void add_stretches(std::span<const Corner> corners, Face model);
  void add_replacement(std::vector<Corner> corners, u32 old_face);
  /// Of the surface, in order.
  [[nodiscard]] std::vector<u32> replaced_faces() const;
  /// Calls `use(original, corners)` for each whole face that takes the place of those, in their order.
  template <class Use>
  void for_each_new_face(const std::vector<u32>& replaced, const Use& use) const;
  /// For each face on the edge, the corner at which it starts. Empty if a polygon runs along the edge twice.
  [[nodiscard]] std::map<u32, u32> sides_on(Edge edge) const;
  bool cut(const std::map<u32, u32>& sides, u32 vertex, std::vector<u32> moved_faces);
  void add_cut_face(u32 face, u32 corner, u32 vertex);
  void set_alive(u32 face, bool is_alive);
  [[nodiscard]] bool turns_a_face_over(const Edit& edit) const;
  /// Makes the edit if the tally of its edges rises by no more than `allowed`, and otherwise forgets it.
  bool finish_edit(const Edit& edit, const Tally& allowed);

  u32 boundary_size_ = 0;
  bool allows_knife_edges_ = false;
  u32 first_blend_source_;
  std::vector<u32> places_;
  std::vector<Point3> points_;
  std::vector<u32> revisions_;
  u32 edit_count_ = 0;
  std::vector<u32> pulled_;  ///< The vertices whose points have changed.
  std::vector<std::vector<u32>> faces_at_;
  std::vector<Corner> corners_;
  std::vector<Face> faces_;
  u32 original_faces_ = 0;  ///< How many faces there were at the start.
  std::vector<Blend> blends_;
  u64 input_corners_;
};

}  // namespace meshweld::repair
