#pragma once

#include "formats/codec.hpp"

namespace meshweld::io {

/// Finds a file's format, by its content first and its extension second, and decodes it if it is text.
const Codec& recognise(Source& source);

/// Names what people get instead of a mesh when a download or a checkout goes wrong.
void refuse_impostors(const Source& source);

}  // namespace meshweld::io
