#include "formats/convert/attributes.hpp"

#include <cmath>
#include <numeric>

#include "formats/obj/statements.hpp"
#include "formats/stl/colours.hpp"
#include "mesh/attribute_key.hpp"
#include "meshweld/weld.hpp"

namespace meshweld::io {
namespace {

bool fits(const Column& column, u32 least, u32 most) {
  return !column.is_list() && column.components >= least && column.components <= most;
}

void put_components_in_order(Column& column) {
  std::vector<u32> order(column.component_names.size());
  std::iota(order.begin(), order.end(), 0U);
  std::ranges::stable_sort(order, {}, [&](u32 c) { return meaning_of(column.component_names[c]).place; });
  column.component_names.clear();
  if (std::ranges::is_sorted(order)) return;
  const Column before = column;
  const u64 size = size_of(column.type);
  parallel_for(column.view().count * column.components, [&](u64 i) {
    std::memcpy(&column.data[i * size], &before.data[(i - i % order.size() + order[i % order.size()]) * size], size);
  });
}

template <class Item>
Item remove_from(std::vector<Item>& items, Item* item) {
  Item taken = std::move(*item);
  items.erase(items.begin() + (item - items.data()));
  return taken;
}

/// A value for each of `corners`, with zeros where a corner has none.
Column values_at(CornerColumn column, const Array<u64>& corners) {
  const u64 none = column.values.rows();
  column.values.data.resize(column.values.data.size() + column.values.view().row_size(), std::byte{0});
  Array<u64> rows(corners.size());
  parallel_for(rows.size(),
               [&](u64 k) { rows[k] = corners[k] == ~u64{0} ? none : std::min(column.row(corners[k]), none); });
  return take_rows(column.values, rows);
}

/// For each corner, a number that it shares with the corners that have its vertex and its values.
Weld corner_classes(const Mesh& mesh, const std::vector<CornerColumn>& columns, const Target& target) {
  const u64 corners = mesh.faces.indices.size();
  const Stage stage(0.3);
  const Array<float> same_place(2 * corners, 0.0F);
  Vertices key{view_of(same_place.data(), corners, 2), {}, mesh.faces.indices.data()};
  for (const CornerColumn& column : columns) {
    const auto named = [&](const std::string& name) { return is_called(column.values, name); };
    if (std::ranges::any_of(target.options.ignore, named)) continue;
    key.attributes.push_back(
        {column.indices.empty() ? column.values.view() : view_of(column.indices.data(), corners, 1)});
  }
  return weld(key, {.execution = on_this_cpu()});
}

}  // namespace

std::optional<Column> take_attribute(std::vector<Column>& columns, const ColumnKey& key, u32 least, u32 most) {
  Column* found = find_column(columns, key);
  if (found == nullptr || !fits(*found, least, most)) return std::nullopt;
  put_components_in_order(*found);
  return remove_from(columns, found);
}

std::optional<CornerColumn> take_corner_attribute(Elements& elements, const ColumnKey& key, u32 least, u32 most) {
  CornerColumn* found = find_column(elements.corner_attributes, key);
  if (found == nullptr || !fits(found->values, least, most)) return std::nullopt;
  return remove_from(elements.corner_attributes, found);
}

std::optional<Column> take_colours(std::vector<Column>& columns) {
  if (Column* list = find_column(columns, Usage::color); list != nullptr && list->is_list()) {
    const u64 longest = longest_row(*list);
    if (longest == 3 || longest == 4)
      *list = reshape(*list, list->type, static_cast<u32>(longest), full_colour(list->type));
  }
  std::optional<Column> colours = take_attribute(columns, Usage::color, 3, 4);
  if (!colours) return colours;
  if (colours->type < Scalar::float32) return reshape_items(unit_colours(*colours), Scalar::float32);
  // Some programs write 0 to 255 where 0 to 1 is meant.
  const Stream items{colours->data.data(), size_of(colours->type), 1, colours->type};
  const u64 count = colours->rows() * colours->components;
  const auto no_byte = [&](u64 i) {
    return items.number(i, 0) != std::clamp(std::floor(items.number(i, 0)), 0.0, 255.0);
  };
  if (parallel_find(count, [&](u64 i) { return items.number(i, 0) > 1; }) == count ||
      parallel_find(count, no_byte) != count)
    return colours;
  return reshape_items(unit_colours(reshape_items(*colours, Scalar::uint8)), Scalar::float32);
}

bool is_opaque(const Column& colours) {
  const Stream stream = stream_of(colours.view());
  return colours.components < 4 ||
         parallel_find(colours.rows(), [&](u64 v) { return stream.number(v, 3) != 1; }) == colours.rows();
}

Column colours_as_bytes(const Column& colours) {
  Column scaled = reshape_items(colours, Scalar::float64);
  for (double& channel : scaled.values<double>()) {
    const double byte = std::nearbyint(channel * 255);
    // Six decimals of n / 255 are this close to it.
    if (!(std::abs(channel * 255 - byte) < 2e-4 && byte >= 0 && byte <= 255)) return colours;
    channel = byte;
  }
  return reshape_items(scaled, Scalar::uint8);
}

CornerColumn overlay(std::optional<CornerColumn> corners, Column vertices, const Array<u32>& indices) {
  if (!corners) return {std::move(vertices), indices};
  if (std::ranges::find(corners->indices, no_index) == corners->indices.end()) return std::move(*corners);
  const auto base = static_cast<u32>(corners->values.rows());
  const Column more = reshape(vertices, Scalar::float64, corners->values.components);
  corners->values = reshape_items(corners->values, Scalar::float64);
  corners->values.data.insert(corners->values.data.end(), more.data.begin(), more.data.end());
  for (u64 c = 0; c < indices.size(); ++c) {
    if (corners->indices[c] == no_index) corners->indices[c] = base + indices[c];
  }
  return std::move(*corners);
}

bool follows_vertices(const Mesh& mesh, const CornerColumn& column) {
  if (column.indices.empty()) return false;
  const Array<u32>& vertices = mesh.faces.indices;
  Array<u32> rows(mesh.vertex_count());
  parallel_for(vertices.size(), [&](u64 c) { atomic_store(rows[vertices[c]], column.indices[c]); });
  return parallel_find(vertices.size(), [&](u64 c) { return rows[vertices[c]] != column.indices[c]; }) ==
         vertices.size();
}

void move_to_vertices(Mesh& mesh, const std::vector<std::string>& names, const Target& target) {
  std::vector<CornerColumn> columns;
  for (const std::string& name : names) {
    auto column = take_corner_attribute(mesh.faces, name, 1, no_index);
    if (!column || mesh.faces.indices.empty()) continue;
    if (auto own = take_attribute(mesh.attributes, name, 1, no_index))
      column = overlay(std::move(column), std::move(*own), mesh.faces.indices);
    const auto unset = [](u32 index) { return index == no_index; };
    if (column->indices.empty() || !std::ranges::all_of(column->indices, unset)) columns.push_back(std::move(*column));
  }
  if (columns.empty()) return;

  const Weld classes = corner_classes(mesh, columns, target);
  Array<u32> sources = counting(mesh.vertex_count());
  Array<u64> corners(sources.size(), ~u64{0});
  Array<u32> vertex_of_class;
  for (const u32 corner : classes.sources) {
    u32 vertex = mesh.faces.indices[corner];
    if (corners[vertex] != ~u64{0}) {
      if (sources.size() == max_vertices) target.fail("splitting vertices makes too many", ErrorCode::too_large);
      sources.push_back(vertex);
      corners.emplace_back();
      vertex = static_cast<u32>(sources.size() - 1);
    }
    corners[vertex] = corner;
    vertex_of_class.push_back(vertex);
  }
  parallel_for(classes.remap.size(), [&](u64 c) { mesh.faces.indices[c] = vertex_of_class[classes.remap[c]]; });
  mesh.positions = take_rows(mesh.positions, sources);
  for (Column& column : mesh.attributes) column = take_rows(column, sources);
  for (CornerColumn& column : columns) mesh.attributes.push_back(values_at(std::move(column), corners));
}

void settle_facet_data(Mesh& mesh) {
  const Origin& origin = origin_of(mesh);
  if (origin.format != Format::stl) return;
  if (!origin.stl_normals_oppose) take_attribute(mesh.faces.attributes, Usage::normal, 3, 3);
  if (Column* words = find_column(mesh.faces.attributes, stl_word_name);
      words != nullptr && words->type == Scalar::uint16) {
    if (auto colours = colours_from_words(*words, origin.stl_header)) *words = std::move(*colours);
  }
}

void lose_attributes(const Mesh& mesh, Target& target) {
  for (const Column& column : mesh.attributes) target.lose("vertex " + column.name);
  for (const auto& [elements, noun] :
       {std::pair{&mesh.faces, "face "}, std::pair{&mesh.lines, "line "}, std::pair{&mesh.points, "point "}}) {
    if (elements->size() == 0) continue;
    for (const Column& column : elements->attributes) target.lose(noun + column.name);
    for (const CornerColumn& column : elements->corner_attributes) target.lose("corner " + column.values.name);
  }
  for (const Table& table : mesh.tables) {
    if (table.rows != 0) target.lose("element " + table.name);
  }
}

void lose_names(const Mesh& mesh, Target& target, std::initializer_list<std::string Part::*> names) {
  constexpr std::array nouns{"object names", "groups", "materials", "smoothing groups"};
  for (const Part& part : mesh.parts) {
    for (std::size_t n = 0; n < nouns.size(); ++n) {
      const auto name = name_statements[n].name;
      if (!(part.*name).empty() && std::ranges::find(names, name) != names.end()) target.lose(nouns[n]);
    }
    if (std::ranges::any_of(part.statements, is_unknown_statement)) target.lose("other OBJ statements");
  }
}

}  // namespace meshweld::io
