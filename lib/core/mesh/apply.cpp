#include "mesh/apply.hpp"

#include <array>

#include "mesh/columns.hpp"
#include "mesh/parts.hpp"
#include "mesh/usage.hpp"
#include "meshweld/weld_mesh.hpp"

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

/// Replaces the positions and attributes by those of the new vertices, and returns the largest move to a mean.
double replace_vertices(Mesh& mesh, const WeldView& weld, Order order, Merge merge) {
  const auto room_like = [&](const Column& column) {
    return column_like(column, column.type, column.components, weld.sources.size());
  };
  Column positions = room_like(mesh.positions);
  std::vector<Column> attributes;
  attributes.reserve(mesh.attributes.size());
  Vertices old{mesh.positions.view()};
  VertexBuffers out{{positions.data.data()}};
  std::vector<Mean> kinds;
  for (const Column& column : mesh.attributes) {
    if (column.is_list()) {  // No view can describe its rows.
      attributes.push_back(take_rows(column, Array<u32>(weld.sources.begin(), weld.sources.end())));
      if (order == Order::sorted) make_canonical(attributes.back());
    } else {
      attributes.push_back(room_like(column));
      old.attributes.push_back({column.view()});
      kinds.push_back(mean_for(column));
      out.attributes.push_back({attributes.back().data.data()});
    }
  }
  double largest_move = 0;
  if (merge == Merge::mean) {
    largest_move = apply_means(old, weld, kinds, out, {.order = order});
  } else {
    apply_weld(old, weld, out, {.order = order});
  }
  mesh.attributes = std::move(attributes);
  mesh.positions = std::move(positions);
  return largest_move;
}

}  // namespace

void renumber_uses(Mesh& mesh, const Array<u32>& remap, const Array<u32>& sources) {
  for (const ElementKind& kind : element_kinds) {
    Array<u32>& indices = (mesh.*kind.elements).indices;
    parallel_for(indices.size(), [to = remap.data(), at = indices.data()](u64 c) { at[c] = to[at[c]]; });
  }
  for_each_table_index(mesh, remap.size(), [&](i64& index) { index = remap[index]; });
  move_part_starts(mesh, sources);
}

void renumber_vertices(Mesh& mesh, const Array<u32>& remap, const Array<u32>& sources, const Array<u32>& anchors,
                       Order order) {
  replace_vertices(mesh, {remap, sources, anchors}, order, Merge::first);
  renumber_uses(mesh, remap, sources);
}

double merge_into_means(Mesh& mesh, const Weld& weld, Order order) {
  const double largest_move = replace_vertices(mesh, view_of(weld), order, Merge::mean);
  renumber_uses(mesh, weld.remap, weld.sources);
  return largest_move;
}

Array<u32> drop_unused_vertices(Mesh& mesh, const Array<u32>& spared) {
  const u64 count = mesh.vertex_count();
  Array<u32> named_by_tables;
  for_each_table_index(mesh, count, [&](i64 index) { named_by_tables.push_back(static_cast<u32>(index)); });
  const std::array indices{view_of(mesh.faces.indices), view_of(mesh.lines.indices), view_of(mesh.points.indices),
                           view_of(named_by_tables), view_of(spared)};
  Array<u32> remap(count);
  Array<u32> kept(count);
  kept.resize(find_used_vertices(indices, count, remap.data(), kept.data()));
  if (kept.size() != count) renumber_vertices(mesh, remap, kept, kept);
  return remap;
}

bool drop_elements_at_no_place(Mesh& mesh) {
  const Positions positions(mesh.positions.view());
  const auto is_not_finite = [&](u64 vertex) { return !is_finite(positions[vertex]); };
  if (parallel_find(mesh.vertex_count(), is_not_finite) == mesh.vertex_count()) return false;
  for (const ElementKind& kind : element_kinds) {
    const FaceView view = (mesh.*kind.elements).view();
    keep_elements(mesh, kind.elements, [&](u64 element) { return std::ranges::none_of(view[element], is_not_finite); });
  }
  return true;
}

void keep_elements(Mesh& mesh, Elements Mesh::*which, const std::function<bool(u64)>& stays) {
  const FaceView view = (mesh.*which).view();
  CleanFaces kept;
  if (!view.offsets.empty()) kept.offsets.push_back(0);
  for (u64 element = 0; element < view.size(); ++element) {
    if (!stays(element)) continue;
    kept.face_sources.push_back(element);
    for (u64 corner = view.start(element); corner < view.start(element + 1); ++corner) {
      kept.indices.push_back(view.indices[corner]);
      kept.corner_sources.push_back(corner);
    }
    if (!view.offsets.empty()) kept.offsets.push_back(kept.indices.size());
  }
  replace_elements(mesh, which, kept, view.arity);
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
