#pragma once

#include <array>

#include "formats/obj/chunk.hpp"
#include "formats/obj/obj.hpp"

namespace meshweld::io {

/// What OBJ holds of a mesh beyond its positions, elements and parts.
struct ObjData {
  Column weights;  ///< Each of these three has a row for each vertex, or none.
  Column colours;
  Column polypaint;
  std::array<Column, obj_pools.size()> pools;  ///< The positions stay in the mesh.
  /// By kind of element, then by pool: a row of the pool or `no_index` for each corner, or empty.
  std::array<std::array<Array<u32>, obj_pools.size()>, obj_kinds.size()> indices;
};

/// Moves that data out of the mesh, and notes what is left as lost.
ObjData fit_to_obj(Mesh& mesh, Target& target);

}  // namespace meshweld::io
