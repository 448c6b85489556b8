// Assimp runs in a child process, so that a crash, a hang or a hunger for memory is only an error for one file.
#pragma once

#include "formats/assimp/assimp.hpp"
#include "formats/assimp/wire.hpp"
#include "formats/file/source.hpp"

namespace meshweld::io {

/// What a file of this size may cost.
ChildLimits scene_limits(u64 file_size);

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
