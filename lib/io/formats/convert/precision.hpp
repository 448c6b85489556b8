#pragma once

#include <array>
#include <limits>
#include <optional>

#include "formats/mesh_rows.hpp"
#include "mesh/floats.hpp"

namespace meshweld::io {

/// What a format can store positions as.
enum class Storage { text, float_or_double, only_float };

/// The type of positions that the options and the format call for. It is a loss if that moves vertices together, or far
/// enough to show.
Scalar choose_precision(MeshRows& rows, const Target& target, Storage storage);
void set_precision(Mesh& mesh, Scalar type);

/// Both of those.
void fit_precision(MeshRows& rows, const Target& target, Storage storage);
void fit_precision(Mesh& mesh, const Target& target, Storage storage);

/// For a mesh of triangles that readers hold in floats. Where those would visibly move the vertices and a nearer origin
/// helps, as with map coordinates, or where a coordinate is above `largest`, makes the positions relative to their
/// centre and returns it.
std::optional<std::array<double, 3>> move_to_local_origin(Mesh& mesh,
                                                          double largest = std::numeric_limits<double>::infinity());

}  // namespace meshweld::io
