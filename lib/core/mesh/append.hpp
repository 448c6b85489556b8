#pragma once

#include <vector>

#include "meshweld/mesh.hpp"

namespace meshweld {

/// Adds elements whose indices are to be raised by `first_vertex`. An attribute that one side lacks is filled in:
/// white for colours, (1, 0, 0, 1) for tangents, zero for the rest.
void append_elements(Elements& to, Elements from, std::uint32_t first_vertex);

/// Adds a checked mesh to another, under the same rule. Where types differ, both become doubles.
void append_mesh(Mesh& to, Mesh from);

/// What adding each mesh in turn to an empty one gives, in time that grows with their total size. It has no origin.
Mesh append_meshes(std::vector<Mesh> meshes);

}  // namespace meshweld
