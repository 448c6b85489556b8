#include "preview/canvas.hpp"

#include <algorithm>
#include <new>

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STBI_WRITE_NO_STDIO
#include <stb_easy_font.h>
#include <stb_image_write.h>

namespace meshweld::io {

void Canvas::fill(int left, int top, int width, int height, Colour colour) {
  for (int y = std::max(top, 0); y < std::min(top + height, height_); ++y) {
    for (int x = std::max(left, 0); x < std::min(left + width, width_); ++x) pixels_[y * width_ + x] = colour;
  }
}

int Canvas::text(int left, int top, std::string words, Colour colour) {
  constexpr int zoom = 2;
  struct Corner {
    float x, y, z, tint;
  };
  std::vector<std::array<Corner, 4>> strokes(16 * words.size());
  strokes.resize(stb_easy_font_print(0, 0, words.data(), nullptr, strokes.data(),
                                     static_cast<int>(strokes.size() * sizeof strokes[0])));
  const auto zoomed = [](float value) { return static_cast<int>(zoom * value); };
  for (const auto& [low, right, high, bottom] : strokes)
    fill(left + zoomed(low.x), top + zoomed(low.y), zoomed(high.x - low.x), zoomed(high.y - low.y), colour);
  return left + zoom * stb_easy_font_width(words.data());
}

std::string Canvas::png() const {
  std::string bytes;
  const auto append = [](void* to, void* data, int size) {
    static_cast<std::string*>(to)->append(static_cast<char*>(data), size);
  };
  if (stbi_write_png_to_func(append, &bytes, width_, height_, 3, pixels_.data(), 0) == 0) throw std::bad_alloc();
  return bytes;
}

}  // namespace meshweld::io
