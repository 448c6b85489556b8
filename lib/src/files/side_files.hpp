// Files that a job writes besides its mesh.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "meshweld/mesh.hpp"
#include "platform/file/output_file.hpp"
#include "platform/portable.hpp"

namespace meshweld::io {

/// Refuses a remap or a preview that would overwrite one of the meshes, or each other. Either may be empty.
void check_side_files(const std::filesystem::path& remap, const std::filesystem::path& preview,
                      const std::vector<std::string>& meshes);

/// Refuses a preview that would overwrite one of the mesh's textures.
void check_preview_is_no_texture(const std::filesystem::path& preview, const Mesh& mesh);

/// Writes a one-dimensional uint32 array in NumPy's .npy format, version 1.
void write_npy(std::span<const u32> values, OutputFile& file);

/// What such a file starts with.
std::string npy_header(Scalar unsigned_type, u64 count);

}  // namespace meshweld::io
