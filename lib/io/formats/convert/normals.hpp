#pragma once

#include "file/target.hpp"
#include "formats/mesh_rows.hpp"

namespace meshweld::io {

/// Spells out the normals that a viewer gives the input, where the format could not leave that to its viewers: for
/// smoothing groups, and for faces without normals beside others that have them.
void fit_normals(MeshRows& rows, const FormatTraits& format, const Target& target);

}  // namespace meshweld::io
