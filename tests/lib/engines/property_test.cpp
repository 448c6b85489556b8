#include "support/brute_force.hpp"
#include "support/engines.hpp"
#include "support/random_weld.hpp"

namespace meshweld::test {
namespace {

class Property : public EngineTest {
 protected:
  template <class T>
  static void compare_with_brute_force(unsigned seed) {
    const RandomWeld<T> input(seed, 1 + seed * 37 % 300, 1 + seed % 7);
    EXPECT_TRUE(same_weld(run(input.vertices, input.options), brute_force_weld(input.vertices, input.options))) << seed;
  }

  template <class T>
  static void compare_with_one_thread(unsigned seed) {
    const RandomWeld<T> input(seed, 80'000, 20 + seed * 7 % 40);
    WeldOptions serial = input.options;
    serial.execution = {.device = Device::cpu, .threads = 1};
    EXPECT_TRUE(same_weld(run(input.vertices, input.options), weld(input.vertices, serial))) << seed;
  }

  /// The vertices that a weld writes.
  template <class Vertex>
  static std::vector<Vertex> survivors(const std::vector<Vertex>& rows, const Weld& result) {
    std::vector<Vertex> out;
    for (std::size_t v = 0; v < result.sources.size(); ++v) {
      out.push_back(rows[result.sources[v]]);
      out.back().position = rows[result.anchors[v]].position;
    }
    return out;
  }

  static std::vector<Row> values_of(const Vertices& vertices, const Weld& result) {
    std::vector<Row> rows;
    for (std::size_t v = 0; v < result.sources.size(); ++v) {
      rows.push_back(row_of(vertices.positions, result.anchors[v]));
      for (const Attribute& a : vertices.attributes) rows.push_back(row_of(a.values, result.sources[v]));
    }
    return rows;
  }
};

TEST_P(Property, EqualsTheBruteForceWeld) {
  const unsigned first = 1000 * GetParam();
  for (unsigned seed = first; seed < first + 150; ++seed) {
    compare_with_brute_force<float>(2 * seed);
    compare_with_brute_force<double>(2 * seed + 1);
  }
}

TEST_P(Property, LargeInputsEqualTheSerialWeld) {
  for (unsigned seed = 0; seed < (GetParam() == 0 ? 30U : 5U); ++seed) {
    compare_with_one_thread<float>(100 * GetParam() + 2 * seed);
    compare_with_one_thread<double>(100 * GetParam() + 2 * seed + 1);
  }
}

TEST_P(Property, NoVertexMovesTooFarAndNoAnchorsAreClose) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    const RandomWeld<double> input(seed, 200, 4);
    const View positions = input.vertices.positions;
    const double tolerance = 0.05 * (1 + seed);
    const Weld result = run({positions}, {.tolerance = tolerance, .order = input.options.order});
    for (unsigned i = 0; i < positions.count; ++i) {
      ASSERT_TRUE(rows_within(row_of(positions, i), row_of(positions, result.anchors[result.remap[i]]), tolerance));
    }
    for (const unsigned a : result.anchors) {
      for (const unsigned b : result.anchors)
        ASSERT_EQ(rows_within(row_of(positions, a), row_of(positions, b), tolerance), a == b);
    }
  }
}

TEST_P(Property, ASecondWeldChangesNothing) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    RandomWeld<float> input(seed, 300, 4);
    input.vertices.labels = nullptr;
    const auto welded = survivors(input.rows, run(input.vertices, input.options));
    std::ranges::copy(welded, input.rows.begin());
    input.vertices.positions.count = welded.size();
    for (Attribute& a : input.vertices.attributes) a.values.count = welded.size();
    Array<unsigned> identity(welded.size());
    std::iota(identity.begin(), identity.end(), 0U);
    EXPECT_EQ(run(input.vertices, input.options).remap, identity) << seed;
  }
}

TEST_P(Property, SortedOutputIgnoresInputOrder) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    RandomWeld<double> input(seed, 300, 4);
    input.vertices.labels = nullptr;
    input.options.order = Order::sorted;
    const auto before = values_of(input.vertices, run(input.vertices, input.options));
    std::shuffle(input.rows.begin(), input.rows.end(), std::mt19937(seed));
    EXPECT_TRUE(std::ranges::equal(before, values_of(input.vertices, run(input.vertices, input.options)), rows_equal))
        << seed;
  }
}

MESHWELD_ON_ENGINES(Property);

}  // namespace
}  // namespace meshweld::test
