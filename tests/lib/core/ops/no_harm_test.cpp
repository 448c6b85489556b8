// What holds of every repair, tried on seeded scenes.
#include "mesh/joined.hpp"
#include "support/repair.hpp"

namespace meshweld::test {
namespace {

/// A random fill of a small grid, with its surface as greedy meshing gives it: in rectangles that meet at T-junctions.
class Voxels {
 public:
  static constexpr int size = 4;

  explicit Voxels(unsigned seed) {
    std::mt19937 random(seed);
    for (bool& cell : cells_) cell = random() % 5 < 2 + seed % 3;
  }

  [[nodiscard]] double volume() const { return static_cast<double>(std::ranges::count(cells_, true)); }

  [[nodiscard]] Facets greedy_surface() const {
    return over_layers(
        [&](int axis, int layer, int u, int v) {
          return static_cast<int>(is_filled(axis, layer - 1, u, v)) - static_cast<int>(is_filled(axis, layer, u, v));
        },
        size);
  }

  /// A square for each side, with each wall between two filled cells stored once.
  [[nodiscard]] Facets with_single_walls() const {
    return over_layers(
        [&](int axis, int layer, int u, int v) {
          const bool below = is_filled(axis, layer - 1, u, v);
          const bool above = is_filled(axis, layer, u, v);
          return below && above ? 1 : static_cast<int>(below) - static_cast<int>(above);
        },
        1);
  }

 private:
  [[nodiscard]] bool is_filled(int axis, int layer, int u, int v) const {
    std::array<int, 3> at{};
    at[axis] = layer;
    at[(axis + 1) % 3] = u;
    at[(axis + 2) % 3] = v;
    return layer >= 0 && layer < size && cells_[(at[0] * size + at[1]) * size + at[2]];
  }

  /// `facing_at` is 1, -1 or 0 for each square.
  template <class FacingAt>
  static Facets over_layers(const FacingAt& facing_at, int longest_side) {
    const std::array axes{along_x, along_y, along_z};
    Facets facets;
    for (int axis = 0; axis < 3; ++axis) {
      for (int layer = 0; layer <= size; ++layer) {
        std::array<int, size * size> facings{};
        for (int k = 0; k < size * size; ++k) facings[k] = facing_at(axis, layer, k % size, k / size);
        const Point3 origin = axes[axis] * static_cast<double>(layer);
        facets = facets + rectangles(facings, origin, axes[(axis + 1) % 3], axes[(axis + 2) % 3], longest_side);
      }
    }
    return facets;
  }

  static Facets rectangles(std::array<int, size * size> facings, const Point3& origin, const Point3& across,
                           const Point3& up, int longest_side) {
    Facets facets;
    for (int first = 0; first < size * size; ++first) {
      const int facing = facings[first];
      if (facing == 0) continue;
      const int u = first % size;
      const int v = first / size;
      int width = 1;
      int height = 1;
      while (width < longest_side && u + width < size && facings[first + width] == facing) ++width;
      const auto row = [&](int k) { return std::span(facings).subspan(first + k * size, width); };
      while (height < longest_side && v + height < size && std::ranges::count(row(height), facing) == width) ++height;
      for (int k = 0; k < height; ++k) std::ranges::fill(row(k), 0);
      const Facets rectangle =
          sheet(origin + across * (1.0 * u) + up * (1.0 * v), across * (1.0 * width), up * (1.0 * height));
      facets = facets + (facing > 0 ? rectangle : turned(rectangle));
    }
    return facets;
  }

  std::array<bool, size * size * size> cells_{};
};

Facets placed_at(Facets facets, const Point3& offset, double scale) {
  for (Facet& facet : facets) {
    for (Point3& corner : facet) corner = offset + corner * scale;
  }
  return facets;
}

constexpr unsigned seeds = 40;

TEST(NoHarm, VoxelsGetTheirTrueVolumeAndStaySolidWithoutIndices) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    SCOPED_TRACE(seed);
    const Voxels voxels(seed);
    const Mesh mesh = welded(voxels.greedy_surface(), {.repair = true});
    EXPECT_TRUE(Verdict(mesh).is_closed_manifold);
    EXPECT_NEAR(Verdict(mesh).volume, voxels.volume(), 1e-9);
    EXPECT_TRUE(topology(mesh).solid());

    Mesh apart = welded(voxels.greedy_surface(), {.repair = true, .separate_sheets = true});
    apart.positions = reshape(apart.positions, Scalar::float32, 3);
    const Verdict as_stl(merged_by_position(apart, {}));
    EXPECT_TRUE(as_stl.is_closed_manifold);
    EXPECT_NEAR(as_stl.volume, voxels.volume(), 1e-3);
  }
}

TEST(NoHarm, AMeshWithoutOpenEdgesGetsNone) {
  for (unsigned seed = 0; seed < 2 * seeds; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    Facets facets = Voxels(seed).with_single_walls();
    const auto corner = [&] {
      return Point3{static_cast<double>(random() % 5), static_cast<double>(random() % 5),
                    static_cast<double>(random() % 5)};
    };
    for (u64 cards = random() % 4; cards != 0; --cards) {
      const Facets card = sheet(corner(), along_x, random() % 2 == 0 ? along_y : along_y + along_z);
      facets = facets + card + turned(card);
    }
    for (u64 flips = random() % 3; flips != 0; --flips) {
      Facet& facet = facets[random() % facets.size()];
      std::swap(facet[0], facet[1]);
    }
    ASSERT_EQ(topology(welded(facets)).open_edges, 0);
    const MeshTopology found = topology(welded(facets, {.repair = true}));
    EXPECT_EQ(found.open_edges, 0);
    EXPECT_TRUE(found.manifold());
  }
}

TEST(NoHarm, ASoundMeshStaysAsItIsWhereverItLiesAmongOthers) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const auto anywhere = [&](const Facets& facets) {
      const auto number = [&] { return std::ldexp(noise(random()), static_cast<int>(random() % 12) - 4); };
      const Point3 offset{number(), number(), number()};
      return placed_at(facets, offset, std::ldexp(1.0, static_cast<int>(random() % 14) - 7));
    };
    const std::array shapes{ball(3), ring(7), cube({}, 4) + turned(cube({1, 1, 1})), tube(1, 0, 3, 8),
                            sheet({}, along_x, along_y, 3, 3)};
    const Facets sound = anywhere(shapes[seed % shapes.size()]);
    const Facets others = anywhere(tiles(1e-3, 3)) + anywhere(cube_with_slit(1e-3)) + anywhere(ball(2) + ball(2));
    const Mesh mesh = welded(sound + others, {.repair = true});
    for (std::size_t corner = 0; corner < 3 * sound.size(); ++corner)
      ASSERT_EQ(point_of(mesh, mesh.faces.indices[corner]), sound[corner / 3][corner % 3]);
  }
}

}  // namespace
}  // namespace meshweld::test
