#include "platform/parallel.hpp"
#include "support/brute_force.hpp"
#include "support/engines.hpp"
#include "support/random_weld.hpp"

namespace meshweld::test {
namespace {

/// With the smallest blocks, a few hundred vertices are split as millions are: from 65 they meet the shared hash table
/// and the slabs or, on five threads, the rounds, and from 16 the sample sort.
class Property : public EngineTest {
 protected:
  std::optional<BlockSizeScope> small_blocks{std::in_place, 32};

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
    const Weld found = run(input.vertices, input.options);
    const BlockSizeScope one_block(1U << 20);
    EXPECT_TRUE(same_weld(found, weld(input.vertices, serial))) << seed;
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
  for (unsigned seed = first; seed < first + 60; ++seed) {
    if (seed == first + 45) small_blocks.reset();  // The last few take the paths for small inputs.
    compare_with_brute_force<float>(2 * seed);
    compare_with_brute_force<double>(2 * seed + 1);
  }
}

/// A few places, each with hundreds of vertices that only their attributes tell apart.
TEST_P(Property, CrowdedClustersWithLooseAttributesEqualTheBruteForceWeld) {
  constexpr unsigned width = 8;
  constexpr double endless = std::numeric_limits<double>::infinity();
  constexpr std::array odd_values{-0.0, std::numeric_limits<double>::quiet_NaN(), endless, -endless, 1e300};
  for (unsigned seed = 10 * GetParam(); seed < 10 * GetParam() + 6U; ++seed) {
    std::mt19937 random(seed);
    const bool chain = seed % 3 == 0;
    constexpr std::size_t count = 300;
    const unsigned steps = chain ? 8 : 3 + seed % 4;
    std::vector<float> positions(2 * count, 0);
    std::fill_n(positions.begin(), 2 * (random() % 30), 5);
    std::vector<double> values(width * count);
    for (std::size_t k = 0; k < values.size(); ++k) {
      const bool is_odd = k % width >= 4 && random() % 40 == 0;
      values[k] = is_odd ? odd_values[random() % odd_values.size()] : 0.25 * static_cast<double>(random() % steps);
      if (chain && k % width < 3) values[k] = 0.001 * static_cast<double>(random() % steps);  // One crowded cell.
    }
    const auto columns = [&](unsigned first, unsigned components) {
      return view_of(&values[first], count, components, width * sizeof(double));
    };
    const double last_tolerance = std::array{0.5, 1e-200, 1e200, 0.25}[seed % 4];
    const Vertices vertices{view_of(positions, 2),
                            {{columns(0, 4), Match::distance, 0.75},
                             {columns(4, 3), Match::distance, 0.5},
                             {columns(7, 1), Match::distance, last_tolerance}}};
    const WeldOptions options{.chain = chain};
    EXPECT_TRUE(same_weld(run(vertices, options), brute_force_weld(vertices, options))) << seed;
  }
}

TEST_P(Property, LargeInputsEqualTheSerialWeld) {
  small_blocks.reset();
  for (unsigned seed = 0; seed < (GetParam() == 0 ? 6U : 1U); ++seed) {
    compare_with_one_thread<float>(100 * GetParam() + 2 * seed);
    compare_with_one_thread<double>(100 * GetParam() + 2 * seed + 1);
  }
}

TEST_P(Property, NoVertexMovesTooFarAndNoAnchorsAreClose) {
  for (unsigned seed = 0; seed < 30; seed += 2) {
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
