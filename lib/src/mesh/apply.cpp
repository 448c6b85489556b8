#include "mesh/apply.hpp"

#include <limits>

#include "mesh/columns.hpp"
#include "mesh/parts.hpp"

namespace meshweld {
namespace {

/// Calls `use` with a reference to each vertex number in the tables. Values that name no vertex, such as -1, are left.
template <class Use>
void for_each_table_index(Mesh& mesh, u64 vertices, const Use& use) {
  for (Table& table : mesh.tables) {
    for (Column& column : table.columns) {
      if (!names_vertices(column)) continue;
      column = reshape_items(column, Scalar::int64);
      for (i64& index : column.values<i64>()) {
        if (index >= 0 && static_cast<u64>(index) < vertices) use(index);
      }
    }
  }
}

void move_part_starts(Mesh& mesh, const Array<u32>& sources) {
  const bool in_order = mesh.parts.size() < 2 || std::ranges::is_sorted(sources);
  for (std::size_t p = 1; p < mesh.parts.size(); ++p) {
    u64& first = mesh.parts[p].first_vertex;
    first = in_order ? std::ranges::lower_bound(sources, first) - sources.begin() : sources.size();
  }
}

}  // namespace

void renumber_vertices(Mesh& mesh, const Array<u32>& remap, const Array<u32>& sources, const Array<u32>& anchors) {
  mesh.positions = take_rows(mesh.positions, anchors);
  for (Column& column : mesh.attributes) column = take_rows(column, sources);
  for (const ElementKind& kind : element_kinds) {
    Array<u32>& indices = (mesh.*kind.elements).indices;
    parallel_for(indices.size(), [to = remap.data(), at = indices.data()](u64 c) { at[c] = to[at[c]]; });
  }
  for_each_table_index(mesh, remap.size(), [&](i64& index) { index = remap[index]; });
  move_part_starts(mesh, sources);
}

Array<u32> drop_unused_vertices(Mesh& mesh) {
  Array<u32> remap(mesh.vertex_count(), no_index);
  for (const ElementKind& kind : element_kinds) {
    const Array<u32>& indices = (mesh.*kind.elements).indices;
    parallel_for(indices.size(), [&](u64 c) { atomic_store(remap[indices[c]], 0); });
  }
  for_each_table_index(mesh, remap.size(), [&](i64 index) { remap[index] = 0; });
  Array<u32> kept;
  kept.reserve(remap.size());
  for (u32 v = 0; v < remap.size(); ++v) {
    if (remap[v] == no_index) continue;
    remap[v] = static_cast<u32>(kept.size());
    kept.push_back(v);
  }
  if (kept.size() != remap.size()) renumber_vertices(mesh, remap, kept, kept);
  return remap;
}

void replace_elements(Mesh& mesh, Elements Mesh::*which, CleanFaces& made, u32 arity) {
  Elements& elements = mesh.*which;
  elements.indices = std::move(made.indices);
  elements.offsets = std::move(made.offsets);
  elements.arity = arity;
  for (Column& column : elements.attributes) column = take_rows(column, made.face_sources);
  for (CornerColumn& column : elements.corner_attributes) {
    if (column.indices.empty()) {
      column.values = take_rows(column.values, made.corner_sources);
    } else {
      Array<u32> indices(made.corner_sources.size());
      parallel_for(indices.size(), [&](u64 c) { indices[c] = column.indices[made.corner_sources[c]]; });
      column.indices = std::move(indices);
    }
  }
  const auto first = std::ranges::find(element_kinds, which, &ElementKind::elements)->first;
  for (Part& part : mesh.parts)
    part.*first = std::ranges::lower_bound(made.face_sources, part.*first) - made.face_sources.begin();
}

}  // namespace meshweld
