#include "module.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <exception>

#include "meshweld/error.hpp"
#include "meshweld/execution.hpp"

namespace meshweld::python {
namespace {

/// In the order of `Scalar`.
constexpr std::array dtypes{nb::dtype<std::int8_t>(),   nb::dtype<std::uint8_t>(),  nb::dtype<std::int16_t>(),
                            nb::dtype<std::uint16_t>(), nb::dtype<std::int32_t>(),  nb::dtype<std::uint32_t>(),
                            nb::dtype<std::int64_t>(),  nb::dtype<std::uint64_t>(), nb::dtype<float>(),
                            nb::dtype<double>()};

void raise_error(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const nb::object made = nb::module_::import_("meshweld._errors")
                                .attr("error_for")(static_cast<int>(error.code()), text_of(error.what()));
    PyErr_SetObject(made.type().ptr(), made.ptr());
  }
}

}  // namespace

nb::dlpack::dtype dtype_of(Scalar type) { return dtypes.at(static_cast<std::size_t>(type)); }

View view_from(const Input& array) {
  const auto* found = std::find(dtypes.begin(), dtypes.end(), array.dtype());
  const bool is_matrix = array.ndim() == 2 && array.shape(1) <= no_index;
  if (found == dtypes.end() || (!is_matrix && array.ndim() != 1))
    throw Error(ErrorCode::invalid_argument, "an array has an unsupported type or shape");
  const auto type = static_cast<Scalar>(found - dtypes.begin());
  const auto components = static_cast<std::uint32_t>(is_matrix ? array.shape(1) : 1);
  return {array.data(), array.shape(0), type, components, array.shape(0) > 1 ? array.stride(0) * size_of(type) : 0};
}

nb::str text_of(std::string_view bytes) {
  return nb::steal<nb::str>(
      PyUnicode_DecodeUTF8(bytes.data(), static_cast<Py_ssize_t>(bytes.size()), "backslashreplace"));
}

}  // namespace meshweld::python

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  nanobind::register_exception_translator(meshweld::python::raise_error);
  module.attr("version") = meshweld::version();
  meshweld::python::bind_options(module);
  meshweld::python::bind_arrays(module);
  meshweld::python::bind_mesh(module);
  meshweld::python::bind_files(module);
  meshweld::python::bind_ranks(module);
}
