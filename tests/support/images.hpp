#pragma once

#include <array>
#include <string_view>
#include <vector>

namespace meshweld::test {

struct Image {
  int width = 0;
  int height = 0;
  std::vector<std::array<int, 3>> pixels{};

  [[nodiscard]] const std::array<int, 3>& at(int column, int row) const { return pixels.at(row * width + column); }
};

/// Empty if the bytes are no PNG.
Image decode_image(std::string_view png);

}  // namespace meshweld::test
