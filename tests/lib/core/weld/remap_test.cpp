#include "meshweld/remap.hpp"

#include "support/engines.hpp"

namespace meshweld::test {
namespace {

using testing::ElementsAre;
using Indices = std::vector<std::uint32_t>;

TEST(Gather, CopiesStridedRows) {
  const std::vector<std::int16_t> from{1, 2, -1, 3, 4, -1, 5, 6, -1};
  std::vector<std::int16_t> to(6, 0);
  gather(view_of(from.data(), 3, 2, 6), Indices{2, 0}, to.data(), 6);
  EXPECT_THAT(to, ElementsAre(5, 6, 0, 1, 2, 0));
  EXPECT_THAT([&] { gather(view_of(from.data(), 3, 2, 6), Indices{3}, to.data()); },
              fails_with(ErrorCode::index_out_of_range, "is 3"));
}

TEST(Gather, MakesAVector) {
  const std::vector<std::array<char, 3>> from{{1, 2, 3}, {4, 5, 6}};
  EXPECT_THAT(gather(from, Indices{1, 1, 0}), ElementsAre(from[1], from[1], from[0]));
  EXPECT_TRUE(gather(from, Indices{}).empty());
}

TEST(Reindex, TakesBothWidths) {
  Indices wide{0, 2, 1};
  std::vector<std::uint16_t> narrow{0, 2, 1};
  reindex(wide, Indices{70000, 8, 9});
  reindex(narrow, Indices{65535, 8, 9});
  EXPECT_THAT(wide, ElementsAre(70000, 9, 8));
  EXPECT_THAT(narrow, ElementsAre(65535, 9, 8));
}

TEST(Reindex, LeavesTheIndicesAloneOnAnError) {
  Indices wide{0, 2};
  std::vector<std::uint16_t> narrow{0, 1};
  EXPECT_THAT([&] { reindex(wide, Indices{5, 6}); }, fails_with(ErrorCode::index_out_of_range, "index 1 is 2"));
  EXPECT_THAT([&] { reindex(narrow, Indices{5, 65536}); }, fails_with(ErrorCode::index_out_of_range, "16 bits"));
  EXPECT_THAT(wide, ElementsAre(0, 2));
  EXPECT_THAT(narrow, ElementsAre(0, 1));
}

}  // namespace
}  // namespace meshweld::test
