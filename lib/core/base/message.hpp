// Messages, in the syntax of {fmt}.
//
// A message names an option of the library in backticks, as in "`allow_outside_references` reads it". That is its name
// in C++, C and Python, and the command line turns it into its flag.
#pragma once

#include <fmt/core.h>

#include <string>

#include "meshweld/error.hpp"

namespace meshweld {

/// The one function in which {fmt} is compiled, so that users of the library need not link it.
std::string format_message(fmt::string_view format, fmt::format_args arguments);

template <class... Arguments>
std::string message(fmt::format_string<const Arguments&...> format, const Arguments&... arguments) {
#if FMT_VERSION >= 100000
  return format_message(format.get(), fmt::make_format_args(arguments...));
#else
  return format_message(format, fmt::make_format_args(arguments...));
#endif
}

/// Throws an `Error`.
template <class... Arguments>
[[noreturn]] void fail(ErrorCode code, fmt::format_string<const Arguments&...> format, const Arguments&... arguments) {
  throw Error(code, message<Arguments...>(format, arguments...));
}

}  // namespace meshweld
