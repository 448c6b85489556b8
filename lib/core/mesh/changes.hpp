// What an operation did to a mesh, told by where each vertex, face and corner of the result comes from. An operation
// works on bare geometry and fills in a `Changes`; `apply_changes` then carries attributes and parts along.
#pragma once

#include <optional>
#include <vector>

#include "meshweld/mesh.hpp"
#include "platform/portable.hpp"

namespace meshweld {

/// A point between two sources. Quantities are interpolated linearly, and directions keep their length. A value that
/// comes out nearly equal to the neighbour's becomes that, so that it makes no seam. A skin is the neighbour's, so that
/// both sides move together. Labels and lists are those of the nearer end.
struct Blend {
  u32 from;
  u32 to;
  double share;   ///< Of the way from one to the other.
  u32 neighbour;  ///< The source that the faces across the edge have at that point, or `no_index`.
  /// With `uvs` only texture coordinates are interpolated, and all else is the neighbour's, if there is one.
  enum class Of : u8 { all, uvs };
  Of of = Of::all;

  [[nodiscard]] u32 nearer() const { return share <= 0.5 ? from : to; }
};

/// Where new vertices or corners take their values from. A source below `old_count` is an old one, and the others are
/// the blends in turn. A blend may name earlier blends.
template <class Index>
struct Sources {
  u64 old_count = 0;
  Array<Index> of_new{};
  std::vector<Blend> blends{};
};

/// The source of a face that is no piece of an old one, such as the patch of a hole. Such a face takes the values and
/// the part of the face before it, so it should follow a face of its rim. Its corners have sources like any others.
inline constexpr u64 no_source = ~u64{0};

struct NewFaces {
  Array<u64> sources{};  ///< For each face, the old one, in rising order, or `no_source`.
  Array<u64> offsets{};  ///< Empty for triangles.
  Sources<u64> corners{};
  std::vector<bool> is_turned{};  ///< For each face, whether its normals have to follow a new winding. May be empty.
};

/// What is left empty stays as it was.
struct Changes {
  /// For each old vertex, the new one or `no_index`. Without it the old vertices keep their numbers and their parts.
  Array<u32> remap{};
  /// With a remap, they stay in their parts if they are in the order of their sources. A blend counts as its `from`.
  std::optional<Sources<u32>> vertices{};
  std::optional<Column> positions{};  ///< Of the new vertices if those have moved, in the shape of the old.

  std::optional<NewFaces> faces{};
  Array<u32> indices{};  ///< The new vertex of each corner. Faces that stay need it only where the remap is not enough.

  u64 degenerate_faces = 0;
  u64 duplicate_faces = 0;
  u64 unused_vertices = 0;
};

/// The changes of one operation and then of another, as one.
Changes compose(Changes first, Changes second);

/// Changes a checked mesh. Returns what a report tells of it, which can still be composed: the remap, the sources of
/// the faces and the counts. The rest is used up.
Changes apply_changes(Mesh& mesh, Changes changes);

}  // namespace meshweld
