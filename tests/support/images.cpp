#include "support/images.hpp"

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_ONLY_PNG
#include <stb_image.h>

#include <memory>

namespace meshweld::test {

Image decode_image(std::string_view png) {
  Image image;
  const std::unique_ptr<stbi_uc, void (*)(void*)> bytes(
      stbi_load_from_memory(reinterpret_cast<const stbi_uc*>(png.data()), static_cast<int>(png.size()), &image.width,
                            &image.height, nullptr, 3),
      stbi_image_free);
  if (!bytes) return {};
  const stbi_uc* channels = bytes.get();
  for (int k = 0; k < image.width * image.height; ++k, channels += 3)
    image.pixels.push_back({channels[0], channels[1], channels[2]});
  return image;
}

}  // namespace meshweld::test
