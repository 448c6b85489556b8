#include "base/box_tree.hpp"

#include <random>

#include "mesh/face_geometry.hpp"
#include "support/repair.hpp"

namespace meshweld::test {
namespace {

Point3 random_point(std::mt19937& random, double size) {
  const auto step = [&] { return size * static_cast<double>(random() % 16); };
  return {step(), step(), step()};
}

TEST(BoxTree, ASegmentMissesNoPointWithinItsMargin) {
  for (const double size : {1e-300, 1e-25, 0.1, 1e25, 1e100}) {
    std::mt19937 random(1);
    std::vector<Point3> points(700);
    for (Point3& point : points) point = random_point(random, size) + along_x * (1000 * size);
    const BoxTree tree(points.size(), [&](u32 k) { return AlignedBox{points[k], points[k]}; });
    u64 inner_points = 0;
    for (u32 k = 0; k < 100; ++k) {
      const Point3& from = points[2 * k];
      const Point3& to = points[2 * k + 1];
      const double margin = k % 2 == 0 ? 1e-9 : 0.5;
      std::vector<bool> is_met(points.size(), false);
      tree.for_each_along(from, to, margin * size, [&](u32 point) { is_met[point] = true; });
      for (u32 point = 0; point < points.size(); ++point) {
        if (distance_to_segment(points[point] / size, from / size, to / size) > margin) continue;
        EXPECT_TRUE(is_met[point]) << size << " " << k;
        inner_points += points[point] != from && points[point] != to ? 1 : 0;
      }
    }
    EXPECT_GT(inner_points, 0);
  }
}

TEST(BoxTree, ItFindsTheBoxesThatMeetOrSaysWhichItLeft) {
  const BlockSizeScope small_blocks(32);
  for (const u32 count : {1, 8, 9, 65, 400}) {
    std::mt19937 random(count);
    std::vector<AlignedBox> boxes(count);
    for (AlignedBox& box : boxes) {
      box.low = random_point(random, 4);
      box.high = box.low + random_point(random, 1);
    }
    const BoxTree tree(count, [&](u32 k) { return boxes[k]; });
    const auto are_alike = [](u32 a, u32 b) { return a % 5 == b % 5; };
    const BoxTree::InPairs all = on_threads(3, [&] { return tree.items_in_pairs(are_alike, are_alike); });
    const BoxTree::InPairs some = on_threads(3, [&] { return tree.items_in_pairs(are_alike, are_alike, 8); });
    EXPECT_TRUE(all.crowded.empty());
    const auto is_crowded = [&](u32 k) { return std::ranges::binary_search(some.crowded, k); };
    for (u32 one = 0; one < count; ++one) {
      std::vector<u32> met;
      tree.for_each_in(boxes[one], [&](u32 other) { met.push_back(other); });
      std::ranges::sort(met);
      EXPECT_EQ(met, parallel_select(count, [&](u32 other) { return boxes[one].meets(boxes[other]); }));
      std::erase_if(met, [&](u32 other) { return other == one || !are_alike(one, other); });
      EXPECT_EQ(std::ranges::binary_search(all.found, one), !met.empty());
      if (is_crowded(one)) std::erase_if(met, is_crowded);
      EXPECT_TRUE(met.empty() || std::ranges::binary_search(some.found, one));
    }
  }
}

}  // namespace
}  // namespace meshweld::test
