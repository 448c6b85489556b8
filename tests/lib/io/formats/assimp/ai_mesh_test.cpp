#include "meshweld/assimp.hpp"
#include "support/engines.hpp"
#include "support/entry_points.hpp"

namespace meshweld::test {
namespace {

using testing::ElementsAre;

template <class T>
T* owned(std::initializer_list<T> values) {
  T* array = new T[values.size()];
  std::ranges::copy(values, array);
  return array;
}

/// Five vertices at one place, and a face over them.
class AiMesh : public testing::Test {
 protected:
  AiMesh() {
    mesh.mNumVertices = 5;
    mesh.mVertices = new aiVector3D[5];
    mesh.mNumFaces = 1;
    mesh.mFaces = new aiFace[1];
    mesh.mFaces[0].mNumIndices = 5;
    mesh.mFaces[0].mIndices = owned({0U, 1U, 2U, 3U, 4U});
  }

  void add_bone(std::initializer_list<aiVertexWeight> weights) {
    if (mesh.mBones == nullptr) mesh.mBones = new aiBone*[2];
    aiBone* bone = mesh.mBones[mesh.mNumBones++] = new aiBone;
    bone->mNumWeights = static_cast<unsigned>(weights.size());
    bone->mWeights = owned(weights);
  }

  aiAnimMesh& add_target() {
    mesh.mNumAnimMeshes = 1;
    mesh.mAnimMeshes = owned({new aiAnimMesh});
    mesh.mAnimMeshes[0]->mNumVertices = 5;
    return *mesh.mAnimMeshes[0];
  }

  [[nodiscard]] std::vector<unsigned> face() const { return {mesh.mFaces[0].mIndices, mesh.mFaces[0].mIndices + 5}; }
  [[nodiscard]] std::vector<aiVertexWeight> weights(int b) const {
    return {mesh.mBones[b]->mWeights, mesh.mBones[b]->mWeights + mesh.mBones[b]->mNumWeights};
  }

  aiMesh mesh;
};

TEST_F(AiMesh, EverySetOfValuesKeepsVerticesApart) {
  (mesh.mColors[3] = new aiColor4D[5])[2].a = 1;
  (mesh.mTextureCoords[1] = new aiVector3D[5])[3].y = 1;
  (mesh.mBitangents = new aiVector3D[5])[4].z = 1;
  weld_assimp(mesh);
  EXPECT_THAT(face(), ElementsAre(0, 0, 1, 2, 3));
  EXPECT_EQ(mesh.mNumVertices, 4);
  EXPECT_EQ(mesh.mColors[3][1].a + mesh.mTextureCoords[1][2].y + mesh.mBitangents[3].z, 3);
}

TEST_F(AiMesh, BonesKeepVerticesApartAndWeighEachOnce) {
  add_bone({{1, 1}, {0, 1}, {3, 0.5}, {4, 0.5}});
  add_bone({{2, 1}, {4, 0.5}, {3, 0.5}, {1, 0}});
  weld_assimp(mesh);
  EXPECT_THAT(face(), ElementsAre(0, 0, 1, 2, 2));
  EXPECT_THAT(weights(0), ElementsAre(aiVertexWeight(0, 1), aiVertexWeight(2, 0.5)));
  EXPECT_THAT(weights(1), ElementsAre(aiVertexWeight(1, 1), aiVertexWeight(2, 0.5)));
}

TEST_F(AiMesh, MorphTargetsKeepVerticesApartAndGetTheTolerance) {
  aiAnimMesh& target = add_target();
  target.mVertices = new aiVector3D[5];
  mesh.mVertices[1].x = target.mVertices[1].x = 0.01F;
  target.mVertices[3].y = 7;
  (target.mNormals = new aiVector3D[5])[4].z = 1;
  target.mVertices[4].x = 0.02F;
  weld_assimp(mesh, {.tolerance = 0.1});
  EXPECT_EQ(target.mVertices[2].x, 0) << "the seam is closed in the target too";
  EXPECT_THAT(face(), ElementsAre(0, 0, 0, 1, 2));
  EXPECT_EQ(target.mNumVertices, 3);
  EXPECT_EQ(target.mVertices[1].y, 7);
}

TEST_F(AiMesh, ABadMeshIsLeftAsItWas) {
  add_bone({{5, 1}});
  EXPECT_THAT([&] { weld_assimp(mesh); }, fails_with(ErrorCode::index_out_of_range, "bone 0 uses vertex 5"));
  mesh.mBones[0]->mWeights[0].mVertexId = 0;
  add_target().mNumVertices = 4;
  EXPECT_THAT([&] { weld_assimp(mesh); }, fails_with(ErrorCode::invalid_argument, "morph target"));
  EXPECT_THAT(face(), ElementsAre(0, 1, 2, 3, 4));
}

TEST(EntryPoint, WeldAssimp) {
  expect_the_shared_cases([](const ShadedSoup& soup, const WeldOptions& options) {
    aiMesh mesh;
    mesh.mNumVertices = static_cast<unsigned>(soup.size());
    mesh.mVertices = new aiVector3D[soup.size()];
    mesh.mNormals = new aiVector3D[soup.size()];
    mesh.mNumFaces = 1;
    mesh.mFaces = new aiFace[1];
    aiFace& face = mesh.mFaces[0];
    face.mNumIndices = mesh.mNumVertices;
    face.mIndices = new unsigned[soup.size()];
    for (unsigned v = 0; v < soup.size(); ++v) {
      mesh.mVertices[v] = std::make_from_tuple<aiVector3D>(soup[v].position);
      mesh.mNormals[v] = std::make_from_tuple<aiVector3D>(soup[v].normal);
      face.mIndices[v] = v;
    }
    weld_assimp(mesh, options);
    const auto numbers = [](const aiVector3D& vector) { return std::array{vector.x, vector.y, vector.z}; };
    ShadedSoup out(mesh.mNumVertices);
    for (std::size_t v = 0; v < out.size(); ++v) out[v] = {numbers(mesh.mVertices[v]), numbers(mesh.mNormals[v])};
    return WeldedSoup{out, {face.mIndices, face.mIndices + soup.size()}};
  });
}

}  // namespace
}  // namespace meshweld::test
