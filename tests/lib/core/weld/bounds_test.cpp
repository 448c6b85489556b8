#include "meshweld/bounds.hpp"

#include "support/engines.hpp"
#include "support/shapes.hpp"

namespace meshweld::test {
namespace {

using testing::ElementsAre;
using BoundsOf = EngineTest;

TEST_P(BoundsOf, SkipNonFiniteRowsAndTakeTheLowestIndex) {
  const std::vector<float> points{NAN, -9, 0, 1, 5, 2, -1, 5, 8, 1, 2, 2, 0, INFINITY, 0};
  const Bounds box = bounds(view_of(points.data(), 5, 3), execution());
  EXPECT_THAT(box.min, ElementsAre(-1, 2, 2));
  EXPECT_THAT(box.max, ElementsAre(1, 5, 8));
  EXPECT_THAT(box.min_index, ElementsAre(2, 3, 1));
  EXPECT_THAT(box.max_index, ElementsAre(1, 1, 2));
  EXPECT_THAT(box.centroid, ElementsAre(1.0 / 3, 4, 4));
  EXPECT_EQ(box.count, 3);
}

TEST_P(BoundsOf, SayWhenTheyAreEmpty) {
  const std::vector<double> points{NAN, 0};
  EXPECT_TRUE(bounds({}, execution()).empty());
  EXPECT_EQ(bounds(view_of(points.data(), 1, 2), execution()), Bounds{});
}

TEST_P(BoundsOf, KeepDoublesInTwoDimensions) {
  const std::vector<double> points{5432109.871, 1, 99, 5432109.875, 3, 99};
  const Bounds box = bounds(view_of(points.data(), 2, 2, 3 * sizeof(double)), execution());
  EXPECT_THAT(box.min, ElementsAre(5432109.871, 1, 0));
  EXPECT_THAT(box.max, ElementsAre(5432109.875, 3, 0));
}

TEST_P(BoundsOf, GroupsEqualTheirOwnBoundsToTheBit) {
  const auto points = hard_points(Hard::one_ball, 700'000);
  const std::vector<u64> offsets{5000, 5000, 5001, 7049, 9098, 9100, 50'000, 699'999, 699'999};
  const auto boxes = on_engine([&] { return group_bounds(view_of_rows(points), offsets, execution()); });
  ASSERT_EQ(boxes.size(), offsets.size() - 1);
  for (std::size_t g = 0; g < boxes.size(); ++g) {
    Bounds own = bounds(view_of(points[offsets[g]].data(), offsets[g + 1] - offsets[g], 3),
                        {.device = Device::cpu, .threads = 1});
    for (int c = 0; c < 3 && !own.empty(); ++c) {
      own.min_index[c] += offsets[g];
      own.max_index[c] += offsets[g];
    }
    EXPECT_EQ(boxes[g], own) << g;
  }
}

TEST_P(BoundsOf, ManyRowsMatchAPlainLoopAndOneFixedSum) {
  Array<std::array<double, 3>> points(600'001);
  for (u64 i = 0; i < points.size(); ++i) points[i] = {1 / (1.5 + noise(i)), double(i % 1000), 0};
  const Bounds box = on_engine([&] { return bounds(view_of_rows(points), execution()); });
  long double sum = 0;
  for (const auto& p : points) sum += p[0];
  EXPECT_NEAR(box.centroid[0], static_cast<double>(sum / points.size()), 1e-15);
  EXPECT_EQ(box, bounds(view_of_rows(points), {.device = Device::cpu, .threads = 1}));
  EXPECT_EQ(box.min_index[0], std::ranges::min_element(points, {}, [](auto& p) { return p[0]; }) - points.begin());
  EXPECT_EQ(box.max_index[1], 999);
}

MESHWELD_ON_ENGINES(BoundsOf);

}  // namespace
}  // namespace meshweld::test
