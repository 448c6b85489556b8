#define FMT_HEADER_ONLY
#include "base/message.hpp"

#include <fmt/format.h>

namespace meshweld {

std::string format_message(fmt::string_view format, fmt::format_args arguments) {
  return fmt::vformat(format, arguments);
}

}  // namespace meshweld
