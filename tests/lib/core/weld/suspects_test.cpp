// Inputs in which few points merge, or whose clusters lie far apart, take shorter ways to the same result.
#include "support/engines.hpp"
#include "support/shapes.hpp"
#include "weld/cpu/engine.hpp"
#include "weld/pipeline/clusters.hpp"

namespace meshweld::test {
namespace {

constexpr u64 shortcut_blocks = 32;

class Suspects : public EngineTest {
 protected:
  static testing::AssertionResult same_as_the_long_way(const Vertices& vertices, WeldOptions options) {
    options.execution = {.device = Device::cpu, .threads = 1};
    const Weld expected = [&] {
      const BlockSizeScope one_block(1U << 20);
      return weld(vertices, options);
    }();
    const BlockSizeScope small_blocks(shortcut_blocks);
    return same_weld(run(vertices, options), expected);
  }

  /// Tiles, with a few points that are not finite, a crowd, and a row of points within reach of each other.
  static Array<Float3> tiles_with_oddities(float jitter) {
    Array<Float3> points = torus_tiles(2, 50, jitter);
    for (u32 k = 0; k < 12; ++k) {
      points[700 * k + 1] = {NAN, k % 2 == 0 ? 0.0F : -0.0F, std::array{INFINITY, 1e30F, 1.0F}[k % 3]};
      points[700 * k + 2] = {5, 5, 5};
      points[700 * k + 3] = {6, 6, 7e-4F * static_cast<float>(k)};
    }
    return points;
  }
};

TEST_P(Suspects, GiveTheSameWeldOfTiles) {
  for (const double tolerance : {0.0, 1e-3}) {
    const auto points = tiles_with_oddities(static_cast<float>(tolerance / 3));
    std::vector<u32> thirds(points.size());
    for (u32 v = 0; v < thirds.size(); ++v) thirds[v] = v / 1000 % 3;
    const View positions = view_of_rows(points);
    const std::array<Vertices, 4> inputs{{{positions},
                                          {positions, {}, thirds.data()},
                                          {positions, {{view_of(thirds)}}},
                                          {positions, {{view_of(thirds), Match::distance, 1}}}}};
    for (const Vertices& vertices : inputs) {
      EXPECT_TRUE(same_as_the_long_way(vertices, {tolerance}));
      EXPECT_TRUE(same_as_the_long_way(vertices, {tolerance, true}));
      EXPECT_TRUE(same_as_the_long_way(vertices, {tolerance, false, Order::sorted}));
    }
  }
}

TEST_P(Suspects, MayBeNone) {
  const auto points = torus_vertices(70);
  EXPECT_TRUE(same_as_the_long_way({view_of_rows(points)}, {}));
  EXPECT_TRUE(same_as_the_long_way({view_of_rows(points)}, {1e-6}));
}

/// With a tolerance below the noise, most corners of one vertex form several clusters that a chain joins.
TEST_P(Suspects, GiveTheSameChainsInANoisySoup) {
  const auto soup = torus_soup(GetParam() == 0 ? 100 : 40, true, 1e-4F);
  for (const double tolerance : {2e-4, 2.5e-4, 3e-4, 5e-4})
    EXPECT_TRUE(same_as_the_long_way({view_of_rows(soup)}, {tolerance, true})) << tolerance;
}

MESHWELD_ON_ENGINES(Suspects);

TEST(Shortcuts, AreTakenOnTheShapesThatTheyAreFor) {
  const BlockSizeScope small_blocks(shortcut_blocks);
  cpu::Engine engine;
  const auto tiles = torus_tiles(2, 50);
  const auto soup = torus_soup(70, true, 1e-4F);
  const auto size = [](const Array<Float3>& points) { return static_cast<u32>(points.size()); };
  const auto space = [](const Array<Float3>& points) {
    return Space<float>{points_of<float>(view_of_rows(points)), 1e-7};
  };

  EXPECT_TRUE(pipeline::are_mostly_distinct(engine, Key<float>{space(tiles).points, {}}, size(tiles)));
  const auto near = pipeline::mark_near_points(engine, space(tiles), size(tiles), 1);
  EXPECT_LT(near ? near->count : size(tiles), size(tiles) / 5);
  EXPECT_FALSE(pipeline::mark_near_points(engine, space(soup), size(soup), 1));
  EXPECT_TRUE(pipeline::lie_in_clumps(engine, space(soup), size(soup)));
}

}  // namespace
}  // namespace meshweld::test
