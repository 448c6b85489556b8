#include <cfenv>

#include "support/brute_force.hpp"
#include "support/engines.hpp"
#include "support/shapes.hpp"

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace meshweld::test {
namespace {

using testing::ElementsAre;

class Tolerance : public EngineTest {
 protected:
  static Array<u32> remap(const std::vector<double>& xy, const WeldOptions& options) {
    return run({view_of(xy.data(), xy.size() / 2, 2)}, options).remap;
  }
};

TEST_P(Tolerance, IsAnInclusiveBall) {
  EXPECT_THAT(remap({0, 0, 3, 4}, {5}), ElementsAre(0, 0));
  EXPECT_THAT(remap({0, 0, 3, 4}, {4.999}), ElementsAre(0, 1));
}

TEST_P(Tolerance, JoinsTheEarliestAnchorNotTheNearest) {
  EXPECT_THAT(remap({0, 0, 1.1, 0, 1, 0}, {1}), ElementsAre(0, 1, 0));
}

TEST_P(Tolerance, OnlyChainFollowsARow) {
  const std::vector<double> row{1.5, 0, 0, 0, 0.75, 0, 2.25, 0, 3, 0};
  EXPECT_THAT(remap(row, {1}), ElementsAre(0, 1, 0, 0, 2));
  EXPECT_THAT(remap(row, {.tolerance = 1, .order = Order::sorted}), ElementsAre(1, 0, 0, 1, 2));
  EXPECT_THAT(remap(row, {1, true}), ElementsAre(0, 0, 0, 0, 0));
}

TEST_P(Tolerance, ExtremeScalesFollowTheFormula) {
  std::mt19937 random(3);
  for (const double tolerance : {5e-324, 1e-200, 2e-162, 5e-162, 1e-155, 1e-12, 1e150, 1e154, 2e154, 1e308}) {
    for (const double origin : {0.0, 4294967296.0, tolerance * 0x1p52, -1e300}) {
      std::vector<double> xyz(240);
      for (double& x : xyz) x = origin + std::max(tolerance, 1e-162) * 0.4 * (static_cast<int>(random() % 12) - 6);
      const Vertices vertices{view_of(xyz.data(), 80, 3)};
      for (const bool chain : {false, true}) {
        EXPECT_TRUE(same_weld(run(vertices, {tolerance, chain}), brute_force_weld(vertices, {tolerance, chain})))
            << tolerance << " at " << origin << " chain " << chain;
      }
    }
  }
}

TEST_P(Tolerance, IgnoresTheCallersFloatingPointMode) {
  const std::vector<float> tiny{0, 0, 1e-40F, 0};
  std::fenv_t saved;
  std::fegetenv(&saved);
#ifdef __x86_64__
  const unsigned saved_sse_mode = _mm_getcsr();  // MinGW's `fesetenv` does not restore it.
  _mm_setcsr(saved_sse_mode | 0x8040U);          // Flush denormals, as many renderers do.
#elif defined(__aarch64__) && !defined(__clang__)
  constexpr unsigned flush_to_zero = 1U << 24;
  __builtin_aarch64_set_fpcr(__builtin_aarch64_get_fpcr() | flush_to_zero);
#endif
  std::fesetround(FE_UPWARD);
  const Weld result = weld({view_of(tiny.data(), 2, 2)}, {.tolerance = 1e-41, .execution = execution()});
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetenv(&saved);
#ifdef __x86_64__
  _mm_setcsr(saved_sse_mode);
#endif
  EXPECT_THAT(result.remap, ElementsAre(0, 1));
}

TEST_P(Tolerance, AnglesAreInclusiveAndIgnoreLength) {
  const std::vector<float> points(10, 0);
  const std::vector<float> normals{0, 0, 1, 0, 5, 0, 0, 0, -1, 0, 0, 0, 0, 0, 9};
  const auto at = [&](double degrees) {
    return run({view_of(points.data(), 5, 2), {{view_of(normals.data(), 5, 3), Match::angle, degrees}}}).remap;
  };
  EXPECT_THAT(at(0), ElementsAre(0, 1, 2, 3, 0));
  EXPECT_THAT(at(89.999), ElementsAre(0, 1, 2, 3, 0));
  EXPECT_THAT(at(90), ElementsAre(0, 0, 1, 2, 0));
  EXPECT_THAT(at(180), ElementsAre(0, 0, 0, 1, 0));
}

TEST_P(Tolerance, UndoesJitter) {
  const BlockSizeScope small_blocks(1024);
  for (const bool scattered : {false, true}) {
    const auto clean = torus_soup(70, scattered);
    const auto jittered = torus_soup(70, scattered, 1e-3F);
    const Weld expected = weld({view_of_rows(clean)}, {.execution = {Device::cpu}});
    EXPECT_TRUE(same_weld(run({view_of_rows(jittered)}, {5e-3}), expected));
    EXPECT_TRUE(same_weld(run({view_of_rows(jittered)}, {5e-3, true}), expected));
  }
}

TEST_P(Tolerance, HardShapesGiveTheirKnownCounts) {
  const BlockSizeScope small_blocks(1024);
  const u32 count = GetParam() == 0 ? 90'000 : 14'400;
  const auto found = [&](Hard shape, bool chain) {
    const auto points = hard_points(shape, count);
    return run({view_of_rows(points)}, {1, chain}).sources.size();
  };
  for (const bool chain : {false, true}) {
    EXPECT_EQ(found(Hard::identical, chain), 1);
    EXPECT_EQ(found(Hard::one_ball, chain), 1);
    EXPECT_EQ(found(Hard::two_balls, chain), 2);
    EXPECT_EQ(found(Hard::row, chain), chain ? 1 : count / 2);
    EXPECT_EQ(found(Hard::close_grid, chain), count / 2);
    EXPECT_EQ(found(Hard::outlier, chain), count / 2 + 1);
  }
  EXPECT_EQ(found(Hard::flat_grid, true), 1);
}

/// Comparing these pair by pair would take a billion steps.
TEST_P(Tolerance, ALateAttributeCanTellAHugeClusterApart) {
  constexpr u32 count = 50'000;
  const std::vector<float> same(std::size_t{3} * count, 1);
  std::vector<u32> ranks(count);
  for (u32 v = 0; v < count; ++v) ranks[v] = v / 2 * 3 + v % 2;
  const Vertices vertices{view_of(same, 3),
                          {{view_of(same, 3), Match::angle, 1}, {view_of(ranks), Match::distance, 1}}};
  for (const bool chain : {false, true}) EXPECT_EQ(run(vertices, {0, chain}).sources.size(), count / 2);
}

MESHWELD_ON_ENGINES(Tolerance);

}  // namespace
}  // namespace meshweld::test
