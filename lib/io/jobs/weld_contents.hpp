#pragma once

#include "formats/contents.hpp"
#include "meshweld/document.hpp"
#include "meshweld/weld_file.hpp"

namespace meshweld::io {

/// A plain weld copies compressed geometry, and any other needs it decoded.
void decode_if_needed(Contents& contents, const FileWeldOptions& options);

/// Checks that the options can be carried out, and does the plan's first step, for which a scene moves its placements.
void reframe_contents(Contents& contents, const FileWeldOptions& options);

/// Does the other steps on each mesh, fits it to its format, and sums up what happened. Of the options' handlers it
/// calls none: it reports as a stage of its caller.
void weld_contents(Contents& contents, const MeshWeldOptions& options, DocumentReport& report);

}  // namespace meshweld::io
