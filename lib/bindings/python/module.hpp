// The native half of the Python package. The package itself checks shapes and the names of options, and allocates every
// result of a weld of arrays. Reports cross as the JSON of docs/json.md.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <filesystem>
#include <string_view>

#include "meshweld/view.hpp"

namespace meshweld::python {

namespace nb = nanobind;

using Input = nb::ndarray<nb::ro>;
using Numpy = nb::ndarray<nb::numpy>;

/// A vector, or a matrix whose rows are each packed.
View view_from(const Input& array);
nb::dlpack::dtype dtype_of(Scalar type);

/// Bytes that are not UTF-8 are spelled out.
nb::str text_of(std::string_view bytes);

inline nb::bytes bytes_of(std::string_view bytes) { return nb::bytes(bytes.data(), bytes.size()); }
inline std::string_view content_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }
inline std::filesystem::path path_of(const nb::bytes& name) { return content_of(name); }

/// Runs `work` without the interpreter's lock, so it must touch no Python object.
template <class Work>
auto unlocked(const Work& work) {
  const nb::gil_scoped_release unlock;
  return work();
}

void bind_options(nb::module_& module);
void bind_arrays(nb::module_& module);
void bind_mesh(nb::module_& module);
void bind_files(nb::module_& module);
void bind_ranks(nb::module_& module);

}  // namespace meshweld::python
