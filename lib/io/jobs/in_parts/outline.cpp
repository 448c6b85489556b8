#include "jobs/in_parts/outline.hpp"

#include "mesh/append.hpp"
#include "mesh/usage.hpp"
#include "scene/statements.hpp"

namespace meshweld::io {

void InputOutline::add(const Slice& slice, Mesh shape) {
  const Origin& origin = origin_of(shape);
  if (slice.stretch == 0) {
    is_cut_ = !slice.is_whole;
    origin_ = origin;
    outline_ = std::move(shape);
  } else {
    origin_.face_normals_oppose = origin_.face_normals_oppose || origin.face_normals_oppose;
    origin_.face_words_are_data = origin_.face_words_are_data || origin.face_words_are_data;
    for (const std::string& keyword : origin.numbered_statements) add_once(origin_.numbered_statements, keyword);
    add_parts(std::move(shape.parts));
    std::ranges::move(shape.material_libraries, std::back_inserter(outline_.material_libraries));
    // Every stretch of the other formats has read the header again.
    if (origin.format.statements) std::ranges::move(shape.comments, std::back_inserter(outline_.comments));
    add_columns(slice, shape);
  }
  vertices_ += slice.vertices;
  faces_ += slice.faces;
}

void InputOutline::add_columns(const Slice& slice, Mesh& shape) {
  if (vertices_ == 0) {
    outline_.positions = std::move(shape.positions);
    outline_.attributes = std::move(shape.attributes);
  } else if (slice.vertices != 0 && !have_alike_vertices(outline_, shape)) {
    refuse_in_parts(file_, "vertices that differ in which attributes they have");
  }
  append_elements(outline_.faces, std::move(shape.faces), 0);

  const auto has_rows = [](const Table& table) { return table.rows != 0; };
  if (std::ranges::none_of(shape.tables, has_rows)) return;
  Mesh tables{.tables = std::move(outline_.tables)};
  append_mesh(tables, Mesh{.tables = std::move(shape.tables)});
  outline_.tables = std::move(tables.tables);
}

void InputOutline::add_parts(std::vector<Part> parts) {
  std::vector<Part>& all = outline_.parts;
  for (std::size_t p = 0; p < parts.size(); ++p) {
    Part& part = parts[p];
    if (all.empty()) all.emplace_back();
    if (p == 0 && part.statements.empty()) continue;
    part.first_vertex += vertices_;
    part.first_face += faces_;
    if (part.statements.empty()) {
      all.push_back(std::move(part));
      continue;
    }
    // Statements change the names that hold before them, and start a part only if geometry has come since the last.
    if (part.first_vertex != all.back().first_vertex || part.first_face != all.back().first_face) {
      Part next{.first_vertex = part.first_vertex, .first_face = part.first_face};
      for (const NameStatement& known : name_statements) next.*known.name = all.back().*known.name;
      all.push_back(std::move(next));
    }
    for (std::string& statement : part.statements) {
      apply_statement(statement, all.back());
      all.back().statements.push_back(std::move(statement));
    }
  }
}

Mesh InputOutline::finish() {
  outline_.origin = std::make_shared<Origin>(std::move(origin_));
  if (!is_cut_) return std::move(outline_);
  if (find_column(outline_.faces.attributes, "texcoord") != nullptr && !outline_.faces.corner_attributes.empty())
    refuse_in_parts(file_, "a 'texcoord' list that does not fit the corners");
  if (faces_ == 0 && origin_of(outline_).format.normals_on == NormalsOn::corners &&
      !outline_.faces.corner_attributes.empty())
    refuse_in_parts(file_, "a point cloud of this size with vn or vt lines");
  return std::move(outline_);
}

void add_stand_in_vertex(Mesh& outline) {
  const blocks::RawBytes zeros(vertex_size_of(outline), std::byte{0});
  set_vertices(outline, zeros);
}

}  // namespace meshweld::io
