#include "jobs/in_parts/kept_mesh.hpp"

#include <algorithm>

#include "blocks/vertex_table.hpp"
#include "mesh/append.hpp"
#include "mesh/bulk.hpp"
#include "mesh/columns.hpp"

namespace meshweld::io {
namespace {

std::vector<Column> all_without_rows(const std::vector<Column>& columns) {
  std::vector<Column> empty;
  empty.reserve(columns.size());
  for (const Column& column : columns) empty.push_back(without_rows(column));
  return empty;
}

Elements elements_without_rows(const Elements& elements) {
  Elements empty{.arity = elements.arity, .attributes = all_without_rows(elements.attributes)};
  for (const CornerColumn& column : elements.corner_attributes)
    empty.corner_attributes.push_back({without_rows(column.values)});
  return empty;
}

/// All that a mesh's rows need to be understood.
Mesh bare_columns_of(const Mesh& mesh) {
  return {.positions = without_rows(mesh.positions),
          .attributes = all_without_rows(mesh.attributes),
          .faces = elements_without_rows(mesh.faces),
          .origin = mesh.origin};
}

}  // namespace

Column without_rows(const Column& column) {
  Column empty = column_like(column, column.type, column.components, 0);
  if (column.is_list()) empty.offsets = {0};
  return empty;
}

Mesh without_rows(const Mesh& mesh) {
  Mesh empty = bare_columns_of(mesh);
  empty.lines = elements_without_rows(mesh.lines);
  empty.points = elements_without_rows(mesh.points);
  empty.parts = mesh.parts;
  empty.tables = mesh.tables;
  empty.comments = mesh.comments;
  empty.material_libraries = mesh.material_libraries;
  return empty;
}

bool are_alike(const Column& a, const Column& b) {
  return a.name == b.name && a.type == b.type && a.components == b.components && a.is_list() == b.is_list() &&
         a.component_names == b.component_names && a.usage == b.usage;
}

bool are_alike(const std::vector<Column>& a, const std::vector<Column>& b) {
  return std::ranges::equal(a, b, [](const Column& x, const Column& y) { return are_alike(x, y); });
}

bool have_alike_vertices(const Mesh& a, const Mesh& b) {
  return are_alike(a.positions, b.positions) && are_alike(a.attributes, b.attributes);
}

u64 vertex_size_of(const Mesh& mesh) {
  u64 size = mesh.positions.view().row_size();
  for (const Column& column : mesh.attributes) size += column.view().row_size();
  return size;
}

blocks::RawBytes vertex_rows_of(Mesh& mesh) {
  if (mesh.attributes.empty()) return std::move(mesh.positions.data);
  std::vector<View> views{mesh.positions.view()};
  for (const Column& column : mesh.attributes) views.push_back(column.view());
  return blocks::interleave_rows(views);
}

void set_vertices(Mesh& mesh, blocks::ByteSpan rows) {
  if (rows.empty()) return;
  const u64 row_size = vertex_size_of(mesh);
  const u64 count = rows.size() / row_size;
  const std::byte* field = rows.data();
  const auto fill = [&](Column& column) {
    const u64 size = column.view().row_size();
    column.data.resize(count * size);
    copy_runs(column.data.data(), size, field, row_size, count, size, 1);
    field += size;
  };
  fill(mesh.positions);
  std::ranges::for_each(mesh.attributes, fill);
}

Mesh join_like(const Mesh& model, std::vector<Mesh> meshes) {
  for (Mesh& mesh : meshes) {
    if (!are_alike(mesh.positions, model.positions))
      mesh.positions = reshape(mesh.positions, model.positions.type, model.positions.components);
  }
  meshes.insert(meshes.begin(), bare_columns_of(model));
  Mesh all = append_meshes(std::move(meshes));
  all.parts.clear();
  all.origin = model.origin;
  return all;
}

KeptFaces::KeptFaces(const blocks::Blocks& blocks, Elements faces)
    : count_(faces.size()),
      corner_count_(faces.indices.size()),
      arity_(faces.arity),
      offsets_(blocks.keep(std::move(faces.offsets))) {
  for (Column& column : faces.attributes) {
    Column shape = without_rows(column);
    attributes_.push_back(
        {std::move(shape), blocks.keep(std::move(column.data)), blocks.keep(std::move(column.offsets))});
  }
}

Elements KeptFaces::load_without_attributes() const { return {Array<u32>(corner_count_), offsets_.copy(), arity_}; }

Elements KeptFaces::load() const {
  Elements faces = load_without_attributes();
  for (const Attribute& kept : attributes_) {
    Column& column = faces.attributes.emplace_back(kept.shape);
    column.data = kept.data.copy();
    column.offsets = kept.offsets.copy();
  }
  return faces;
}

void KeptFaces::drop_attribute(const std::string& name) {
  std::erase_if(attributes_, [&](const Attribute& attribute) { return attribute.shape.name == name; });
}

KeptMesh::KeptMesh(const blocks::Blocks& blocks, Mesh mesh, std::shared_ptr<const blocks::Extent> vertices_in_file)
    : shape(bare_columns_of(mesh)) {
  const Array<u32>& corners = mesh.faces.indices;
  const auto is_shared = [at = corners.data()](u64 corner) { return at[corner] != static_cast<u32>(corner); };
  is_soup = corners.size() == mesh.vertex_count() && parallel_find(corners.size(), is_shared) == corners.size();
  if (!is_soup) indices = blocks.keep(corners);
  if (vertices_in_file) {
    vertices = {std::move(vertices_in_file), mesh.positions.data.size()};
  } else {
    vertices = blocks.keep(vertex_rows_of(mesh));
  }
  for (CornerColumn& column : mesh.faces.corner_attributes)
    corner_values.push_back({blocks.keep(std::move(column.values.data)), blocks.keep(std::move(column.indices))});
  faces = KeptFaces(blocks, std::move(mesh.faces));
}

Mesh KeptMesh::load() const {
  Mesh mesh = shape;
  set_vertices(mesh, vertices.load());
  mesh.faces = faces.load();
  mesh.faces.indices = is_soup ? counting(faces.corner_count()) : indices.copy();
  mesh.faces.corner_attributes = shape.faces.corner_attributes;
  for (std::size_t k = 0; k < corner_values.size(); ++k) {
    mesh.faces.corner_attributes[k].values.data = corner_values[k].values.copy();
    mesh.faces.corner_attributes[k].indices = corner_values[k].indices.copy();
  }
  return mesh;
}

}  // namespace meshweld::io
