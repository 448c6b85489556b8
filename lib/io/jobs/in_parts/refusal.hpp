#pragma once

#include "base/message.hpp"

namespace meshweld::io {

/// Says that an option, a format or something in a file needs the whole mesh in one place.
struct NeedsWholeMesh : Error {
  explicit NeedsWholeMesh(const std::string& text) : Error(ErrorCode::unsupported, text) {}
};

[[noreturn]] inline void refuse_in_parts(const std::string& file, const std::string& what) {
  throw NeedsWholeMesh(message("{}: {} cannot be welded in parts", file, what));
}

}  // namespace meshweld::io
