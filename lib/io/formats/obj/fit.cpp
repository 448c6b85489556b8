#include "formats/obj/fit.hpp"

#include "formats/convert/attributes.hpp"
#include "formats/obj/polypaint.hpp"
#include "formats/ply/ply.hpp"
#include "mesh/append.hpp"
#include "mesh/parts.hpp"

namespace meshweld::io {
namespace {

/// OBJ has one pool of each kind for faces, lines and points together.
void fill_pool(Mesh& mesh, ObjData& data, ObjPool pool) {
  const Usage usage = pool == uv_pool ? Usage::uv : Usage::normal;
  const u32 least = pool == uv_pool ? 2 : 3;
  std::optional<Column> per_vertex = take_attribute(mesh.attributes, usage, least, 3);
  if (per_vertex && mesh.faces.size() == 0 && find_column(mesh.faces.corner_attributes, usage) == nullptr &&
      find_column(mesh.lines.corner_attributes, usage) == nullptr &&
      find_column(mesh.points.corner_attributes, usage) == nullptr) {
    data.pools[pool] = std::move(*per_vertex);  // A point cloud pairs them with its vertices by order.
    return;
  }

  Mesh joined;  // Its faces hold the corners of all three kinds, one each.
  joined.faces.arity = 1;
  int users = 0;
  bool repeats = comes_from(mesh, ply_codec.traits);  // Its lists spell out each corner's values.
  for (const ElementKind& kind : element_kinds) {
    Elements& elements = mesh.*kind.elements;
    std::optional<CornerColumn> column = take_corner_attribute(elements, usage, least, 3);
    if (per_vertex && kind.elements == &Mesh::faces) {
      column = overlay(std::move(column), std::move(*per_vertex), elements.indices);
    }
    if (!column) continue;
    ++users;
    repeats = repeats || column->indices.empty();
    if (column->indices.empty()) column->indices = counting(elements.indices.size());
    data.indices[&kind - element_kinds.data()][pool].resize(column->indices.size());
    Elements corners{Array<u32>(column->indices.size(), 0), {}, 1};
    corners.corner_attributes.push_back(std::move(*column));
    if (users == 1) {
      joined.faces = std::move(corners);
    } else {
      append_elements(joined.faces, std::move(corners), 0);
    }
  }
  if (users == 0) return;
  if (users > 1 || repeats) merge_corner_values(joined);
  CornerColumn& all = joined.faces.corner_attributes[0];
  data.pools[pool] = std::move(all.values);
  const u32* from = all.indices.data();
  for (auto& of_kind : data.indices) {
    std::copy_n(from, of_kind[pool].size(), of_kind[pool].data());
    from += of_kind[pool].size();
  }
}

}  // namespace

ObjData fit_to_obj(Mesh& mesh, Target& target) {
  ObjData data;
  if (mesh.positions.components == 2) mesh.positions = reshape(mesh.positions, mesh.positions.type, 3);
  for (const ObjPool pool : {uv_pool, normal_pool}) {
    if (target.window != nullptr) {
      data.pools[pool] = std::move(target.window->pools[pool].values);
    } else {
      fill_pool(mesh, data, pool);
    }
  }
  data.polypaint = take_polypaint(mesh);
  if (auto weights = take_attribute(mesh.attributes, Usage::homogeneous_w, 1, 1)) data.weights = std::move(*weights);

  Column* colours = find_column(mesh.attributes, Usage::color);
  if (colours != nullptr && comes_from(mesh, obj_codec.traits) && colours->type == Scalar::float64) {
    data.colours = std::move(*colours);
    mesh.attributes.erase(mesh.attributes.begin() + (colours - mesh.attributes.data()));
  } else if (auto rgba = take_colours(mesh.attributes)) {
    if (!is_opaque(*rgba)) target.lose("vertex alpha");
    data.colours = reshape(*rgba, rgba->type, 3);
  }
  if (data.weights.rows() != 0 && data.colours.rows() != 0 && !data.colours.is_list()) target.lose("vertex w");
  make_portable(mesh);
  lose_attributes(mesh, target);
  return data;
}

}  // namespace meshweld::io
