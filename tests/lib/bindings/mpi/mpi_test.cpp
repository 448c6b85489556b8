// Every rank runs these tests. lib/blocks/ranks_test.cpp has more cases, on threads.
#include "meshweld/mpi.hpp"

#include <gmock/gmock.h>

#include "../../../../lib/bindings/mpi/communicator.hpp"
#include "meshweld/meshweld_mpi.h"
#include "support/spread.hpp"

namespace meshweld::test {
namespace {

class Mpi : public testing::Test {
 protected:
  Mpi() {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
  }

  void expect_serial_numbering(const Vertices& vertices, const WeldOptions& options, unsigned seed) const {
    const auto cuts = random_cuts(seed, vertices.positions.count, size);
    const GlobalWeld found = mpi::weld(MPI_COMM_WORLD, rows_between(vertices, cuts[rank], cuts[rank + 1]), options);
    EXPECT_EQ(found.ids.size(), cuts[rank + 1] - cuts[rank]);
    WeldOptions on_the_cpu = options;
    on_the_cpu.execution = {.device = Device::cpu};
    expect_share_of(weld(vertices, on_the_cpu), found, cuts[rank], rank);
  }

  int rank = 0;
  int size = 1;
};

TEST_F(Mpi, GivesTheNumberingOfASerialWeld) {
  for (unsigned seed = 0; seed < 16; ++seed) {
    const SpreadWeld<float> input(seed + 100 * size, 1 + seed * 137 % 900, 1 + seed * 5 % 23);
    expect_serial_numbering(input.vertices, input.options, seed);
  }
}

TEST_F(Mpi, FollowsAnOrderedRowThroughAllRanks) {
  const auto row = ordered_row(3000);
  expect_serial_numbering({view_of(row)}, {.tolerance = 1}, 1);
}

TEST_F(Mpi, LetsEachRankUseItsGpu) {
  try {
    start_cuda();
  } catch (const Error& error) {
    const char* required = std::getenv("MESHWELD_REQUIRE_GPU");
    ASSERT_TRUE(required == nullptr || std::string_view(required) != "1") << error.what();
    GTEST_SKIP() << "no GPU: " << error.what();
  }
  for (unsigned seed = 0; seed < 8; ++seed) {
    SpreadWeld<float> input(seed, 5000, 20);
    if (rank != 1) input.options.execution.device = Device::cuda;
    expect_serial_numbering(input.vertices, input.options, seed);
  }
}

TEST_F(Mpi, TakesRanksWithNoVerticesAtAll) {
  EXPECT_EQ(mpi::weld(MPI_COMM_WORLD, {}).count, 0);
  EXPECT_TRUE(mpi::bounds(MPI_COMM_WORLD, {}).empty());
  const auto row = ordered_row(9);
  const Vertices last_rank_only = rank + 1 == size ? Vertices{view_of(row), {{view_of(row)}}} : Vertices{};
  EXPECT_EQ(mpi::weld(MPI_COMM_WORLD, last_rank_only, {.tolerance = 1}).count, 9);
}

TEST_F(Mpi, SendsMessagesOfOver2GiB) {
  if (size != 2) return;
  const mpi::Communicator communicator(MPI_COMM_WORLD);
  constexpr std::size_t length = (std::size_t{1} << 31) + 5;
  constexpr std::array<std::size_t, 4> places{0, (std::size_t{1} << 30) - 1, std::size_t{1} << 31, length - 1};
  Array<std::byte> message(length);  // The sender touches only a few of its pages.
  for (const std::size_t place : places) message[place] = std::byte(rank == 0 ? 1 + place % 251 : 0);
  std::vector<std::span<const std::byte>> sent(2);
  std::vector<std::span<std::byte>> received(2);
  if (rank == 0) sent[1] = message;
  if (rank == 1) received[0] = message;
  communicator.transport().swap_messages(sent, received);
  for (const std::size_t place : places) EXPECT_EQ(message[place], std::byte(1 + place % 251));
}

TEST_F(Mpi, WorksFromC) {
  const std::array<float, 6> points{float(rank), 0, 0, float(rank + 1), 0, 0};
  const meshweld_view view{points.data(), 2, MESHWELD_FLOAT32, 3, 0};
  std::array<uint64_t, 2> ids{};
  std::array<uint8_t, 2> owned{};
  uint64_t count = 0;
  ASSERT_EQ(meshweld_mpi_weld(MPI_COMM_WORLD, &view, ids.data(), owned.data(), &count, nullptr), MESHWELD_OK);
  EXPECT_EQ(count, size + 1);
  EXPECT_THAT(ids, testing::ElementsAre(rank, rank + 1));
  EXPECT_THAT(owned, testing::ElementsAre(rank == 0, 1));

  meshweld_box box{};
  ASSERT_EQ(meshweld_mpi_bounds(MPI_COMM_WORLD, &view, &box, nullptr), MESHWELD_OK);
  EXPECT_EQ(box.max[0], size);
  EXPECT_EQ(box.max_index[0], 2 * size - 1);

  uint64_t* missing_on_the_last_rank = rank + 1 == size ? nullptr : ids.data();
  EXPECT_EQ(meshweld_mpi_weld(MPI_COMM_WORLD, &view, missing_on_the_last_rank, nullptr, &count, nullptr),
            MESHWELD_INVALID_ARGUMENT);
  EXPECT_STREQ(meshweld_last_error(), "ids: the pointer is null");
}

}  // namespace
}  // namespace meshweld::test

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  testing::InitGoogleTest(&argc, argv);
  const int status = RUN_ALL_TESTS();
  MPI_Finalize();
  return status;
}
