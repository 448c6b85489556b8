#include "mesh/validate.hpp"

#include "base/arguments.hpp"
#include "base/text.hpp"
#include "mesh/columns.hpp"

namespace meshweld {
namespace {

void check_column(const Column& column, std::optional<u64> rows) {
  const auto require = [&](bool holds, const char* complaint) {
    if (!holds) fail(ErrorCode::invalid_argument, "column {} {}", quote(column.name), complaint);
  };
  require(column.components != 0 && (column.components == 1 || !column.is_list()), "has a wrong number of components");
  require(column.component_names.empty() || column.component_names.size() == column.components,
          "must name all its components or none");
  require(column.data.size() % column.view().row_size() == 0, "ends inside a row");
  check_offsets(column.offsets, column.view().count);
  if (rows && column.rows() != *rows)
    fail(ErrorCode::invalid_argument, "column {} has {} rows, not {}", quote(column.name), column.rows(), *rows);
}

void check_corner_column(const CornerColumn& column, u64 corners) {
  const auto require = [&](bool holds, ErrorCode code, const char* complaint) {
    if (!holds) fail(code, "corner attribute {} {}", quote(column.values.name), complaint);
  };
  check_column(column.values, column.indices.empty() && corners != 0 ? std::optional(corners) : std::nullopt);
  require(!column.values.is_list(), ErrorCode::invalid_argument, "must not be a list");
  if (column.indices.empty()) return;
  require(column.indices.size() == corners, ErrorCode::invalid_argument, "must have an index for each corner");
  const auto is_bad = [&, rows = column.values.rows()](u64 c) {
    return column.indices[c] >= rows && column.indices[c] != no_index;
  };
  require(parallel_find(corners, is_bad) == corners, ErrorCode::index_out_of_range, "has an index past its values");
}

void check_elements(const Elements& elements, u64 vertices) {
  check_layout(elements.view());
  check_indices(elements.indices, vertices);
  for (const Column& column : elements.attributes) check_column(column, elements.size());
  for (const CornerColumn& column : elements.corner_attributes) check_corner_column(column, elements.indices.size());
}

void check_parts(const Mesh& mesh) {
  if (mesh.parts.empty()) return;
  for (const auto& [first, size] :
       {std::pair{&Part::first_vertex, mesh.vertex_count()}, std::pair{&Part::first_face, mesh.faces.size()},
        std::pair{&Part::first_line, mesh.lines.size()}, std::pair{&Part::first_point, mesh.points.size()}}) {
    const bool inside = mesh.parts.front().*first == 0 && mesh.parts.back().*first <= size;
    if (!inside || !std::ranges::is_sorted(mesh.parts, {}, first))
      fail(ErrorCode::invalid_argument, "parts must start at 0, be in order and lie inside the mesh");
  }
}

}  // namespace

void check_mesh(const Mesh& mesh) {
  check_column(mesh.positions, std::nullopt);
  check_positions(mesh.positions.view());
  for (const Column& column : mesh.attributes) check_column(column, mesh.vertex_count());
  for (const Elements* elements : {&mesh.faces, &mesh.lines, &mesh.points})
    check_elements(*elements, mesh.vertex_count());
  for (const Table& table : mesh.tables) {
    for (const Column& column : table.columns) check_column(column, table.rows);
  }
  check_parts(mesh);
}

}  // namespace meshweld
