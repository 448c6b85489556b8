// Gaussian splats and the codes of point clouds, through scales, turns, joins and means.
#include <cmath>
#include <random>

#include "base/message.hpp"
#include "mesh/attributes.hpp"
#include "meshweld/weld_file.hpp"
#include "support/files.hpp"
#include "support/meshes.hpp"
#include "support/solids.hpp"

namespace meshweld::test {
namespace {

/// One splat, with so many harmonics for each channel.
Mesh random_splat(unsigned seed, u32 harmonics) {
  std::mt19937 random(seed);
  const std::array<double, 3> position{static_cast<double>(seed), 2, 3};
  Mesh mesh{.positions = make_column("position", view_of(position.data(), 1, 3))};
  for (const auto& [prefix, count] : {std::pair{"f_rest_", 3 * harmonics}, {"scale_", 3}, {"rot_", 4}}) {
    for (u32 k = 0; k < count; ++k) {
      const double value = static_cast<double>(random() % 2000) / 1000 - 1;
      mesh.attributes.push_back(make_column(message("{}{}", prefix, k), view_of(&value, 1, 1)));
    }
  }
  return mesh;
}

double splat_value(const Mesh& mesh, const char* prefix, u32 number, u64 row = 0) {
  return stream_of(find_column(mesh.attributes, message("{}{}", prefix, number))->view()).number(row, 0);
}

/// The squared Mahalanobis distance of a step from its centre.
double splat_falloff(const Mesh& mesh, const Point3& step) {
  const double w = splat_value(mesh, "rot_", 0);
  const Point3 axis{splat_value(mesh, "rot_", 1), splat_value(mesh, "rot_", 2), splat_value(mesh, "rot_", 3)};
  const Point3 local = step + cross(axis, cross(axis, step) - step * w) * (2 / (w * w + dot(axis, axis)));
  const auto term = [&](double along, u32 size) {
    return std::pow(along / std::exp(splat_value(mesh, "scale_", size)), 2);
  };
  return term(local.x, 0) + term(local.y, 1) + term(local.z, 2);
}

/// By the harmonics' definition in angles.
double splat_colour(const Mesh& mesh, u32 channel, const Point3& direction) {
  const double polar = std::acos(direction.z / length(direction));
  const double azimuth = std::atan2(direction.y, direction.x);
  double sum = 0;
  u32 number = 15 * channel;
  for (int degree = 1; degree <= 3; ++degree) {
    for (int order = -degree; order <= degree; ++order) {
      const double around = order < 0 ? std::sin(-order * azimuth) : std::cos(order * azimuth);
      const double factor = order == 0 ? 1 : std::sqrt(2.0);
      sum += splat_value(mesh, "f_rest_", number) * factor * around * std::sph_legendre(degree, std::abs(order), polar);
      ++number;
    }
  }
  return sum;
}

TEST(Splats, LookTheSameFromEverySideAfterAScaleAndATurn) {
  const Point3 step{0.3, -0.5, 0.8};
  for (const char* up : {"z:y", "y:z", "x:y", "x:z", "z:x", "y:x"}) {
    for (const double scale : {1.0, 10.0, -0.5}) {
      const MeshWeldOptions options{.scale = scale, .up = UpChange::parse(up)};
      Mesh moved_step{.positions = make_column("position", view_of(&step.x, 1, 3))};
      weld_mesh(moved_step, options);
      const Mesh before = random_splat(7, 15);
      Mesh after = before;
      weld_mesh(after, options);
      EXPECT_NEAR(splat_falloff(after, point_of(moved_step, 0)), splat_falloff(before, step), 1e-9) << up << scale;
      for (u32 channel = 0; channel < 3; ++channel)
        EXPECT_NEAR(splat_colour(after, channel, point_of(moved_step, 0)), splat_colour(before, channel, step), 1e-9)
            << up << scale;
    }
  }
}

TEST(Splats, HarmonicsAboveDegreeThreeAreRefused) {
  Mesh mesh = random_splat(1, 24);
  EXPECT_THAT([&] { weld_mesh(mesh, {.up = UpChange::parse("z:y")}); },
              testing::ThrowsMessage<Error>(HasSubstr("degree 3")));
}

TEST(Splats, AJoinKeepsTheChannelsOfLowerDegreesAndTakesNothingElse) {
  const Folder folder;
  const Mesh low = random_splat(1, 3);
  write_mesh(low, folder / "low.ply");
  write_mesh(random_splat(2, 8), folder / "high.ply");
  weld_file({folder / "low.ply", folder / "high.ply"}, folder / "all.ply");
  const Mesh all = read_mesh(folder / "all.ply");
  for (u32 k = 0; k < 3 * 8; ++k)
    EXPECT_EQ(splat_value(all, "f_rest_", k), k % 8 < 3 ? splat_value(low, "f_rest_", k / 8 * 3 + k % 8) : 0) << k;
  EXPECT_THAT(
      [&] {
        weld_file({folder / "low.ply", sample("flat_cube.ply")}, folder / "all.ply");
      },
      testing::ThrowsMessage<Error>(HasSubstr("only with splats")));
}

TEST(Splats, AMeanInventsNoShapeAndNoCode) {
  constexpr std::array<float, 6> positions{};
  constexpr std::array<float, 2> values{1, 2};
  const std::vector<std::pair<std::string, float>> expected{{"rot_0", 1},
                                                            {"scale_2", 1},
                                                            {"scalar_ReturnNumber", 1},
                                                            {"number_of_returns", 1},
                                                            {"semantic", 1},
                                                            {"scalar_Point_Source_ID", 1},
                                                            {"rgb", 1},
                                                            {"opacity", 1.5F},
                                                            {"scalar_Intensity", 1.5F}};
  for (const auto& [name, mean] : expected) {
    Mesh mesh{make_column("position", view_of(positions.data(), 2, 3)),
              {make_column(name, view_of(values.data(), 2, 1))}};
    weld_mesh(mesh, {.ignore = {"all"}, .merge = Merge::mean});
    EXPECT_THAT(mesh.attributes[0].values<float>(), ElementsAre(mean)) << name;
  }
}

}  // namespace
}  // namespace meshweld::test
