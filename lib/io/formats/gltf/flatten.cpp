// Each primitive that the scene shows is read once, as a piece. A copy of it is then placed for each showing.
#include "formats/gltf/flatten.hpp"

#include <map>
#include <set>
#include <utility>

#include "formats/gltf/accessor.hpp"
#include "formats/gltf/extensions.hpp"
#include "formats/gltf/nodes.hpp"
#include "formats/gltf/piece.hpp"
#include "formats/gltf/used_vertices.hpp"
#include "mesh/append.hpp"

namespace meshweld::io {
namespace {

constexpr const char* flattened_scene = "the flattened scene";

bool is_applied_or_kept(const std::string& extension) {
  return extends_material(extension) ||
         is_one_of(extension, {"KHR_mesh_quantization", "KHR_texture_transform", "EXT_mesh_gpu_instancing"});
}

void list_what_is_left_out(const GltfDocument& document, std::vector<std::string>& left_out) {
  const Json& json = document.json;
  for (const char* list : {"animations", "skins", "cameras"}) {
    if (!list_in(json, list).empty()) left_out.emplace_back(list);
  }
  if (list_in(json, "scenes").size() > 1) left_out.emplace_back("other scenes");
  if (json["asset"].contains("copyright")) left_out.emplace_back("the copyright notice");
  std::set<std::string> named;
  for (const char* list : {"extensionsUsed", "extensionsRequired"}) {
    for (const Json& entry : list_in(json, list)) {
      const auto& name = entry.get_ref<const std::string&>();
      if (!is_applied_or_kept(name) && named.insert(name).second) left_out.push_back(one_line(name));
    }
  }
  for (std::string& addition : describe(document.additions)) left_out.push_back(std::move(addition));
}

class Flattener {
 public:
  Flattener(const GltfDocument& document, Origin& origin, std::vector<std::string>& left_out)
      : document_(document),
        origin_(origin),
        left_out_(left_out),
        lookup_of_material_(read_materials(document, origin, left_out)),
        nodes_(document),
        meshes_(list_in(document.json, "meshes").size()) {}

  Mesh run() {
    for (const ShownMesh& shown : nodes_.shown()) meshes_[shown.mesh].showings += shown.instance_count;
    const std::vector<PrimitivePlace> places = find_primitives();
    const std::vector<std::vector<PrimitivePlace>> groups = group_by_vertices(document_, places, Targets::left_out);
    check_size(groups);
    for (const std::vector<PrimitivePlace>& group : groups) read_pieces(group);
    return append_meshes(place_pieces());
  }

 private:
  struct StoredMesh {
    u64 showings = 0;                    ///< Those still to be placed.
    std::map<std::size_t, Mesh> pieces;  ///< By the primitive's number.
  };

  /// Those that are shown.
  std::vector<PrimitivePlace> find_primitives() {
    const GeometryExtensions extensions(document_);
    std::vector<PrimitivePlace> places;
    for (std::size_t m = 0; m < meshes_.size(); ++m) {
      if (meshes_[m].showings == 0) continue;
      const Json& mesh = document_.json["meshes"][m];
      const Json& primitives = list_in(mesh, "primitives");
      for (std::size_t p = 0; p < primitives.size(); ++p) {
        const Json& primitive = primitives[p];
        if (!primitive.at("attributes").contains("POSITION")) continue;
        if (const auto reason = extensions.why_unreadable(mesh, primitive)) {
          document_.source->fail(message("mesh {} {}, and can only be passed through to glTF or GLB", m, *reason),
                                 ErrorCode::unsupported);
        }
        if (primitive.contains("targets")) add_once(left_out_, "morph targets");
        index_lists_of_positions_[positions_of(primitive)].insert(index_accessor_of(document_, primitive));
        places.push_back({m, p});
      }
    }
    return places;
  }

  [[nodiscard]] u64 positions_of(const Json& primitive) const {
    return document_.index_in("accessors", primitive["attributes"]["POSITION"]);
  }

  /// Such a primitive takes only the vertices that it uses. Any other keeps its unused ones too.
  [[nodiscard]] bool shares_vertices(const Json& primitive) const {
    return index_lists_of_positions_.at(positions_of(primitive)).size() > 1;
  }

