#include "platform/parallel.hpp"
#include "support/engines.hpp"
#include "support/plain_means.hpp"

namespace meshweld::test {
namespace {

TEST(Means, TheyFollowThePlainRuleWithTheSameBytesOnAnyThreads) {
  for (unsigned seed = 0; seed < 42; ++seed) {
    SCOPED_TRACE(seed);
    const RandomCloud cloud(seed);
    const std::vector<CloudRow> means = cloud.means_on_the_cpu();
    for (u32 vertex = 0; vertex < means.size(); ++vertex) {
      cloud.expect_plain_mean(means[vertex], vertex);
      EXPECT_EQ(means[vertex].position, means[cloud.found.remap[cloud.found.anchors[vertex]]].position);
    }
    const BlockSizeScope small_blocks(32);
    EXPECT_TRUE(on_threads(5, [&] { return cloud.means_on_the_cpu(); }) == means);
  }
}

TEST(Means, SortedTheyDoNotDependOnInputOrder) {
  for (unsigned seed = 1; seed < 20; seed += 2) {
    RandomCloud cloud(seed);
    const std::vector<CloudRow> means = cloud.means_on_the_cpu();
    std::ranges::reverse(cloud.rows);
    cloud.found = weld(cloud_vertices(cloud.rows.data(), cloud.rows.size()), cloud.options);
    EXPECT_TRUE(cloud.means_on_the_cpu() == means) << seed;
  }
}

TEST(Means, WhatIsEqualOrNotFiniteOrCancelsKeepsTheFirstValue) {
  const std::array<float, 4> positions{-0.0F, 0.1F, 0, 0.1F};
  const std::array<float, 2> heights{7, std::numeric_limits<float>::quiet_NaN()};
  const std::array<float, 6> normals{0, 0, 1, 0, 0, -1};
  const Vertices vertices{view_of(positions.data(), 2, 2),
                          {{view_of(heights), Match::ignore}, {view_of(normals.data(), 2, 3), Match::ignore}}};
  std::array<float, 6> row{};
  const std::array kinds{Mean::number, Mean::direction};
  EXPECT_EQ(apply_means(vertices, view_of(weld(vertices)), kinds, {{row.data()}, {{&row[2]}, {&row[3]}}}, {}), 0);
  EXPECT_THAT(row, testing::ElementsAre(0, 0.1F, 7, 0, 0, 1));
  EXPECT_TRUE(std::signbit(row[0]));
}

}  // namespace
}  // namespace meshweld::test
