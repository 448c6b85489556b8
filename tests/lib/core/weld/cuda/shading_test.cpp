// Means, normals and topology on device memory.
#include "meshweld/cuda.hpp"
#include "meshweld/meshweld.h"
#include "support/device.hpp"
#include "support/engines.hpp"
#include "support/plain_means.hpp"
#include "support/plain_normals.hpp"
#include "support/random_faces.hpp"

namespace meshweld::test {
namespace {

using GpuShading = GpuTest;

TEST_F(GpuShading, MeansFollowThePlainRuleWithTheCpusBytes) {
  cuda::Workspace workspace;
  for (unsigned seed = 0; seed < 100; ++seed) {
    const RandomCloud cloud(seed);
    const OnDevice rows(cloud.rows);
    const OnDevice remap(cloud.found.remap);
    const OnDevice sources(cloud.found.sources);
    const OnDevice anchors(cloud.found.anchors);
    const OnDevice<CloudRow> out(cloud.found.sources.size());
    cuda::apply_means(cloud_vertices(rows.data(), cloud.rows.size()), {remap.span(), sources.span(), anchors.span()},
                      cloud_means, cloud_buffers(out.data()), cloud.options, workspace);
    const std::vector<CloudRow> means = out.get();
    ASSERT_TRUE(means == cloud.means_on_the_cpu()) << seed;
    for (u32 vertex = 0; vertex < means.size(); ++vertex) cloud.expect_plain_mean(means[vertex], vertex);
  }
}

TEST_F(GpuShading, TopologyIsTheCpus) {
  cuda::Workspace workspace;
  for (unsigned seed = 0; seed < 200; ++seed) {
    const RandomFaces<u32> faces(seed);
    const OnDevice indices(faces.indices);
    const OnDevice offsets(faces.starts);
    ASSERT_EQ(cuda::topology({indices.span(), offsets.span()}, 101, workspace),
              topology({faces.indices, faces.starts}, 101))
        << seed;
  }
}

TEST_F(GpuShading, CGetsTheCpusNormalsOfALargeMeshInPlace) {
  const Mesh mesh = welded(ring(300) + cube({9, 9, 9}, 1, 40));
  const VertexNormals expected = find_normals(mesh.positions.view(), mesh.faces.view(), {.angle = 1});
  const u64 corners = mesh.faces.indices.size();
  const OnDevice positions(mesh.positions.data);
  const OnDevice indices(mesh.faces.indices);
  const OnDevice<float> normals(3 * (mesh.vertex_count() + corners));
  const OnDevice<u32> sources(mesh.vertex_count() + corners);
  meshweld_normals_job job = MESHWELD_NORMALS_JOB_INIT;
  job.positions = {positions.data(), mesh.vertex_count(), MESHWELD_FLOAT64, 3, 0};
  job.faces = {indices.data(), corners / 3, nullptr, corners};
  job.angle = 1;
  job.new_indices = indices.data();
  job.normals = normals.data();
  job.sources = sources.data();
  meshweld_options options = MESHWELD_OPTIONS_INIT;
  options.memory = MESHWELD_MEMORY_DEVICE;

  meshweld_topology_counts counts{};
  ASSERT_EQ(meshweld_topology(&job.faces, mesh.vertex_count(), &counts, &options), MESHWELD_OK);
  EXPECT_EQ(counts.parts, 2);
  uint64_t count = 0;
  ASSERT_EQ(meshweld_find_normals(&job, &count, &options), MESHWELD_OK);
  EXPECT_TRUE(std::ranges::equal(indices.get(), expected.indices));
  EXPECT_TRUE(std::ranges::equal(normals.get(3 * count), expected.normals));
  EXPECT_TRUE(std::ranges::equal(sources.get(count), expected.sources));

  job.normals = const_cast<float*>(expected.normals.data());
  EXPECT_EQ(meshweld_find_normals(&job, &count, &options), MESHWELD_INVALID_ARGUMENT);
}

}  // namespace
}  // namespace meshweld::test
