// The native half of the Python package. The package itself checks shapes and allocates every result.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include "meshweld/execution.hpp"
#include "meshweld/view.hpp"

namespace meshweld::python {

namespace nb = nanobind;

using Input = nb::ndarray<nb::ro>;

/// A vector, or a matrix whose rows are each packed.
View view_from(const Input& array);
nb::dlpack::dtype dtype_of(Scalar type);

/// Bytes that are not UTF-8 are spelled out.
nb::str text_of(std::string_view bytes);

/// The CPU, with Ctrl-C as a way to cancel.
Execution interruptible(unsigned threads);

void bind_arrays(nb::module_& module);
void bind_mesh(nb::module_& module);

}  // namespace meshweld::python
