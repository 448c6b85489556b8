// Assimp runs in a child process, so that a crash, a hang or a hunger for memory is only an error for one file.
#pragma once

#include <string>
#include <string_view>

#include "base/message.hpp"
#include "file/source.hpp"
#include "formats/assimp/assimp.hpp"
#include "formats/isolation.hpp"

namespace meshweld::io {

// How values travel from the process that runs Assimp to ours. Both are the same program, so numbers go as they lie in
// memory.

struct SceneJob {
  const Source& source;
  std::string extension;  ///< The format that the source is read as.
  const char* verb;       ///< "read" or "write", for messages.
  Notes& notes;           ///< Gets what Assimp complains of, as losses.
};

/// In a child process, imports the source with no step that joins, sorts or cuts, and calls `use` with the scene.
/// Returns what that wrote. Other files that Assimp asks for are held to the rule for references.
WireReader with_imported_scene(const SceneJob& job, Callback<const Assimp&, const aiScene&, WireWriter&> use);

}  // namespace meshweld::io
