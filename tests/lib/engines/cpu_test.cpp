// Paths of the CPU engine that ordinary small inputs do not reach.
#include "support/brute_force.hpp"
#include "support/engines.hpp"
#include "support/random_weld.hpp"
#include "support/shapes.hpp"
#include "weld/cpu/engine.hpp"
#include "weld/pipeline/weld.hpp"

namespace meshweld::test {
namespace {

/// Settles everything in rounds, as the GPU does.
struct RoundsEngine : cpu::Engine {
  static bool worth_a_round(u32 /*left*/, u32 /*settled*/, bool /*narrowest*/) { return true; }
};

TEST(CpuEngine, RoundsAloneEqualTheBruteForceWeld) {
  const BlockSizeScope small_blocks(32);
  for (unsigned seed = 0; seed < 60; ++seed) {
    const RandomWeld<double> input(seed, 200, 1 + seed % 9);
    Weld result{Array<u32>(200), Array<u32>(200), Array<u32>(200)};
    RoundsEngine engine;
    const u32 count = pipeline::Welder<RoundsEngine, double>(engine, input.vertices, input.options)
                          .run({result.remap.data(), result.sources.data(), result.anchors.data()});
    result.sources.resize(count);
    result.anchors.resize(count);
    EXPECT_TRUE(same_weld(result, brute_force_weld(input.vertices, input.options))) << seed;
  }
}

TEST(CpuEngine, RecoversFromATableThatIsTooSmall) {
  const BlockSizeScope small_blocks(32);
  const auto points = torus_vertices(100);
  const auto count = static_cast<u32>(points.size());
  Array<u32> remap(count);
  const Key<float> key{points_of<float>(view_of_rows(points)), {}};
  EXPECT_EQ(on_threads(2, [&] { return cpu::Engine::distinct(key, count, remap.data(), nullptr, 10); }), count);
  for (u32 i = 0; i < count; ++i) ASSERT_EQ(remap[i], i);
}

TEST(CpuEngine, ACrowdedSweepNarrowsItsCellsAndStaysRight) {
  const auto points = hard_points(Hard::flat_grid, 2500);
  const Vertices vertices{view_of_rows(points)};
  EXPECT_TRUE(same_weld(weld(vertices, {0.25}), brute_force_weld(vertices, {0.25})));
}

}  // namespace
}  // namespace meshweld::test
