#include "mesh/append.hpp"

#include <limits>
#include <algorithm>

#include "base/text.hpp"
#include "mesh/columns.hpp"
#include "mesh/parts.hpp"

namespace meshweld {
namespace {

template <class T>
void extend(Array<T>& to, const Array<T>& from) {
  to.insert(to.end(), from.begin(), from.end());
}

void extend_offsets(Array<u64>& to, const Array<u64>& from) {
  const u64 base = to.back();
  for (std::size_t k = 1; k < from.size(); ++k) to.push_back(base + from[k]);
}

double filling(const Column& column) {
  if (usage_of(column) == Usage::homogeneous_w) return 1;
  return usage_of(column) == Usage::color ? full_colour(column.type) : 0;
}

/// Rows in the shape of `model` that stand for no data.
Column blank_like(const Column& model, u64 rows) {
  Column blank = column_like(model, model.type, 1, 0);
  blank.offsets.assign(rows + 1, 0);
  if (!model.is_list()) blank = reshape(blank, model.type, model.components, filling(model));
  blank.component_names = model.component_names;
  return blank;
}

void append_rows(Column& to, Column from) {
  const bool retype = to.type != from.type;
  const bool as_list = to.is_list() || from.is_list();
  const u32 components = std::max(to.components, from.components);
  const auto names = (from.components > to.components ? from : to).component_names;
  for (Column* side : {&to, &from}) {
    if (retype) *side = usage_of(*side) == Usage::color ? unit_colours(*side) : reshape_items(*side, Scalar::float64);
    if (as_list) make_list(*side);
    if (!as_list && side->components != components) *side = reshape(*side, side->type, components, filling(*side));
  }
  if (as_list) {
    extend_offsets(to.offsets, from.offsets);
  } else {
    to.component_names = names;
  }
  extend(to.data, from.data);
}

/// Pairs columns by name; the second of a name goes with the second.
void append_columns(std::vector<Column>& to, u64 to_rows, std::vector<Column> from, u64 from_rows) {
  for (Column& column : to) {
    Column* partner = find_column(from, column.name);
    append_rows(column, partner != nullptr ? std::move(*partner) : blank_like(column, from_rows));
    if (partner != nullptr) from.erase(from.begin() + (partner - from.data()));
  }
  for (Column& column : from) {
    to.push_back(blank_like(column, to_rows));
    append_rows(to.back(), std::move(column));
  }
}

void append_corner_columns(Elements& to, Elements& from) {
  for (Elements* side : {&to, &from}) {
    for (CornerColumn& column : side->corner_attributes) {
      if (column.indices.empty()) column.indices = counting(side->indices.size());
    }
  }
  for (CornerColumn& column : from.corner_attributes) {
    CornerColumn* partner = find_column(to.corner_attributes, column.values.name);
    if (partner == nullptr) {
      partner = &to.corner_attributes.emplace_back(
          CornerColumn{blank_like(column.values, 0), Array<u32>(to.indices.size(), no_index)});
    }
    const u64 base = partner->values.rows();
    if (base + column.values.rows() > max_vertices) throw Error(ErrorCode::too_large, "too many corner values to join");
    for (const u32 row : column.indices)
      partner->indices.push_back(row == no_index ? row : static_cast<u32>(base + row));
    append_rows(partner->values, std::move(column.values));
  }
  for (CornerColumn& column : to.corner_attributes)
    column.indices.resize(to.indices.size() + from.indices.size(), no_index);
}

void append_tables(Mesh& to, std::vector<Table> tables, u64 first_vertex) {
  for (Table& table : tables) {
    for (Column& column : table.columns) {
      if (!names_vertices(column)) continue;
      column = reshape_items(column, Scalar::int64);
      for (i64& index : column.values<i64>()) index += index >= 0 ? static_cast<i64>(first_vertex) : 0;
    }
    auto partner = std::ranges::find(to.tables, table.name, &Table::name);
    if (partner == to.tables.end()) partner = to.tables.insert(partner, Table{table.name});
    append_columns(partner->columns, partner->rows, std::move(table.columns), table.rows);
    partner->rows += table.rows;
  }
}

}  // namespace

void append_elements(Elements& to, Elements from, u32 first_vertex) {
  append_columns(to.attributes, to.size(), std::move(from.attributes), from.size());
  append_corner_columns(to, from);
  if (to.size() == 0) {
    to.offsets = std::move(from.offsets);
    to.arity = from.arity;
  } else if (from.size() != 0 && (!to.offsets.empty() || !from.offsets.empty() || to.arity != from.arity)) {
    for (Elements* side : {&to, &from}) {
      if (side->offsets.empty()) side->offsets = offsets_from(side->size(), [&](u64 /*face*/) { return side->arity; });
    }
    extend_offsets(to.offsets, from.offsets);
  }
  for (u32& index : from.indices) index += first_vertex;
  extend(to.indices, from.indices);
}

void append_mesh(Mesh& to, Mesh from) {
  const u64 first_vertex = to.vertex_count();
  if (first_vertex + from.vertex_count() > max_vertices) {
    throw Error(ErrorCode::too_large,
                "together the meshes have more than " + std::to_string(max_vertices) + " vertices");
  }
  if (to.parts.empty() && first_vertex != 0) to.parts.emplace_back();
  if (from.parts.empty()) from.parts.emplace_back();
  for (Part& part : from.parts) {
    part.first_vertex += first_vertex;
    for (const ElementKind& kind : element_kinds) part.*kind.first += (to.*kind.elements).size();
    to.parts.push_back(std::move(part));
  }
  for (const ElementKind& kind : element_kinds) {
    append_elements(to.*kind.elements, std::move(from.*kind.elements), static_cast<u32>(first_vertex));
  }
  append_columns(to.attributes, first_vertex, std::move(from.attributes), from.vertex_count());
  if (first_vertex == 0) {
    to.positions = std::move(from.positions);
  } else {
    append_rows(to.positions, std::move(from.positions));
  }
  append_tables(to, std::move(from.tables), first_vertex);
  for (const std::string& comment : from.comments) add_once(to.comments, comment);
  for (const std::string& library : from.material_libraries) add_once(to.material_libraries, library);
}

}  // namespace meshweld
