#include "module.hpp"

#include <array>
#include <chrono>

#include "meshweld/error.hpp"
#include "rules/equality.hpp"

namespace meshweld::python {
namespace {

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

nb::dlpack::dtype dtype_of(Scalar type) {
  return with_type(type, []<class T>(T /*zero*/) { return nb::dtype<T>(); });
}

View view_from(const Input& array) {
  auto type = Scalar::int8;
  while (type != Scalar::float64 && dtype_of(type) != array.dtype())
    type = static_cast<Scalar>(static_cast<int>(type) + 1);
  const bool matrix = array.ndim() == 2;
  if (dtype_of(type) != array.dtype() || (!matrix && array.ndim() != 1) || (matrix && array.shape(1) > no_index))
    throw Error(ErrorCode::invalid_argument, "an array has an unsupported type or shape");
  const auto components = static_cast<u32>(matrix ? array.shape(1) : 1);
  return {array.data(), array.shape(0), type, components, array.shape(0) > 1 ? array.stride(0) * size_of(type) : 0};
}

nb::str text_of(std::string_view bytes) {
  return nb::steal<nb::str>(
      PyUnicode_DecodeUTF8(bytes.data(), static_cast<Py_ssize_t>(bytes.size()), "backslashreplace"));
}

Execution interruptible(unsigned threads) {
  using Clock = std::chrono::steady_clock;
  const auto check_signals = [last = Clock::now()](double done) mutable {
    // Taking the lock can cost a whole turn of another thread, so it is done rarely.
    if (done == 1 || Clock::now() - last < std::chrono::milliseconds(200)) return true;
    const nb::gil_scoped_acquire lock;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    last = Clock::now();
    return true;
  };
  return {.device = Device::cpu, .threads = threads, .on_progress = check_signals};
}

}  // namespace meshweld::python

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  nanobind::register_exception_translator(meshweld::python::raise_error);
  module.attr("version") = meshweld::version();
  meshweld::python::bind_arrays(module);
  meshweld::python::bind_mesh(module);
}
