// The Stanford polygon format.
#pragma once

#include "formats/codec.hpp"

namespace meshweld::io {

extern const Codec ply_codec;

Mesh read_ply(Source& source, Origin& origin);
std::unique_ptr<Stretches> cut_ply(Source& source, const Cutting& cutting);
void write_ply(MeshRows& rows, Target& target);

}  // namespace meshweld::io
