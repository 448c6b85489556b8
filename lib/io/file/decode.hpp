#pragma once

#include <string_view>

#include "file/source.hpp"

namespace meshweld::io {

bool is_utf16(std::string_view bytes);

/// Turns UTF-16 into UTF-8, and drops a byte-order mark.
void decode_text(Source& source);

/// Drops the NULs and the Ctrl-Z that old programs leave at the end of a text.
void trim_padding(Source& source);

/// Whether the start of `bytes` is free of the control characters that only binary data holds.
bool looks_like_text(std::string_view bytes);

}  // namespace meshweld::io
