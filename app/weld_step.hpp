#pragma once

#include "formats/gltf/gltf.hpp"
#include "report.hpp"

namespace meshweld::app {

/// As a distance.
double tolerance_for(const Tolerance& tolerance, const Mesh& mesh, const Execution& execution);

/// Welds a mesh as the options say, and adds what happened to the report.
void weld_step(Mesh& mesh, const Options& options, Report& report);

/// The same for each primitive of a glTF file. Returns whether any changed.
bool weld_primitives(io::GltfEditor& editor, const Options& options, Report& report);

}  // namespace meshweld::app
