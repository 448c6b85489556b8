#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace meshweld::io {

using Colour = std::array<std::uint8_t, 3>;

/// An image that starts white.
class Canvas {
 public:
  Canvas(int width, int height) : width_(width), height_(height), pixels_(width * height, Colour{255, 255, 255}) {}

  /// What falls outside is cut off.
  void fill(int left, int top, int width, int height, Colour colour);
  /// Writes a line of ASCII, and returns where it ends.
  int text(int left, int top, std::string_view words, Colour colour);
  [[nodiscard]] std::string png() const;

 private:
  void blend(int x, int y, Colour colour, int coverage);

  int width_, height_;
  std::vector<Colour> pixels_;
};

}  // namespace meshweld::io
