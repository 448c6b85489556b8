#include "meshweld/meshweld.h"
#include "support/engines.hpp"

namespace meshweld::test {
namespace {

TEST(CShading, MeansNormalsAndTopology) {
  const std::array<float, 10> points{0, 0, 4, 0, 4, 4, 0, 4, 1, 0};
  const std::array<uint8_t, 5> shades{10, 0, 0, 0, 21};
  meshweld_normals_job job = MESHWELD_NORMALS_JOB_INIT;
  job.positions = {points.data(), 5, MESHWELD_FLOAT32, 2, 0};
  const meshweld_attribute shade{{shades.data(), 5, MESHWELD_UINT8, 1, 0}, MESHWELD_MATCH_IGNORE, 0};
  meshweld_options options = MESHWELD_OPTIONS_INIT;
  options.tolerance = 1;
  options.attributes = &shade;
  options.attribute_count = 1;
  std::array<uint32_t, 5> remap{};
  std::array<uint32_t, 9> sources{};
  uint64_t count = 0;
  ASSERT_EQ(meshweld_weld(&job.positions, remap.data(), sources.data(), nullptr, &count, &options), MESHWELD_OK);

  std::array<float, 8> means{};
  std::array<uint8_t, 4> mean_shades{};
  const std::array<meshweld_destination, 2> to{{{means.data(), 0}, {mean_shades.data(), 0}}};
  const int32_t kind = MESHWELD_MEAN_NUMBER;
  ASSERT_EQ(meshweld_apply_means(&job.positions, remap.data(), sources.data(), sources.data(), count, &kind, to.data(),
                                 &options),
            MESHWELD_OK);
  EXPECT_EQ(means[0], 0.5);
  EXPECT_EQ(mean_shades[0], 16);

  std::array<uint32_t, 4> quad{3, 2, 1, 0};
  const std::array<uint64_t, 2> offsets{0, 4};
  std::array<float, 27> normals{};
  job.faces = {quad.data(), 1, offsets.data(), 4};
  job.new_indices = quad.data();
  job.normals = normals.data();
  job.sources = sources.data();
  ASSERT_EQ(meshweld_find_normals(&job, &count, nullptr), MESHWELD_OK);
  EXPECT_EQ(count, 5);
  EXPECT_EQ(normals[2], -1);
  meshweld_topology_counts counts{};
  ASSERT_EQ(meshweld_topology(&job.faces, 5, &counts, nullptr), MESHWELD_OK);
  EXPECT_EQ(counts.open_edges, 4);

  job.faces.offsets = nullptr;
  EXPECT_EQ(meshweld_find_normals(&job, &count, nullptr), MESHWELD_INVALID_ARGUMENT);
}

}  // namespace
}  // namespace meshweld::test
