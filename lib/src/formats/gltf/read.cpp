// Flattens a glTF scene into one mesh.
#include <set>

#include "formats/gltf/gltf.hpp"
#include "formats/gltf/primitive.hpp"
#include "formats/gltf/uri.hpp"
#include "mesh/append.hpp"
#include "mesh/columns.hpp"
#include "mesh/placement.hpp"

namespace meshweld::io {
namespace {

Placement placement_of(const Json& node) {
  Placement out;
  if (node.contains("matrix")) {
    const auto columns = node["matrix"].get<std::array<double, 16>>();
    for (int k = 0; k < 12; ++k) out.rows[k / 4][k % 4] = columns[k % 4 * 4 + k / 4];
    return out;
  }
  const auto shift = node.value("translation", std::array{0.0, 0.0, 0.0});
  const auto scale = node.value("scale", std::array{1.0, 1.0, 1.0});
  const auto q = node.value("rotation", std::array{0.0, 0.0, 0.0, 1.0});
  for (int r = 0; r < 3; ++r) {
    const int s = (r + 1) % 3;
    const int t = (r + 2) % 3;
    out.rows[r][r] = (1 - 2 * (q[s] * q[s] + q[t] * q[t])) * scale[r];
    out.rows[r][s] = 2 * (q[r] * q[s] - q[t] * q[3]) * scale[s];
    out.rows[r][t] = 2 * (q[r] * q[t] + q[s] * q[3]) * scale[t];
    out.rows[r][3] = shift[r];
  }
  return out;
}

/// Spells out the faces or lines that a run of indices draws.
void assemble(Mesh& mesh, DrawMode mode) {
  if (mode == DrawMode::points || mode == DrawMode::triangles) return;
  Array<u32> run = std::exchange(mesh.points.indices, {});
  if (mode >= DrawMode::triangle_strip) {
    for (std::size_t k = 2; k < run.size(); ++k) {
      const std::array strip{run[k - 2], run[k - 1 + k % 2], run[k - k % 2]};
      const std::array fan{run[k - 1], run[k], run[0]};
      for (const u32 index : mode == DrawMode::triangle_fan ? fan : strip) mesh.faces.indices.push_back(index);
    }
    return;
  }
  if (mode == DrawMode::line_loop && !run.empty()) run.push_back(run[0]);
  if (mode == DrawMode::lines) run.resize(run.size() / 2 * 2);
  if (mode != DrawMode::lines && !run.empty()) mesh.lines.offsets = {0, run.size()};
  mesh.lines.indices = std::move(run);
}

/// Only the first set of UVs and colours keeps the common name. glTF counts v from the top, the others from the bottom.
void use_common_conventions(Mesh& mesh) {
  for (Column& column : mesh.attributes) {
    const std::string semantic = std::exchange(column.component_names, {})[0];
    if (semantic != "TEXCOORD_0" && semantic != "COLOR_0") column.name = lower(semantic);
    if (column.usage == Usage::skin_joints) column.usage = Usage::label;  // The skin does not come along.
    if (column.usage != Usage::uv || column.components != 2) continue;
    column = reshape_items(column, Scalar::float32);
    const auto values = column.values<float>();
    for (std::size_t v = 1; v < values.size(); v += 2) values[v] = 1 - values[v];
  }
}

class Flattener {
 public:
  Flattener(const GltfDocument& document, Origin& origin, std::vector<std::string>& left_out)
      : document_(document), json_(document.json), origin_(origin), left_out_(left_out) {}

  Mesh run() {
    for (const Json& material : list_in(json_, "materials")) add_material(material);
    if (list_in(json_, "scenes").empty()) {
      for (u64 m = 0; m < list_in(json_, "meshes").size(); ++m) add_mesh(m, "", {});
    } else {
      add_nodes(list_in(document_.entry("scenes", json_.value("scene", Json(0U))), "nodes"));
    }
    for (const char* list : {"animations", "skins", "cameras"}) {
      if (!list_in(json_, list).empty()) add_once(left_out_, list);
    }
    if (list_in(json_, "scenes").size() > 1) add_once(left_out_, "other scenes");
    for (const Json& name : list_in(json_, "extensionsUsed")) {
      if (name != "KHR_mesh_quantization") add_once(left_out_, name.get<std::string>());
    }
    return std::move(mesh_);
  }

