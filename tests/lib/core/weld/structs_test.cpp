#include "meshweld/structs.hpp"

#include <cstring>

#include "support/engines.hpp"

namespace meshweld::test {
namespace {

using testing::ElementsAre;

struct alignas(16) PaddedVector {
  float x, y, z;
};
struct Rgb {
  std::uint8_t r, g, b;
};
enum class Surface : std::uint16_t { wood, iron };

struct Padded {
  char flag;
  PaddedVector position;
  Rgb colour;
  std::array<double, 2> uv;
  Surface surface;
  int joints[2][2];
};

/// Equal members with different padding.
std::vector<Padded> padded(int count) {
  std::vector<Padded> all(count);
  for (int k = 0; k < count; ++k) {
    Padded& v = all[k];
    std::memset(&v, k + 1, sizeof v);
    v.position.x = v.position.y = v.position.z = k % 2 == 0 ? 0.0F : -0.0F;
    v.colour.r = v.colour.g = v.colour.b = 9;
    v.uv = {1, 2};
    v.surface = Surface::wood;
    std::memset(v.joints, 0, sizeof v.joints);
  }
  return all;
}

TEST(Structs, EveryNamedMemberCountsAndNothingElse) {
  auto corners = padded(8);
  corners[2].position.z = 1;
  corners[3].colour.b = 0;
  corners[4].uv[1] = 0;
  corners[5].surface = Surface::iron;
  corners[6].joints[1][1] = 3;
  const auto [vertices, indices] =
      weld_structs<&Padded::position, &Padded::colour, &Padded::uv, &Padded::surface, &Padded::joints>(corners);
  EXPECT_THAT(indices, ElementsAre(0, 0, 1, 2, 3, 4, 5, 0));
  EXPECT_EQ(vertices[0].flag, 1);
  EXPECT_EQ(vertices[5].joints[1][1], 3);
  EXPECT_EQ(weld_structs<&Padded::position>(corners).vertices.size(), 2);
}

struct Flat {
  double u, x, y, z;
};

TEST(Structs, ASeamKeepsItsValuesAndTakesTheAnchorsPosition) {
  const std::array<Flat, 3> corners{{{5, 0, 0, 0}, {6, 0, 0, 0.01}, {5, 0.01, 0, 0}}};
  const auto [vertices, indices] = weld_structs<&Flat::x, &Flat::y, &Flat::z, &Flat::u>(corners, {.tolerance = 0.1});
  EXPECT_THAT(indices, ElementsAre(0, 1, 0));
  EXPECT_EQ(vertices[1].u, 6);
  EXPECT_EQ(vertices[1].z, 0);
}

TEST(Structs, IndexedAndEmptyMeshes) {
  const std::vector<Flat> vertices{{0, 1, 1, 1}, {0, 2, 2, 2}, {0, 1, 1, 1}};
  const std::vector<std::uint16_t> good{2, 1, 0};
  const std::array<std::int64_t, 1> bad{3}, wraps{std::int64_t{1} << 32};
  EXPECT_THAT(([&] { weld_structs<&Flat::x, &Flat::y>(vertices, wraps); }),
              fails_with(ErrorCode::index_out_of_range, "index 0"));
  EXPECT_THAT((weld_structs<&Flat::x, &Flat::y>(vertices, good).indices), ElementsAre(0, 1, 0));
  EXPECT_THAT(([&] { weld_structs<&Flat::x, &Flat::y>(vertices, bad); }),
              fails_with(ErrorCode::index_out_of_range, "index 0 is 3"));
  EXPECT_TRUE(weld_structs<&Padded::position>(padded(0)).vertices.empty());
}

TEST(Structs, AMemberThatIsNoPositionIsRefused) {
  EXPECT_THAT([] { weld_structs<&Padded::colour>(padded(1)); },
              fails_with(ErrorCode::invalid_argument, "float or double"));
  EXPECT_THAT(([] { weld_structs<&Flat::x, &Flat::z>(std::vector<Flat>(1)); }),
              fails_with(ErrorCode::invalid_argument, "adjacent"));
  EXPECT_THAT(([] { weld_structs<&Flat::x, &Flat::y, &Flat::u>(std::vector<Flat>(1), {.tolerance = -1}); }),
              fails_with(ErrorCode::invalid_argument, "tolerance"));
}

TEST(Structs, SixteenBitIndicesHaveToFit) {
  std::vector<Flat> corners(65'537);
  for (std::size_t k = 0; k < corners.size(); ++k) corners[k].x = static_cast<double>(k);
  EXPECT_THAT(([&] { weld_structs<std::uint16_t, &Flat::x, &Flat::y>(corners); }),
              fails_with(ErrorCode::index_out_of_range, "index 65536 becomes 65536, which does not fit 16 bits"));
  corners.back() = corners[7];
  const auto [vertices, indices] = weld_structs<std::uint16_t, &Flat::x, &Flat::y>(corners);
  static_assert(std::is_same_v<decltype(indices), const std::vector<std::uint16_t>>);
  EXPECT_THAT(std::span(indices).last(2), ElementsAre(65535, 7));
  EXPECT_THAT((weld_structs<std::uint16_t, &Flat::x, &Flat::y>(corners, std::array{65536, 1}).indices),
              ElementsAre(7, 1));
}

TEST(Structs, TheResultUnpacksAsTwoByValueAndByReference) {
  Indexed<Flat> mesh{{Flat{}}, {4}};
  auto& [vertices, indices] = mesh;
  indices.push_back(5);
  EXPECT_EQ(&vertices, &mesh.vertices);
  const std::uint32_t* storage = mesh.indices.data();
  auto [taken_vertices, taken_indices] = std::move(mesh);
  EXPECT_EQ(taken_indices.data(), storage);
  EXPECT_THAT(taken_indices, ElementsAre(4, 5));
}

TEST(ViewOf, DescribesARangeOrAMemberOfIt) {
  const auto shape = [](const View& view) { return std::tuple(view.count, view.type, view.components, view.step()); };
  const auto corners = padded(2);
  EXPECT_EQ(view_of(corners, &Padded::position).data, &corners[0].position.x);
  EXPECT_EQ(shape(view_of(corners, &Padded::position)), std::tuple(2, Scalar::float32, 3, sizeof(Padded)));
  EXPECT_EQ(shape(view_of(corners, &Padded::colour)), std::tuple(2, Scalar::uint8, 3, sizeof(Padded)));
  EXPECT_EQ(shape(view_of(corners, &Padded::uv)), std::tuple(2, Scalar::float64, 2, sizeof(Padded)));
  EXPECT_EQ(shape(view_of(std::vector<PaddedVector>(5))), std::tuple(5, Scalar::float32, 3, 16));
  EXPECT_EQ(shape(view_of(std::vector<PaddedVector>())), std::tuple(0, Scalar::float32, 3, 16));
  EXPECT_EQ(shape(view_of(corners[0].joints)), std::tuple(2, Scalar::int32, 2, 8));
  EXPECT_EQ(shape(view_of(std::vector<double>(6), 3)), std::tuple(2, Scalar::float64, 3, 24));
  EXPECT_THAT([] { view_of(std::vector<double>(7), 3); }, fails_with(ErrorCode::invalid_argument, "whole rows"));
}

TEST(Structs, AMemberCanHaveATolerance) {
  struct Shaded {
    float position[3];
    float normal[3];
    float uv[2];
  };
  const std::vector<Shaded> corners{{{0, 0, 0}, {0, 0, 1}, {0, 0}},
                                    {{0, 0, 0}, {0, 0.01F, 1}, {0, 0}},
                                    {{0, 0, 0}, {0, 0, 1}, {0, 1e-5F}},
                                    {{0, 0, 0}, {0, 1, 1}, {0, 0}}};
  const auto indices_with = [&](const std::vector<MemberTolerance<Shaded>>& tolerances) {
    return weld_structs<&Shaded::position, &Shaded::normal, &Shaded::uv>(corners, {}, tolerances).indices;
  };
  EXPECT_THAT(indices_with({}), ElementsAre(0, 1, 2, 3));
  EXPECT_THAT(indices_with({within(&Shaded::uv, 1e-4)}), ElementsAre(0, 1, 0, 2));
  EXPECT_THAT(indices_with({within(&Shaded::uv, 1e-4), within_degrees(&Shaded::normal, 1)}), ElementsAre(0, 0, 0, 1));
  EXPECT_THROW(indices_with({within(&Shaded::position, 1)}), Error);
  EXPECT_THROW(weld_structs<&Shaded::position>(corners, {}, {within(&Shaded::uv, 1)}), Error);
}

}  // namespace
}  // namespace meshweld::test
