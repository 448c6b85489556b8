// The library's calls on whole meshes, documents and files.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "meshweld/json.hpp"
#include "meshweld/preview.hpp"
#include "meshweld/remap.hpp"
#include "options.hpp"
#include "store.hpp"

namespace meshweld::python {
namespace {

/// The JSON of a report that is part of a larger one.
template <class Whole, class Part>
std::string json_as_part_of(Part part) {
  Whole whole;
  static_cast<Part&>(whole) = std::move(part);
  return to_json(whole);
}

nb::list list_of(const Losses& losses) {
  nb::list list;
  for (const Loss& loss : losses) list.append(nb::make_tuple(text_of(loss.file), text_of(loss.what)));
  return list;
}

nb::tuple tuple_of(const WriteReport& report) {
  return nb::make_tuple(report.vertices, report.faces, list_of(report.losses));
}

// ---- Documents ----

DocumentHandle open_document(const nb::bytes& name, const nb::dict& given) {
  const std::filesystem::path path = path_of(name);
  const ReadOptions options = read_options_from(given);
  return {unlocked([&] { return std::make_shared<Store>(Document::open(path, options)); })};
}

DocumentHandle document_from_bytes(const nb::bytes& data, const std::string& name, const nb::dict& given) {
  const std::string_view bytes = content_of(data);
  const ReadOptions options = read_options_from(given);
  return {unlocked([&] { return std::make_shared<Store>(Document::from_bytes(bytes, name, options)); })};
}

std::vector<MeshHandle> meshes_of(const DocumentHandle& self) {
  std::vector<MeshHandle> handles;
  for (Mesh& mesh : self.store->meshes()) handles.push_back({self.store, &mesh});
  return handles;
}

nb::list losses_of(const DocumentHandle& self) {
  return list_of(self.use([](Document& document) { return document.losses(); }));
}

std::string weld_document(const DocumentHandle& self, const nb::dict& given) {
  const MeshWeldOptions options = options_from(given).mesh;
  const Store::Use use(*self.store, Store::Use::Kind::exclusive);
  self.store->start_revision();
  return unlocked([&] { return json_as_part_of<FileReport>(self.store->document().weld(options)); });
}

MeshHandle flatten(const DocumentHandle& self) {
  return self.use([](Document& document) { return MeshHandle::owning(document.flatten()); });
}

nb::tuple save_document(const DocumentHandle& self, const nb::bytes& name, const nb::dict& given) {
  const std::filesystem::path path = path_of(name);
  const WriteOptions options = write_options_from(given);
  return tuple_of(self.use([&](const Document& document) { return document.save(path, options); }));
}

nb::bytes document_to_bytes(const DocumentHandle& self, const nb::dict& given) {
  const WriteOptions options = write_options_from(given);
  return bytes_of(self.use([&](const Document& document) { return document.to_bytes(options); }));
}

// ---- Meshes ----

MeshHandle read_file(const nb::bytes& name, const nb::dict& given) {
  const std::filesystem::path path = path_of(name);
  const ReadOptions options = read_options_from(given);
  return unlocked([&] { return MeshHandle::owning(read_mesh(path, options)); });
}

MeshHandle read_bytes(const nb::bytes& data, const std::string& name, const nb::dict& given) {
  const std::string_view bytes = content_of(data);
  const ReadOptions options = read_options_from(given);
  return unlocked([&] { return MeshHandle::owning(Document::from_bytes(bytes, name, options).flatten()); });
}

nb::tuple write_file(const MeshHandle& handle, const nb::bytes& name, const nb::dict& given) {
  const std::filesystem::path path = path_of(name);
  const WriteOptions options = write_options_from(given);
  return tuple_of(handle.read([&](const Mesh& mesh) { return write_mesh(mesh, path, options); }));
}

std::string find_topology(const MeshHandle& handle, const nb::dict& given) {
  const Execution execution = execution_from(given);
  return to_json(handle.read([&](const Mesh& mesh) { return topology(mesh, execution); }));
}

std::string find_fingerprint(const MeshHandle& handle, const nb::dict& given) {
  const unsigned threads = execution_from(given).threads;
  return handle.read([&](const Mesh& mesh) {
    std::string result;
    limit_threads(threads, [&] { result = fingerprint(mesh); });
    return result;
  });
}

std::string inspect_mesh(const MeshHandle& handle, const nb::dict& given) {
  const InspectOptions options = inspect_options_from(given);
  return handle.read(
      [&](const Mesh& mesh) { return json_as_part_of<FileInfo>(inspect(mesh, options.max_gap, options.execution)); });
}

nb::bytes draw(const MeshHandle& before, const std::optional<MeshHandle>& after, const nb::dict& given) {
  const InspectOptions options = inspect_options_from(given);
  if (!after)
    return bytes_of(before.read([&](const Mesh& mesh) { return preview(mesh, options.execution, options.view); }));
  const Store::Use use(*after->store, Store::Use::Kind::shared);
  const Mesh& other = *after->mesh;
  return bytes_of(before.read([&](const Mesh& mesh) { return preview(mesh, other, options.execution, options.view); }));
}

/// The JSON, the explanation, and a shorter one that calls the meshes A and B.
nb::tuple tuple_of(const FileDiff& result) {
  return nb::make_tuple(to_json(result), text_of(explain(result, result.inputs.at(0), result.inputs.at(1))),
                        text_of(explain(result)));
}

nb::tuple diff_meshes(const MeshHandle& a, const MeshHandle& b, const std::vector<nb::bytes>& names,
                      const nb::dict& given) {
  const DiffOptions options = diff_options_from(given);
  FileDiff result;
  for (const nb::bytes& name : names) result.inputs.emplace_back(content_of(name));
  const Store::Use use(*b.store, Store::Use::Kind::shared);
  static_cast<Comparison&>(result) =
      a.read([&](const Mesh& mesh) { return compare_meshes(mesh, *b.mesh, options.tolerance, options.compare); });
  return tuple_of(result);
}

// ---- Files ----

std::string topology_of_path(const nb::bytes& name, const nb::dict& given) {
  const std::filesystem::path path = path_of(name);
  const ReadOptions options = read_options_from(given);
  return to_json(unlocked([&] { return read_topology(path, options); }));
}

std::string inspect_path(const nb::bytes& name, const nb::dict& given) {
  const std::filesystem::path path = path_of(name);
  const InspectOptions options = inspect_options_from(given);
  return unlocked([&] { return to_json(inspect_file(path, options)); });
}

/// Without an output, it is a check unless it is in place.
FileDestination destination_for(const std::optional<nb::bytes>& output, bool in_place) {
  if (output) return path_of(*output);
  return in_place ? FileDestination::in_place() : FileDestination::check();
}

std::vector<std::filesystem::path> paths_of(const std::vector<nb::bytes>& names) {
  std::vector<std::filesystem::path> paths;
  paths.reserve(names.size());
  for (const nb::bytes& name : names) paths.push_back(path_of(name));
  return paths;
}

std::string weld_joined(const std::vector<nb::bytes>& names, const std::optional<nb::bytes>& output, bool in_place,
                        const nb::dict& given) {
  const std::vector<std::filesystem::path> inputs = paths_of(names);
  const FileDestination destination = destination_for(output, in_place);
  const FileWeldOptions options = options_from(given);
  return unlocked([&] { return to_json(weld_file(inputs, destination, options)); });
}

std::string weld_each(const std::vector<nb::bytes>& names, const std::optional<nb::bytes>& folder, bool in_place,
                      const nb::dict& given) {
  const std::vector<std::filesystem::path> inputs = paths_of(names);
  const FileDestination destination = destination_for(folder, in_place);
  const FileWeldOptions options = options_from(given);
  return unlocked([&] { return to_json(weld_batch(inputs, destination, options)); });
}

}  // namespace

void bind_files(nb::module_& module) {
  nb::class_<DocumentHandle>(module, "Document")
      .def_static("open", open_document)
      .def_static("from_bytes", document_from_bytes)
      .def("format", [](const DocumentHandle& self) { return text_of(self.store->document().format()); })
      .def("meshes", meshes_of)
      .def("losses", losses_of)
      .def("weld", weld_document)
      .def("flatten", flatten)
      .def("save", save_document)
      .def("to_bytes", document_to_bytes);

  const nb::arg any;
  module.def("read_mesh", read_file)
      .def("read_bytes", read_bytes)
      .def("write_mesh", write_file)
      .def("topology", find_topology)
      .def("fingerprint", find_fingerprint)
      .def("inspect", inspect_mesh)
      .def("preview", draw, any, nb::arg().none(), any)
      .def("diff", diff_meshes)
      .def("read_topology", topology_of_path)
      .def("inspect_file", inspect_path)
      .def("weld_file", weld_joined, any, nb::arg().none(), any, any)
      .def("weld_batch", weld_each, any, nb::arg().none(), any, any);
}

}  // namespace meshweld::python
