// Draws files as Assimp reads them, with textures and with back faces culled, by a plain ray caster.
#include <assimp/postprocess.h>
#include <assimp/scene.h>

#include <assimp/Importer.hpp>
#include <cmath>
#include <nlohmann/json.hpp>

#include "meshweld/document.hpp"
#include "support/command.hpp"
#include "support/images.hpp"
#include "support/solids.hpp"

namespace meshweld::test {
namespace {

using Pixel = std::array<int, 3>;

/// Empty if the material has none, or it is not to be found in `folder`.
Image colour_map_of(const aiScene& scene, const aiMaterial& material, const fs::path& folder) {
  aiString name;
  if (material.GetTexture(aiTextureType_DIFFUSE, 0, &name) != aiReturn_SUCCESS) return {};
  if (const aiTexture* held = scene.GetEmbeddedTexture(name.C_Str()))
    return decode_image({reinterpret_cast<const char*>(held->pcData), held->mWidth});
  return decode_image(read_file(folder / name.C_Str()));
}

class SceneDrawing {
 public:
  static constexpr int side = 48;

  explicit SceneDrawing(const fs::path& file) {
    Assimp::Importer importer;
    const aiScene* scene = importer.ReadFile(file.string(), aiProcess_PreTransformVertices | aiProcess_Triangulate);
    if (scene == nullptr) throw std::runtime_error(importer.GetErrorString());
    for (const aiMesh* mesh : std::span(scene->mMeshes, scene->mNumMeshes)) {
      const Image map = colour_map_of(*scene, *scene->mMaterials[mesh->mMaterialIndex], file.parent_path());
      for (const aiFace& face : std::span(mesh->mFaces, mesh->mNumFaces)) draw(*mesh, face, map);
    }
  }

  std::vector<Pixel> pixels = std::vector<Pixel>(std::size_t{side} * side);

 private:
  void draw(const aiMesh& mesh, const aiFace& face, const Image& map) {
    std::array<Point3, 3> seen{};
    for (std::size_t k = 0; k < 3; ++k) {
      const aiVector3D p = mesh.mVertices[face.mIndices[k]];
      seen[k] = {0.8 * p.x - 0.6 * p.z, -0.28 * p.x + 0.882 * p.y - 0.376 * p.z,
                 0.53 * p.x + 0.471 * p.y + 0.706 * p.z};
    }
    const auto area = [](const Point3& a, const Point3& b, const Point3& c) { return cross(b - a, c - a).z; };
    const double whole = area(seen[0], seen[1], seen[2]);
    for (int at = 0; whole > 0 && at < side * side; ++at) {
      const int row = at / side;
      const Point3 ray{(at % side + 0.37) * 200 / side - 90, (row + 0.41) * 200 / side - 90, 0};
      const std::array shares{area(ray, seen[1], seen[2]) / whole, area(seen[0], ray, seen[2]) / whole,
                              area(seen[0], seen[1], ray) / whole};
      const double depth = shares[0] * seen[0].z + shares[1] * seen[1].z + shares[2] * seen[2].z;
      if (std::ranges::min(shares) < 0 || depth < nearest_[at]) continue;
      nearest_[at] = depth;
      aiVector3D uv;
      for (std::size_t k = 0; k < 3; ++k)
        uv += mesh.mTextureCoords[0][face.mIndices[k]] * static_cast<float>(shares[k]);
      pixels[at] = map.width == 0 ? Pixel{255, 0, 255}
                                  : map.at(static_cast<int>(uv.x * static_cast<float>(map.width)),
                                           static_cast<int>(uv.y * static_cast<float>(map.height)));
    }
  }

  std::vector<double> nearest_ = std::vector<double>(std::size_t{side} * side, -HUGE_VAL);
};

using Rendering = CommandTest;

TEST_F(Rendering, ATexturedGltfOfTwoMaterialsUnderAScaledNodeLooksTheSameAfterEachJob) {
  // A cube, whose top has another material and lies a hair above the rest.
  Mesh mesh = soup_of(cube({}, 1, 2));
  const u64 first_of_top = mesh.faces.size() - 8;
  mesh.positions = reshape_items(mesh.positions, Scalar::float64);
  std::vector<double> uvs;
  for (u64 vertex = 0; vertex < mesh.vertex_count(); ++vertex) {
    const Point3 at = point_of(mesh, vertex);
    uvs.insert(uvs.end(), {0.05 + 0.6 * at.x + 0.3 * at.z, 0.05 + 0.6 * at.y + 0.3 * at.z});
    if (vertex >= 3 * first_of_top) mesh.positions.values<double>()[3 * vertex + 2] += 1e-6;
  }
  mesh.attributes.push_back(make_column("uv", view_of(uvs.data(), mesh.vertex_count(), 2)));
  mesh.parts = {{.material = "body"}, {.material = "top", .first_face = first_of_top}};
  auto file = nlohmann::json::parse(Document(mesh).to_bytes({"gltf"}));
  file["nodes"][0]["scale"] = {100, 100, 100};
  for (int k = 0; k < 2; ++k) {
    const std::string name = k == 0 ? "torus" : "cracked";
    ASSERT_EQ(sh(message("mkdir -p in/maps && meshweld info $DATA/{}.stl --preview in/maps/{}.png", name, name)).status,
              0);
    file["images"][k]["uri"] = "maps/" + name + ".png";
    file["textures"][k]["source"] = k;
    file["materials"][k]["pbrMetallicRoughness"]["baseColorTexture"]["index"] = k;
  }
  const std::vector<Pixel> expected = SceneDrawing(folder.put("in/a.gltf", file.dump())).pixels;
  EXPECT_GT(std::set(expected.begin(), expected.end()).size(), 20);
  EXPECT_EQ(std::ranges::count(expected, Pixel{255, 0, 255}), 0);

  ASSERT_EQ(sh("set -e; mkdir plain auto near obj; meshweld in/a.gltf -o plain/a.gltf\n"
               "meshweld in/a.gltf -o auto/a.glb -t auto --require solid\n"
               "meshweld in/a.gltf -o near/a.glb -t 0.001 --require solid\n"
               "meshweld in/a.gltf -o obj/a.obj; rm -r in")
                .status,
            0);
  for (const char* name : {"plain/a.gltf", "auto/a.glb", "near/a.glb", "obj/a.obj"})
    EXPECT_TRUE(SceneDrawing(folder / name).pixels == expected) << name;
}

}  // namespace
}  // namespace meshweld::test
