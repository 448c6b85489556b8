// The rule for units and up axes: convert where both sides declare them, and otherwise keep the numbers.
#pragma once

#include <span>

#include "file/target.hpp"

namespace meshweld::io {

/// Converts a mesh to the frame that a format declares. For a format that declares none, it warns of what the mesh
/// declares against the format's custom.
void fit_frame(Mesh& mesh, const FormatTraits& format, const Target& target);

/// Converts meshes that are to be joined to one frame, and has all declare it: the output's if one of them has no unit,
/// and otherwise the first's. It warns if that goes against the custom of a mesh that declared none.
void bring_into_one_frame(std::span<Mesh> meshes, const FormatTraits& output, Notes& notes);

}  // namespace meshweld::io
