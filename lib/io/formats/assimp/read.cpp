// A child process turns Assimp's scene into meshes, which come back as snapshots and are flattened here.
#include <assimp/material.h>
#include <assimp/scene.h>

#include <array>
#include <charconv>
#include <cmath>
#include <map>
#include <optional>
#include <string_view>

#include "base/text.hpp"
#include "formats/assimp/assimp.hpp"
#include "formats/assimp/isolate.hpp"
#include "formats/assimp/scene.hpp"
#include "formats/snapshot.hpp"
#include "mesh/columns.hpp"
#include "mesh/origin.hpp"
#include "mesh/placement.hpp"
#include "scene/scene.hpp"

namespace meshweld::io {
namespace {

// ---- The root node ----
//
// Assimp scales and turns the root of a scene to its own conventions, and differently from version to version. We keep
// the file's numbers, and note what the file declares.

struct SceneRoot {
  Placement placement;  ///< Without what Assimp added.
  Frame frame;
};

/// The unit as the file spelled it, before it became a float. 0 if it is none.
double unit_from_float(double metres) {
  constexpr int float_digits = 6;
  if (!(metres > 0) || !std::isfinite(metres)) return 0;
  const std::string digits = message("{:.{}g}", metres, float_digits);
  std::from_chars(digits.data(), digits.data() + digits.size(), metres);
  return metres;
}

std::optional<double> scene_number(const aiScene& scene, std::string_view key) {
  const aiMetadata* data = scene.mMetaData;
  for (unsigned k = 0; data != nullptr && k < data->mNumProperties; ++k) {
    const aiMetadataEntry& entry = data->mValues[k];
    if (key != data->mKeys[k].C_Str()) continue;
    if (entry.mType == AI_INT32) return *static_cast<const std::int32_t*>(entry.mData);
    if (entry.mType == AI_FLOAT) return *static_cast<const float*>(entry.mData);
    if (entry.mType == AI_DOUBLE) return *static_cast<const double*>(entry.mData);
  }
  return std::nullopt;
}

Frame fbx_frame(const aiScene& scene) {
  constexpr double centimetre = 0.01;
  constexpr std::array axes{UpAxis::x, UpAxis::y, UpAxis::z};
  Frame frame{unit_from_float(scene_number(scene, "UnitScaleFactor").value_or(0) * centimetre)};
  const double axis = scene_number(scene, "UpAxis").value_or(-1);
  const bool points_up = scene_number(scene, "UpAxisSign").value_or(1) > 0;
  if (points_up && axis >= 0 && axis <= 2) frame.up = axes[static_cast<std::size_t>(axis)];
  return frame;
}

/// The root's second row is the file's up axis, one unit long.
Frame collada_frame(const Placement& root) {
  const auto& up = root.rows[1];
  const UpAxis axis = up[0] != 0 ? UpAxis::x : up[2] != 0 ? UpAxis::z : UpAxis::y;
  return {unit_from_float(up[0] + up[1] + up[2]), axis};
}

/// For formats that have Z up by definition, which Assimp gives a quarter turn about X.
SceneRoot without_quarter_turn(Placement root) {
  constexpr double rounding = 1e-6;
  const auto up = root.rows[1];
  const auto front = root.rows[2];
  const bool is_turned = up[2] > 0 && front[1] < 0 && std::abs(up[1]) < rounding * up[2];
  if (!is_turned) return {root, {}};
  root.rows[1] = {0 - front[0], -front[1], 0, 0 - front[3]};
  root.rows[2] = {up[0], 0, up[2], up[3]};
  return {root, {.up = UpAxis::z}};
}

Placement placement_of(const aiNode& node) {
  const aiMatrix4x4& m = node.mTransformation;
  return {{{{m.a1, m.a2, m.a3, m.a4}, {m.b1, m.b2, m.b3, m.b4}, {m.c1, m.c2, m.c3, m.c4}}}};
}

SceneRoot root_of(const aiScene& scene, std::string_view extension, std::string_view file) {
  const Placement root = placement_of(*scene.mRootNode);
  // In FBX and COLLADA the root has no transform of its own.
  if (extension == "fbx") return {{}, fbx_frame(scene)};
  if (extension == "zae") return {{}, collada_frame(root)};
  if (extension == "dae") {
    Frame frame = collada_frame(root);
    if (file.find("<unit") == std::string_view::npos) frame.metres_per_unit = 0;
    if (file.find("<up_axis") == std::string_view::npos) frame.up = UpAxis::unknown;
    return {{}, frame};
  }
  if (is_one_of(extension, {"3ds", "prj", "ase", "ask", "dxf", "ifc", "ifczip", "md3", "md5mesh", "mdc"}))
    return without_quarter_turn(root);
  return {root, {}};
}

// ---- In the child. It has no threads, so it calls nothing that works in parallel. ----

std::string material_text(const Assimp& assimp, const aiMaterial& material, const char* key, unsigned type,
                          unsigned index) {
  aiString value;
  return assimp.material_string(&material, key, type, index, &value) == aiReturn_SUCCESS ? value.C_Str() : "";
}

/// With a height, a texture is raw pixels rather than an image file.
bool is_raw(const aiTexture* texture) { return texture->mHeight != 0; }

std::string list_left_out(const aiScene& scene) {
  std::vector<std::string> kinds;
  if (scene.mNumAnimations != 0) kinds.emplace_back("animation");
  if (scene.mNumCameras != 0) kinds.emplace_back("cameras");
  if (scene.mNumLights != 0) kinds.emplace_back("lights");
  if (std::ranges::any_of(std::span(scene.mTextures, scene.mNumTextures), is_raw))
    kinds.emplace_back("textures held as raw pixels");
  for (const aiMesh* mesh : std::span(scene.mMeshes, scene.mNumMeshes)) {
    if (mesh->mNumBones != 0) add_once(kinds, "skins");
    if (mesh->mNumAnimMeshes != 0) add_once(kinds, "morph targets");
    if (mesh->mTangents != nullptr) add_once(kinds, "tangents");
  }
  return join(kinds);
}

/// The image that the scene holds under a name, or else the file of that name.
Texture texture_named(const std::string& name, const aiScene& scene, const Source& source) {
  if (name.empty()) return {};
  for (unsigned t = 0; t < scene.mNumTextures; ++t) {
    const aiTexture* image = scene.mTextures[t];
    if (name != message("*{}", t) && name != image->mFilename.C_Str()) continue;
    return {.bytes = {reinterpret_cast<const char*>(image->pcData), is_raw(image) ? 0 : image->mWidth}};
  }
  return {.path = source.references().locate(name)};
}

Material material_of(const Assimp& assimp, const aiScene& scene, const aiMaterial& from, const Source& source) {
  const auto read_numbers = [&](std::span<double> out, const char* key, unsigned type, unsigned index) {
    std::array<ai_real, 4> values{};
    auto count = static_cast<unsigned>(values.size());
    if (assimp.material_floats(&from, key, type, index, values.data(), &count) != aiReturn_SUCCESS) return;
    std::copy_n(values.begin(), std::min<std::size_t>(count, out.size()), out.begin());
  };
  Material material{.name = material_text(assimp, from, AI_MATKEY_NAME)};
  read_numbers(std::span(material.colour).first(3), AI_MATKEY_COLOR_DIFFUSE);
  read_numbers(std::span(material.colour).last(1), AI_MATKEY_OPACITY);
  read_numbers(material.emission, AI_MATKEY_COLOR_EMISSIVE);
  read_numbers({&material.metallic, 1}, AI_MATKEY_METALLIC_FACTOR);
  read_numbers({&material.roughness, 1}, AI_MATKEY_ROUGHNESS_FACTOR);
  const auto map_of = [&](aiTextureType kind) {
    return texture_named(material_text(assimp, from, AI_MATKEY_TEXTURE(kind, 0)), scene, source);
  };
  material.colour_map = map_of(aiTextureType_DIFFUSE);
  material.normal_map = map_of(aiTextureType_NORMALS);
  material.emission_map = map_of(aiTextureType_EMISSIVE);
  return material;
}

/// Its files are those of all kinds of map, also where a `Material` has no room for them.
Origin materials_and_files_of(const Assimp& assimp, const aiScene& scene, const Source& source) {
  Origin origin;
  MaterialNames names;
  for (const aiMaterial* from : std::span(scene.mMaterials, scene.mNumMaterials)) {
    Material material = material_of(assimp, scene, *from, source);
    if (scene.mNumMaterials != 1 || material.name != AI_DEFAULT_MATERIAL_NAME) {
      material.name = names.take(material.name);
      origin.materials.push_back(std::move(material));
    }
    for (const aiMaterialProperty* property : std::span(from->mProperties, from->mNumProperties)) {
      if (std::string_view(property->mKey.C_Str()) != _AI_MATKEY_TEXTURE_BASE) continue;
      const std::string name = material_text(assimp, *from, AI_MATKEY_TEXTURE(property->mSemantic, property->mIndex));
      origin.named_files.push_back(source.references().locate(name));
    }
  }
  return origin;
}

template <class Row>
Column column_of(std::string name, const Row* rows, u32 components, u64 count) {
  Column column = new_column(std::move(name), scalar_of<ai_real>(), components, count);
  const std::size_t size = column.view().row_size();
  for (u64 row = 0; row < count; ++row) std::memcpy(&column.data[row * size], &rows[row], size);
  return column;
}

Mesh shape_of(const aiMesh& from, const std::vector<Material>& materials) {
  Mesh shape{.positions = column_of("position", from.mVertices, 3, from.mNumVertices)};
  const auto add = [&](const char* name, unsigned set, const auto* rows, u32 components) {
    if (rows == nullptr) return;
    shape.attributes.push_back(
        column_of(set == 0 ? name : message("{}{}", name, set), rows, components, from.mNumVertices));
  };
  add("normal", 0, from.mNormals, 3);
  for (unsigned set = 0; set < AI_MAX_NUMBER_OF_TEXTURECOORDS; ++set)
    add("uv", set, from.mTextureCoords[set], from.mNumUVComponents[set] == 3 ? 3 : 2);
  for (unsigned set = 0; set < AI_MAX_NUMBER_OF_COLOR_SETS; ++set) add("color", set, from.mColors[set], 4);

  Array<u64> offsets{0};
  for (const aiFace& face : std::span(from.mFaces, from.mNumFaces)) {
    Elements* elements = &shape.faces;
    if (face.mNumIndices == 1) elements = &shape.points;
    if (face.mNumIndices == 2) elements = &shape.lines;
    elements->indices.insert(elements->indices.end(), face.mIndices, face.mIndices + face.mNumIndices);
    if (elements == &shape.faces) offsets.push_back(shape.faces.indices.size());
  }
  const auto differs_in_size = [&](u64 start, u64 end) { return end - start != offsets[1]; };
  if (std::ranges::adjacent_find(offsets, differs_in_size) != offsets.end()) {
    shape.faces.offsets = std::move(offsets);
  } else if (offsets.size() > 1) {
    shape.faces.arity = static_cast<u32>(offsets[1]);
  }
  shape.parts.push_back(
      {.material = from.mMaterialIndex < materials.size() ? materials[from.mMaterialIndex].name : ""});
  return shape;
}

/// Depth first, in the order of the file. `no_index` ends them.
void send_instances(const aiScene& scene, const Placement& root, WireWriter& wire) {
  std::vector<std::pair<const aiNode*, Placement>> open{{scene.mRootNode, root}};
  while (!open.empty()) {
    const auto [node, placement] = open.back();
    open.pop_back();
    for (const unsigned shape : std::span(node->mMeshes, node->mNumMeshes)) {
      wire.put<u32>(shape);
      wire.put_bytes(node->mName.length != 0 ? node->mName.C_Str() : scene.mMeshes[shape]->mName.C_Str());
      wire.put(placement.rows);
    }
    for (unsigned after = node->mNumChildren; after != 0; --after) {
      const aiNode* child = node->mChildren[after - 1];
      open.emplace_back(child, placement * placement_of(*child));
    }
  }
  wire.put<u32>(no_index);
}

/// A mesh that has only an origin goes first, and then the shapes and the instances.
void send_scene(const Assimp& assimp, const aiScene& scene, const SceneRoot& root, const Source& source,
                WireWriter& wire) {
  const auto origin = std::make_shared<Origin>(materials_and_files_of(assimp, scene, source));
  origin->frame = root.frame;
  wire.put_bytes(encode_mesh({.origin = origin}));
  wire.put_bytes(list_left_out(scene));
  wire.put<u64>(scene.mNumMeshes);
  for (const aiMesh* mesh : std::span(scene.mMeshes, scene.mNumMeshes))
    wire.put_bytes(encode_mesh(shape_of(*mesh, origin->materials)));
  send_instances(scene, root.placement, wire);
}

// ---- In this process ----

/// Its names point into the wire.
Scene receive_scene(WireReader& wire) {
  Scene scene;
  for (u64 left = wire.get_count(sizeof(u64)); left != 0; --left) {
    scene.shapes.push_back(wire.get_mesh());
    wire.require(scene.shapes.back().positions.components == 3);
  }
  for (auto shape = wire.get<u32>(); shape != no_index; shape = wire.get<u32>()) {
    wire.require(shape < scene.shapes.size());
    const std::string_view name = wire.get_bytes();
    scene.instances.push_back({shape, name, {wire.get<decltype(Placement::rows)>()}});
  }
  return scene;
}

/// The bytes that the scene takes once each instance has its own vertices. It is a
/// double, which no sum overflows.
double flattened_size(const Scene& scene) {
  // Every vertex gets every attribute that any shape has.
  std::map<std::string, u64> attribute_sizes;
  for (const Mesh& shape : scene.shapes) {
    for (const Column& column : shape.attributes)
      attribute_sizes[column.name] = std::max<u64>(attribute_sizes[column.name], column.view().row_size());
  }
  u64 vertex_size = 3 * sizeof(double);
  for (const auto& [name, size] : attribute_sizes) vertex_size += size;

  double total = 0;
  for (const Scene::Instance& instance : scene.instances) {
    const Mesh& mesh = scene.shapes[instance.shape];
    const u64 corners = mesh.faces.indices.size() + mesh.lines.indices.size() + mesh.points.indices.size();
    total += static_cast<double>(sizeof(Mesh) + sizeof(Part) + mesh.vertex_count() * vertex_size +
                                 corners * sizeof(u32) + mesh.faces.size() * sizeof(u64));
  }
  return total;
}

void check_flattened_size(const Scene& scene, const Source& source) {
  const double size = flattened_size(scene);
  const auto limit = static_cast<double>(limits_for_file(source.bytes().size()).memory);
  if (size <= limit) return;
  source.fail(message("its {} instances would take {:.0f} MiB as one mesh, more than the limit of {:.0f} MiB",
                      scene.instances.size(), size / mebibyte, limit / mebibyte),
              ErrorCode::too_large);
}

}  // namespace

Mesh read_scene(Source& source, const std::string& extension, Origin& origin) {
  const auto send = [&](const Assimp& assimp, const aiScene& imported, WireWriter& out) {
    send_scene(assimp, imported, root_of(imported, extension, source.bytes()), source, out);
  };
  WireReader wire = with_imported_scene({source, extension, "read", *source.notes()}, send);
  const Mesh described = wire.get_mesh();
  const std::string left_out(wire.get_bytes());
  Scene scene = receive_scene(wire);
  if (scene.instances.empty()) source.fail("Assimp finds no geometry in it");
  check_flattened_size(scene, source);

  origin.frame = origin_of(described).frame;
  wire.require(origin.frame.metres_per_unit >= 0 && std::isfinite(origin.frame.metres_per_unit));
  origin.has_blank_normals = true;
  origin.materials = origin_of(described).materials;
  origin.named_files = origin_of(described).named_files;
  source.lose("converted through Assimp, which reads floats; the node tree and more may be lost");
  if (!left_out.empty()) source.lose(message("left out: {}", one_line(left_out)));
  return flatten(std::move(scene));
}

}  // namespace meshweld::io
