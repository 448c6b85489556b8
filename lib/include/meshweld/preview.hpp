#pragma once

#include <array>
#include <optional>
#include <string>

#include "meshweld/execution.hpp"
#include "meshweld/mesh.hpp"

// Pictures of meshes, with their defects marked, as the bytes of a PNG file. Link `meshweld::io`.
// They are drawn on the CPU, and are the same for any number of threads.
namespace meshweld {

/// From the mesh towards the eye, of any length but 0. The default is from above and to the side.
using ViewDirection = std::optional<std::array<double, 3>>;

/// Two meshes side by side, from one point of view.
MESHWELD_API std::string preview(const Mesh& before, const Mesh& after, const Execution& execution = {},
                                 const ViewDirection& view = {});

/// A mesh as it is stored, beside itself with equal positions merged.
MESHWELD_API std::string preview(const Mesh& mesh, const Execution& execution = {}, const ViewDirection& view = {});

}  // namespace meshweld
