#include "platform/memory.hpp"

#include <cstring>

#include "support/engines.hpp"

namespace meshweld::test {
namespace {

TEST(PageReuse, BlocksKeepTheirContentsAndZeroedOnesAreZero) {
  constexpr std::size_t large = std::size_t{9} << 20;
  const auto holds_only = [](const HostBuffer<char>& block, std::size_t size, char value) {
    return std::string_view(block.data(), size) == std::string(size, value);
  };
  const PageReuse reuse;
  const HostBuffer<char> kept(large);
  std::memset(kept.data(), 'k', large);
  for (const std::size_t size : {large, large / 2, 2 * large}) {
    const PageReuse inner;
    std::memset(HostBuffer<char>(size).data(), 'x', size);
    EXPECT_TRUE(holds_only(HostBuffer<char>(size, Fill::zero), size, 0));
  }
  EXPECT_TRUE(holds_only(kept, large, 'k'));
}

}  // namespace
}  // namespace meshweld::test
