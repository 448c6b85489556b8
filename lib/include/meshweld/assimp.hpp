#pragma once

#include <assimp/mesh.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "meshweld/apply.hpp"
#include "meshweld/remap.hpp"
#include "meshweld/weld.hpp"

// For programs that load with Assimp. All of it is in this header, so it is compiled against the caller's own Assimp.
namespace meshweld {
namespace detail {

inline void check_ai_index(unsigned index, const aiMesh& mesh, const char* user, unsigned number) {
  if (index < mesh.mNumVertices) return;
  throw Error(ErrorCode::index_out_of_range, user + (" " + std::to_string(number)) + " uses vertex " +
                                                 std::to_string(index) + ", but there are " +
                                                 std::to_string(mesh.mNumVertices));
}

inline void check_ai_mesh(const aiMesh& mesh) {
  const auto require = [](bool holds, const char* complaint) {
    if (!holds) throw Error(ErrorCode::invalid_argument, complaint);
  };
  const auto has = [&](const void* items, unsigned count) {
    require(items != nullptr || count == 0, "an array of the aiMesh is null");
  };
  has(mesh.mFaces, mesh.mNumFaces);
  has(mesh.mBones, mesh.mNumBones);
  has(mesh.mAnimMeshes, mesh.mNumAnimMeshes);
  for (unsigned f = 0; f < mesh.mNumFaces; ++f) {
    has(mesh.mFaces[f].mIndices, mesh.mFaces[f].mNumIndices);
    for (unsigned c = 0; c < mesh.mFaces[f].mNumIndices; ++c)
      check_ai_index(mesh.mFaces[f].mIndices[c], mesh, "face", f);
  }
  for (unsigned b = 0; b < mesh.mNumBones; ++b) {
    has(mesh.mBones[b], 1);
    has(mesh.mBones[b]->mWeights, mesh.mBones[b]->mNumWeights);
    for (unsigned w = 0; w < mesh.mBones[b]->mNumWeights; ++w)
      check_ai_index(mesh.mBones[b]->mWeights[w].mVertexId, mesh, "bone", b);
  }
  for (unsigned m = 0; m < mesh.mNumAnimMeshes; ++m) {
    has(mesh.mAnimMeshes[m], 1);
    require(mesh.mAnimMeshes[m]->mNumVertices == mesh.mNumVertices,
            "a morph target must have as many vertices as its mesh");
  }
}

/// Adds the arrays of an `aiMesh` or an `aiAnimMesh`, other than its positions.
template <class Arrays>
void add_ai_arrays(const Arrays& mesh, std::vector<Attribute>& attributes) {
  const auto add = [&]<class Row>(const Row* rows) {
    using Number = std::remove_cvref_t<decltype((*rows)[0])>;
    if (rows != nullptr)
      attributes.push_back({{rows, mesh.mNumVertices, scalar_of<Number>(), sizeof(Row) / sizeof(Number)}});
  };
  add(mesh.mNormals);
  add(mesh.mTangents);
  add(mesh.mBitangents);
  for (const auto* colors : mesh.mColors) add(colors);
  for (const auto* uvs : mesh.mTextureCoords) add(uvs);
}

/// For each vertex a row of `width` numbers: a bone and a weight for each bone that moves it, and then zeros.
inline std::vector<double> ai_influences(const aiMesh& mesh, std::uint32_t& width) {
  const auto each = [&](const auto& use) {
    for (unsigned b = 0; b < mesh.mNumBones; ++b) {
      for (const aiVertexWeight& w : std::span(mesh.mBones[b]->mWeights, mesh.mBones[b]->mNumWeights)) {
        if (w.mWeight != 0) use(b, w);
      }
    }
  };
  std::vector<std::uint32_t> used(mesh.mNumVertices, 0);
  each([&](unsigned /*bone*/, const aiVertexWeight& w) {
    used[w.mVertexId] += 2;
    width = std::max(width, used[w.mVertexId]);
  });
  std::vector<double> rows(used.size() * width, 0);
  each([&](unsigned bone, const aiVertexWeight& w) {
    used[w.mVertexId] -= 2;
    double* pair = &rows[std::size_t{w.mVertexId} * width + used[w.mVertexId]];
    pair[0] = bone;
    pair[1] = w.mWeight;
  });
  return rows;
}

/// `apply_weld`, with the new rows copied back over the old ones.
inline void apply_weld_in_place(const Vertices& vertices, const WeldView& weld, const WeldOptions& options) {
  std::vector<View> arrays{vertices.positions};
  for (const Attribute& attribute : vertices.attributes) arrays.push_back(attribute.values);
  std::vector<Array<std::byte>> new_rows;
  new_rows.reserve(arrays.size());
  for (const View& array : arrays) new_rows.emplace_back(weld.sources.size() * array.row_size());
  VertexBuffers out{{new_rows[0].data()}};
  for (std::size_t a = 1; a < arrays.size(); ++a) out.attributes.push_back({new_rows[a].data()});
  apply_weld(vertices, weld, out, options);
  for (std::size_t a = 0; a < arrays.size(); ++a)
    std::ranges::copy(new_rows[a], static_cast<std::byte*>(const_cast<void*>(arrays[a].data)));
}

/// Whose position each new vertex takes in a pose. A seam that the weld closed closes in each pose that keeps it near.
inline Array<std::uint32_t> anchors_in_pose(const aiVector3D* pose, const Weld& weld, double tolerance) {
  Array<std::uint32_t> anchors(weld.sources.size());
  for (std::size_t v = 0; v < anchors.size(); ++v) {
    const aiVector3D step = pose[weld.sources[v]] - pose[weld.anchors[v]];
    const bool is_near = std::hypot(double{step.x}, double{step.y}, double{step.z}) <= tolerance;
    anchors[v] = is_near ? weld.anchors[v] : weld.sources[v];
  }
  return anchors;
}

}  // namespace detail

/// Welds a mesh in place. Vertices stay apart if they differ in any normal, tangent, colour, UV, bone weight or morph
/// target; a target's positions get the tolerance too. Faces are reindexed, and none is dropped. Arrays keep their
/// allocations, so Assimp frees them as before. A bad argument or cancelling leaves the mesh as it was.
inline Weld weld_assimp(aiMesh& mesh, const WeldOptions& options = {}) {
  detail::check_ai_mesh(mesh);
  const auto positions = [&](const aiVector3D* rows) { return View{rows, mesh.mNumVertices, scalar_of<ai_real>(), 3}; };
  Vertices vertices{positions(mesh.mVertices)};
  detail::add_ai_arrays(mesh, vertices.attributes);
  const std::span targets(mesh.mAnimMeshes, mesh.mNumAnimMeshes);
  for (const aiAnimMesh* target : targets) {
    detail::add_ai_arrays(*target, vertices.attributes);
  }
  const Vertices arrays = vertices;
  for (const aiAnimMesh* target : targets) {
    if (target->mVertices != nullptr)
      vertices.attributes.push_back({positions(target->mVertices), Match::distance, options.tolerance});
  }
  std::uint32_t width = 0;
  const std::vector<double> influences = detail::ai_influences(mesh, width);
  if (width != 0) vertices.attributes.push_back({view_of(influences.data(), mesh.mNumVertices, width)});
  Weld result = weld(vertices, options);

  detail::apply_weld_in_place(arrays, view_of(result), options);
  for (const aiAnimMesh* target : targets) {
    if (target->mVertices == nullptr) continue;
    const Array<std::uint32_t> anchors = detail::anchors_in_pose(target->mVertices, result, options.tolerance);
    detail::apply_weld_in_place({positions(target->mVertices)}, {{}, result.sources, anchors}, options);
  }
  for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
    for (unsigned& index : std::span(face.mIndices, face.mNumIndices)) index = result.remap[index];
  }
  for (aiBone* bone : std::span(mesh.mBones, mesh.mNumBones)) {
    unsigned kept = 0;
    for (const aiVertexWeight& w : std::span(bone->mWeights, bone->mNumWeights)) {
      const std::uint32_t vertex = result.remap[w.mVertexId];
      if (result.sources[vertex] == w.mVertexId) bone->mWeights[kept++] = aiVertexWeight(vertex, w.mWeight);
    }
    bone->mNumWeights = kept;
  }
  mesh.mNumVertices = static_cast<unsigned>(result.sources.size());
  for (aiAnimMesh* target : targets) target->mNumVertices = mesh.mNumVertices;
  return result;
}

}  // namespace meshweld
