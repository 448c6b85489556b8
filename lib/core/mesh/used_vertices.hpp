#pragma once

#include <algorithm>
#include <initializer_list>

#include "mesh/columns.hpp"
#include "meshweld/mesh.hpp"

namespace meshweld {

/// Cuts pieces out of one set of vertices, each in a time that goes by its own size.
class UsedVertices {
 public:
  explicit UsedVertices(u64 vertex_count) : new_number_(vertex_count, no_index) {}

  /// Returns the vertices that the lists use, in their order, and makes the lists count among those.
  Array<u32> renumber(std::initializer_list<Array<u32>*> index_lists) {
    u32* const new_number = new_number_.data();
    Array<u32> used;
    for (const Array<u32>* indices : index_lists) {
      for (const u32 index : *indices) {
        if (new_number[index] == no_index) used.push_back(index);
        new_number[index] = 0;
      }
    }
    std::sort(used.data(), used.data() + used.size());
    for (u32 k = 0; k < used.size(); ++k) new_number[used[k]] = k;
    for (Array<u32>* indices : index_lists)
      parallel_for(indices->size(), [new_number, at = indices->data()](u64 c) { at[c] = new_number[at[c]]; });
    for (const u32 vertex : used) new_number[vertex] = no_index;
    return used;
  }

  /// Gives a mesh that has only faces and points the vertices of `all` that those use.
  void copy_to(Mesh& piece, const Mesh& all) {
    const Array<u32> used = renumber({&piece.faces.indices, &piece.points.indices});
    piece.positions = take_rows(all.positions, used);
    for (const Column& column : all.attributes) piece.attributes.push_back(take_rows(column, used));
  }

 private:
  Array<u32> new_number_;  ///< All `no_index` between calls.
};

}  // namespace meshweld
