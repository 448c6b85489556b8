#pragma once

#include <optional>

#include "journal.hpp"
#include "meshweld/bounds.hpp"

namespace meshweld::app {

/// What `meshweld info` finds.
struct Info {
  struct Attribute {
    std::string name;
    std::string on;  ///< "vertex", "corner", "face", "line", or the name of another PLY element.
    std::string type;
    std::optional<std::uint32_t> components;  ///< None for a list.
  };
  struct Object {
    std::string name;
    std::uint64_t faces = 0;
    Bounds bounds{};
  };

  std::string input;
  std::string format;
  bool text = false;
  std::string precision;
  std::uint64_t vertices = 0, unused_vertices = 0, duplicate_vertices = 0, mergeable_vertices = 0;
  std::uint64_t faces = 0, triangles = 0, degenerate_faces = 0, duplicate_faces = 0;
  std::uint64_t lines = 0, points = 0;
  std::vector<Attribute> attributes;
  std::vector<std::string> materials;
  Bounds bounds;
  std::vector<Object> objects;
  Topology stored, merged;  ///< By the file's indices, and with equal positions merged.
  double auto_tolerance = 0;
  std::string fingerprint;
  Journal journal;
};

/// Fills in all that is about the mesh, and returns its bare faces with equal positions merged.
Mesh survey(const Mesh& mesh, const Execution& execution, Info& info);

}  // namespace meshweld::app
