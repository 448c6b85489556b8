#include "mesh/append.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>

#include "base/message.hpp"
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

/// Pads each row. A tangent of zeros is no direction and has no handedness, so a missing one is +x and right-handed.
Column widened(const Column& column, u32 components, u32 first_missing) {
  Column wide = reshape(column, column.type, components, filling(column));
  if (usage_of(column) != Usage::tangent) return wide;
  constexpr std::array<u32, 2> x_and_handedness{0, 3};
  with_type(wide.type, [&]<class T>(T /*zero*/) {
    const std::span<T> values = wide.values<T>();
    for (const u32 component : x_and_handedness) {
      if (component < first_missing || component >= components) continue;
      for (u64 at = component; at < values.size(); at += components) values[at] = 1;
    }
  });
  return wide;
}

/// Rows in the shape of `model` that stand for no data.
Column blank_like(const Column& model, u64 rows) {
  Column blank = column_like(model, model.type, 1, 0);
  blank.offsets.assign(rows + 1, 0);
  if (!model.is_list()) blank = widened(blank, model.components, 0);
  blank.component_names = model.component_names;
  return blank;
}

void make_double(Column& column) {
  if (column.type == Scalar::float64) return;
  const bool colours = usage_of(column) == Usage::color || usage_of(column) == Usage::further_color;
  column = colours ? unit_colours(column) : reshape_items(column, Scalar::float64);
}

/// `to` is copied only when it has to become doubles, a list or wider, so appending takes amortised linear time.
void append_rows(Column& to, Column from) {
  const bool retype = to.type != from.type;
  const bool as_list = to.is_list() || from.is_list();
  const u32 components = std::max(to.components, from.components);
  const auto names = (from.components > to.components ? from : to).component_names;
  if (to.usage == Usage::by_name) to.usage = from.usage;
  for (Column* side : {&to, &from}) {
    if (retype) make_double(*side);
    if (as_list) make_list(*side);
    if (!as_list && side->components != components) *side = widened(*side, components, side->components);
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
  std::set<std::pair<std::string, std::size_t>> unpaired;  // The name and the place in `from`.
  for (std::size_t c = 0; c < from.size(); ++c) unpaired.emplace(from[c].name, c);
  for (Column& column : to) {
    const auto partner = unpaired.lower_bound({column.name, 0});
    if (partner == unpaired.end() || partner->first != column.name) {
      append_rows(column, blank_like(column, from_rows));
      continue;
    }
    append_rows(column, std::move(from[partner->second]));
    unpaired.erase(partner);
  }
  std::set<std::size_t> newcomers;
  for (const auto& [name, place] : unpaired) newcomers.insert(place);
  for (const std::size_t place : newcomers) {
    to.push_back(blank_like(from[place], to_rows));
    append_rows(to.back(), std::move(from[place]));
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
    if (base + column.values.rows() > max_vertices)
      fail(ErrorCode::too_large, "together the meshes have more than the limit of {} corner values", max_vertices);
    for (const u32 row : column.indices)
      partner->indices.push_back(row == no_index ? row : static_cast<u32>(base + row));
    append_rows(partner->values, std::move(column.values));
  }
  for (CornerColumn& column : to.corner_attributes)
    column.indices.resize(to.indices.size() + from.indices.size(), no_index);
}

/// Adds to a list of texts those that it lacks.
class DistinctTexts {
 public:
  explicit DistinctTexts(std::vector<std::string>& texts) : texts_(texts), known_(texts.begin(), texts.end()) {}

  void add(std::vector<std::string> more) {
    for (std::string& text : more) {
      if (known_.insert(text).second) texts_.push_back(std::move(text));
    }
  }

 private:
  std::vector<std::string>& texts_;
  std::set<std::string> known_;
};

/// A mesh that others are added to, with an index of each list that they are looked up in.
class GrowingMesh {
 public:
  explicit GrowingMesh(Mesh& mesh) : mesh_(mesh), comments_(mesh.comments), libraries_(mesh.material_libraries) {
    for (std::size_t t = 0; t < mesh.tables.size(); ++t) table_of_name_.try_emplace(mesh.tables[t].name, t);
  }

  void append(Mesh from) {
    const u64 first_vertex = mesh_.vertex_count();
    if (first_vertex + from.vertex_count() > max_vertices)
      fail(ErrorCode::too_large, "together the meshes have more than the limit of {} vertices", max_vertices);
    append_parts(std::move(from.parts), first_vertex);
    for (const ElementKind& kind : element_kinds) {
      append_elements(mesh_.*kind.elements, std::move(from.*kind.elements), static_cast<u32>(first_vertex));
    }
    append_columns(mesh_.attributes, first_vertex, std::move(from.attributes), from.vertex_count());
    if (first_vertex == 0) {
      mesh_.positions = std::move(from.positions);
    } else {
      append_rows(mesh_.positions, std::move(from.positions));
    }
    for (Table& table : from.tables) append_table(std::move(table), first_vertex);
    comments_.add(std::move(from.comments));
    libraries_.add(std::move(from.material_libraries));
  }

 private:
  void append_parts(std::vector<Part> parts, u64 first_vertex) {
    if (mesh_.parts.empty() && first_vertex != 0) mesh_.parts.emplace_back();
    if (parts.empty()) parts.emplace_back();
    for (Part& part : parts) {
      part.first_vertex += first_vertex;
      for (const ElementKind& kind : element_kinds) part.*kind.first += (mesh_.*kind.elements).size();
      mesh_.parts.push_back(std::move(part));
    }
  }

  void append_table(Table table, u64 first_vertex) {
    for (Column& column : table.columns) {
      if (!names_vertices(column)) continue;
      column = reshape_items(column, Scalar::int64);
      for (i64& index : column.values<i64>()) index += index >= 0 ? static_cast<i64>(first_vertex) : 0;
    }
    const auto [entry, is_new] = table_of_name_.try_emplace(table.name, mesh_.tables.size());
    if (is_new) mesh_.tables.push_back({table.name});
    Table& partner = mesh_.tables[entry->second];
    append_columns(partner.columns, partner.rows, std::move(table.columns), table.rows);
    partner.rows += table.rows;
  }

  Mesh& mesh_;
  DistinctTexts comments_;
  DistinctTexts libraries_;
  std::map<std::string, std::size_t> table_of_name_;
};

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

void append_mesh(Mesh& to, Mesh from) { GrowingMesh(to).append(std::move(from)); }

Mesh append_meshes(std::vector<Mesh> meshes) {
  Mesh all;
  GrowingMesh growing(all);
  for (Mesh& mesh : meshes) growing.append(std::move(mesh));
  return all;
}

}  // namespace meshweld
