#pragma once

#include <string>

#include "meshweld/execution.hpp"
#include "meshweld/mesh.hpp"

// Pictures of meshes, with their open and non-manifold edges, as the bytes of a PNG file. Link `meshweld::io`.
// They are drawn on the CPU, and are the same for any number of threads.
namespace meshweld {

/// Two meshes side by side, from one point of view.
MESHWELD_API std::string preview(const Mesh& before, const Mesh& after, const Execution& execution = {});

/// A mesh as it is stored, beside itself with equal positions merged.
MESHWELD_API std::string preview(const Mesh& mesh, const Execution& execution = {});

}  // namespace meshweld
