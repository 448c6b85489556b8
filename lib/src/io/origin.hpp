#pragma once

#include <filesystem>
#include <optional>

#include "io/material.hpp"
#include "io/ply/header.hpp"
#include "meshweld/mesh.hpp"

namespace meshweld {
namespace io {

enum class Format { none, obj, ply, stl, gltf, glb, scene };

}  // namespace io

struct detail::Origin {
  io::Format format = io::Format::none;
  bool text = false;             ///< Numbers were read from text, so they are doubles whatever the file meant.
  std::filesystem::path folder;  ///< Absolute; what the file refers to is found from here.
  bool allow_outside_references = false;

  io::PlyHeader ply;
  std::string stl_header;
  bool stl_normals_oppose = false;      ///< Some facet normal says more than the winding does.
  std::vector<io::Material> materials;  ///< From a format that holds them itself.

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

}  // namespace io
}  // namespace meshweld
