#pragma once

#include "formats/obj/chunk.hpp"
#include "formats/stretches.hpp"

namespace meshweld::io {

/// Whether the line that starts at `offset` is no continuation of the one before.
bool not_continued(std::string_view text, u64 offset);

/// Its indices count from the start of the file.
Mesh read_obj_stretch(const Source& source, Range bytes, const ObjContext& context, Origin& origin, Tally& oddities);

void report_obj_oddities(const Source& source, const Tally& oddities, u64 vertex_count);

}  // namespace meshweld::io
