// Assimp as an independent reader of our files, and as the route to other formats.
#include <assimp/postprocess.h>
#include <assimp/scene.h>

#include <assimp/Exporter.hpp>
#include <assimp/Importer.hpp>

#include "meshweld/bounds.hpp"
#include "support/files.hpp"
#include "support/meshes.hpp"

namespace meshweld::test {
namespace {

class Scene : public MeshTest {
 protected:
  static Mesh welded_sample(const std::string& name) {
    Mesh mesh = read_mesh(sample(name));
    weld_mesh(mesh);
    return mesh;
  }

  /// The positions of all corners, as Assimp reads them.
  std::vector<aiVector3D> corners_in(const std::string& bytes, const char* extension) {
    const aiScene* scene =
        importer.ReadFileFromMemory(bytes.data(), bytes.size(), aiProcess_ValidateDataStructure, extension);
    if (scene == nullptr) throw std::runtime_error(importer.GetErrorString());
    std::vector<aiVector3D> corners;
    const aiMesh& mesh = *scene->mMeshes[0];
    for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
      for (const unsigned index : std::span(face.mIndices, face.mNumIndices)) corners.push_back(mesh.mVertices[index]);
    }
    return corners;
  }

  Assimp::Importer importer;
};

TEST_F(Scene, AssimpReadsOurPlyAndGlb) {
  const auto expected = corners_in(read_file(sample("torus.stl")), "stl");
  for (const char* format : {"ply", "glb"}) {
    EXPECT_TRUE(corners_in(write(welded_sample("torus.stl"), format), format) == expected) << format;
    EXPECT_EQ(importer.GetScene()->mMeshes[0]->mNumVertices, 144);
  }
  EXPECT_EQ(corners_in(write(welded_sample("torus.stl"), "ply", {.encoding = Encoding::ascii}), "ply").size(),
            expected.size());
}

TEST_F(Scene, OffKeepsItsPolygonsAndIsNotJoinedOnTheWay) {
  const std::string off = "OFF\n5 1 0\n0 0 0\n1 0 0\n1 1 0\n0 1 0\n0 0 0\n4 4 1 2 3\n";
  const Mesh mesh = read("a.off", off);
  EXPECT_EQ(mesh.vertex_count(), 5);
  EXPECT_THAT(mesh.faces.indices, ElementsAre(4, 1, 2, 3));
  EXPECT_THAT(warnings, HasSubstr("converted through Assimp"));
  EXPECT_EQ(read("a.obj", off).vertex_count(), 5);
  EXPECT_THAT(refusal("a.fbx", "not a scene"), HasSubstr("a.fbx: Assimp cannot read it"));
}

TEST_F(Scene, TransformsNamesAndMaterialsComeThrough) {
  const Folder folder;
  ASSERT_NE(importer.ReadFile(sample("crate.obj"), aiProcess_Triangulate), nullptr);
  const std::unique_ptr<aiScene> scene(importer.GetOrphanedScene());
  for (aiNode* node : std::span(scene->mRootNode->mChildren, scene->mRootNode->mNumChildren))
    node->mTransformation.a4 = 10;
  for (const auto& [id, name] : {std::pair{"collada", "a.dae"}, {"fbxa", "a.fbx"}, {"3mf", "a.3mf"}}) {
    ASSERT_EQ(Assimp::Exporter().Export(scene.get(), id, folder / name), aiReturn_SUCCESS);
    Mesh mesh = read_mesh(folder / name);
    weld_mesh(mesh, {.ignore = {"all"}});
    EXPECT_EQ(mesh.vertex_count(), 8) << name;
    EXPECT_EQ(mesh.faces.size(), 12) << name;
    if (std::string(id) == "3mf") continue;  // Its exporter writes neither transforms nor names.
    EXPECT_EQ(bounds(mesh.positions.view()).min[0], 10) << name;
    EXPECT_THAT(write(mesh, "obj"), testing::AllOf(HasSubstr("o lid"), HasSubstr("usemtl iron"))) << name;
  }
}

TEST_F(Scene, TheWeldSurvivesInDae) {
  const std::string dae = write(welded_sample("torus.stl"), "dae");
  EXPECT_THAT(dae, testing::ContainsRegex("positions-array\" count=\"432\""));
  EXPECT_THAT(dae, HasSubstr("<created>2000-01-01T00:00:00</created>"));
  const auto expected = corners_in(read_file(sample("torus.stl")), "stl");
  const auto corners = corners_in(dae, "dae");
  ASSERT_EQ(corners.size(), expected.size());
  for (std::size_t c = 0; c < corners.size(); ++c) ASSERT_TRUE(corners[c].Equal(expected[c], 1e-6F));
}

}  // namespace
}  // namespace meshweld::test