  /// Every vertex gets every attribute that any piece has.
  void check_size(const std::vector<std::vector<PrimitivePlace>>& groups) const {
    constexpr double bytes_for_each_piece = 1024;  // Its `Mesh`, its part and their allocations.
    MemoryBudget for_reading(document_);
    MemoryBudget budget(document_);
    std::map<std::string, u32> components_of_semantic;
    double vertices = 0;
    for (const std::vector<PrimitivePlace>& group : groups) {
      const Json& first = group.front().in(document_);
      for_reading.take(vertex_bytes_of(document_, first, Targets::left_out), "the accessors of the primitives");
      for_each_attribute(first, Targets::left_out, [&](const std::string& semantic, const Json& index) {
        u32& components = components_of_semantic[semantic];
        components = std::max(components, accessor_shape(document_, index).components);
      });
      const u64 stored = accessor_shape(document_, first["attributes"]["POSITION"]).rows;
      for (const PrimitivePlace place : group) {
        const Json& primitive = place.in(document_);
        const auto showings = static_cast<double>(meshes_[place.mesh].showings);
        const u64 corners = corner_count_of(document_, primitive);
        const u64 indices = mode_of(document_, primitive) >= DrawMode::triangle_strip ? 3 * corners : corners;
        vertices += showings * static_cast<double>(shares_vertices(primitive) ? std::min(stored, corners) : stored);
        budget.take(showings * (bytes_for_each_piece + static_cast<double>(indices * sizeof(u32))), flattened_scene);
      }
    }
    u64 row_size = 3 * sizeof(double);
    for (const auto& [semantic, components] : components_of_semantic) row_size += components * sizeof(float);
    budget.take(vertices * static_cast<double>(row_size), flattened_scene);
  }

  /// For primitives that name the same vertices.
  void read_pieces(const std::vector<PrimitivePlace>& group) {
    Mesh vertices = read_vertices(document_, group.front(), Targets::left_out);
    const u64 vertex_count = vertices.vertex_count();
    const bool is_shared = shares_vertices(group.front().in(document_));
    UsedVertices used(is_shared ? vertex_count : 0);
    for (const PrimitivePlace place : group) {
      const Json& primitive = place.in(document_);
      Mesh& piece = meshes_[place.mesh].pieces[place.primitive];
      if (!is_shared) piece = place == group.back() ? std::exchange(vertices, {}) : vertices;
      read_elements(document_, place, vertex_count, piece);
      if (is_shared) used.copy_to(piece, vertices);

      UvLookup lookup;
      piece.parts.emplace_back();
      if (primitive.contains("material")) {
        const u64 material = document_.index_in("materials", primitive["material"]);
        piece.parts[0].material = origin_.materials[material].name;
        lookup = lookup_of_material_[material];
      }
      finish_piece(piece, mode_of(document_, primitive), lookup);
    }
  }

  std::vector<Mesh> place_pieces() {
    u64 count = 0;
    for (const StoredMesh& stored : meshes_) count += stored.showings * stored.pieces.size();
    std::vector<Mesh> placed;
    placed.reserve(count);
    for (const ShownMesh& shown : nodes_.shown()) {
      report_progress(placed.size(), std::max<u64>(count, 1));
      StoredMesh& stored = meshes_[shown.mesh];
      if (stored.pieces.empty()) continue;
      for (const Placement& placement : nodes_.placements_of(shown)) {
        --stored.showings;
        for (auto& [primitive, piece] : stored.pieces) {
          Mesh& copy = stored.showings == 0 ? placed.emplace_back(std::move(piece)) : placed.emplace_back(piece);
          copy.parts[0].object = shown.name;
          if (shown.skin) nodes_.apply_skin(*shown.skin, copy);
          place(copy, placement);
        }
      }
    }
    return placed;
  }

  const GltfDocument& document_;
  const Origin& origin_;
  std::vector<std::string>& left_out_;
  std::vector<UvLookup> lookup_of_material_;
  SceneNodes nodes_;
  std::vector<StoredMesh> meshes_;
  std::map<u64, std::set<std::optional<u64>>> index_lists_of_positions_;  ///< Both are accessors.
};

}  // namespace

Mesh flatten(const GltfDocument& document, Origin& origin, std::vector<std::string>& left_out) {
  return document.guarded([&] {
    Mesh mesh = Flattener(document, origin, left_out).run();
    list_what_is_left_out(document, left_out);
    return mesh;
  });
}

}  // namespace meshweld::io
