#pragma once

#include <functional>
#include <set>
#include <string>

#include "formats/threemf/geometry.hpp"

namespace meshweld::io::threemf {

/// All that a slicer would print of the build items, as one mesh. `geometry_of` is asked once for each object that is
/// built.
Mesh flatten(const Project& project, const std::function<Geometry(std::size_t object)>& geometry_of,
             const Source& source, Origin& origin, std::set<std::string>& left_out);

}  // namespace meshweld::io::threemf
