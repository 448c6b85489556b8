// Files that a job writes besides its mesh.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "meshweld/weld_file.hpp"
#include "platform/portable.hpp"
#include "system/output_file.hpp"

namespace meshweld::io {

/// Refuses a remap or a preview that would overwrite one of the meshes, or each other. Either may be empty.
void check_side_files(const std::filesystem::path& remap, const std::filesystem::path& preview,
                      const std::vector<std::string>& meshes);

/// Refuses an output, a remap or a preview that would overwrite a file that an input names, such as a texture. It asks
/// for those only if one of the three exists.
void refuse_overwriting(const std::function<std::vector<std::filesystem::path>()>& named_files,
                        const std::string& input, const std::filesystem::path& output, const FileWeldOptions& options);

/// Whether any file of the job is a pipe or a device.
bool writes_to_stream(const FileReport& report, const FileWeldOptions& options);

/// Writes a one-dimensional uint32 array in NumPy's .npy format, version 1.
void write_npy(std::span<const u32> values, OutputFile& file);

/// What such a file starts with.
std::string npy_header(Scalar unsigned_type, u64 count);

}  // namespace meshweld::io
