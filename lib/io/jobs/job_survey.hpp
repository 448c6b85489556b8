// What a job reports of topology and defects. It edits nothing.
#pragma once

#include <optional>
#include <vector>

#include "formats/codec.hpp"
#include "formats/contents.hpp"
#include "meshweld/weld_file.hpp"
#include "ops/diagnosis.hpp"

namespace meshweld::io {

/// What is kept of a mesh from before its weld. Its survey is put off where it can be, since the weld often leaves the
/// very mesh that is to be surveyed.
struct MeshBefore {
  u64 vertex_count = 0;
  Mesh bare{};  ///< With faces if the weld could make it non-manifold, and with positions too if its survey is put off.
  bool is_only_merged = false;  ///< It has no indices, and the weld just merges its equal positions, as a reader does.
  Mesh merged{};                ///< What a reader makes of one without indices, if the weld may do more.
  std::optional<MeshTopology> topology{};
};

std::vector<MeshBefore> survey_before(std::span<const Mesh> meshes, const FileWeldOptions& options);

/// Fills in the report as far as the options ask, for the meshes as they will be written.
void survey_after(Contents& contents, const std::vector<MeshBefore>& before, const FileWeldOptions& options,
                  const Codec& output, FileReport& report);

/// The surfaces on which the verdict on the output rests, for a picture of a mesh that stands for all of it.
std::vector<Mesh> surfaces_as_written(const Mesh& mesh, const FileWeldOptions& options, const Codec& output);

}  // namespace meshweld::io
