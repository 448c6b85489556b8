#include "jobs/side_files.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "file/references.hpp"
#include "formats/output.hpp"

namespace meshweld::io {
namespace {

bool name_one_file(const std::filesystem::path& a, const std::filesystem::path& b) {
  return !a.empty() && !b.empty() && a != "-" && b != "-" && resolved(a) == resolved(b);
}

}  // namespace

void check_side_files(const std::filesystem::path& remap, const std::filesystem::path& preview,
                      const std::vector<std::string>& meshes) {
  for (const std::string& mesh : meshes) {
    if (name_one_file(remap, mesh)) fail(ErrorCode::invalid_argument, "`remap` would overwrite a mesh");
    if (name_one_file(preview, mesh)) fail(ErrorCode::invalid_argument, "`preview` would overwrite a mesh");
  }
  if (name_one_file(remap, preview)) fail(ErrorCode::invalid_argument, "`remap` and `preview` name one file");
  if (!preview.empty() && preview != "-" && !lower(preview.string()).ends_with(".png"))
    fail(ErrorCode::invalid_argument, "`preview` writes a PNG, so its name has to end in .png");
}

void refuse_overwriting(const std::function<std::vector<std::filesystem::path>()>& named_files,
                        const std::string& input, const std::filesystem::path& output, const FileWeldOptions& options) {
  std::optional<std::vector<std::filesystem::path>> named;
  for (const auto& [option, path] : {std::pair{"`output`", &output}, std::pair{"`remap`", &options.remap},
                                     std::pair{"`preview`", &options.preview}}) {
    if (!FileStamp::of(*path) || name_one_file(*path, input)) continue;
    if (!named) named = named_files();
    const auto is_it = [written = path](const std::filesystem::path& file) { return same_file(file, *written); };
    if (std::ranges::any_of(*named, is_it))
      fail(ErrorCode::invalid_argument, "{} would overwrite {}, which {} needs", option, path->string(), input);
  }
}

bool writes_to_stream(const FileReport& report, const FileWeldOptions& options) {
  return is_stream(report.output) || is_stream(options.remap) || is_stream(options.preview);
}

std::string npy_header(Scalar unsigned_type, u64 count) {
  constexpr std::string_view magic_and_version("\x93NUMPY\1\0", 8);
  constexpr std::size_t data_offset = 128;
  constexpr u16 text_size = data_offset - magic_and_version.size() - sizeof(u16);
  std::string header(magic_and_version);
  header.append(reinterpret_cast<const char*>(&text_size), sizeof text_size);
  header += message("{{'descr': '<u{}', 'fortran_order': False, 'shape': ({},), }}", size_of(unsigned_type), count);
  header.resize(data_offset - 1, ' ');
  return header + "\n";
}

void write_npy(std::span<const u32> values, OutputFile& file) {
  file.write(npy_header(Scalar::uint32, values.size()));
  file.write({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
}

}  // namespace meshweld::io
