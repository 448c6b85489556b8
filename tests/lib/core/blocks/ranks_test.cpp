#include <numeric>

#include "blocks/weld.hpp"
#include "meshweld/apply.hpp"
#include "support/engines.hpp"
#include "support/spread.hpp"
#include "support/thread_ranks.hpp"

namespace meshweld::test {
namespace {

using testing::Each;
using testing::HasSubstr;
using testing::IsEmpty;

/// Returns the bytes that all ranks have sent.
u64 expect_serial_numbering(const Vertices& vertices, const WeldOptions& options, const std::vector<u64>& cuts) {
  const Weld serial = weld(vertices, options);
  const double largest_move = weld_effects(vertices, view_of(serial), options).largest_move;
  std::atomic<u64> bytes_sent = 0;
  const auto errors = on_thread_ranks(static_cast<unsigned>(cuts.size() - 1), [&](const detail::Transport& transport) {
    const unsigned rank = transport.rank;
    const GlobalWeld found =
        detail::weld_across(transport, rows_between(vertices, cuts[rank], cuts[rank + 1]), options);
    EXPECT_EQ(found.ids.size(), cuts[rank + 1] - cuts[rank]);
    EXPECT_EQ(found.largest_move, largest_move);
    expect_share_of(serial, found, cuts[rank], rank);
    bytes_sent += found.bytes_sent;
  });
  EXPECT_THAT(errors, Each(IsEmpty()));
  return bytes_sent;
}

std::vector<u64> even_cuts(u64 count, unsigned ranks) {
  std::vector<u64> cuts;
  for (unsigned rank = 0; rank <= ranks; ++rank) cuts.push_back(count * rank / ranks);
  return cuts;
}

class Ranks : public testing::TestWithParam<unsigned> {
 protected:
  template <class T>
  static void compare_random(unsigned seed) {
    SCOPED_TRACE(seed);
    const unsigned count = 1 + seed * 137 % 900;
    const SpreadWeld<T> input(seed, count, 1 + seed * 5 % 23);
    expect_serial_numbering(input.vertices, input.options, random_cuts(seed, count, GetParam()));
  }
};

TEST_P(Ranks, GiveTheNumberingOfASerialWeld) {
  for (unsigned seed = 100 * GetParam(); seed < 100 * GetParam() + 50; ++seed) {
    if (seed % 4 < 2) {
      compare_random<float>(seed);
    } else {
      compare_random<double>(seed);
    }
  }
}

TEST_P(Ranks, FollowAnOrderedRowThroughAllOfThem) {
  auto row = ordered_row(3000);
  const WeldOptions options{.tolerance = 1};
  expect_serial_numbering({view_of(row)}, options, even_cuts(row.size(), GetParam()));
  expect_serial_numbering({view_of(row)}, options, random_cuts(7, row.size(), GetParam()));
  std::ranges::shuffle(row, std::mt19937(1));
  expect_serial_numbering({view_of(row)}, options, even_cuts(row.size(), GetParam()));
}

TEST_P(Ranks, SettleScatteredCracksInSeveralRounds) {
  std::mt19937 random(2);
  std::uniform_real_distribution<double> noise(-0.4, 0.4);
  std::vector<std::array<double, 3>> points;
  for (unsigned k = 0; k < 20'000; ++k) {
    const auto place = static_cast<unsigned>(random() % 5000);
    const unsigned line = place / 70;
    points.push_back({7.3 * (place % 70) + noise(random), 9.1 * line + noise(random), noise(random)});
  }
  points[777] = {1e300, 0, 0};
  expect_serial_numbering({view_of(points)}, {.tolerance = 1}, even_cuts(points.size(), GetParam()));
  std::fill_n(points.begin() + 5000, 9000, points[0]);  // More in one cell than a rank takes in.
  expect_serial_numbering({view_of(points)}, {.tolerance = 1}, even_cuts(points.size(), GetParam()));
}

TEST_P(Ranks, TakeAnyTolerance) {
  const SpreadWeld<double> input(8, 300, 9);
  for (const double tolerance : {5e-324, 1e-170, 1e-30, 1e30, 1e153, 1e200, 1.7e308}) {
    SCOPED_TRACE(tolerance);
    expect_serial_numbering(input.vertices, {.tolerance = tolerance}, even_cuts(300, GetParam()));
  }
}

TEST_P(Ranks, FindTheBoundsOfAll) {
  const SpreadWeld<float> input(3, 500, 4);
  const View all = input.vertices.positions;
  const Bounds serial = bounds(all);
  const std::vector<u64> cuts = random_cuts(5, all.count, GetParam());
  const auto errors = on_thread_ranks(GetParam(), [&](const detail::Transport& transport) {
    const View own = rows_between({all}, cuts[transport.rank], cuts[transport.rank + 1]).positions;
    Bounds found = detail::bounds_across(transport, own, {});
    for (int axis = 0; axis < 3; ++axis) EXPECT_NEAR(found.centroid[axis], serial.centroid[axis], 1e-12 * 3e38);
    found.centroid = serial.centroid;
    EXPECT_EQ(found, serial);
  });
  EXPECT_THAT(errors, Each(IsEmpty()));
}

INSTANTIATE_TEST_SUITE_P(Blocks, Ranks, testing::Values(1U, 2U, 3U, 5U));

TEST(RanksOfTiles, SendLittleMoreThanTheirBorders) {
  constexpr unsigned side = 200;
  std::vector<std::array<float, 3>> points;
  for (unsigned tile = 0; tile < 4; ++tile) {
    for (unsigned y = 0; y <= side; ++y) {
      for (unsigned x = 0; x <= side; ++x)
        points.push_back({float(tile % 2 * side + x), float((tile >> 1) * side + y), 0});
    }
  }
  for (const double tolerance : {0.0, 0.01}) {
    const u64 sent = expect_serial_numbering({view_of(points)}, {.tolerance = tolerance}, even_cuts(points.size(), 4));
    EXPECT_LT(sent, 2 * points.size()) << "a position alone has 12 bytes";
  }
}

TEST(RanksThatFail, AllHearOfTheLowest) {
  const auto row = ordered_row(10);
  const auto errors_with = [&](const auto& change) {
    return on_thread_ranks(3, [&](const detail::Transport& transport) {
      Vertices vertices{view_of(row)};
      WeldOptions options;
      if (transport.rank != 0) change(transport.rank, vertices, options);
      detail::weld_across(transport, vertices, options);
    });
  };
  const auto break_two_ranks = [](unsigned rank, Vertices& vertices, WeldOptions& options) {
    if (rank == 1) options.chain = true;
    if (rank == 2) vertices.positions.data = nullptr;
  };
  EXPECT_THAT(errors_with(break_two_ranks), Each("`chain` cannot work across ranks"));
  EXPECT_THAT(errors_with([](unsigned, Vertices&, WeldOptions& options) { options.tolerance = 1; }),
              Each("the ranks differ in their tolerances"));
  EXPECT_THAT(errors_with([](unsigned, Vertices& vertices, WeldOptions&) { vertices.positions.components = 2; }),
              Each(HasSubstr("ranks 0 and 1 differ in the types")));
  const auto cancel = [](unsigned, Vertices&, WeldOptions& options) {
    options.execution.on_progress = [](double) { return false; };
  };
  EXPECT_THAT(errors_with(cancel), Each(HasSubstr("cancelled")));
}

TEST(BlocksWithLittleRoom, TakeTheirMailInBatches) {
  constexpr unsigned block_count = 12;
  constexpr unsigned rows_of_a_block = 50;
  using Row = std::array<float, 4>;  // All at one position, with a weight.
  std::vector<Row> all(block_count * rows_of_a_block);
  std::mt19937 random(4);
  for (Row& row : all) row = {1, 2, 3, float(random() % 1000)};

  const auto remap_within = [&](double tolerance) {
    blocks::Team solo;
    const blocks::Blocks spread(solo, block_count, {.lanes = 2, .largest_mail = 1500});
    const auto rows_of = [&](u32 block) {
      const auto bytes = std::as_bytes(std::span(all).subspan(block * rows_of_a_block, rows_of_a_block));
      return blocks::RawBytes(bytes.begin(), bytes.end());
    };
    const blocks::VertexLayout layout{.fields = {{12, {{nullptr, 0, Scalar::float32, 1}, Match::distance, tolerance}}}};
    std::vector<u64> remap;
    const blocks::BlockWeld found =
        weld_blocks(spread, {make_table(spread, spread.keep_each(rows_of), sizeof(Row)), layout}, {});
    for (const auto& kept : found.numbering.remap) std::ranges::copy(kept.load(), std::back_inserter(remap));
    return remap;
  };
  const Attribute weights{view_of(&all[0][3], all.size(), 1, sizeof(Row)), Match::distance, 20};
  EXPECT_THAT(remap_within(20),
              testing::ElementsAreArray(weld({view_of(all[0].data(), all.size(), 3, sizeof(Row)), {weights}}).remap));
  EXPECT_THAT([&] { remap_within(0.5); }, testing::ThrowsMessage<Error>(HasSubstr("`memory_limit` leaves no room")));
}

TEST(BlockStarts, CountIn64Bits) {
  const blocks::Starts starts({3, 0, 0, max_vertices, max_vertices, 0, 1});
  EXPECT_EQ(starts.total(), 2 * max_vertices + 4);
  EXPECT_EQ(starts.block_of(2), 0);
  EXPECT_EQ(starts.block_of(3), 3);
  EXPECT_EQ(starts.block_of(max_vertices + 3), 4);
  EXPECT_EQ(starts.block_of(starts.total() - 1), 6);
}

}  // namespace
}  // namespace meshweld::test
