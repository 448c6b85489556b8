#pragma once

#include "base/print.hpp"
#include "rules/key.hpp"

namespace meshweld::io {

/// The numbers of a row, each after a space.
inline char* print_row(char* out, const Stream& stream, u64 row, u64 count) {
  const std::byte* at = stream.data + row * stream.stride;
  return with_type(stream.type, [&](auto zero) {
    for (u64 c = 0; c < count; ++c) {
      *out++ = ' ';
      out = print(out, load<decltype(zero)>(at + c * sizeof zero));
    }
    return out;
  });
}

}  // namespace meshweld::io
