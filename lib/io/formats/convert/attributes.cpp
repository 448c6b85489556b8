#include "formats/convert/attributes.hpp"

#include <cmath>
#include <cstring>
#include <map>
#include <numeric>

#include "mesh/attribute_matcher.hpp"
#include "meshweld/weld.hpp"
#include "scene/statements.hpp"

namespace meshweld::io {
namespace {

/// A value for each of `corners`, with zeros where a corner has none.
Column values_at(CornerColumn column, const Array<u64>& corners) {
  const u64 none = column.values.rows();
  column.values.data.resize(column.values.data.size() + column.values.view().row_size(), std::byte{0});
  Array<u64> rows(corners.size());
  parallel_for(rows.size(),
               [&](u64 k) { rows[k] = corners[k] == ~u64{0} ? none : std::min(column.row(corners[k]), none); });
  return take_rows(column.values, rows);
}

/// A vertex that no face uses, such as a point of a cloud, keeps its own value.
void keep_where_no_corner(const Column& own, const Array<u64>& corners, Column& values) {
  const Column alike = reshape(own, values.type, values.components);
  const u64 size = values.view().row_size();
  parallel_for(alike.rows(), [&](u64 vertex) {
    if (corners[vertex] == ~u64{0}) std::memcpy(&values.data[vertex * size], &alike.data[vertex * size], size);
  });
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

void move_to_vertices(Mesh& mesh, const std::vector<Usage>& usages, const Target& target) {
  std::vector<CornerColumn> columns;
  std::map<Usage, Column> values_of_vertices;
  for (const Usage usage : usages) {
    auto column = take_corner_attribute(mesh.faces, usage, 1, no_index);
    if (!column || mesh.faces.indices.empty()) continue;
    if (auto own = take_attribute(mesh.attributes, usage, 1, no_index)) {
      column = overlay(std::move(column), *own, mesh.faces.indices);
      values_of_vertices[usage] = std::move(*own);
    }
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
  for (CornerColumn& column : columns) {
    Column& values = mesh.attributes.emplace_back(values_at(std::move(column), corners));
    const auto own = values_of_vertices.find(usage_of(values));
    if (own != values_of_vertices.end()) keep_where_no_corner(own->second, corners, values);
  }
}

void lose_attributes(const Mesh& mesh, Target& target) { lose_attributes(mesh, mesh.faces.size(), target); }

void lose_attributes(const Mesh& mesh, u64 face_count, Target& target) {
  for (const Column& column : mesh.attributes) target.lose(message("vertex {}", column.name));
  for (const auto& [elements, noun] :
       {std::pair{&mesh.faces, "face"}, std::pair{&mesh.lines, "line"}, std::pair{&mesh.points, "point"}}) {
    if ((elements == &mesh.faces ? face_count : elements->size()) == 0) continue;
    for (const Column& column : elements->attributes) target.lose(message("{} {}", noun, column.name));
    for (const CornerColumn& column : elements->corner_attributes)
      target.lose(message("corner {}", column.values.name));
  }
  for (const Table& table : mesh.tables) {
    if (table.rows != 0) target.lose(message("element {}", table.name));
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
    if (std::ranges::any_of(part.statements, holds_polypaint)) target.lose("polypaint that does not fit the vertices");
  }
}

void note_numbered(std::string_view name, Origin& origin) {
  constexpr std::size_t most_in_a_message = 8;
  if (origin.numbered_statements.size() < most_in_a_message) add_once(origin.numbered_statements, quote(name));
}

bool has_stale_numbers(const Mesh& mesh) {
  const Origin& origin = origin_of(mesh);
  return !origin.numbered_statements.empty() && origin.numbering != numbering_of(mesh);
}

void report_stale_numbers(const Mesh& mesh, const Target& target, std::string_view noun) {
  if (!has_stale_numbers(mesh)) return;
  const Origin& origin = origin_of(mesh);
  target.report_loss(message("the {} {} are copied as they were, but may go by vertex numbers that have changed",
                             join(origin.numbered_statements), noun));
}

}  // namespace meshweld::io
