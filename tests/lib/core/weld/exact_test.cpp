#include <cmath>
#include <limits>
#include <map>

#include "support/engines.hpp"
#include "support/shapes.hpp"

namespace meshweld::test {
namespace {

using testing::ElementsAre;
using Exact = EngineTest;
constexpr float nan = std::numeric_limits<float>::quiet_NaN();
constexpr float infinity = std::numeric_limits<float>::infinity();
const WeldOptions sorted{.order = Order::sorted};

template <class T>
Vertices flat(const std::vector<T>& numbers) {
  return {view_of(numbers.data(), numbers.size() / 2, 2)};
}

TEST_P(Exact, ThreeTrianglesWeldToFiveVertices) {
  const std::vector<float> corners{0, 0, 1, 0, 0, 1, 1, 0, 1, 1, 0, 1, 1, 0, 2, 0, 1, 1};
  const Weld first = run(flat(corners));
  EXPECT_THAT(first.remap, ElementsAre(0, 1, 2, 1, 3, 2, 1, 4, 3));
  EXPECT_THAT(first.sources, ElementsAre(0, 1, 2, 4, 7));
  EXPECT_EQ(first.anchors, first.sources);
  const Weld in_order = run(flat(corners), sorted);
  EXPECT_THAT(in_order.remap, ElementsAre(0, 2, 1, 2, 3, 1, 2, 4, 3));
  EXPECT_THAT(in_order.sources, ElementsAre(0, 2, 1, 4, 7));
}

TEST_P(Exact, NoVerticesIsNoError) { EXPECT_THAT(run({}).remap, testing::IsEmpty()); }

TEST_P(Exact, ZerosAreEqualAndNansAreEqualAndSortLast) {
  const std::vector<float> points{nan, 0, -0.0F, 0, -nan, -0.0F, 0, 0, infinity, 0, -infinity, 0, std::nanf("7"), 0};
  EXPECT_THAT(run(flat(points)).remap, ElementsAre(0, 1, 0, 1, 2, 3, 0));
  EXPECT_THAT(run(flat(points), sorted).remap, ElementsAre(3, 1, 3, 1, 2, 0, 3));
}

TEST_P(Exact, DenormalsAndLastBitsKeepVerticesApart) {
  EXPECT_THAT(run(flat<float>({1e-45F, 0, 0, 0, -1e-45F, 0}), sorted).remap, ElementsAre(2, 1, 0));
  EXPECT_THAT(run(flat<double>({1, 0, 1 + 0x1p-52, 0, 1, 0})).remap, ElementsAre(0, 1, 0));
}

TEST_P(Exact, AttributesSplitAClusterThatSharesOneAnchor) {
  const std::vector<float> points{-0.0F, 0, 0, 0, 0, 0};
  const std::vector<std::int64_t> ids{1LL << 60, (1LL << 60) + 1, 1LL << 60};
  Vertices vertices = flat(points);
  vertices.attributes = {{view_of(ids.data(), 3, 1)}};
  const Weld result = run(vertices);
  EXPECT_THAT(result.remap, ElementsAre(0, 1, 0));
  EXPECT_THAT(result.sources, ElementsAre(0, 1));
  EXPECT_THAT(result.anchors, ElementsAre(0, 0));
}

TEST_P(Exact, TakesHundredsOfStreams) {
  const std::vector<float> points(6, 0);
  const std::vector<std::uint8_t> same{1, 1, 1};
  const std::vector<std::uint8_t> last{1, 2, 1};
  Vertices vertices = flat(points);
  vertices.attributes.assign(300, {view_of(same.data(), 3, 1)});
  vertices.attributes.push_back({view_of(last.data(), 3, 1)});
  EXPECT_THAT(run(vertices).remap, ElementsAre(0, 1, 0));
}

TEST_P(Exact, ReadsUnalignedRows) {
  std::array<char, 40> bytes{};
  const float one = 1;
  std::memcpy(&bytes[1 + 13], &one, sizeof one);
  EXPECT_THAT(run({{&bytes[1], 3, Scalar::float32, 3, 13}}).remap, ElementsAre(0, 1, 0));
}

TEST_P(Exact, WritesOnlyTheTablesAskedFor) {
  const std::vector<float> points{5, 5, 1, 1, 5, 5};
  std::array<u32, 3> remap{};
  std::array<u32, 3> anchors{9, 9, 9};
  EXPECT_EQ(weld_into(flat(points), {remap.data()}, {.execution = execution()}), 2);
  EXPECT_THAT(remap, ElementsAre(0, 1, 0));
  weld_into(flat(points), {remap.data(), nullptr, anchors.data()}, {.order = Order::sorted, .execution = execution()});
  EXPECT_THAT(anchors, ElementsAre(1, 0, 9));
}

TEST_P(Exact, LargeSoupsMatchAnOrderedMap) {
  const BlockSizeScope small_blocks(1024);
  const u64 side = GetParam() == 0 ? 150 : 50;  // The GPU hashes before it sorts only from 65,536 corners.
  for (const bool scattered : {false, true}) {
    const auto soup = torus_soup(side, scattered);
    std::map<Float3, u32> firsts;
    for (u32 i = 0; i < soup.size(); ++i) firsts.emplace(soup[i], i);
    ASSERT_EQ(firsts.size(), side * side);
    Array<u32> expected;
    for (const auto& entry : firsts) expected.push_back(entry.second);
    for (const Order order : {Order::sorted, Order::first}) {
      if (order == Order::first) std::ranges::sort(expected);
      const Weld result = run({view_of_rows(soup)}, {.order = order});
      ASSERT_EQ(result.sources, expected);
      for (u32 i = 0; i < soup.size(); ++i) ASSERT_EQ(soup[result.sources[result.remap[i]]], soup[i]);
    }
  }
}

MESHWELD_ON_ENGINES(Exact);

}  // namespace
}  // namespace meshweld::test
