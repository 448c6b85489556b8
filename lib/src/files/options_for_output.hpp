#pragma once

#include <span>

#include "mesh/origin.hpp"
#include "meshweld/weld_mesh.hpp"

namespace meshweld::io {

/// Fits a weld to the format that it will be written in, so that no vertices stay apart, or are split, for values that
/// the format holds on corners or not at all. It may move such values of the meshes to their corners.
MeshWeldOptions options_for_output(MeshWeldOptions options, const FormatTraits& format, std::span<Mesh> meshes);

}  // namespace meshweld::io
