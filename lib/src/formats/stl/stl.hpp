// STL, binary and text.
#pragma once

#include "formats/codec.hpp"

namespace meshweld::io {

extern const Codec stl_codec;

/// Whether the size is just what the count at byte 80 calls for.
bool is_binary_stl(std::string_view bytes);
bool is_text_stl(std::string_view bytes);

Mesh read_binary_stl(Source& source, Origin& origin);
Mesh read_text_stl(Source& source, Origin& origin);
void write_stl(Mesh& mesh, Target& target);
bool stl_writes_floats(const Mesh& mesh, const WriteOptions& options);

/// Whether the words of two STL files can be joined as they are. Where a file has none, they count as 0.
bool same_colour_convention(const Mesh& a, const Mesh& b);

}  // namespace meshweld::io
