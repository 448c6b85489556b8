#pragma once

#include "formats/codec.hpp"

namespace meshweld::io {

/// Finds a file's format, by its content first and its extension second, and decodes it if it is text.
const Codec& recognise(Source& source);

/// Names what people get instead of a mesh when a download or a checkout goes wrong.
void refuse_impostors(const Source& source);

/// Whether a format claims the bytes as they are, whatever the file is called.
bool is_known_binary(std::string_view bytes);

}  // namespace meshweld::io
