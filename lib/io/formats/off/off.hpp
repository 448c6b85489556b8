// Geomview's Object File Format: http://www.geomview.org/docs/html/OFF.html
#pragma once

#include "formats/codec.hpp"

namespace meshweld::io {

extern const Codec off_codec;

/// The attribute for places in a colour map. It is -1 where there is none.
inline constexpr const char* off_colour_index_name = "color_index";

Mesh read_off(Source& source, Origin& origin);
void write_off(Mesh& mesh, Target& target);

}  // namespace meshweld::io
