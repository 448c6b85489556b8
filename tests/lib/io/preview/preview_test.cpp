// The depth buffer of a preview.
#include <gtest/gtest.h>

#include <random>

#include "preview/paint.hpp"
#include "support/solids.hpp"

namespace meshweld::test {
namespace {

/// It looks along z, and the square from -1 to 1 fills a tenth of the screen's width, across its left border.
io::Camera small_view() {
  return {.scale = 0.5, .right = {1, 0, 0}, .up = {0, 1, 0}, .towards_eye = {0, 0, 1}, .shift = {4.8, 0}, .zoom = 0.2};
}

/// The depth and the colour of each sample that the small view can reach.
std::vector<std::pair<u32, io::Colour>> samples_of(const Facets& facets) {
  const io::Painting painting(soup_of(facets), small_view());
  std::vector<std::pair<u32, io::Colour>> samples;
  for (int row = 400; row < 560; ++row) {
    for (int column = 0; column < 100; ++column) {
      const int sample = io::sample_at(column, row);
      samples.emplace_back(painting.buffer.depth_at(sample), painting.buffer.colour_at(sample));
    }
  }
  return samples;
}

TEST(Painting, NoOrderOfTheFacesChangesASample) {
  std::mt19937 random(1);
  Facets facets(50);
  for (Facet& facet : facets) {
    for (Point3& corner : facet) corner = {noise(random()), noise(random()), noise(random())};
  }
  const auto samples = samples_of(facets);
  EXPECT_GT(std::ranges::count_if(samples, [](const auto& sample) { return sample.first != 0; }), 50);
  std::ranges::shuffle(facets, random);
  EXPECT_EQ(samples_of(facets), samples);
}

TEST(Painting, SliversLeaveNoSampleBetweenThem) {
  const auto square = [](int strips) { return sheet({-1, -1, 0}, {2, 0, 0}, {0, 2, 0}, strips); };
  EXPECT_EQ(samples_of(square(512)), samples_of(square(1)));
}

TEST(Painting, ANearerFaceHidesAFartherOne) {
  const Facets near = sheet({-1, -1, 0.5}, {2, 0, 0}, {0, 2, 0});
  EXPECT_EQ(samples_of(near + turned(sheet({-1, -1, 0}, {2, 0, 0}, {0, 2, 0}))), samples_of(near));
}

}  // namespace
}  // namespace meshweld::test
