// A shell is a set of two or more faces that are joined through edges, two faces to an edge.
#pragma once

#include <vector>

#include "base/point_tree.hpp"
#include "mesh/adjacency.hpp"
#include "mesh/columns.hpp"

namespace meshweld {

/// For each half-edge, the one that continues its sheet across the edge, or `no_index`. Where a function takes
/// them, empty ones stand for the plain ones.
using Partners = Array<u32>;

/// The partners across edges that have two faces.
Partners plain_partners(const Adjacency& adjacency);

/// Two faces that meet at an edge.
struct Joint {
  u32 face;
  u32 other_face;
  bool run_alike;  ///< They pass along the edge in the same direction, so one of them is flipped.
};

/// The orientation double cover, as a union-find forest of each face as it is and turned. Any thread may use it.
class DoubleCover {
 public:
  DoubleCover(const Adjacency& adjacency, const Partners& partners);

  void join(const Joint& joint);
  /// A number for the side of its shell that a face is on: twice the shell's first face, and 1 more for the back.
  u32 side_of(u32 face, bool turned);
  bool is_orientable(u32 face) { return side_of(face, false) != side_of(face, true); }
  /// Whether other joints say the same already.
  bool implies(const Joint& joint) { return side_of(joint.face, false) == side_of(joint.other_face, joint.run_alike); }
  /// Whether a joint would leave a shell with only one side.
  bool would_twist(const Joint& joint);

 private:
  Array<u32> parents_;
};

struct Shell {
  u32 first_face = 0;
  bool is_closed = true;
  bool is_orientable = true;
  bool is_wound_alike = true;
  double area_with = 0;     ///< Of the faces that are wound like the first,
  double area_against = 0;  ///< and of the others.
  double volume = 0;        ///< With all faces wound like the first.
  u32 largest_face = 0;
  double largest_area = 0;
  AlignedBox box{};

  /// Whether it has an inside and an outside.
  [[nodiscard]] bool encloses_space() const;
  /// Whether the winding of the larger area is not that of the first face.
  [[nodiscard]] bool is_mostly_against() const { return area_against > area_with; }
  /// For one that encloses space.
  [[nodiscard]] bool faces_mostly_outward() const { return (volume > 0) != is_mostly_against(); }
};

struct Shells {
  Shells(const Adjacency& adjacency, const Partners& partners, const Positions& positions);

  std::vector<Shell> all;    ///< In the order of their first faces.
  Array<u32> shell_of_face;  ///< `no_index` for a face that is joined to no other.
  Array<u8> is_against;      ///< For each face, whether it is wound unlike the first of its shell.
};

}  // namespace meshweld
