// A whole mesh, with all that its file held: making it, showing it as arrays, and editing its columns.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <cstdint>

#include "meshweld/snapshot.hpp"
#include "meshweld/triangulate.hpp"
#include "store.hpp"

namespace meshweld::python {
namespace {

using Use = Store::Use;
using FaceArray = nb::ndarray<const std::uint32_t, nb::ndim<2>, nb::c_contig, nb::device::cpu>;
using Offsets = nb::ndarray<const std::uint64_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using Named = std::vector<std::pair<std::string, Input>>;

template <class T>
Numpy hand_over(Array<T> values) {
  auto owned = std::make_unique<Array<T>>(std::move(values));
  Array<T>& array = *owned;
  const nb::capsule owner = capsule_of(std::move(owned));
  return {array.data(), {array.size()}, owner, {}, nb::dtype<T>()};
}

/// The package has checked the indices, and that the attributes have a row for each of their items.
MeshHandle from_arrays(const Input& positions, const std::optional<FaceArray>& faces,
                       const std::optional<Offsets>& offsets, const Named& attributes, const Named& of_corners,
                       const Named& of_faces) {
  Mesh mesh{.positions = make_column("position", view_from(positions))};
  for (const auto& [name, values] : attributes) mesh.attributes.push_back(make_column(name, view_from(values)));
  if (faces) {
    mesh.faces.arity = static_cast<std::uint32_t>(faces->shape(1));
    mesh.faces.indices.assign(faces->data(), faces->data() + faces->size());
  }
  if (offsets) {
    mesh.faces.arity = 3;
    mesh.faces.offsets.assign(offsets->data(), offsets->data() + offsets->size());
  }
  for (const auto& [name, values] : of_corners)
    mesh.faces.corner_attributes.push_back({make_column(name, view_from(values))});
  for (const auto& [name, values] : of_faces) mesh.faces.attributes.push_back(make_column(name, view_from(values)));
  return MeshHandle::owning(std::move(mesh));
}

MeshHandle from_pickle(const nb::bytes& snapshot) {
  const std::string_view bytes = content_of(snapshot);
  return unlocked([&] { return MeshHandle::owning(from_snapshot(bytes)); });
}

nb::bytes to_pickle(const MeshHandle& self) { return bytes_of(self.read(to_snapshot)); }

MeshHandle copy(const MeshHandle& self) { return self.read(MeshHandle::owning); }

std::pair<std::uint64_t, std::uint64_t> counts(const MeshHandle& self) {
  const Use use(*self.store, Use::Kind::shared);
  return {self.mesh->vertex_count(), self.mesh->faces.size()};
}

Numpy triangles(const MeshHandle& self) { return hand_over(self.read(triangles_of)); }

std::pair<Numpy, Numpy> polygons(const MeshHandle& self) {
  const Use use(*self.store, Use::Kind::shared);
  const FaceView faces = self.mesh->faces.view();
  Array<std::int64_t> offsets(faces.size() + 1);
  for (std::size_t f = 0; f < offsets.size(); ++f) offsets[f] = static_cast<std::int64_t>(faces.start(f));
  return {hand_over(self.mesh->faces.indices), hand_over(std::move(offsets))};
}

Numpy positions(const MeshHandle& self) {
  const Use use(*self.store, Use::Kind::shared);
  return self.store->lend(self.mesh->positions);
}

/// A glTF gives all its sets of UVs, and of colours, one name. The further ones go by their semantics.
nb::str key_of(const Column& column) {
  const bool is_further_set = column.usage == Usage::further_uv || column.usage == Usage::further_color;
  if (!is_further_set || column.component_names.empty()) return text_of(column.name);
  return nb::str(text_of(column.component_names.front()).attr("lower")());
}

nb::dict attributes(const MeshHandle& self) {
  const Use use(*self.store, Use::Kind::shared);
  nb::dict columns;
  for (Column& column : self.mesh->attributes) {
    if (!column.is_list()) columns[key_of(column)] = self.store->lend(column);
  }
  return columns;
}

Numpy copy_of(const Column& column) {
  auto owned = std::make_unique<Array<std::byte>>(column.data);
  std::byte* data = owned->data();
  const nb::capsule owner = capsule_of(std::move(owned));
  return {data, {static_cast<std::size_t>(column.rows()), column.components}, owner, {}, dtype_of(column.type)};
}

/// Copies of each one's values, and of the row of each corner, which may be empty.
nb::dict corner_attributes(const MeshHandle& self) {
  const Use use(*self.store, Use::Kind::shared);
  nb::dict columns;
  for (const CornerColumn& column : self.mesh->faces.corner_attributes) {
    if (!column.values.is_list())
      columns[key_of(column.values)] = nb::make_tuple(copy_of(column.values), hand_over(column.indices));
  }
  return columns;
}

nb::dict face_attributes(const MeshHandle& self) {
  const Use use(*self.store, Use::Kind::shared);
  nb::dict columns;
  for (const Column& column : self.mesh->faces.attributes) {
    if (!column.is_list()) columns[key_of(column)] = copy_of(column);
  }
  return columns;
}

/// What the mesh holds that no array shows.
std::vector<std::string> unshown(const MeshHandle& self) {
  const Use use(*self.store, Use::Kind::shared);
  const Mesh& mesh = *self.mesh;
  const auto is_named = [](const Part& part) { return !part.object.empty() || !part.group.empty(); };
  std::vector<std::string> kinds;
  if (!std::ranges::all_of(mesh.parts, &std::string::empty, &Part::material)) kinds.emplace_back("materials");
  if (mesh.parts.size() > 1 && std::ranges::any_of(mesh.parts, is_named)) kinds.emplace_back("objects and groups");
  if (mesh.lines.size() + mesh.points.size() != 0) kinds.emplace_back("lines and points");
  if (!mesh.tables.empty()) kinds.emplace_back("further PLY elements");
  if (std::ranges::any_of(mesh.attributes, &Column::is_list) ||
      std::ranges::any_of(mesh.faces.attributes, &Column::is_list))
    kinds.emplace_back("attributes that are lists");
  return kinds;
}

MeshHandle triangulated(const MeshHandle& self) {
  return self.read([](Mesh mesh) {
    triangulate(mesh);
    return MeshHandle::owning(std::move(mesh));
  });
}

/// The column keeps its name and usage. Its own values, as `+=` assigns them, leave it and its arrays as they are.
void replace_values(Store& store, Column& column, const View& values) {
  const View own = column.view();
  const bool same_layout =
      values.type == own.type && values.components == own.components && values.step() == own.step();
  if (values.data == own.data && same_layout) return;
  Column replacement = make_column(column.name, values);
  replacement.usage = column.usage;
  if (values.components == column.components) replacement.component_names = column.component_names;
  store.end_loan(column);
  column = std::move(replacement);
}

void set_positions(const MeshHandle& self, const Input& values) {
  const Use use(*self.store, Use::Kind::exclusive);
  replace_values(*self.store, self.mesh->positions, view_from(values));
}

auto find_attribute(Mesh& mesh, const nb::str& name) {
  return std::ranges::find_if(mesh.attributes, [&](const Column& column) { return key_of(column).equal(name); });
}

/// It also takes the place of corner data of that name, which a writer would prefer to it.
void set_attribute(const MeshHandle& self, const nb::str& name, const Input& values) {
  const Use use(*self.store, Use::Kind::exclusive);
  Mesh& mesh = *self.mesh;
  const auto column = find_attribute(mesh, name);
  const auto text = nb::cast<std::string>(name);
  if (column == mesh.attributes.end()) {
    mesh.attributes.push_back(make_column(text, view_from(values)));
  } else {
    replace_values(*self.store, *column, view_from(values));
  }
  for (Elements* elements : {&mesh.faces, &mesh.lines, &mesh.points})
    std::erase_if(elements->corner_attributes, [&](const CornerColumn& other) { return other.values.name == text; });
}

bool delete_attribute(const MeshHandle& self, const nb::str& name) {
  const Use use(*self.store, Use::Kind::exclusive);
  const auto column = find_attribute(*self.mesh, name);
  if (column == self.mesh->attributes.end()) return false;
  self.store->end_loan(*column);
  self.mesh->attributes.erase(column);
  return true;
}

}  // namespace

// A vector of columns that grows has to move them: a copy would leave the memory that arrays share.
static_assert(std::is_nothrow_move_constructible_v<Column>);

void bind_mesh(nb::module_& module) {
  nb::class_<MeshHandle>(module, "Mesh")
      .def_static("from_arrays", from_arrays, nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg(), nb::arg(),
                  nb::arg())
      .def_static("from_snapshot", from_pickle)
      .def("to_snapshot", to_pickle)
      .def("copy", copy)
      .def("document", [](const MeshHandle& self) { return DocumentHandle{self.store}; })
      .def("revision", [](const MeshHandle& self) { return self.store->revision(); })
      .def("counts", counts)
      .def("triangles", triangles)
      .def("polygons", polygons)
      .def("positions", positions)
      .def("set_positions", set_positions)
      .def("attributes", attributes)
      .def("corner_attributes", corner_attributes)
      .def("face_attributes", face_attributes)
      .def("unshown", unshown)
      .def("triangulated", triangulated)
      .def("set_attribute", set_attribute)
      .def("delete_attribute", delete_attribute);
}

}  // namespace meshweld::python
