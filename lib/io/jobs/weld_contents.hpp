#pragma once

#include "formats/contents.hpp"
#include "meshweld/document.hpp"

namespace meshweld::io {

/// Refuses an option that needs to see every face, if some are passed through or lie in strips.
void require_all_faces(Contents& contents, const char* option);

/// The step before a weld: checks that the options can be carried out, and applies their scale and up axis.
void reframe_contents(Contents& contents, const MeshWeldOptions& options);

/// Welds each mesh, and sums up what happened. Of the options' handlers it calls none: it reports as a stage of its
/// caller.
void weld_contents(Contents& contents, const MeshWeldOptions& options, DocumentReport& report);

}  // namespace meshweld::io
