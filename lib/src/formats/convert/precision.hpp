#pragma once

#include "formats/target.hpp"
#include "mesh/floats.hpp"

namespace meshweld::io {

/// What a format can store positions as.
enum class Storage { text, float_or_double, only_float };

/// Gives the positions the type that the options and the format call for. It is a loss if that moves vertices
/// together, or far enough to show.
void fit_precision(Mesh& mesh, const Target& target, Storage storage);

}  // namespace meshweld::io
