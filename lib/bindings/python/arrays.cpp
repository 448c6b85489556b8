// The weld and the bounds of arrays, on whichever device holds them.
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "meshweld/json.hpp"
#include "meshweld/remap.hpp"
#include "meshweld/weld_arrays.hpp"
#include "options.hpp"

namespace meshweld::python {
namespace {

std::uintptr_t address_of(const void* data) { return reinterpret_cast<std::uintptr_t>(data); }

/// The package's `Allocations`, which has to outlive this.
class Allocations {
 public:
  explicit Allocations(nb::handle made) : made_(made) {
    library.make = [this](std::uint64_t rows, std::uint32_t components, Scalar type) {
      return call("make", rows, components, static_cast<int>(type));
    };
    library.copy_as = [this](const View& array, Scalar type) {
      return call("copy_as", address_of(array.data), array.count, static_cast<int>(type));
    };
    library.count_up = [this](std::uint64_t count) { return call("count_up", count); };
    const auto stream = nb::cast<std::optional<std::uintptr_t>>(made.attr("stream"));
    if (!stream) return;
    library.stream = reinterpret_cast<cuda::Stream>(*stream);  // NOLINT(performance-no-int-to-ptr)
    library.workspace = &workspace_.emplace(
        cuda::Allocator{[this](std::size_t bytes) { return library.make(bytes, 1, Scalar::uint8); }});
  }
  Allocations(const Allocations&) = delete;
  Allocations& operator=(const Allocations&) = delete;
  ~Allocations() = default;

  detail::ArrayLibrary library;

 private:
  template <class... Arguments>
  void* call(const char* method, Arguments... arguments) const {
    const nb::gil_scoped_acquire lock;
    const auto address = nb::cast<std::uintptr_t>(made_.attr(method)(arguments...));
    return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
  }

  nb::handle made_;
  std::optional<cuda::Workspace> workspace_;
};

nb::dict counts_of(const MeshWeldReport& report) {
  nb::dict counts;
  counts["unused"] = report.unused_vertices;
  counts["at_creases"] = report.crease_vertices;
  counts["degenerate"] = report.degenerate_faces;
  counts["duplicate"] = report.duplicate_faces;
  counts["tolerance"] = report.tolerance;
  counts["largest_move"] = report.largest_move;
  counts["kept_apart"] = nb::make_tuple(report.kept_apart, report.kept_apart_by);
  return counts;
}

nb::dict weld(nb::handle made, const Input& positions, const std::vector<std::tuple<std::string, Input>>& attributes,
              const std::optional<Input>& faces, std::uint32_t soup_corners, const nb::dict& given) {
  const FileWeldOptions options = options_from(given);
  detail::ArrayMesh mesh{.positions = view_from(positions), .soup_corners = soup_corners};
  for (const auto& [name, values] : attributes) mesh.attributes.push_back({name, view_from(values)});
  if (faces) mesh.faces = view_from(*faces);
  const Allocations allocations(made);
  const detail::WeldedArrays welded =
      unlocked([&] { return weld_arrays(mesh, options.mesh, options.topology, allocations.library); });

  const auto array_of = [&](const std::optional<View>& view) {
    return view ? made.attr("rows_at")(address_of(view->data), view->count) : nb::none();
  };
  nb::list columns;
  for (const std::optional<View>& column : welded.attributes) columns.append(array_of(column));
  nb::dict result = counts_of(welded.report);
  result["positions"] = array_of(welded.positions);
  result["attributes"] = columns;
  result["normals"] = array_of(welded.normals);
  result["faces"] = array_of(welded.faces);
  result["remap"] = array_of(welded.remap);
  result["sources"] = array_of(welded.sources);
  result["anchors"] = array_of(welded.anchors);
  result["face_sources"] = array_of(welded.face_sources);
  if (welded.topology) result["topology"] = to_json(MeshTopology{*welded.topology});
  return result;
}

auto find_bounds(nb::handle made, const Input& positions, const nb::dict& given) {
  const Execution execution = execution_from(given);
  const View view = view_from(positions);
  const Allocations allocations(made);
  const detail::ArrayLibrary& library = allocations.library;
  const Bounds box = unlocked([&] {
    return library.workspace != nullptr ? cuda::bounds(view, *library.workspace, library.stream)
                                        : bounds(view, execution);
  });
  return std::tuple{box.min, box.max, box.centroid, box.min_index, box.max_index, box.count};
}

void reindex_on_host(const Input& indices, const nb::ndarray<const std::uint32_t, nb::c_contig>& remap,
                     const nb::ndarray<nb::c_contig>& to) {
  const View from = view_from(indices);
  unlocked([&] { reindex(from, std::span(remap.data(), remap.size()), to.data()); });
}

}  // namespace

void bind_arrays(nb::module_& module) {
  const auto array = [] { return nb::arg().noconvert(); };  // A converted copy of an output would swallow the result.
  module.def("weld_arrays", weld, nb::arg(), array(), array(), array().none(), nb::arg(), nb::arg())
      .def("bounds", find_bounds, nb::arg(), array(), nb::arg())
      .def("reindex", reindex_on_host, array(), array(), array());
}

}  // namespace meshweld::python
