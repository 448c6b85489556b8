#include "preview/canvas.hpp"

#include <algorithm>
#include <cmath>
#include <new>

#include "preview/typeface.hpp"

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STBI_WRITE_NO_STDIO
#include <stb_image_write.h>

namespace meshweld::io {

void Canvas::fill(int left, int top, int width, int height, Colour colour) {
  for (int y = std::max(top, 0); y < std::min(top + height, height_); ++y) {
    for (int x = std::max(left, 0); x < std::min(left + width, width_); ++x) pixels_[y * width_ + x] = colour;
  }
}

void Canvas::blend(int x, int y, Colour colour, int coverage) {
  constexpr int opaque = 255;
  if (x < 0 || x >= width_ || y < 0 || y >= height_) return;
  Colour& pixel = pixels_[y * width_ + x];
  for (std::size_t channel = 0; channel < pixel.size(); ++channel)
    pixel[channel] =
        static_cast<std::uint8_t>((colour[channel] * coverage + pixel[channel] * (opaque - coverage)) / opaque);
}

int Canvas::text(int left, int top, std::string_view words, Colour colour) {
  constexpr float line_height = 21;
  constexpr int baseline = 15;
  auto pen = static_cast<float>(left);
  for (const char letter : words) {
    const float whole = std::floor(pen);
    const Glyph glyph = draw_glyph(letter, line_height, pen - whole);
    for (int y = 0; y < glyph.height; ++y) {
      for (int x = 0; x < glyph.width; ++x)
        blend(static_cast<int>(whole) + glyph.left + x, top + baseline + glyph.top + y, colour,
              glyph.coverage[y * glyph.width + x]);
    }
    pen += glyph.advance;
  }
  return static_cast<int>(pen);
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
