// The values of a model's attributes that are more than a number.
#pragma once

#include <optional>
#include <string>

#include "formats/threemf/project.hpp"

namespace meshweld::io::threemf {

/// The `unit` of a `<model>`.
double metres_per_unit_of(const Element& model);

/// The `transform` of an item or a component.
Placement placement_of(const Element& instance);

/// "#RRGGBB" or "#RRGGBBAA".
std::optional<Colour> parse_colour(std::string_view text);
std::string colour_text(const Colour& colour);

}  // namespace meshweld::io::threemf
