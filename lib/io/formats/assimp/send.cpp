// Runs in the child process. Each function writes what its namesake in receive.cpp reads.
#include <algorithm>
#include <span>

#include "base/text.hpp"
#include "formats/assimp/transfer.hpp"

namespace meshweld::io {
namespace {

std::string material_text(const Assimp& assimp, const aiMaterial& material, const char* key, unsigned type,
                          unsigned index) {
  aiString value;
  return assimp.material_string(&material, key, type, index, &value) == aiReturn_SUCCESS ? value.C_Str() : "";
}

/// The image that a material means by a name, or `no_index`.
u32 image_named(const aiScene& scene, const std::string& name) {
  for (unsigned t = 0; t < scene.mNumTextures && !name.empty(); ++t) {
    if (name == message("*{}", t) || name == scene.mTextures[t]->mFilename.C_Str()) return t;
  }
  return no_index;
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

void send_look(const Assimp& assimp, const aiScene& scene, const aiMaterial& from, WireWriter& wire) {
  const auto read_numbers = [&](std::span<double> out, const char* key, unsigned type, unsigned index) {
    std::array<ai_real, 4> values{};
    auto count = static_cast<unsigned>(values.size());
    if (assimp.material_floats(&from, key, type, index, values.data(), &count) != aiReturn_SUCCESS) return;
    std::copy_n(values.begin(), std::min<std::size_t>(count, out.size()), out.begin());
  };
  Material material;
  read_numbers(std::span(material.colour).first(3), AI_MATKEY_COLOR_DIFFUSE);
  read_numbers(std::span(material.colour).last(1), AI_MATKEY_OPACITY);
  read_numbers(material.emission, AI_MATKEY_COLOR_EMISSIVE);
  read_numbers({&material.metallic, 1}, AI_MATKEY_METALLIC_FACTOR);
  read_numbers({&material.roughness, 1}, AI_MATKEY_ROUGHNESS_FACTOR);
  wire.put_bytes(material_text(assimp, from, AI_MATKEY_NAME));
  wire.put(material.colour);
  wire.put(material.emission);
  wire.put(material.metallic);
  wire.put(material.roughness);
  for (const aiTextureType map : {aiTextureType_DIFFUSE, aiTextureType_NORMALS, aiTextureType_EMISSIVE}) {
    const std::string name = material_text(assimp, from, AI_MATKEY_TEXTURE(map, 0));
    wire.put_bytes(name);
    wire.put(image_named(scene, name));
  }
}

/// Of all kinds of map, also those that a `Material` has no room for.
void send_texture_names(const Assimp& assimp, const aiScene& scene, WireWriter& wire) {
  std::vector<std::string> names;
  for (const aiMaterial* material : std::span(scene.mMaterials, scene.mNumMaterials)) {
    for (const aiMaterialProperty* property : std::span(material->mProperties, material->mNumProperties)) {
      if (std::string_view(property->mKey.C_Str()) != _AI_MATKEY_TEXTURE_BASE) continue;
      names.push_back(material_text(assimp, *material, AI_MATKEY_TEXTURE(property->mSemantic, property->mIndex)));
    }
  }
  wire.put<u64>(names.size());
  for (const std::string& name : names) wire.put_bytes(name);
}

struct SentColumn {
  std::string name;
  const void* rows;
  std::size_t row_size;
  u32 components;
};

/// The positions come first.
std::vector<SentColumn> columns_to_send(const aiMesh& mesh) {
  const auto numbered = [](const char* name, unsigned set) { return set == 0 ? name : message("{}{}", name, set); };
  std::vector<SentColumn> columns{{"position", mesh.mVertices, sizeof(aiVector3D), 3},
                                  {"normal", mesh.mNormals, sizeof(aiVector3D), 3}};
  for (unsigned set = 0; set < AI_MAX_NUMBER_OF_TEXTURECOORDS; ++set) {
    const u32 components = mesh.mNumUVComponents[set] == 3 ? 3 : 2;
    columns.push_back({numbered("uv", set), mesh.mTextureCoords[set], sizeof(aiVector3D), components});
  }
  for (unsigned set = 0; set < AI_MAX_NUMBER_OF_COLOR_SETS; ++set)
    columns.push_back({numbered("color", set), mesh.mColors[set], sizeof(aiColor4D), 4});
  std::erase_if(columns, [](const SentColumn& column) { return column.rows == nullptr; });
  return columns;
}

void send_shape(const aiMesh& mesh, WireWriter& wire) {
  const std::vector<SentColumn> columns = columns_to_send(mesh);
  wire.put<u32>(mesh.mMaterialIndex);
  wire.put<u64>(columns.size());
  for (const SentColumn& column : columns) {
    const std::size_t size = column.components * sizeof(ai_real);
    std::string packed(mesh.mNumVertices * size, '\0');
    for (std::size_t v = 0; v < mesh.mNumVertices; ++v)
      std::memcpy(&packed[v * size], static_cast<const char*>(column.rows) + v * column.row_size, size);
    wire.put_bytes(column.name);
    wire.put(column.components);
    wire.put_bytes(packed);
  }
  wire.put<u64>(mesh.mNumFaces);
  for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
    wire.put<u32>(face.mNumIndices);
    for (const unsigned vertex : std::span(face.mIndices, face.mNumIndices)) wire.put<u32>(vertex);
  }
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

}  // namespace

void send_scene(const Assimp& assimp, const aiScene& scene, const SceneRoot& root, WireWriter& wire) {
  wire.put(root.frame.metres_per_unit);
  wire.put(static_cast<u32>(root.frame.up));
  wire.put_bytes(list_left_out(scene));
  send_texture_names(assimp, scene, wire);
  wire.put<u64>(scene.mNumTextures);
  for (const aiTexture* texture : std::span(scene.mTextures, scene.mNumTextures))
    wire.put_bytes({reinterpret_cast<const char*>(texture->pcData), is_raw(texture) ? 0 : texture->mWidth});
  wire.put<u64>(scene.mNumMaterials);
  for (const aiMaterial* material : std::span(scene.mMaterials, scene.mNumMaterials))
    send_look(assimp, scene, *material, wire);
  wire.put<u64>(scene.mNumMeshes);
  for (const aiMesh* mesh : std::span(scene.mMeshes, scene.mNumMeshes)) send_shape(*mesh, wire);
  send_instances(scene, root.placement, wire);
}

}  // namespace meshweld::io
