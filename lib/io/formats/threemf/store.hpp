#pragma once

#include <vector>

#include "formats/threemf/geometry.hpp"

namespace meshweld::io::threemf {

/// Adds the splices that put an object's edited geometry into the text of its model.
void store_geometry(Geometry geometry, const Object& object, std::string_view text, Target& target,
                    std::vector<Splice>& splices);

/// The same for the placements of its build items.
void store_items(const Model& model, std::vector<Splice>& splices);

}  // namespace meshweld::io::threemf
