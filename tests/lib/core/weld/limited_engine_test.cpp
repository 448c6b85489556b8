// A weld that does not fit its engine. The CPU, with a limit on vertices, stands in for the GPU.
#include "weld/limited_engine.hpp"

#include "support/engines.hpp"
#include "support/random_weld.hpp"
#include "support/shapes.hpp"

namespace meshweld::test {
namespace {

/// Empty if the weld has been left to the CPU alone.
std::optional<Weld> weld_with_room_for(u64 room, const Vertices& vertices, const WeldOptions& options, u64 least_part) {
  const auto engine = [&](const Vertices& part, const WeldBuffers& out, const WeldOptions& part_options) {
    if (part.positions.count > room) throw Error(ErrorCode::out_of_device_memory, "no room");
    return static_cast<u32>(weld_into(part, out, part_options));
  };
  const u64 size = vertices.positions.count;
  Weld result{Array<u32>(size), Array<u32>(size), Array<u32>(size)};
  const WeldBuffers out{result.remap.data(), result.sources.data(), result.anchors.data()};
  const std::optional<u32> count = weld_whole_or_in_parts(engine, vertices, out, options, least_part);
  if (!count) return std::nullopt;
  result.sources.resize(*count);
  result.anchors.resize(*count);
  return result;
}

TEST(LimitedEngine, PartsGiveTheWeldOfTheWhole) {
  constexpr unsigned count = 600;
  constexpr unsigned copies_of_a_vertex = 6;
  for (unsigned seed = 0; seed < 200; ++seed) {
    RandomWeld<float> input(seed, count, 1 + seed % 5);
    for (unsigned row = 0; row < count; ++row) {
      input.rows[row] = input.rows[row - row % copies_of_a_vertex];
      input.labels[row] = input.labels[row - row % copies_of_a_vertex];
    }
    const u64 room = 20 + seed * 7 % 500;  // Some have no room for the candidates either.
    const std::optional<Weld> result = weld_with_room_for(room, input.vertices, input.options, 1);
    ASSERT_TRUE(result && same_weld(*result, weld(input.vertices, input.options))) << seed;
  }
}

TEST(LimitedEngine, LeavesToTheCpuWhatPartsDoNotShrink) {
  const auto distinct = torus_vertices(40);
  EXPECT_TRUE(weld_with_room_for(distinct.size(), {view_of_rows(distinct)}, {}, 1));
  EXPECT_FALSE(weld_with_room_for(distinct.size() - 1, {view_of_rows(distinct)}, {}, 1));
}

TEST(LimitedEngine, TakesNoPartsBelowTheLeast) {
  const auto soup = torus_soup(40, false);
  EXPECT_TRUE(weld_with_room_for(2000, {view_of_rows(soup)}, {}, 1000));
  EXPECT_FALSE(weld_with_room_for(999, {view_of_rows(soup)}, {}, 1000));
}

}  // namespace
}  // namespace meshweld::test
