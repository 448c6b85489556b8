#include "files/side_files.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "formats/file/references.hpp"
#include "formats/obj/materials.hpp"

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

void check_preview_is_no_texture(const std::filesystem::path& preview, const Mesh& mesh) {
  if (!FileStamp::of(preview)) return;
  // Materials are read on behalf of a target, which here writes and tells nothing.
  const WriteOptions options;
  Sink sink([](std::string_view /*bytes*/) {}, false);
  Notes unheard;
  Outputs outputs(unheard.inputs);
  Target nowhere{"", {}, "", options, sink, outputs, unheard};
  for (const Material& material : materials_of(mesh, nowhere)) {
    for (const Texture* map : {&material.colour_map, &material.normal_map, &material.emission_map,
                               &material.metallic_roughness_map, &material.occlusion_map}) {
      if (name_one_file(preview, map->path))
        fail(ErrorCode::invalid_argument, "`preview` would overwrite {}, a texture of the mesh", preview.string());
    }
  }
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
