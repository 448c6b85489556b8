// A mesh as a format stores it, which is what a reader of the file gets.
#pragma once

#include "formats/codec.hpp"
#include "meshweld/diagnosis.hpp"

namespace meshweld::io {

/// Whether the format cuts the mesh into several, or its polygons into triangles.
bool is_cut_when_stored(const Mesh& mesh, const Codec& codec);

/// Calls `use` with the bare faces of each mesh that the format cuts this one into, and at least once.
void for_each_stored_mesh(const Mesh& mesh, const Codec& codec, Callback<Mesh&> use);

/// The same after all that the format's writer does to faces and positions. In a format without shared vertices, equal
/// positions are then merged.
void for_each_written_mesh(const Mesh& mesh, const Codec& codec, const WriteOptions& options, Callback<Mesh&> use);

/// By indices or, for a mesh from a format that has none, with equal positions merged.
MeshTopology topology_as_read(const Mesh& mesh);

/// Whether the seams of attributes count as closed. Not in a format that can hold values on corners, whose readers go
/// by the indices of the positions.
inline bool closes_seams(const FormatTraits& format) {
  return !format.values_on_corners && format.normals_on != NormalsOn::corners;
}

/// The surfaces on which the verdict on a file rests: each stored mesh by itself, with only its seams closed.
void for_each_surface_as_read(const Mesh& mesh, const Codec& codec, Callback<Mesh&> use);

}  // namespace meshweld::io
