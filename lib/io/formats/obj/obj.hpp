// Wavefront OBJ.
#pragma once

#include "formats/codec.hpp"

namespace meshweld::io {

extern const Codec obj_codec;

Mesh read_obj(Source& source, Origin& origin);
std::unique_ptr<Stretches> cut_obj(Source& source, const Cutting& cutting);
void write_obj(MeshRows& rows, Target& target);

}  // namespace meshweld::io
