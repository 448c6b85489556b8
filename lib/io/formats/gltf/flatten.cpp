// Each primitive that the scene shows is read once, as a piece. The nodes say where its instances are.
#include "formats/gltf/flatten.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "formats/gltf/accessor.hpp"
#include "formats/gltf/document.hpp"
#include "formats/gltf/extensions.hpp"
#include "formats/gltf/nodes.hpp"
#include "formats/gltf/piece.hpp"
#include "mesh/columns.hpp"
#include "mesh/parts.hpp"
#include "mesh/placement.hpp"
#include "mesh/used_vertices.hpp"
#include "scene/scene.hpp"

namespace meshweld::io {
namespace {

constexpr const char* flattened_scene = "the flattened scene";

bool is_applied_or_kept(const std::string& extension) {
  return extends_material(extension) ||
         is_one_of(extension, {"KHR_mesh_quantization", "KHR_texture_transform", "EXT_mesh_gpu_instancing",
                               "KHR_node_visibility", "CESIUM_RTC", webp_extension});
}

void list_what_is_left_out(const GltfDocument& document, std::vector<std::string>& left_out) {
  const Json& json = document.json;
  for (const char* list : {"animations", "skins", "cameras"}) {
    if (!list_in(json, list).empty()) left_out.emplace_back(list);
  }
  if (list_in(json, "scenes").size() > 1) left_out.emplace_back("other scenes");
  if (json.at("asset").contains("copyright")) left_out.emplace_back("the copyright notice");
  std::set<std::string> named;
  for (const char* list : {"extensionsUsed", "extensionsRequired"}) {
    for (const Json& entry : list_in(json, list)) {
      const auto& name = text_in(entry);
      if (!is_applied_or_kept(name) && named.insert(name).second) left_out.push_back(one_line(name));
    }
  }
  for (std::string& addition : describe(document.additions)) left_out.push_back(std::move(addition));
}

class GltfSceneReader {
 public:
  GltfSceneReader(const GltfDocument& document, Origin& origin, std::vector<std::string>& left_out)
      : document_(document),
        origin_(origin),
        left_out_(left_out),
        lookup_of_material_(read_materials(document, origin, left_out)),
        nodes_(document),
        meshes_(list_in(document.json, "meshes").size()) {}

  /// It points into this reader.
  Scene read() {
    for (const ShownMesh& shown : nodes_.shown()) {
      meshes_[shown.mesh].showings += shown.instance_count;
      meshes_[shown.mesh].poses.try_emplace(shown.weights);
      if (!shown.weights.empty()) targets_ = Targets::included;
    }
    if (nodes_.has_invisible_nodes()) left_out_.emplace_back("invisible nodes");
    const std::vector<PrimitivePlace> places = find_primitives();
    const std::vector<std::vector<PrimitivePlace>> groups = group_by_vertices(document_, places, targets_);
    check_size(groups);
    for (const std::vector<PrimitivePlace>& group : groups) read_pieces(group);
    return place_pieces();
  }

 private:
  /// A glTF mesh with its morph targets at certain weights.
  struct Pose {
    std::map<std::size_t, Mesh> pieces;  ///< By the primitive's number.
    Range shapes{};                      ///< Where those are in the scene.
  };

  struct StoredMesh {
    u64 showings = 0;
    std::map<std::vector<double>, Pose> poses;
  };

  /// Those that are shown.
  std::vector<PrimitivePlace> find_primitives() {
    const GeometryExtensions extensions(document_);
    std::vector<PrimitivePlace> places;
    for (std::size_t m = 0; m < meshes_.size(); ++m) {
      if (meshes_[m].showings == 0) continue;
      const Json& mesh = document_.json.at("meshes").at(m);
      const Json& primitives = list_in(mesh, "primitives");
      for (std::size_t p = 0; p < primitives.size(); ++p) {
        const Json& primitive = primitives.at(p);
        if (!primitive.at("attributes").contains("POSITION")) continue;
        if (const auto reason = extensions.why_unreadable(mesh, primitive)) {
          document_.source->fail(message("mesh {} {}, and can only be passed through to glTF or GLB", m, *reason),
                                 ErrorCode::unsupported);
        }
        if (primitive.contains("targets")) add_once(left_out_, "morph targets");
        note_attributes(primitive, m);
        index_lists_of_positions_[positions_of(primitive)].insert(index_accessor_of(document_, primitive));
        places.push_back({m, p});
      }
    }
    return places;
  }

