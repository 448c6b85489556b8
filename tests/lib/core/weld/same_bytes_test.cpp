// Hashes of results, stored once and compared on every engine, and by scripts/test-platforms on every platform. The
// input is made from integers with operations that round once, since `sin` and `std::shuffle` differ between platforms.
#include "mesh/columns.hpp"
#include "meshweld/bounds.hpp"
#include "meshweld/normals.hpp"
#include "meshweld/remap.hpp"
#include "meshweld/weld_mesh.hpp"
#include "support/engines.hpp"
#include "support/shapes.hpp"

namespace meshweld::test {
namespace {

/// FNV-1a over the bytes of some arrays.
template <class... Arrays>
u64 hash_of_bytes(const Arrays&... arrays) {
  constexpr u64 offset_basis = 0xCBF29CE484222325ULL;
  constexpr u64 prime = 0x100000001B3ULL;
  u64 hash = offset_basis;
  for (const std::span<const std::byte> bytes : {std::as_bytes(std::span(arrays.data(), arrays.size()))...}) {
    for (const std::byte byte : bytes) hash = (hash ^ static_cast<u64>(byte)) * prime;
  }
  return hash;
}

class SameBytes : public EngineTest {
 protected:
  static constexpr u64 grid = 60;
  static constexpr float spacing = 0.1F;
  static constexpr float crack = 1e-3F;

  /// A rough height field as a soup, each of whose corners is up to `jitter` out of place.
  template <class T>
  static Array<std::array<T, 3>> terrain(T jitter) {
    constexpr std::array<std::array<u64, 2>, 6> steps{{{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}}};
    Array<std::array<T, 3>> soup(steps.size() * grid * grid);
    for (u64 i = 0; i < soup.size(); ++i) {
      const u64 quad = i / steps.size();
      const u64 column = quad % grid + steps[i % steps.size()][0];
      const u64 row = quad / grid + steps[i % steps.size()][1];
      const T height = noise(row * (grid + 1) + column) / 2;
      soup[i] = {T(column) * spacing, T(row) * spacing, height * spacing};
      for (u64 axis = 0; axis < 3; ++axis) soup[i][axis] += jitter * noise(3 * i + axis);
    }
    return soup;
  }

  static u64 hash_of_weld(const Vertices& vertices, const WeldOptions& options) {
    const Weld result = run(vertices, options);
    return hash_of_bytes(result.remap, result.sources, result.anchors);
  }

  template <class T>
  static u64 hash_of_normals(double angle) {
    const auto soup = terrain<T>(0);
    const Weld welded = run({view_of_rows(soup)});
    const auto points = gather(soup, welded.anchors);
    const VertexNormals found = on_engine(
        [&] { return find_normals(view_of(points), {welded.remap}, {.angle = angle, .execution = execution()}); });
    return hash_of_bytes(found.indices, found.normals, found.sources);
  }

  static u64 hash_of_mesh_weld(const Array<Float3>& soup, MeshWeldOptions options) {
    Mesh mesh{.positions = make_column("position", view_of_rows(soup)), .faces = {counting(soup.size())}};
    options.weld.execution = execution();
    const MeshWeldReport report = on_engine([&] { return weld_mesh(mesh, options); });
    EXPECT_LT(mesh.vertex_count(), soup.size() / 3);
    return hash_of_bytes(mesh.positions.data, mesh.faces.indices, report.remap, std::array{report.tolerance});
  }

  template <class T>
  static u64 hash_of_bounds() {
    const auto soup = terrain<T>(crack);
    const Bounds box = on_engine([&] { return bounds(view_of_rows(soup), execution()); });
    return hash_of_bytes(box.min, box.max, box.centroid, box.min_index, box.max_index);
  }

