// The preview's short cuts, against drawing every sample.
#include <gtest/gtest.h>

#include <random>

#include "preview/paint.hpp"
#include "preview/screen_triangle.hpp"
#include "preview/shader.hpp"
#include "preview/stroke_bundles.hpp"
#include "support/solids.hpp"

namespace meshweld::test {
namespace {

Point3 random_point(std::mt19937& random, double reach) {
  const auto coordinate = [&] { return reach * noise(random()); };
  return {coordinate(), coordinate(), coordinate()};
}

/// It looks along z, and the square from -1 to 1 fills a tenth of the screen's width, across its left border.
io::Camera small_view() {
  return {.scale = 0.5, .right = {1, 0, 0}, .up = {0, 1, 0}, .towards_eye = {0, 0, 1}, .shift = {4.8, 0}, .zoom = 0.2};
}

io::DepthBuffer paint_every_sample(const Mesh& mesh, const io::Camera& camera) {
  const io::SurfaceLook look(mesh);
  io::DepthBuffer buffer;
  for (u64 face = 0; face < mesh.faces.size(); ++face) {
    const auto corner = [&](u64 k) { return camera.turn(point_of(mesh, mesh.faces.indices[3 * face + k])); };
    const io::TriangleShader shader(look, face, camera, {corner(0), corner(1), corner(2)});
    const io::ScreenTriangle triangle(on_screen(camera, corner(0)), on_screen(camera, corner(1)),
                                      on_screen(camera, corner(2)));
    for (int row = triangle.rows().begin; row < triangle.rows().end; ++row) {
      const io::Interval columns = triangle.columns_in(row);
      for (int column = columns.begin; column < columns.end; ++column) {
        const auto weights = triangle.weights_at(column, row);
        buffer.paint(io::sample_at(column, row), triangle.depth_at(weights),
                     [&] { return shader.colour_at(weights.second, weights.third); });
      }
    }
  }
  return buffer;
}

/// The samples that the small view can reach.
template <class Differs>
int count_samples(const Differs& differs) {
  int count = 0;
  for (int row = 400; row < 560; ++row) {
    for (int column = 0; column < 100; ++column) count += differs(io::sample_at(column, row)) ? 1 : 0;
  }
  return count;
}

void expect_every_sample_painted(const Mesh& mesh) {
  const io::DepthBuffer expected = paint_every_sample(mesh, small_view());
  const io::DepthBuffer found = io::Painting(mesh, small_view()).buffer;
  EXPECT_GT(count_samples([&](int at) { return expected.depth_at(at) != 0; }), 50);
  const auto differs = [&](int at) {
    return found.depth_at(at) != expected.depth_at(at) || found.colour_at(at) != expected.colour_at(at);
  };
  EXPECT_EQ(count_samples(differs), 0);
}

Column random_colours(u64 rows, std::mt19937& random) {
  Column colours = new_column("color", Scalar::uint8, 3, rows);
  for (u8& channel : colours.values<u8>()) channel = static_cast<u8>(random() % 2 * 255);
  return colours;
}

TEST(PreviewShortCuts, StackedFacesHideNothingThatWouldShow) {
  std::mt19937 random(1);
  for (const double jitter : {0.0, 1e-7, 1e-5, 0.3}) {
    for (const double tilt : {0.0, 0.7, 9.0}) {
      SCOPED_TRACE(testing::Message() << "jitter " << jitter << ", tilt " << tilt);
      Facets stack(30, Facet{{{-1, -1, -tilt}, {1, -0.8, 0}, {0.3, 1, tilt}}});
      for (Facet& facet : stack) {
        for (Point3& corner : facet) corner += random_point(random, jitter);
      }
      Mesh mesh = soup_of(stack);
      mesh.faces.attributes.push_back(random_colours(mesh.faces.size(), random));
      expect_every_sample_painted(mesh);
      if (tilt != 0) continue;
      mesh.attributes.push_back(random_colours(mesh.vertex_count(), random));
      expect_every_sample_painted(mesh);
    }
  }
}

TEST(PreviewShortCuts, SliversMissNoSample) {
  std::mt19937 random(2);
  Facets slivers;
  for (int k = 0; k < 2000; ++k) {
    const Point3 tip = random_point(random, 1);
    slivers.push_back({random_point(random, 1), tip, tip + random_point(random, k % 2 == 0 ? 1e-2 : 1e-4)});
  }
  expect_every_sample_painted(soup_of(slivers));
}

TEST(PreviewShortCuts, BundlesMarkWhatTheirStrokesWould) {
  std::mt19937 random(3);
  const io::DepthBuffer surface = io::Painting(soup_of(ball(3)), small_view()).buffer;
  for (const double spread : {0.0, 1e-6, 0.01, 0.3}) {
    std::vector<io::Stroke> strokes;
    for (int bundle = 0; bundle < 4; ++bundle) {
      const Point3 from = random_point(random, 1.2);
      const Point3 to = random_point(random, 1.2);
      const auto near = [&](const Point3& end) { return seen_by(small_view(), end + random_point(random, spread)); };
      for (int k = 0; k < 80; ++k) strokes.emplace_back(near(from), near(to));
    }
    std::vector<u32> nearest(io::screen_size * io::screen_size, 0);
    for (const io::Stroke& stroke : strokes)
      stroke.for_each_sample(stroke.steps(), [&](int at, u32 depth) { nearest[at] = std::max(nearest[at], depth); });

    io::MarkLayer layer(surface);
    draw_in_bundles(strokes, layer);
    const auto differs = [&](int at) {
      using State = io::MarkLayer::State;
      if (nearest[at] == 0) return layer.state_at(at) != State::unmarked;
      return layer.state_at(at) != (nearest[at] < surface.least_visible_depth(at) ? State::hidden : State::visible);
    };
    EXPECT_EQ(count_samples(differs), 0) << "spread " << spread;
  }
}

}  // namespace
}  // namespace meshweld::test