  void note_attributes(const Json& primitive, std::size_t mesh) {
    if (object_in(primitive, "extensions").contains("KHR_gaussian_splatting")) {
      origin_.only_for_viewing =
          message("{}: mesh {} holds Gaussian splats, which can only be passed through to glTF or GLB",
                  document_.source->name(), mesh);
    }
    const Json& attributes = primitive.at("attributes");
    if (!first_has_normals_) first_has_normals_ = attributes.contains("NORMAL");
    if (first_has_normals_ != attributes.contains("NORMAL")) origin_.has_blank_normals = true;

    if (!attributes.contains("COLOR_0")) return;
    const Scalar type = accessor_type(document_, attributes.at("COLOR_0")).type;
    if (size_of(type) > 2) has_float_colours_ = true;
    origin_.colour_steps = has_float_colours_ ? 0 : std::max(origin_.colour_steps, static_cast<u32>(largest_of(type)));
  }

  [[nodiscard]] u64 positions_of(const Json& primitive) const {
    return document_.index_in("accessors", primitive.at("attributes").at("POSITION"));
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
      for_reading.take(vertex_bytes_of(document_, first, targets_), "the accessors of the primitives");
      for_each_attribute(first, targets_, [&](const std::string& semantic, const Json& index) {
        u32& components = components_of_semantic[semantic];
        components = std::max(components, accessor_shape(document_, index).components);
      });
      const u64 stored = accessor_shape(document_, first.at("attributes").at("POSITION")).rows;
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
    Mesh vertices = read_vertices(document_, group.front(), targets_);
    const u64 vertex_count = vertices.vertex_count();
    const bool is_shared = shares_vertices(group.front().in(document_));
    UsedVertices used(is_shared ? vertex_count : 0);
    for (const PrimitivePlace place : group) {
      const Json& primitive = place.in(document_);
      Mesh piece;
      if (!is_shared) piece = place == group.back() ? std::exchange(vertices, {}) : vertices;
      read_elements(document_, place, vertex_count, piece);
      if (is_shared) used.copy_to(piece, vertices);

      UvLookup lookup;
      piece.parts.emplace_back();
      if (primitive.contains("material")) {
        const u64 material = document_.index_in("materials", primitive.at("material"));
        piece.parts[0].material = origin_.materials[material].name;
        lookup = lookup_of_material_[material];
      }
      auto& poses = meshes_[place.mesh].poses;
      for (auto& [weights, pose] : poses) {
        Mesh& posed = pose.pieces[place.primitive];
        posed = poses.size() == 1 ? std::exchange(piece, {}) : piece;
        apply_morph_targets(posed, weights);
        finish_piece(posed, mode_of(document_, primitive), lookup);
      }
    }
  }

  Scene place_pieces() {
    Scene scene{.apply_skin = [this](u64 skin, Mesh& piece) { nodes_.apply_skin(skin, piece); }};
    for (StoredMesh& stored : meshes_) {
      for (auto& [weights, pose] : stored.poses) {
        pose.shapes = {scene.shapes.size(), scene.shapes.size() + pose.pieces.size()};
        for (auto& [primitive, piece] : pose.pieces) scene.shapes.push_back(std::move(piece));
      }
    }
    for (const ShownMesh& shown : nodes_.shown()) {
      poll_progress();
      const Range shapes = meshes_[shown.mesh].poses.at(shown.weights).shapes;
      if (shapes.size() == 0) continue;
      for (const Placement& placement : nodes_.placements_of(shown)) {
        for (u64 shape = shapes.begin; shape < shapes.end; ++shape)
          scene.instances.push_back({shape, shown.name, placement, shown.skin});
      }
    }
    return scene;
  }

  const GltfDocument& document_;
  Origin& origin_;
  std::vector<std::string>& left_out_;
  std::vector<UvLookup> lookup_of_material_;
  SceneNodes nodes_;
  std::vector<StoredMesh> meshes_;
  Targets targets_ = Targets::left_out;
  std::optional<bool> first_has_normals_;
  bool has_float_colours_ = false;
  std::map<u64, std::set<std::optional<u64>>> index_lists_of_positions_;  ///< Both are accessors.
};

}  // namespace

Mesh flatten(const GltfDocument& document, Origin& origin, std::vector<std::string>& left_out) {
  return document.guarded([&] {
    GltfSceneReader reader(document, origin, left_out);
    Mesh mesh = flatten(reader.read());
    list_what_is_left_out(document, left_out);
    return mesh;
  });
}

}  // namespace meshweld::io
