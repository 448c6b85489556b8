#include "formats/gltf/place_scenes.hpp"

#include <map>

namespace meshweld::io {
namespace {

u64 add_parent(GltfDocument& document, Json children, const Placement& placement) {
  Json matrix = Json::array();
  for (std::size_t column = 0; column < 4; ++column) {
    for (const auto& row : placement.rows) matrix.push_back(row[column]);
    matrix.push_back(column == 3 ? 1.0 : 0.0);
  }
  return document.add("nodes", {{"matrix", std::move(matrix)}, {"children", std::move(children)}});
}

}  // namespace

void place_scenes(GltfDocument& document, const Placement& placement) {
  const std::size_t scenes = list_in(document.json, "scenes").size();
  if (scenes == 0) document.source->fail("it has no scene that `scale` or `up` could move", ErrorCode::unsupported);
  std::map<u64, u64> parent_of_root;
  for (std::size_t scene = 0; scene < scenes; ++scene) {
    const Json roots = list_in(document.json["scenes"][scene], "nodes");
    if (roots.empty()) continue;
    Json parents = Json::array();
    if (scenes == 1) {
      parents.push_back(add_parent(document, roots, placement));
    } else {
      for (const Json& root : roots) {  // Scenes may share a root, and a node has only one parent.
        const auto [entry, is_new] = parent_of_root.try_emplace(document.index_in("nodes", root));
        if (is_new) entry->second = add_parent(document, Json::array({root}), placement);
        parents.push_back(entry->second);
      }
    }
    document.json["scenes"][scene]["nodes"] = std::move(parents);
  }
}

}  // namespace meshweld::io