 private:
  BlockSizeScope small_blocks_{1024};
};

TEST_P(SameBytes, ExactWelds) {
  auto soup = terrain<float>(0);
  constexpr float no_number = std::numeric_limits<float>::quiet_NaN();
  constexpr std::array odd_values{0.0F, -0.0F, no_number, -no_number, std::numeric_limits<float>::denorm_min()};
  for (u64 i = 0; i < soup.size(); i += 7) soup[i][2] = odd_values[i % odd_values.size()];
  EXPECT_EQ(hash_of_weld({view_of_rows(soup)}, {}), 0x9E7005174639575BULL);
  EXPECT_EQ(hash_of_weld({view_of_rows(soup)}, {.order = Order::sorted}), 0x43E3CEEC35DC31F3ULL);

  // Two corners as one vertex: a position, with an attribute right behind it.
  const View positions = view_of(soup[0].data(), soup.size() / 2, 3, 2 * sizeof soup[0]);
  const View attribute = view_of(soup[1].data(), soup.size() / 2, 3, 2 * sizeof soup[0]);
  EXPECT_EQ(hash_of_weld({positions, {{attribute}}}, {}), 0x6BA3B8E250B9F2C8ULL);
}

TEST_P(SameBytes, ToleranceWelds) {
  // The tolerance is less than many a crack, so a distance that rounds another way can change the result.
  const auto floats = terrain<float>(crack);
  const auto doubles = terrain<double>(crack);
  EXPECT_EQ(hash_of_weld({view_of_rows(floats)}, {.tolerance = crack}), 0x8F289925A76D71EDULL);
  EXPECT_EQ(hash_of_weld({view_of_rows(floats)}, {.tolerance = crack, .chain = true}), 0xEE97E68F6E365D0AULL);
  EXPECT_EQ(hash_of_weld({view_of_rows(doubles)}, {.tolerance = crack, .order = Order::sorted}), 0x49E7FAD3B603C1B6ULL);

  // Here the neighbours in the grid lie at the tolerance, but for rounding.
  const auto lattice = terrain<double>(0);
  const View flat = view_of(lattice[0].data(), lattice.size(), 2, sizeof lattice[0]);
  EXPECT_EQ(hash_of_weld({flat}, {.tolerance = std::sqrt(2.0) * spacing}), 0x01112A3D980AC6F2ULL);

  const Attribute directions{view_of_rows(floats), Match::angle, 0.01};
  EXPECT_EQ(hash_of_weld({view_of_rows(lattice), {directions}}, {}), 0x388B86215F374DC8ULL);
}

TEST_P(SameBytes, TheAutomaticTolerance) {
  EXPECT_EQ(hash_of_mesh_weld(terrain<float>(crack), {.tolerance = Tolerance::automatic()}), 0xA15A4598061118BAULL);
}

TEST_P(SameBytes, Repairs) {
  // Cracks, with some faces turned over, some cut in two at the middle of a side, and some repeated.
  Array<Float3> soup = terrain<float>(crack);
  constexpr u64 corners = 6 * grid * 6;
  soup.resize(corners);
  for (u64 first = 0; first < corners; first += 3) {
    const u64 face = first / 3;
    if (face % 11 == 0) std::swap(soup[first + 1], soup[first + 2]);
    const std::array<Float3, 3> old{soup[first], soup[first + 1], soup[first + 2]};
    if (face % 97 == 0) soup.insert(soup.end(), old.begin(), old.end());
    if (face % 13 != 1) continue;
    for (u64 axis = 0; axis < 3; ++axis) soup[first + 1][axis] = (old[0][axis] + old[1][axis]) / 2;
    soup.insert(soup.end(), {soup[first + 1], old[1], old[2]});
  }
  EXPECT_EQ(hash_of_mesh_weld(soup, {.repair = true}), 0x64222B96D78CF72BULL);
}

TEST_P(SameBytes, Normals) {
  EXPECT_EQ(hash_of_normals<float>(30), 0xAF2FA86EC6E27CA3ULL);
  EXPECT_EQ(hash_of_normals<double>(180), 0xB6730B314B6DE134ULL);
}

TEST_P(SameBytes, Bounds) {
  EXPECT_EQ(hash_of_bounds<float>(), 0xEE022CEBE749D961ULL);
  EXPECT_EQ(hash_of_bounds<double>(), 0xC625002E63F325CFULL);
}

MESHWELD_ON_ENGINES(SameBytes);

}  // namespace
}  // namespace meshweld::test
