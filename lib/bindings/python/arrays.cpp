// The steps of a weld on arrays, on whichever device holds them.
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "meshweld/cuda.hpp"
#include "meshweld/remap.hpp"
#include "module.hpp"
#include "platform/parallel.hpp"

namespace meshweld::python {
namespace {

using Output = nb::ndarray<nb::c_contig>;
using Optional = std::optional<Output>;

u32* table(const Optional& array) { return array ? static_cast<u32*>(array->data()) : nullptr; }
std::span<const u32> span_of(const Output& array) { return {table(array), array.size()}; }

/// Where one call of the package runs. Tables are 32-bit integers, signed or not.
class Runner {
 public:
  explicit Runner(unsigned threads) : threads_(threads) {}

  /// `allocate(bytes)` returns a device address that stays valid for as long as this runner is used.
  Runner(std::uintptr_t stream, const nb::callable& allocate)
      : stream_(reinterpret_cast<cuda::Stream>(stream)),  // NOLINT(performance-no-int-to-ptr)
        workspace_(cuda::Allocator{[allocate](std::size_t bytes) {
          const nb::gil_scoped_acquire lock;
          const auto address = nb::cast<std::uintptr_t>(allocate(bytes));
          return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
        }}) {}

  u64 weld(const Input& positions, const std::vector<std::tuple<Input, int, double>>& attributes, const Output& remap,
           const Output& sources, const Optional& anchors, double tolerance, bool chain, bool sorted) {
    Vertices vertices{view_from(positions)};
    for (const auto& [values, match, within] : attributes)
      vertices.attributes.push_back({view_from(values), static_cast<Match>(match), within});
    const WeldBuffers out{table(remap), table(sources), table(anchors)};
    const WeldOptions options{tolerance, chain, sorted ? Order::sorted : Order::first, interruptible(threads_)};
    const nb::gil_scoped_release unlock;
    return workspace_ ? cuda::weld_into(vertices, out, *workspace_, options, stream_)
                      : weld_into(vertices, out, options);
  }

  void gather(const Input& from, const Output& rows, const Output& to) {
    const View source = view_from(from);
    const auto list = span_of(rows);
    run([&] { meshweld::gather(source, list, to.data()); },
        [&] { cuda::gather(source, list, to.data(), 0, *workspace_, stream_); });
  }

  void reindex(const Input& indices, const Output& remap, const Output& to) {
    const View from = view_from(indices);
    const auto list = span_of(remap);
    run([&] { meshweld::reindex(from, list, to.data()); },
        [&] { cuda::reindex(from, list, to.data(), *workspace_, stream_); });
  }

  u64 clean_faces(const Input& faces, const Optional& remap, const Output& to, const Optional& clusters,
                  const Output& kept) {
    FaceRows rows{view_from(faces)};
    if (remap) rows.remap = span_of(*remap);
    const CleanOptions options{clusters ? span_of(*clusters) : std::span<const u32>()};
    FaceCounts counts;
    const FaceBuffers out{to.data(), nullptr, table(kept), nullptr, true};
    run([&] { counts = clean_faces_into(rows, out, options); },
        [&] { counts = cuda::clean_faces_into(rows, out, *workspace_, options, stream_); });
    return counts.faces;
  }

  auto bounds(const Input& positions) {
    const View view = view_from(positions);
    Bounds b;
    run([&] { b = meshweld::bounds(view, interruptible(threads_)); },
        [&] { b = cuda::bounds(view, *workspace_, stream_); });
    return std::tuple{b.min, b.max, b.centroid, b.min_index, b.max_index, b.count};
  }

 private:
  void run(Callback<> on_cpu, Callback<> on_gpu) const {
    const nb::gil_scoped_release unlock;
    workspace_ ? on_gpu() : with_threads(threads_, on_cpu);
  }

  unsigned threads_ = 0;
  cuda::Stream stream_ = nullptr;
  std::optional<cuda::Workspace> workspace_;
};

}  // namespace

void bind_arrays(nb::module_& module) {
  const auto array = [] { return nb::arg().noconvert(); };  // A converted copy of an output would swallow the result.
  nb::class_<Runner>(module, "Runner")
      .def(nb::init<unsigned>())
      .def(nb::init<std::uintptr_t, const nb::callable&>())
      .def("weld", &Runner::weld, array(), array(), array(), array(), array().none(), nb::arg(), nb::arg(), nb::arg())
      .def("gather", &Runner::gather, array(), array(), array())
      .def("reindex", &Runner::reindex, array(), array(), array())
      .def("clean_faces", &Runner::clean_faces, array(), array().none(), array(), array().none(), array())
      .def("bounds", &Runner::bounds, array());
}

}  // namespace meshweld::python
