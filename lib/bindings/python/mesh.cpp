// A whole mesh, with all that its file held.
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "base/arguments.hpp"
#include "mesh/validate.hpp"
#include "meshweld/io.hpp"
#include "meshweld/triangulate.hpp"
#include "meshweld/weld_mesh.hpp"
#include "module.hpp"
#include "platform/parallel.hpp"
#include "rules/key.hpp"

namespace meshweld::python {
namespace {

using Numpy = nb::ndarray<nb::numpy>;

/// Runs `work(on_warning)` without the interpreter's lock, and then adds the warnings to a list.
void run_unlocked(nb::list& warnings, Callback<const WarningHandler&> work) {
  std::vector<std::string> heard;
  {
    const nb::gil_scoped_release unlock;
    work([&](const std::string& text) { heard.push_back(text); });
  }
  for (const std::string& text : heard) warnings.append(text_of(text));
}

std::string path_of(const nb::bytes& path) { return {path.c_str(), path.size()}; }

/// Shares the memory of a column, and keeps its mesh alive.
Numpy share(Mesh& mesh, Column& column) {
  return {column.data.data(), {column.rows(), column.components}, nb::find(mesh), {}, dtype_of(column.type)};
}

template <class T>
Numpy hand_over(Array<T> values) {
  auto owned = std::make_unique<Array<T>>(std::move(values));
  const nb::capsule owner(owned.get(), [](void* array) noexcept { delete static_cast<Array<T>*>(array); });
  Array<T>& array = *owned.release();
  return {array.data(), {array.size()}, owner, {}, nb::dtype<T>()};
}

Mesh from_arrays(const Input& positions, const std::optional<Input>& faces,
                 const std::vector<std::pair<std::string, Input>>& attributes) {
  Mesh mesh{.positions = make_column("position", view_from(positions))};
  for (const auto& [name, values] : attributes) mesh.attributes.push_back(make_column(name, view_from(values)));
  if (faces) {
    const View rows = view_from(*faces);
    mesh.faces.arity = rows.components;
    mesh.faces.indices.resize(rows.count * rows.components);
    const Stream indices = stream_of(rows);
    parallel_for(mesh.faces.indices.size(), [&](u64 c) {
      const double index = indices.number(c / rows.components, static_cast<u32>(c % rows.components));
      if (!(index >= 0 && index < static_cast<double>(mesh.vertex_count())))
        refuse_missing_vertex(c, std::to_string(static_cast<i64>(std::min(index, 0x1p62))), mesh.vertex_count());
      mesh.faces.indices[c] = static_cast<u32>(index);
    });
  }
  check_mesh(mesh);
  return mesh;
}

Numpy triangles(const Mesh& mesh) {
  Mesh cut{.faces = {mesh.faces.indices, mesh.faces.offsets, mesh.faces.arity}};
  if (!cut.faces.offsets.empty() || cut.faces.arity != 3) {
    const nb::gil_scoped_release unlock;
    cut.positions = mesh.positions;
    with_threads(0, [&] { triangulate(cut); });
  }
  return hand_over(std::move(cut.faces.indices));
}

std::pair<Numpy, Numpy> polygons(const Mesh& mesh) {
  const FaceView faces = mesh.faces.view();
  Array<i64> offsets(faces.size() + 1);
  for (u64 f = 0; f < offsets.size(); ++f) offsets[f] = static_cast<i64>(faces.start(f));
  return {hand_over(mesh.faces.indices), hand_over(std::move(offsets))};
}

nb::dict attributes_of(Mesh& mesh) {
  nb::dict columns;
  for (Column& column : mesh.attributes) {
    if (!column.is_list()) columns[text_of(column.name)] = share(mesh, column);
  }
  return columns;
}

/// A null tolerance is found from the cracks.
Mesh welded(const Mesh& mesh, std::optional<double> tolerance, const nb::dict& given) {
  const auto get = [&]<class T>(const char* name, T& field) { field = nb::cast<T>(given[name]); };
  MeshWeldOptions o{{.order = nb::cast<bool>(given["sorted"]) ? Order::sorted : Order::first,
                     .execution = interruptible(nb::cast<unsigned>(given["threads"]))}};
  get("chain", o.weld.chain), get("ignore", o.ignore), get("normal_angle", o.normal_angle);
  get("attribute_tolerances", o.attribute_tolerances), get("per_object", o.per_object),
      get("boundary_only", o.boundary_only);
  get("keep_degenerate", o.keep_degenerate), get("drop_duplicate_faces", o.drop_duplicate_faces),
      get("drop_unused", o.drop_unused);
  const nb::gil_scoped_release unlock;
  o.weld.tolerance =
      tolerance ? *tolerance : crack_tolerance(mesh.positions.view(), mesh.faces.view(), o.weld.execution);
  Mesh copy = mesh;
  weld_mesh(copy, o);
  return copy;
}

Mesh read(const nb::bytes& path, bool allow_outside_references, unsigned threads, nb::list warnings) {
  Mesh mesh;
  run_unlocked(warnings, [&, name = path_of(path)](const WarningHandler& on_warning) {
    mesh = read_mesh(name, {threads, allow_outside_references, on_warning});
  });
  return mesh;
}

void write(const Mesh& mesh, const nb::bytes& path, const std::string& format, std::optional<bool> binary,
           unsigned threads, nb::list warnings) {
  const Encoding encoding = !binary ? Encoding::keep : *binary ? Encoding::binary : Encoding::ascii;
  run_unlocked(warnings, [&, name = path_of(path)](const WarningHandler& on_warning) {
    write_mesh(mesh, name, {.format = format, .encoding = encoding, .threads = threads, .on_warning = on_warning});
  });
}

}  // namespace

void bind_mesh(nb::module_& module) {
  const nb::arg any;
  nb::class_<Mesh>(module, "Mesh")
      .def_static("read", read)
      .def_static("from_arrays", from_arrays, any, nb::arg().none(), any)
      .def("write", write, any, any, nb::arg().none(), any, any)
      .def("welded", welded, nb::arg().none(), any)
      .def("positions", [](Mesh& mesh) { return share(mesh, mesh.positions); })
      .def("attributes", attributes_of)
      .def("triangles", triangles)
      .def("polygons", polygons)
      .def("face_count", [](const Mesh& mesh) { return mesh.faces.size(); });
}

}  // namespace meshweld::python
