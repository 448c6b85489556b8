#pragma once

#include <array>

#include "formats/obj/obj.hpp"

namespace meshweld::io {

/// What OBJ holds of a mesh beyond its positions, elements and parts.
struct ObjData {
  Column weights;  ///< Each of these two has a row for each vertex, or none.
  Column colours;
  std::array<Column, 2> pools;  ///< `vt` and `vn`.
  /// By kind of element, then by pool: a row of the pool or `no_index` for each corner, or empty.
  std::array<std::array<Array<u32>, 2>, 3> indices;
};

/// Moves that data out of the mesh, and notes what is left as lost.
ObjData fit_to_obj(Mesh& mesh, Target& target);

}  // namespace meshweld::io
