// Gives the tables of a PLY file their meaning.
#include "base/print.hpp"
#include "file/decode.hpp"
#include "formats/convert/attributes.hpp"
#include "formats/ply/body.hpp"
#include "formats/ply/names.hpp"
#include "formats/ply/ply.hpp"
#include "mesh/append.hpp"
#include "mesh/apply.hpp"

namespace meshweld::io {
namespace {

enum class Role { other, vertex, face, strips, edge };

const PlyProperty* find_property(const PlyElement& element, std::initializer_list<std::string_view> names, bool list) {
  const auto found = std::ranges::find_if(
      element.properties, [&](const PlyProperty& p) { return p.list == list && is_one_of(p.name, names); });
  return found != element.properties.end() ? &*found : nullptr;
}

const PlyProperty* corner_property(const PlyElement& element) {
  const auto found = std::ranges::find_if(element.properties, &PlyProperty::lists_corners);
  return found != element.properties.end() ? &*found : nullptr;
}

/// Only the first element of each role has it.
std::vector<Role> find_roles(const PlyHeader& header) {
  std::vector<Role> roles;
  for (const PlyElement& e : header.elements) {
    Role role = Role::other;
    if (same_word(e.name, "vertex")) role = Role::vertex;
    if (same_word(e.name, "face") && corner_property(e) != nullptr) role = Role::face;
    if (same_word(e.name, "tristrips") && corner_property(e) != nullptr) role = Role::strips;
    if (same_word(e.name, "edge") && find_property(e, {"vertex1"}, false) != nullptr &&
        find_property(e, {"vertex2"}, false) != nullptr)
      role = Role::edge;
    roles.push_back(std::ranges::find(roles, role) == roles.end() ? role : Role::other);
  }
  return roles;
}

/// Faces whose vertex numbers we cannot find would be wrong after a weld. Other elements only may be.
void note_unknown_numbers(const Source& source, const PlyElement& element, Origin& origin) {
  for (const PlyProperty& property : element.properties) {
    if (!may_hold_vertex_numbers(element, property)) continue;
    if (is_one_of(element.name, {"face", "tristrips"}) && corner_property(element) == nullptr) {
      source.fail(message("cannot tell which property of {} holds its vertices; make that a list named vertex_indices",
                          quote(element.name)),
                  ErrorCode::unsupported);
    }
    note_numbered(property.name, origin);
  }
}

/// A column for each property, except that normals, colours and UVs of one type share theirs.
void add_field(PlyTable& table, const PlyProperty& property, Scalar type, bool grouped) {
  const std::string_view group = grouped && !property.list ? meaning_of(property.name).column : "";
  const bool shares = !group.empty() && group != "position";
  const auto fits = [&](const PlyField& earlier) {
    const Column& c = table.columns[earlier.column];
    const bool same_type = c.type == type && earlier.property->type.half == property.type.half;
    return same_type && c.name == group && !c.component_names.empty();
  };
  const auto partner = shares ? std::ranges::find_if(table.fields, fits) : table.fields.end();
  auto column = partner != table.fields.end() ? table.columns.begin() + static_cast<std::ptrdiff_t>(partner->column)
                                              : table.columns.end();
  if (column == table.columns.end())
    column = table.columns.insert(column, {shares ? std::string(group) : property.name, type, 0});
  table.fields.push_back({&property, static_cast<std::size_t>(column - table.columns.begin()), column->components++});
  if (shares) column->component_names.push_back(property.name);
}

/// The properties x, y and perhaps z.
std::vector<const PlyProperty*> axes_of(const PlyElement& element) {
  std::vector<const PlyProperty*> axes;
  for (const char* name : {"x", "y", "z"}) {
    const PlyProperty* axis = find_property(element, {name}, false);
    if (axis == nullptr) break;
    axes.push_back(axis);
  }
  return axes;
}

PlyTable plan_table(const PlyElement& element, Range rows, Role role, bool text, u64 vertices) {
  PlyTable table{&element, rows};
  const auto axes = role == Role::vertex ? axes_of(element) : std::vector<const PlyProperty*>();
  // The axes share the first column, unless a binary file gives them different types.
  const auto is_like_x = [&](const PlyProperty* axis) {
    return axis->type.scalar == axes[0]->type.scalar && axis->type.half == axes[0]->type.half;
  };
  const bool together = !axes.empty() && (text || std::ranges::all_of(axes, is_like_x));
  if (together)
    table.columns.push_back(
        {"position", text ? Scalar::float64 : axes[0]->type.stored(), static_cast<u32>(axes.size())});
  const PlyProperty* first_end = find_property(element, {"vertex1"}, false);
  const PlyProperty* second_end = find_property(element, {"vertex2"}, false);
  table.fields.reserve(element.properties.size());
  for (const PlyProperty& property : element.properties) {
    const auto axis = std::ranges::find(axes, &property);
    if (together && axis != axes.end()) {
      table.fields.push_back({&property, 0, static_cast<u32>(axis - axes.begin())});
      continue;
    }
    const bool corners = (role == Role::face || role == Role::strips) && property.lists_corners;
    const bool end = role == Role::edge && (&property == first_end || &property == second_end);
    const Scalar wide_index = role == Role::face && vertices <= 1U << 31 ? Scalar::int32 : Scalar::int64;
    const Scalar text_type = corners || end ? wide_index : property.type.scalar;
    add_field(table, property, text ? text_type : property.type.stored(), role != Role::other);
    if (corners || end) table.fields.back().vertices = vertices;
    table.fields.back().restarts = corners && role == Role::strips;
    if (corners && role == Role::face) table.corner_field = &table.fields.back();
  }
  return table;
}

PlyField& field_of(PlyTable& table, const PlyProperty* property) {
  return table.fields[property - table.element->properties.data()];
}

/// Leaves a column without components behind, so that the others keep their places.
Column take_column(PlyTable& table, const PlyField& field) {
  return std::exchange(table.columns[field.column], Column{.components = 0});
}

std::vector<Column> other_columns(PlyTable& table) {
  for (PlyField& field : table.fields) {
    if (!field.property->list || table.columns[field.column].components == 0) continue;
    field.sizes.spell_out();
    table.columns[field.column].offsets = std::move(field.sizes.offsets);
  }
  std::erase_if(table.columns, [](const Column& column) { return column.components == 0; });
  return std::move(table.columns);
}

/// Interleaves one-component columns as numbers of type T.
template <class T>
void interleave(const std::vector<Column>& columns, T* out) {
  for (std::size_t c = 0; c < columns.size(); ++c) {
    parallel_for(columns[c].view().count, [=, stream = stream_of(columns[c].view()), size = columns.size()](u64 r) {
      out[r * size + c] = static_cast<T>(stream.number(r, 0));
    });
  }
}

void take_vertices(PlyTable& table, Mesh& mesh) {
  const auto axes = axes_of(*table.element);
  if (!axes.empty() && table.columns[field_of(table, axes[0]).column].components > 1) {
    mesh.positions = take_column(table, field_of(table, axes[0]));
    if (mesh.positions.type < Scalar::float32) mesh.positions = reshape_items(mesh.positions, Scalar::float64);
  } else if (axes.size() > 1) {
    std::vector<Column> columns;
    columns.reserve(axes.size());
    for (const PlyProperty* axis : axes) columns.push_back(take_column(table, field_of(table, axis)));
    mesh.positions = new_column("position", Scalar::float64, static_cast<u32>(axes.size()), table.rows.size());
    interleave(columns, mesh.positions.values<double>().data());
  }
  mesh.attributes = other_columns(table);
}

/// A `texcoord` list with two numbers for each corner, or none for some or all faces, belongs to the corners.
void take_corner_uvs(PlyTable& table, Elements& faces) {
  const PlyProperty* property = find_property(*table.element, {"texcoord"}, true);
  if (property == nullptr) return;
  const PlyField& field = field_of(table, property);
  const FaceView view = faces.view();
  const auto misfit = [&](u64 f) { return field.sizes.size(f) != 0 && field.sizes.size(f) != 2 * view[f].size(); };
  if (field.sizes.items() / 2 > max_vertices || parallel_find(view.size(), misfit) != view.size()) return;
  CornerColumn uvs{take_column(table, field)};
  uvs.values.name = "uv";
  uvs.values.components = 2;
  if (uvs.values.rows() != faces.indices.size()) {
    uvs.indices.resize(faces.indices.size());
    parallel_for(view.size(), [&](u64 f) {
      for (u64 k = 0; k < view[f].size(); ++k) {
        uvs.indices[view.start(f) + k] =
            field.sizes.size(f) == 0 ? no_index : static_cast<u32>(field.sizes.start(f) / 2 + k);
      }
    });
  }
  faces.corner_attributes.push_back(std::move(uvs));
}

Elements take_faces(PlyTable& table) {
  PlyField& field = field_of(table, table.corner_field->property);
  const bool in_place = table.goes_to_corners(field);
  Elements faces{std::move(table.corners)};
  faces.indices.resize(field.sizes.items());
  const std::vector<Column> column{take_column(table, field)};
  if (!in_place) interleave(column, faces.indices.data());
  field.sizes.move_to(faces);
  take_corner_uvs(table, faces);
  faces.attributes = other_columns(table);
  return faces;
}

Elements take_strips(PlyTable& table) {
  const PlyField& field = field_of(table, corner_property(*table.element));
  const Column column = reshape_items(take_column(table, field), Scalar::int64);
  const auto indices = column.values<i64>();
  Elements faces;
  Array<u64> sources;
  for (u64 row = 0; row < table.rows.size(); ++row) {
    for (u64 at = field.sizes.start(row), run = 0; at < field.sizes.start(row + 1); ++at) {
      run = indices[at] < 0 ? 0 : run + 1;
      if (run < 3) continue;
      // Every other triangle of a strip is turned round.
      for (const u64 corner : {at - 1 - run % 2, at - 2 + run % 2, at})
        faces.indices.push_back(static_cast<u32>(indices[corner]));
      sources.push_back(row);
    }
  }
  for (const Column& other : other_columns(table)) faces.attributes.push_back(take_rows(other, sources));
  return faces;
}

Elements take_edges(PlyTable& table) {
  const auto end = [&](const char* name) {
    return take_column(table, field_of(table, find_property(*table.element, {name}, false)));
  };
  Elements lines{Array<u32>(2 * table.rows.size()), {}, 2};
  interleave({end("vertex1"), end("vertex2")}, lines.indices.data());
  lines.attributes = other_columns(table);
  return lines;
}

/// A table for each element, to hold those of its rows that lie in `rows`.
std::vector<PlyTable> plan_tables(const Source& source, const PlyHeader& header, Range rows, Origin& origin) {
  origin.header = source.bytes().substr(0, header.size);
  origin.text = header.encoding == PlyEncoding::ascii;
  const std::vector<Role> roles = find_roles(header);
  u64 vertices = 0;
  if (const auto found = std::ranges::find(roles, Role::vertex); found != roles.end()) {
    const PlyElement& element = header.elements[found - roles.begin()];
    vertices = element.rows;
    source.check_count(vertices, "vertices");
    if (!element.properties.empty() || vertices != 0) {
      if (axes_of(element).size() < 2) source.fail("the vertices have no properties x and y");
    }
  }

  std::vector<PlyTable> tables;
  u64 first_row = 0;
  for (std::size_t e = 0; e < roles.size(); ++e) {
    const PlyElement& element = header.elements[e];
    if (roles[e] == Role::other) note_unknown_numbers(source, element, origin);
    Range own{0, element.rows};
    if (!element.properties.empty()) {
      own = overlap_of(rows, {first_row, first_row + element.rows});
      own = {own.begin - first_row, own.end - first_row};
      first_row += element.rows;
    }
    tables.push_back(plan_table(element, own, roles[e], origin.text, vertices));
  }
  return tables;
}

Mesh mesh_of_tables(const PlyHeader& header, std::vector<PlyTable>& tables) {
  const std::vector<Role> roles = find_roles(header);
  Mesh mesh;
  mesh.comments = header.comments;
  for (std::size_t e = 0; e < roles.size(); ++e) {
    PlyTable& table = tables[e];
    if (roles[e] == Role::face || roles[e] == Role::strips) {
      Elements faces = roles[e] == Role::face ? take_faces(table) : take_strips(table);
      if (mesh.faces.size() == 0 && mesh.faces.attributes.empty()) {
        mesh.faces = std::move(faces);
      } else {
        append_elements(mesh.faces, std::move(faces), 0);
      }
    }
    if (roles[e] == Role::vertex) take_vertices(table, mesh);
    if (roles[e] == Role::edge) mesh.lines = take_edges(table);
    if (roles[e] == Role::other) mesh.tables.push_back({table.element->name, table.rows.size(), other_columns(table)});
  }
  return mesh;
}

}  // namespace

std::string bad_index_text(const PlyTable& table, u64 row, const PlyField& field, double value) {
  return message("{} {} uses vertex index {}, but there are {} vertices", lower(table.element->name),
                 table.rows.begin + row, to_text(value), field.vertices.value_or(0));
}

Mesh read_ply(Source& source, Origin& origin) {
  const PlyHeader header = read_ply_header(source);
  std::vector<PlyTable> tables = plan_tables(source, header, {0, ~u64{0}}, origin);
  if (origin.text) {
    trim_padding(source);
    read_text_body(source, header, tables);
  } else {
    report_bytes_after_rows(source, read_binary_rows(source, header.encoding, header.size, tables));
  }
  Mesh mesh = mesh_of_tables(header, tables);
  if (!origin.numbered_statements.empty()) origin.numbering = numbering_of(mesh);
  return mesh;
}

Mesh read_ply_stretch(const Source& source, const PlyHeader& header, const PlyStretch& stretch, Origin& origin) {
  std::vector<PlyTable> tables = plan_tables(source, header, stretch.rows, origin);
  if (origin.text) {
    read_text_rows(source, stretch.bytes, tables);
  } else {
    read_binary_rows(source, header.encoding, stretch.bytes.begin, tables);
  }
  Mesh mesh = mesh_of_tables(header, tables);
  // What has no properties, every stretch has read whole.
  for (Table& table : mesh.tables) {
    if (table.columns.empty() && stretch.bytes.begin != header.size) table.rows = 0;
  }
  return mesh;
}

}  // namespace meshweld::io