 private:
  void add_nodes(const Json& roots) {
    std::vector<std::pair<const Json*, Placement>> open;
    const auto push = [&](const Json& nodes, const Placement& above) {
      for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) open.emplace_back(&*node, above);
    };
    std::set<const Json*> seen;
    for (push(roots, {}); !open.empty();) {
      const auto [index, above] = open.back();
      open.pop_back();
      const Json& node = document_.entry("nodes", *index);
      if (!seen.insert(&node).second)
        document_.source->fail("node " + index->dump() + " is in the scene twice, or in a cycle");
      const Placement placement = above * placement_of(node);
      // A skinned mesh ignores its node's transform.
      if (node.contains("mesh"))
        add_mesh(node["mesh"], node.value("name", ""), node.contains("skin") ? Placement() : placement);
      push(list_in(node, "children"), placement);
    }
  }

  void add_mesh(const Json& index, std::string name, const Placement& placement) {
    const Json& owner = document_.entry("meshes", index);
    if (name.empty()) name = owner.value("name", "");
    for (const Json& primitive : list_in(owner, "primitives")) {
      if (!primitive.at("attributes").contains("POSITION")) continue;
      const std::string where = "mesh " + index.dump();
      if (is_compressed(document_, primitive)) {
        document_.source->fail(where + " is compressed, and can only be passed through to glTF or GLB",
                               ErrorCode::unsupported);
      }
      if (primitive.contains("targets")) add_once(left_out_, "morph targets");
      Mesh piece = read_primitive(document_, primitive, where, false);
      assemble(piece, mode_of(document_, primitive));
      use_common_conventions(piece);
      place(piece, placement);
      piece.parts.push_back({name});
      if (primitive.contains("material")) {
        static_cast<void>(document_.entry("materials", primitive["material"]));
        piece.parts[0].material = origin_.materials[primitive["material"].get<u64>()].name;
      }
      append_mesh(mesh_, std::move(piece));
    }
  }

  [[nodiscard]] Texture texture_in(const Json& owner, const char* key) const {
    if (!owner.contains(key)) return {};
    const Json& texture = document_.entry("textures", owner[key].at("index"));
    if (!texture.contains("source")) return {};
    const Json& image = document_.entry("images", texture["source"]);
    if (image.contains("bufferView")) return {{}, std::string(document_.view_bytes(image["bufferView"]))};
    const std::string uri = image.value("uri", "");
    if (is_data_uri(uri)) return {{}, decode_data_uri(uri).value_or("")};
    const auto path = uri_to_path(uri);
    return path && !path->empty() ? Texture{document_.references().locate(*path), {}} : Texture{};
  }

  void add_material(const Json& from) {
    const Json pbr = from.value("pbrMetallicRoughness", Json::object());
    Material material{unique_material_name(from.value("name", ""), origin_.materials)};
    material.colour = pbr.value("baseColorFactor", material.colour);
    material.emission = from.value("emissiveFactor", material.emission);
    material.metallic = pbr.value("metallicFactor", 1.0);
    material.roughness = pbr.value("roughnessFactor", 1.0);
    material.colour_map = texture_in(pbr, "baseColorTexture");
    material.normal_map = texture_in(from, "normalTexture");
    material.emission_map = texture_in(from, "emissiveTexture");
    if (pbr.contains("metallicRoughnessTexture") || from.contains("occlusionTexture"))
      add_once(left_out_, "roughness and occlusion maps");
    origin_.materials.push_back(std::move(material));
  }

  const GltfDocument& document_;
  const Json& json_;
  Origin& origin_;
  Mesh mesh_;
  std::vector<std::string>& left_out_;
};

}  // namespace

Mesh flatten(const GltfDocument& document, Origin& origin, std::vector<std::string>& left_out) {
  return document.guarded([&] { return Flattener(document, origin, left_out).run(); });
}

}  // namespace meshweld::io
