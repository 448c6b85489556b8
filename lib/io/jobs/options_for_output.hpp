#pragma once

#include <span>

#include "formats/codec.hpp"
#include "meshweld/weld_mesh.hpp"

namespace meshweld::io {

/// Fits a weld to the format that it will be written in, so that no vertices stay apart, or are split, for values that
/// the format holds on corners or not at all. It may move such values of the meshes to their corners.
MeshWeldOptions options_for_output(MeshWeldOptions options, const FormatTraits& format, std::span<Mesh> meshes);

/// A part of that: smoothing groups go with the normals, where they would become new ones.
void drop_unwanted_groups(Mesh& mesh, const MeshWeldOptions& options, const FormatTraits& format);

/// Whether it has faces and, with equal positions merged, no open edge.
bool is_closed_by_position(const Mesh& mesh);

/// For a format that asks for manifold meshes. Objects that are closed by themselves are also welded by themselves.
void keep_surfaces_apart(MeshWeldOptions& options, const Codec& format, std::span<const Mesh> meshes);

}  // namespace meshweld::io
