#include "formats/gltf/store.hpp"

#include <algorithm>
#include <map>

#include "formats/gltf/primitive.hpp"
#include "mesh/columns.hpp"
#include "mesh/triangulate.hpp"

namespace meshweld::io {
namespace {

/// A column that was read from a primitive has its semantic as the name of each component.
std::string semantic_of(const Column& column) {
  const std::vector<std::string>& names = column.component_names;
  const bool was_read = !names.empty() && names.front() == names.back();
  if (was_read) return names.front();
  switch (usage_of(column)) {
    case Usage::normal: return "NORMAL";
    case Usage::tangent: return "TANGENT";
    case Usage::uv: return "TEXCOORD_0";
    case Usage::color: return "COLOR_0";
    default: return custom_semantic(column.name);
  }
}

/// The vertex is the primitive's first, if the mesh has none left.
void add_degenerate_triangle(Mesh& mesh, const GltfDocument& document, const Json& primitive,
                             const std::string& where) {
  if (mesh.vertex_count() == 0) {
    const Mesh stored = read_primitive(document, primitive, where, true);
    const Array<u32> first_row{0};
    mesh.positions = take_rows(stored.positions, first_row);
    mesh.attributes.clear();
    for (const Column& column : stored.attributes) mesh.attributes.push_back(take_rows(column, first_row));
  }
  mesh.faces = {.indices = {0, 0, 0}};
}

/// Makes the primitive name just the attributes that there are columns for. A new one is null.
void match_attributes(Json& primitive, const std::map<std::string, const Column*>& column_of_semantic) {
  const auto drop_missing = [&](Json& attributes, const std::string& prefix) {
    for (auto item = attributes.begin(); item != attributes.end();) {
      const std::string semantic = prefix + item.key();
      const bool stays = semantic == "POSITION" || column_of_semantic.contains(semantic);
      item = stays ? std::next(item) : attributes.erase(item);
    }
  };
  drop_missing(primitive["attributes"], "");
  for (std::size_t target = 0; target < list_in(primitive, "targets").size(); ++target)
    drop_missing(primitive["targets"][target], target_prefix(target));
  for (const auto& [semantic, column] : column_of_semantic) {
    if (usage_of(*column) != Usage::morph_offset) primitive["attributes"].emplace(semantic, nullptr);
  }
}

}  // namespace

void fit_to_primitive(Mesh& mesh, const GltfDocument& document, const Json& primitive, const std::string& where) {
  const auto require = [&](bool holds, const char* complaint) {
    if (!holds) document.source->fail(message("{}: {}", where, complaint), ErrorCode::invalid_argument);
  };
  const bool draws_triangles = mode_of(document, primitive) == DrawMode::triangles;
  const Elements& undrawn = draws_triangles ? mesh.points : mesh.faces;
  require(undrawn.size() == 0 && mesh.lines.size() == 0, "a primitive keeps its one kind of element");
  require(draws_triangles || mesh.points.size() != 0, "a primitive cannot be empty");
  require(mesh.positions.components == 3, "positions must have three components");
  require(mesh.faces.attributes.empty() && mesh.faces.corner_attributes.empty(),
          "a primitive holds values only on vertices");
  for (const Column& column : mesh.attributes) {
    const bool is_matrix = column.components > 4 && !column.component_names.empty();
    require(!column.is_list() && (column.components <= 4 || is_matrix), "an attribute has one to four components");
  }

  cut_polygons(mesh);
  if (draws_triangles && mesh.faces.size() == 0) add_degenerate_triangle(mesh, document, primitive, where);
}

void store_primitive(const Mesh& mesh, const GltfDocument& document, Json& primitive, AccessorRewriter& rewriter) {
  std::map<std::string, const Column*> column_of_semantic;
  for (const Column& column : mesh.attributes) column_of_semantic[semantic_of(column)] = &column;
  // Keys are added first, because adding one moves the others.
  match_attributes(primitive, column_of_semantic);
  Json& indices = primitive["indices"];

  const auto store = [&](const Column& column, Json& user, bool with_bounds) {
    const bool has_old_shape = !user.is_null() && accessor_components(document, user) == column.components;
    Json like = has_old_shape ? document.entry("accessors", user) : Json();
    rewriter.replace(user, pack_attribute(column, std::move(like), with_bounds));
  };
  store(mesh.positions, primitive["attributes"]["POSITION"], true);
  for_each_attribute(primitive, true, [&](const std::string& semantic, Json& user) {
    store(*column_of_semantic.at(semantic), user, false);
  });

  const Array<u32>& drawn = mesh.faces.indices.empty() ? mesh.points.indices : mesh.faces.indices;
  rewriter.replace(indices, pack_indices(drawn, indices.is_null() ? Json() : document.entry("accessors", indices)));
}

}  // namespace meshweld::io
