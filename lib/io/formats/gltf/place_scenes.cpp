#include "formats/gltf/place_scenes.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "formats/gltf/nodes.hpp"
#include "mesh/reframing.hpp"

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

/// This extension says that the scene's one root is node 0, and has no transform.
constexpr const char* single_root = "GODOT_single_root";

bool lists(const Json& list, const Json& item) { return std::find(list.begin(), list.end(), item) != list.end(); }

/// Whether moving the children of node 0 moves all that the scene shows.
bool root_only_holds_children(const Json& json) {
  const Json& root = list_in(json, "nodes").at(0);
  const auto has = [&](const char* key) { return root.contains(key); };
  if (!has("children") ||
      std::ranges::any_of(std::array{"mesh", "camera", "matrix", "translation", "rotation", "scale"}, has))
    return false;
  for (const auto& extension : object_in(root, "extensions").items()) {
    if (extension.key() != "OMI_physics_body" || extension.value().size() != extension.value().count("motion"))
      return false;
  }
  for (const Json& skin : list_in(json, "skins")) {
    if (lists(list_in(skin, "joints"), 0)) return false;
  }
  for (const Json& animation : list_in(json, "animations")) {
    for (const Json& channel : list_in(animation, "channels")) {
      if (object_in(channel, "target").value("node", Json()) == 0) return false;
    }
  }
  return true;
}

void remove_single_root(GltfDocument& document) {
  document.unlist_extension(single_root);
  document.source->lose(message("{} is removed, since moving this root takes a new one above it", single_root));
}

/// A skin goes where its joints do, and some programs leave those out of every scene.
void place_loose_skeletons(GltfDocument& document, const Placement& placement) {
  std::set<u64> joints;
  for (const Json& skin : list_in(document.json, "skins")) {
    for (const Json& joint : list_in(skin, "joints")) joints.insert(document.index_in("nodes", joint));
  }
  if (joints.empty()) return;
  std::set<u64> seen;
  for (const Json& scene : list_in(document.json, "scenes")) {
    for (const Json& root : list_in(scene, "nodes")) seen.insert(document.index_in("nodes", root));
  }
  for (const u64 root : root_nodes(document)) {
    bool holds_a_joint = false;
    for (std::vector<u64> open{root}; !open.empty();) {
      const u64 node = open.back();
      open.pop_back();
      if (!seen.insert(node).second) continue;
      holds_a_joint = holds_a_joint || joints.contains(node);
      for (const Json& child : list_in(document.json["nodes"][node], "children")) open.push_back(child.get<u64>());
    }
    if (holds_a_joint) add_parent(document, Json::array({root}), placement);
  }
}

}  // namespace

void place_scenes(GltfDocument& document, const Placement& placement) {
  const std::size_t scenes = list_in(document.json, "scenes").size();
  if (scenes == 0) document.source->fail("it has no scene that `scale` or `up` could move", ErrorCode::unsupported);
  place_loose_skeletons(document, placement);
  if (const Vec3<double> centre = scene_centre(document); centre != Vec3<double>{})
    set_scene_centre(document, placement.moved(centre));
  if (lists(list_in(document.json, "extensionsUsed"), single_root)) {
    if (root_only_holds_children(document.json)) {
      const u64 parent = add_parent(document, document.json["nodes"][0]["children"], placement);
      document.json["nodes"][0]["children"] = Json::array({parent});
      return;
    }
    remove_single_root(document);
  }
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
