#include "mesh/validate.hpp"

#include "base/arguments.hpp"
#include "base/text.hpp"
#include "mesh/columns.hpp"

namespace meshweld {
namespace {

void require(bool holds, const std::string& complaint) {
  if (!holds) throw Error(ErrorCode::invalid_argument, complaint);
}

void check_column(const Column& column, std::optional<u64> rows) {
  const std::string name = "column " + quote(column.name);
  require(column.components != 0 && (column.components == 1 || !column.is_list()),
          name + " has a wrong number of components");
  require(column.component_names.empty() || column.component_names.size() == column.components,
          name + " must name all its components or none");
  require(column.data.size() % column.view().row_size() == 0, name + " ends inside a row");
  check_offsets(column.offsets, column.view().count);
  require(!rows || column.rows() == *rows,
          name + " has " + std::to_string(column.rows()) + " rows, not " + std::to_string(rows.value_or(0)));
}

void check_elements(const Elements& elements, u64 vertices) {
  check_layout(elements.view());
  check_indices(elements.indices, vertices);
  for (const Column& column : elements.attributes) check_column(column, elements.size());
  const u64 corners = elements.indices.size();
  for (const CornerColumn& column : elements.corner_attributes) {
    const std::string name = "corner attribute " + quote(column.values.name);
    check_column(column.values, column.indices.empty() && corners != 0 ? std::optional(corners) : std::nullopt);
    require(!column.values.is_list(), name + " must not be a list");
    if (column.indices.empty()) continue;
    require(column.indices.size() == corners, name + " must have an index for each corner");
    const auto bad = [&, rows = column.values.rows()](u64 c) {
      return column.indices[c] >= rows && column.indices[c] != no_index;
    };
    if (parallel_find(corners, bad) != corners)
      throw Error(ErrorCode::index_out_of_range, name + " has an index past its values");
  }
}

void check_parts(const Mesh& mesh) {
  for (const auto& [first, size] :
       {std::pair{&Part::first_vertex, mesh.vertex_count()}, std::pair{&Part::first_face, mesh.faces.size()},
        std::pair{&Part::first_line, mesh.lines.size()}, std::pair{&Part::first_point, mesh.points.size()}}) {
    require(mesh.parts.empty() || (mesh.parts.front().*first == 0 && mesh.parts.back().*first <= size &&
                                   std::ranges::is_sorted(mesh.parts, {}, first)),
            "parts must start at 0, be in order and lie inside the mesh");
  }
}

}  // namespace

void check_layout(const FaceView& faces) {
  check_view(view_of(faces.indices.data(), faces.indices.size(), 1), "indices");
  if (faces.offsets.empty()) {
    require(faces.arity != 0 && faces.indices.size() % faces.arity == 0, "the indices do not make whole faces");
  } else {
    check_offsets(faces.offsets, faces.indices.size());
    require(faces.offsets.front() == 0 && faces.offsets.back() == faces.indices.size(),
            "offsets must cover the indices");
  }
}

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
