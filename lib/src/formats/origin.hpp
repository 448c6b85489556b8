#pragma once

#include <filesystem>
#include <optional>
#include <set>

#include "formats/file/references.hpp"

#include "formats/ply/header.hpp"
#include "mesh/material.hpp"
#include "meshweld/mesh.hpp"

namespace meshweld {
namespace io {

enum class Format { none, obj, ply, stl, gltf, glb, scene };

inline bool is_gltf(Format format) { return format == Format::gltf || format == Format::glb; }

}  // namespace io

struct detail::Origin {
  io::Format format = io::Format::none;
  bool text = false;             ///< Numbers were read from text, so they are doubles whatever the file meant.
  std::filesystem::path folder;  ///< Absolute; what the file refers to is found from here.
  bool allow_outside_references = false;

  io::PlyHeader ply;
  std::string stl_header;
  bool stl_normals_oppose = false;      ///< Some facet normal says more than the winding does.
  std::vector<Material> materials;  ///< From a format that holds them itself.

  // For meshes that were joined: the other inputs' folders, and the material libraries that have to be written anew.
  struct Library {
    std::string text;
    std::filesystem::path folder;
  };
  std::set<std::filesystem::path> further_folders;
  std::vector<Library> libraries;

  /// OBJ statements that may hold vertex numbers, and a digest of the vertices that those numbers meant.
  std::vector<std::string> numbered_statements;
  std::uint64_t numbering = 0;
};

namespace io {

using Origin = detail::Origin;

inline const Origin& origin_of(const Mesh& mesh) {
  static const Origin none;
  return mesh.origin ? *mesh.origin : none;
}

inline References references_of(const Mesh& mesh) {
  return {origin_of(mesh).folder, origin_of(mesh).allow_outside_references, origin_of(mesh).further_folders};
}

}  // namespace io
}  // namespace meshweld
