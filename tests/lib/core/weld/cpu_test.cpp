// Paths of the CPU engine that ordinary small inputs do not reach.
#include "support/brute_force.hpp"
#include "support/engines.hpp"
#include "support/random_weld.hpp"
#include "support/shapes.hpp"
#include "weld/cpu/engine.hpp"
#include "weld/cpu/wavefront.hpp"
#include "weld/pipeline/weld.hpp"

namespace meshweld::test {
namespace {

/// Settles everything in rounds, as the GPU does.
struct RoundsEngine : cpu::Engine {
  template <class T>
  static bool sweep_in_parallel(const Space<T>& /*space*/, u32 /*count*/, u32* /*anchors*/) {
    return false;
  }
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

/// Item `i` shares its hash with `i + 1` if it is a multiple of 1000.
struct PairedHashes {
  template <class Use>
  void for_each(u32 item, Use use) const {
    use(Hasher().add(item % 1000 == 1 ? item - 1 : item).wide());
  }
};

TEST(CpuEngine, MarksEveryRepeatedHashAndFewOthers) {
  constexpr u32 count = 100'000;
  for (const u64 expected : {count, count / 2, 1U}) {
    const auto repeated = cpu::Engine::mark_repeats(count, PairedHashes{}, expected);
    for (u32 i = 0; i < count; i += 1000) ASSERT_TRUE(repeated.marks().has(i) && repeated.marks().has(i + 1)) << i;
    EXPECT_EQ(repeated.count < count / 50, expected == count) << repeated.count;
  }
}

TEST(CpuEngine, FiltersALargeBucketInSlices) {
  constexpr u32 count = 120'000;
  std::vector<HashRecord> records(count);
  for (u32 i = 0; i < count; ++i)
    PairedHashes().for_each(i, [&](u64 hash) { records[i] = {static_cast<u32>(hash), i}; });
  u64 size = count;
  std::vector<MarkWord> words(Marks::words_for(count));
  const Marks repeated{words.data()};
  cpu::filter_buckets({1, count, &size, records.data(), repeated});
  for (u32 i = 0; i < count; i += 1000) ASSERT_TRUE(repeated.has(i) && repeated.has(i + 1)) << i;
  EXPECT_LT(cpu::count_marks(repeated, count), count / 10);
}

/// From points that are mostly alone to a cloud in which each waits for another.
TEST(CpuEngine, SlabsGiveTheAnchorsOfOneSweep) {
  constexpr u32 count = 6000;
  for (u32 seed = 0; seed < 24; ++seed) {
    const float length = 300.0F * static_cast<float>(1 + seed);
    Array<Float3> points(count);
    for (u64 i = 0; i < count; ++i) {
      const u64 n = 3 * (u64{seed} * count + i);
      points[i] = {length * noise(n), noise(n + 1), noise(n + 2)};
      if (i % 500 == 0) points[i][i % 3] = std::array{NAN, INFINITY, -INFINITY}[i / 500 % 4 % 3];
    }
    if (seed % 3 == 0) std::ranges::sort(points, {}, [](const Float3& p) { return ordered(p[0]); });
    const Space<float> space{points_of<float>(view_of_rows(points)), 1};
    Array<u32> alone(count);
    cpu::sweep(space, count, alone.data());
    const BlockSizeScope small_blocks(256);
    Array<u32> in_slabs(count);
    const bool found_walls = on_threads(3, [&] { return cpu::sweep_in_slabs(space, count, in_slabs.data()); });
    ASSERT_TRUE(found_walls) << seed;
    EXPECT_EQ(in_slabs, alone) << seed;
  }
}

TEST(CpuEngine, AWavefrontGivesTheAnchorsOfOneSweep) {
  constexpr u32 count = 8000;
  auto points = hard_points(Hard::flat_grid, count);
  for (u32 i = 0; i < count; i += 700) points[i][i % 3] = i % 1400 == 0 ? NAN : INFINITY;
  for (const bool shuffled : {false, true}) {
    if (shuffled) std::shuffle(points.begin(), points.end(), std::mt19937(1));
    const Space<double> space{points_of<double>(view_of_rows(points)), 0.15 * 0.15};
    Array<u32> alone(count);
    cpu::sweep(space, count, alone.data());
    const BlockSizeScope small_blocks(256);
    Array<u32> together(count);
    ASSERT_TRUE(on_threads(4, [&] { return cpu::sweep_as_wavefront(space, count, together.data()); }));
    EXPECT_EQ(together, alone);
  }
}

TEST(CpuEngine, PackedRowsCompareFloatsAsNumbersAndIntegersAsBits) {
  struct Vertex {
    std::array<u32, 3> position;
    u32 label;
    std::array<u32, 12> rest;
  };
  constexpr std::array<u32, 6> patterns{0, 0x80000000U, 0x7FC00000U, 0xFFC00001U, 0x7F800000U, 1};
  for (u32 floats = 0; floats <= 12; ++floats) {
    std::mt19937 random(floats);
    std::vector<Vertex> rows(200);
    const auto any = [&] { return patterns[random() % patterns.size()]; };
    for (Vertex& row : rows) {
      row.position[random() % 3] = any();
      row.label = random() % 4 == 0 ? any() : 0;
      row.rest[random() % std::max(floats, 1U)] = any();
    }
    const auto view = [&](const u32* first, Scalar type, u32 components) {
      return View{first, rows.size(), type, components, sizeof(Vertex)};
    };
    Vertices vertices{view(rows[0].position.data(), Scalar::float32, 3)};
    if (floats != 0) vertices.attributes.push_back({view(rows[0].rest.data(), Scalar::float32, floats)});
    vertices.attributes.push_back({view(&rows[0].label, Scalar::uint32, 1)});
    const BlockSizeScope blocks(floats % 2 == 0 ? 32 : 1024);
    EXPECT_TRUE(same_weld(weld(vertices, {.execution = {Device::cpu}}), brute_force_weld(vertices, {}))) << floats;
  }
}

TEST(CpuEngine, ACrowdedSweepNarrowsItsCellsAndStaysRight) {
  const auto points = hard_points(Hard::flat_grid, 2500);
  const Vertices vertices{view_of_rows(points)};
  EXPECT_TRUE(same_weld(weld(vertices, {0.25}), brute_force_weld(vertices, {0.25})));
}

TEST(CpuEngine, WindowsMergeSecondSpellings) {
  const BlockSizeScope small_blocks(32);
  const std::array spellings{0.0F, -0.0F, std::nanf("1"), -std::nanf("2"), 1.0F};
  for (const u32 count : {100, 1000}) {
    for (const u32 width : {3, 8}) {
      std::mt19937 random(count);
      std::vector<float> rows(u64{count} * width, 0);
      for (u64 row = 0; row < count; ++row) {
        rows[row * width] = std::floor(static_cast<float>(row) / 300);
        rows[(row + 1) * width - 1] = spellings[random() % spellings.size()];
      }
      Vertices vertices{view_of(rows.data(), count, 3, width * sizeof(float))};
      if (width > 3) vertices.attributes = {{view_of(&rows[3], count, width - 3, width * sizeof(float))}};
      for (const unsigned threads : {1U, 3U}) {
        const WeldOptions options{.execution = {Device::cpu, 0, threads}};
        EXPECT_TRUE(same_weld(weld(vertices, options), brute_force_weld(vertices, options))) << count << ' ' << width;
      }
    }
  }
}

}  // namespace
}  // namespace meshweld::test
