#pragma once

#include "meshweld/mesh.hpp"

namespace meshweld {

/// Adds elements whose indices are to be raised by `first_vertex`. An attribute that one side lacks is filled in:
/// white for colours, zero for the rest.
void append_elements(Elements& to, Elements from, std::uint32_t first_vertex);

/// Adds a checked mesh to another, under the same rule. Where types differ, both become doubles.
void append_mesh(Mesh& to, Mesh from);

}  // namespace meshweld
