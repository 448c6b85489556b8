// Flattens an Assimp scene into one mesh.
#include <charconv>

#include "formats/file/references.hpp"
#include "formats/row_sizes.hpp"
#include "formats/scene/assimp.hpp"
#include "formats/scene/scene.hpp"
#include "mesh/append.hpp"
#include "mesh/placement.hpp"

namespace meshweld::io {
namespace {

Mesh convert(const aiMesh& from) {
  Mesh mesh;
  const auto column = [&](const std::string& name, const auto* rows, u32 components) {
    return make_column(name,
                       view_of(reinterpret_cast<const ai_real*>(rows), from.mNumVertices, components, sizeof *rows));
  };
  const auto numbered = [](const char* name, unsigned set) { return name + (set == 0 ? "" : std::to_string(set)); };
  mesh.positions = column("position", from.mVertices, 3);
  if (from.mNormals != nullptr) mesh.attributes.push_back(column("normal", from.mNormals, 3));
  for (unsigned set = 0; set < AI_MAX_NUMBER_OF_TEXTURECOORDS; ++set) {
    if (from.mTextureCoords[set] != nullptr)
      mesh.attributes.push_back(
          column(numbered("uv", set), from.mTextureCoords[set], from.mNumUVComponents[set] == 3 ? 3 : 2));
  }
  for (unsigned set = 0; set < AI_MAX_NUMBER_OF_COLOR_SETS; ++set) {
    if (from.mColors[set] != nullptr) mesh.attributes.push_back(column(numbered("color", set), from.mColors[set], 4));
  }
  RowSizes sizes;
  for (const aiFace& face : std::span(from.mFaces, from.mNumFaces)) {
    Array<u32>& indices = (face.mNumIndices == 1   ? mesh.points
                           : face.mNumIndices == 2 ? mesh.lines
                                                   : mesh.faces)
                              .indices;
    indices.insert(indices.end(), face.mIndices, face.mIndices + face.mNumIndices);
    if (face.mNumIndices > 2) sizes.add(face.mNumIndices);
  }
  sizes.move_to(mesh.faces);
  return mesh;
}

class MaterialReader {
 public:
  MaterialReader(const Assimp& assimp, const aiScene& scene, const aiMaterial& material, const Source& source)
      : assimp_(assimp), scene_(scene), material_(material), source_(source) {}

  [[nodiscard]] Material read(const std::vector<Material>& others) const {
    Material out{unique_material_name(text(AI_MATKEY_NAME), others)};
    numbers(std::span(out.colour).first(3), AI_MATKEY_COLOR_DIFFUSE);
    numbers(std::span(out.colour).last(1), AI_MATKEY_OPACITY);
    numbers(out.emission, AI_MATKEY_COLOR_EMISSIVE);
    numbers({&out.metallic, 1}, AI_MATKEY_METALLIC_FACTOR);
    numbers({&out.roughness, 1}, AI_MATKEY_ROUGHNESS_FACTOR);
    out.colour_map = texture(text(AI_MATKEY_TEXTURE_DIFFUSE(0)));
    out.normal_map = texture(text(AI_MATKEY_TEXTURE_NORMALS(0)));
    out.emission_map = texture(text(AI_MATKEY_TEXTURE_EMISSIVE(0)));
    return out;
  }

 private:
  [[nodiscard]] std::string text(const char* key, unsigned type, unsigned index) const {
    aiString value;
    return assimp_.material_string(&material_, key, type, index, &value) == aiReturn_SUCCESS ? value.C_Str() : "";
  }

  void numbers(std::span<double> out, const char* key, unsigned type, unsigned index) const {
    std::array<ai_real, 4> values{};
    auto count = static_cast<unsigned>(values.size());
    if (assimp_.material_floats(&material_, key, type, index, values.data(), &count) != aiReturn_SUCCESS) return;
    std::copy_n(values.begin(), std::min<std::size_t>(count, out.size()), out.begin());
  }

  [[nodiscard]] Texture texture(const std::string& name) const {
    if (name.empty()) return {};
    for (unsigned t = 0; t < scene_.mNumTextures; ++t) {
      const aiTexture& held = *scene_.mTextures[t];
      if (name != "*" + std::to_string(t) && name != held.mFilename.C_Str()) continue;
      // With a height it is raw pixels rather than an image file.
      return held.mHeight == 0 ? Texture{{}, std::string(reinterpret_cast<const char*>(held.pcData), held.mWidth)}
                               : Texture{};
    }
    return {References(source_.folder(), false).locate(name), {}};
  }

  const Assimp& assimp_;
  const aiScene& scene_;
  const aiMaterial& material_;
  const Source& source_;
};

}  // namespace

Mesh read_scene(Source& source, const std::string& extension, Origin& origin) {
  const Assimp* assimp = Assimp::get();
  if (assimp == nullptr) source.fail(scene_hint(), ErrorCode::unsupported);
  const Assimp::Scene scene = assimp->import(source, extension);
  for (const aiMaterial* material : std::span(scene->mMaterials, scene->mNumMaterials)) {
    origin.materials.push_back(MaterialReader(*assimp, *scene, *material, source).read(origin.materials));
  }
  if (origin.materials.size() == 1 && origin.materials[0].name == AI_DEFAULT_MATERIAL_NAME) origin.materials.clear();

  Mesh mesh;
  for (std::vector<std::pair<const aiNode*, Placement>> open{{scene->mRootNode, {}}}; !open.empty();) {
    const auto [node, above] = open.back();
    open.pop_back();
    Placement own;
    for (unsigned k = 0; k < 12; ++k) own.rows[k / 4][k % 4] = (&node->mTransformation.a1)[k];
    const Placement placement = above * own;
    for (const unsigned number : std::span(node->mMeshes, node->mNumMeshes)) {
      const aiMesh& from = *scene->mMeshes[number];
      Mesh piece = convert(from);
      place(piece, placement);
      piece.parts.push_back({node->mName.length != 0 ? node->mName.C_Str() : from.mName.C_Str()});
      if (from.mMaterialIndex < origin.materials.size())
        piece.parts[0].material = origin.materials[from.mMaterialIndex].name;
      append_mesh(mesh, std::move(piece));
    }
    for (unsigned child = node->mNumChildren; child-- != 0;) open.emplace_back(node->mChildren[child], placement);
  }
  source.lose("converted through Assimp, which reads floats; the node tree, skins, animation and more may be lost");
  return mesh;
}

}  // namespace meshweld::io
