#include "preview/typeface.hpp"

#define STB_TRUETYPE_IMPLEMENTATION
#define STBTT_STATIC
#include <stb_truetype.h>

asm(".pushsection .rodata\n"
    ".balign 4\n"
    "meshweld_font:\n"
    ".incbin \"" MESHWELD_FONT
    "\"\n"
    ".popsection");
extern "C" __attribute__((visibility("hidden")))
const unsigned char meshweld_font[];  // NOLINT(modernize-avoid-c-arrays)

namespace meshweld::io {

Glyph draw_glyph(char letter, float line_height, float shift) {
  stbtt_fontinfo font{};
  stbtt_InitFont(&font, meshweld_font, 0);
  const float scale = stbtt_ScaleForPixelHeight(&font, line_height);
  Glyph glyph;
  int right = 0;
  int bottom = 0;
  stbtt_GetCodepointBitmapBoxSubpixel(&font, letter, scale, scale, shift, 0, &glyph.left, &glyph.top, &right, &bottom);
  glyph.width = right - glyph.left;
  glyph.height = bottom - glyph.top;
  glyph.coverage.resize(static_cast<std::size_t>(glyph.width) * glyph.height);
  stbtt_MakeCodepointBitmapSubpixel(&font, glyph.coverage.data(), glyph.width, glyph.height, glyph.width, scale, scale,
                                    shift, 0, letter);
  int advance = 0;
  stbtt_GetCodepointHMetrics(&font, letter, &advance, nullptr);
  glyph.advance = scale * static_cast<float>(advance);
  return glyph;
}

}  // namespace meshweld::io
