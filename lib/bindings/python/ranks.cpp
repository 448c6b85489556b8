// Calls across ranks. The package talks through mpi4py, so this module needs no MPI of its own.
#include "meshweld/ranks.hpp"

#include <nanobind/stl/array.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <memory>

#include "options.hpp"

namespace meshweld::python {
namespace {

template <class T>
nb::object memory_view_of(std::span<T> items) {
  static char nothing = 0;
  auto* data = items.empty() ? &nothing : reinterpret_cast<char*>(const_cast<std::remove_const_t<T>*>(items.data()));
  const int access = std::is_const_v<T> ? PyBUF_READ : PyBUF_WRITE;
  PyObject* view = PyMemoryView_FromMemory(data, static_cast<Py_ssize_t>(items.size_bytes()), access);
  if (view == nullptr) throw nb::python_error();
  return nb::steal(view);
}

template <class T>
nb::list memory_views_of(const std::vector<std::span<T>>& messages) {
  nb::list views;
  for (const std::span<T> message : messages) views.append(memory_view_of(message));
  return views;
}

/// `peer` is the package's `Transport`, and has to outlive the result.
detail::Transport transport_of(nb::handle peer) {
  return {.rank = nb::cast<std::uint32_t>(peer.attr("rank")),
          .size = nb::cast<std::uint32_t>(peer.attr("size")),
          .swap_words =
              [peer](std::span<std::uint64_t> words) {
                const nb::gil_scoped_acquire lock;
                peer.attr("swap_words")(memory_view_of(words));
              },
          .swap_messages =
              [peer](const auto& sent, const auto& received) {
                const nb::gil_scoped_acquire lock;
                peer.attr("swap_messages")(memory_views_of(sent), memory_views_of(received));
              }};
}

template <class T>
nb::object numpy_array_of(Array<T> items) {
  auto held = std::make_unique<Array<T>>(std::move(items));
  const Array<T>& all = *held;
  const nb::capsule owner(held.get(), [](void* array) noexcept { delete static_cast<Array<T>*>(array); });
  return nb::cast(nb::ndarray<nb::numpy, T>(held.release()->data(), {all.size()}, owner));
}

nb::tuple weld_across(nb::handle peer, const Input& positions,
                      const std::vector<std::tuple<std::string, Input>>& attributes, const nb::dict& given) {
  const detail::Transport transport = transport_of(peer);
  MeshWeldOptions options;
  Vertices vertices;
  detail::together(transport, [&] {
    options = options_from(given).mesh;
    if (options.tolerance.kind() == Tolerance::Kind::automatic)
      throw Error(ErrorCode::unsupported, "`tolerance` auto cannot work across ranks");
    std::vector<NamedView> named;
    named.reserve(attributes.size());
    for (const auto& [name, values] : attributes) named.push_back({name, view_from(values)});
    vertices = {view_from(positions), match_attributes(named, options)};
  });
  GlobalWeld weld = unlocked([&] {
    // Every rank takes part, whatever kind of tolerance it has been given.
    const bool is_percentage = options.tolerance.kind() == Tolerance::Kind::percent;
    const Bounds box = detail::bounds_across(transport, is_percentage ? vertices.positions : View(), {Device::cpu});
    WeldOptions how = options.weld;
    detail::together(transport, [&] {
      how.tolerance = options.tolerance.distance_for(view_of(std::array{box.min, box.max}));
    });
    return detail::weld_across(transport, vertices, how);
  });
  return nb::make_tuple(numpy_array_of(std::move(weld.ids)), numpy_array_of(std::move(weld.owned)), weld.first_ids,
                        weld.largest_move, weld.bytes_sent);
}

auto bounds_across(nb::handle peer, const Input& positions) {
  const detail::Transport transport = transport_of(peer);
  const View view = view_from(positions);
  const Bounds box = unlocked([&] { return detail::bounds_across(transport, view, {Device::cpu}); });
  return std::tuple{box.min, box.max, box.centroid, box.min_index, box.max_index, box.count};
}

}  // namespace

void bind_ranks(nb::module_& module) {
  module.def("weld_across", weld_across);
  module.def("bounds_across", bounds_across);
}

}  // namespace meshweld::python
