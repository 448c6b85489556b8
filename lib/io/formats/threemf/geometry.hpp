// The mesh of an object as it is handed out for editing, and as it is taken back.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "formats/threemf/project.hpp"

namespace meshweld::io::threemf {

/// Where triangles say more than their vertices, adds the face attribute "source_triangle" and the corner attribute
/// "source_corner". Operations carry them along, which tells what became of each triangle.
void track_triangles(Mesh& mesh, const Object& object, u64 first_triangle = 0);
void untrack_triangles(Mesh& mesh);
/// Whether it has any but those.
bool has_further_attributes(const Mesh& mesh);

/// A slicer finds the vertices of a volume as one stretch, so each volume is edited as a mesh of its own.
/// Returns nothing, and leaves the mesh, if volumes share vertices.
std::vector<Mesh> split_volumes(Mesh& mesh, const Object& object);

/// Makes 3D triangles and single segments. Returns the number of faces that had fewer than three corners.
u64 make_triangles(Mesh& mesh);

/// The same for a mesh that is to be written. No triangle or beam may name a vertex twice, so one that does gets
/// copies.
void fit_to_model(Mesh& mesh);

/// That, and surfaces that touch get vertices of their own. Returns whether any did.
bool make_valid(Mesh& mesh);

/// What a face was in the file.
struct FaceSource {
  u32 triangle = no_index;
  std::array<u8, 3> corners{0, 1, 2};
};

/// An object's meshes of triangles, as one again.
struct Geometry {
  Mesh mesh;                  ///< It has no attributes.
  Array<FaceSource> sources;  ///< For each face, if the object's triangles are tracked.
  std::vector<Range> volumes;
};

Geometry join_volumes(std::span<const Mesh> volumes, const Object& object);

/// Leaves only the volumes that a slicer prints, and their vertices.
void drop_special_volumes(Geometry& geometry, const Object& object);

}  // namespace meshweld::io::threemf
