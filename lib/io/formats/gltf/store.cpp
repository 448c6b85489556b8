#include "formats/gltf/store.hpp"

#include <algorithm>
#include <map>

#include "formats/gltf/accessor.hpp"
#include "mesh/columns.hpp"
#include "mesh/parts.hpp"
#include "mesh/triangulate.hpp"

namespace meshweld::io {
namespace {

using ColumnsBySemantic = std::map<std::string, const Column*>;

/// A column that was read from a primitive has its semantic as the name of each component.
bool has_semantic(const Column& column) {
  const std::vector<std::string>& names = column.component_names;
  return !names.empty() && names.front() == names.back();
}

std::string first_free_set(const char* prefix, const ColumnsBySemantic& taken) {
  std::size_t set = 0;
  while (taken.contains(message("{}_{}", prefix, set))) ++set;
  return message("{}_{}", prefix, set);
}

std::string semantic_for_new(const Column& column, const ColumnsBySemantic& taken) {
  switch (usage_of(column)) {
    case Usage::normal: return "NORMAL";
    case Usage::tangent: return "TANGENT";
    case Usage::uv:
    case Usage::further_uv: return first_free_set("TEXCOORD", taken);
    case Usage::color:
    case Usage::further_color: return first_free_set("COLOR", taken);
    case Usage::morph_offset: return custom_semantic(column.name).substr(1);
    default: return custom_semantic(column.name);
  }
}

ColumnsBySemantic columns_by_semantic(const Mesh& mesh, const Source& source) {
  ColumnsBySemantic columns;
  const auto add = [&](const std::string& semantic, const Column& column) {
    if (columns.emplace(semantic, &column).second) return;
    source.fail(message("two attributes of a mesh would both be {}", quote(semantic)), ErrorCode::invalid_argument);
  };
  for (const Column& column : mesh.attributes) {
    if (has_semantic(column)) add(column.component_names.front(), column);
  }
  for (const Column& column : mesh.attributes) {
    if (!has_semantic(column)) add(semantic_for_new(column, columns), column);
  }
  return columns;
}

/// The faces or the points of one draw. A mesh with a single draw needs no parts.
Range elements_of_draw(const Mesh& mesh, const Geometry& geometry, std::size_t draw, const ElementKind& kind) {
  if (geometry.draws.size() == 1) return {0, (mesh.*kind.elements).size()};
  return elements_of_part(mesh, draw, kind);
}

const ElementKind& kind_drawn_by(const Draw& draw) {
  return draw.mode == DrawMode::triangles ? element_kinds.front() : element_kinds.back();
}

Array<u32> indices_of_draw(const Mesh& mesh, const Geometry& geometry, std::size_t draw) {
  const ElementKind& kind = kind_drawn_by(geometry.draws[draw]);
  const Range range = elements_of_draw(mesh, geometry, draw, kind);
  const FaceView view = (mesh.*kind.elements).view();
  return {view.indices.data() + view.start(range.begin), view.indices.data() + view.start(range.end)};
}

void restore_first_vertex(Mesh& mesh, const GltfDocument& document, const Geometry& geometry) {
  const Mesh stored = read_vertices(document, geometry.first_place(), Targets::included);
  const Array<u32> first_row{0};
  mesh.positions = take_rows(stored.positions, first_row);
  mesh.attributes.clear();
  for (const Column& column : stored.attributes) mesh.attributes.push_back(take_rows(column, first_row));
}

void add_degenerate_triangles(Mesh& mesh, const GltfDocument& document, const Geometry& geometry) {
  const auto is_emptied = [&](std::size_t draw) {
    const Range faces = elements_of_draw(mesh, geometry, draw, element_kinds.front());
    return geometry.draws[draw].mode == DrawMode::triangles && faces.begin == faces.end;
  };
  bool any_emptied = false;
  for (std::size_t draw = 0; draw < geometry.draws.size(); ++draw) any_emptied = any_emptied || is_emptied(draw);
  if (!any_emptied) return;
  if (mesh.vertex_count() == 0) restore_first_vertex(mesh, document, geometry);

  Array<u32> all;
  std::vector<u64> first_faces;
  for (std::size_t draw = 0; draw < geometry.draws.size(); ++draw) {
    first_faces.push_back(all.size() / 3);
    if (geometry.draws[draw].mode != DrawMode::triangles) continue;
    const Array<u32> indices = is_emptied(draw) ? Array<u32>{0, 0, 0} : indices_of_draw(mesh, geometry, draw);
    all.insert(all.end(), indices.begin(), indices.end());
  }
  mesh.faces = {.indices = std::move(all)};
  if (geometry.draws.size() == 1) return;
  for (std::size_t draw = 0; draw < first_faces.size(); ++draw) mesh.parts[draw].first_face = first_faces[draw];
}

bool takes_vertices_in_order(const Array<u32>& indices, u64 vertex_count) {
  return indices.size() == vertex_count && indices == counting(vertex_count);
}

/// Makes the primitive name just the attributes that there are columns for. A new one is null.
void match_attributes(Json& primitive, const ColumnsBySemantic& column_of_semantic) {
  const auto drop_missing = [&](Json& attributes, const std::string& prefix) {
    for (auto item = attributes.begin(); item != attributes.end();) {
      const std::string semantic = prefix + item.key();
      const bool stays = semantic == "POSITION" || column_of_semantic.contains(semantic);
      item = stays ? std::next(item) : attributes.erase(item);
    }
  };
  drop_missing(primitive["attributes"], "");
  for (std::size_t target = 0; target < list_in(primitive, "targets").size(); ++target) {
    Json& offsets = primitive["targets"][target];
    drop_missing(offsets, target_prefix(target));
    for (const char* semantic : {"POSITION", "NORMAL"}) {
      if (column_of_semantic.contains(target_prefix(target) + semantic)) offsets.emplace(semantic, nullptr);
    }
  }
  for (const auto& [semantic, column] : column_of_semantic) {
    if (usage_of(*column) != Usage::morph_offset) primitive["attributes"].emplace(semantic, nullptr);
  }
}

}  // namespace

void fit_to_geometry(Mesh& mesh, const GltfDocument& document, const Geometry& geometry) {
  const auto require = [&](bool holds, const char* complaint) {
    if (holds) return;
    document.source->fail(message("{}: {}", geometry.first_place().text(), complaint), ErrorCode::invalid_argument);
  };
  require(geometry.draws.size() == 1 || mesh.parts.size() == geometry.draws.size(),
          "primitives that share vertices keep their parts");
  for (std::size_t draw = 0; draw < geometry.draws.size(); ++draw) {
    for (const ElementKind& kind : element_kinds) {
      const Range range = elements_of_draw(mesh, geometry, draw, kind);
      const bool is_drawn = &kind == &kind_drawn_by(geometry.draws[draw]);
      require(is_drawn || range.begin == range.end, "a primitive keeps its one kind of element");
      require(!is_drawn || kind.elements == &Mesh::faces || range.begin != range.end, "a primitive cannot be empty");
    }
  }
  require(mesh.positions.components == 3, "positions must have three components");
  require(mesh.faces.attributes.empty() && mesh.faces.corner_attributes.empty(),
          "a primitive holds values only on vertices");
  for (const Column& column : mesh.attributes) {
    const bool is_matrix =
        (column.components == 3 * 3 || column.components == 4 * 4) && !column.component_names.empty();
    require(!column.is_list() && (column.components <= 4 || is_matrix), "an attribute has one to four components");
  }

  cut_polygons(mesh);
  add_degenerate_triangles(mesh, document, geometry);
}

std::optional<Mesh> without_costly_indices(const Mesh& mesh, const GltfDocument& document, const Geometry& geometry) {
  const Json& primitive = geometry.first_place().in(document);
  const auto elements = kind_drawn_by(geometry.draws.front()).elements;
  const Array<u32>& indices = (mesh.*elements).indices;
  if (geometry.draws.size() != 1 || primitive.contains("indices") || indices.size() <= mesh.vertex_count())
    return std::nullopt;

  const auto row_size_of = [&](const Json& accessor) {
    const AccessorShape shape = accessor_type(document, accessor);
    return divide_up(shape.components * size_of(shape.type), sizeof(float)) * sizeof(float);
  };
  u64 vertex_size = row_size_of(primitive.at("attributes").at("POSITION"));
  for_each_attribute(primitive, Targets::included, [&](const std::string& /*semantic*/, const Json& accessor) {
    vertex_size += row_size_of(accessor);
  });
  const u64 index_size = mesh.vertex_count() <= std::numeric_limits<u16>::max() ? sizeof(u16) : sizeof(u32);
  if ((indices.size() - mesh.vertex_count()) * vertex_size >= indices.size() * index_size) return std::nullopt;

  u32 next_new = 0;
  for (const u32 vertex : indices) {
    if (vertex > next_new) return std::nullopt;
    if (vertex == next_new) ++next_new;
  }
  Mesh plain = mesh;
  plain.positions = take_rows(mesh.positions, indices);
  for (Column& column : plain.attributes) column = take_rows(column, indices);
  (plain.*elements).indices = counting(indices.size());
  return plain;
}

void store_geometry(const Mesh& mesh, GltfDocument& document, const Geometry& geometry, AccessorRewriter& rewriter) {
  const ColumnsBySemantic column_of_semantic = columns_by_semantic(mesh, *document.source);

  std::vector<Json*> position_users;
  std::map<std::string, std::vector<Json*>> users_of_semantic;
  std::vector<std::vector<Json*>> index_users(geometry.draws.size());
  for (std::size_t draw = 0; draw < geometry.draws.size(); ++draw) {
    const std::vector<PrimitivePlace>& places = geometry.draws[draw].places;
    const bool has_indices = places.front().in(document).contains("indices") ||
                             !takes_vertices_in_order(indices_of_draw(mesh, geometry, draw), mesh.vertex_count());
    for (const PrimitivePlace place : places) {
      Json& primitive = place.in(document);
      // Keys are added first, because adding one moves the others.
      match_attributes(primitive, column_of_semantic);
      if (has_indices) index_users[draw].push_back(&primitive["indices"]);
      position_users.push_back(&primitive["attributes"]["POSITION"]);
      for_each_attribute(primitive, Targets::included, [&](const std::string& semantic, Json& user) {
        users_of_semantic[semantic].push_back(&user);
      });
    }
  }

  const auto store = [&](const Column& column, const std::vector<Json*>& users, Semantic semantic) {
    const Json& old = *users.front();
    const bool has_old_shape = !old.is_null() && accessor_shape(document, old).components == column.components;
    rewriter.replace(users,
                     pack_attribute(column, has_old_shape ? document.entry("accessors", old) : Json(), semantic));
  };
  store(mesh.positions, position_users, Semantic::position);
  for_each_attribute(geometry.first_place().in(document), Targets::included,
                     [&](const std::string& semantic, const Json& /*index*/) {
                       const Column& column = *column_of_semantic.at(semantic);
                       const std::vector<Json*>& users = users_of_semantic.at(semantic);
                       const bool needs_bounds = users.front()->is_null() && morphs(column, "position");
                       store(column, users, needs_bounds ? Semantic::position : Semantic::other);
                     });
  for (std::size_t draw = 0; draw < geometry.draws.size(); ++draw) {
    if (index_users[draw].empty()) continue;
    const Json& old = *index_users[draw].front();
    Json like = old.is_null() ? Json() : document.entry("accessors", old);
    rewriter.replace(index_users[draw], pack_indices(indices_of_draw(mesh, geometry, draw), std::move(like)));
  }
}

}  // namespace meshweld::io
