#include <cstdlib>
#include <optional>
#include <sstream>

#include "base/message.hpp"
#include "bench/bench.hpp"
#include "bench/real_soup.hpp"
#include "support/shapes.hpp"

namespace meshweld::bench {
namespace {

using test::Float3;

/// The triangles of one marching-cubes case. An edge is its two corners' bits, `a << 3 | b` with `a < b`.
std::vector<unsigned> cube_case(unsigned inside) {
  std::array<unsigned, 64> next{};  // Around each face, an edge that enters the solid leads to the one that leaves it.
  for (unsigned face = 0; face < 6; ++face) {
    const unsigned axis = face / 2;
    const unsigned base = face % 2 << axis;
    const unsigned u = 1U << (axis + 1 + face % 2) % 3;
    const unsigned v = 1U << (axis + 2 - face % 2) % 3;
    const std::array ring{base, base | u, base | u | v, base | v};
    const auto in = [&](unsigned k) { return (inside >> ring[k % 4] & 1U) != 0; };
    const auto edge = [&](unsigned k) {
      return (ring[k % 4] & ring[(k + 1) % 4]) << 3 | ring[k % 4] | ring[(k + 1) % 4];
    };
    for (unsigned k = 0; k < 4; ++k) {
      if (in(k) || !in(k + 1)) continue;
      unsigned last = k + 1;
      while (in(last + 1)) ++last;
      next[edge(k)] = edge(last);
    }
  }
  std::vector<unsigned> corners;
  for (unsigned first = 0; first < next.size(); ++first) {
    for (unsigned at = std::exchange(next[first], 0); at != 0;) {
      const unsigned following = std::exchange(next[at], 0);
      if (following != first && following != 0) corners.insert(corners.end(), {first, at, following});
      at = following;
    }
  }
  return corners;
}

/// Marching cubes over a gyroid in a binary volume, so that every coordinate is a multiple of a half.
Array<Float3> lattice_soup(u64 count) {
  std::array<std::vector<unsigned>, 256> cases;
  for (unsigned c = 0; c < cases.size(); ++c) cases[c] = cube_case(c);
  std::array<float, 32> sine{};
  for (unsigned k = 0; k < sine.size(); ++k) sine[k] = std::sin((float(k) + 0.3F) * std::numbers::pi_v<float> / 16);
  const auto term = [&](u64 a, u64 b) { return sine[a % 32] * sine[(b + 8) % 32]; };
  const auto side = static_cast<u64>(std::cbrt(static_cast<double>(count))) + 1;
  Array<Float3> soup;
  soup.reserve(count + 15);
  for (u64 cell = 0; soup.size() < count; ++cell) {
    const std::array<u64, 3> at{cell % side, cell / side % side, cell / side / side};
    unsigned inside = 0;
    for (unsigned c = 0; c < 8; ++c) {
      const std::array<u64, 3> p{at[0] + (c & 1), at[1] + (c >> 1 & 1), at[2] + (c >> 2)};
      inside |= (term(p[0], p[1]) + term(p[1], p[2]) + term(p[2], p[0]) > 0 ? 1U : 0U) << c;
    }
    for (const unsigned edge : cases[inside]) {
      const auto middle = [&](unsigned c) { return float(2 * at[c] + (edge >> c & 1) + (edge >> (c + 3) & 1)) / 2; };
      soup.push_back({middle(0), middle(1), middle(2)});
    }
  }
  soup.resize(count);
  return soup;
}

template <class Make>
void fill(Workload& load, const Array<Float3>& points, const Make& make) {
  load.count = points.size();
  load.row_size = sizeof(make(points[0]));
  load.bytes.resize(load.count * load.row_size);
  parallel_for(load.count,
               [&](u64 i) { std::memcpy(&load.bytes[i * load.row_size], make(points[i]).data(), load.row_size); });
}

/// The points of a shape, and how many vertices they weld to, or 0 if that is not known.
std::pair<Array<Float3>, u64> make_points(const std::string& points, u64 side) {
  const u64 count = 6 * side * side;
  if (std::filesystem::is_directory(points)) return {real_soup(points, count), 0};
  if (points == "lattice") return {lattice_soup(count), 0};
  const float jitter = points.starts_with("jittered_") ? 1e-5F : 0;
  if (points.ends_with("tiles")) {
    constexpr u64 tile_side = 100;
    const u64 across = static_cast<u64>(std::sqrt(static_cast<double>(count))) / tile_side;
    const u64 distinct_across = across * (tile_side - 1);
    return {test::torus_tiles(across, tile_side, jitter), distinct_across * distinct_across};
  }
  return {test::torus_soup(side, points.ends_with("scattered"), jitter), side * side};
}

Workload make_workload(const Shape& shape) {
  Workload load;
  const auto [points, known] = make_points(shape.points, shape.side);
  if (shape.rows == Rows::doubles) {
    load.type = Scalar::float64;
    fill(load, points, [](const Float3& p) { return std::array{p[0] / 3.0, p[1] / 3.0, p[2] / 3.0}; });
  } else if (shape.rows == Rows::normal_and_uv) {
    fill(load, points, [](const Float3& p) {
      return std::array{p[0], p[1], p[2], p[0] / 4, p[1] / 4, p[2] / 4, p[0] + 4, p[1] + 4};
    });
  } else {
    fill(load, points, [](const Float3& p) { return p; });
  }
  load.options.tolerance = shape.tolerance;
  load.options.execution.device = Device::cpu;
  load.expected = weld(load.vertices(), load.options);
  if (known != 0 && load.expected.sources.size() != known) throw std::runtime_error(shape.name() + ": wrong count");
  return load;
}

}  // namespace

u64 grid() {
  const char* text = std::getenv("MESHWELD_BENCH_GRID");
  return text != nullptr ? std::stoull(text) : 4083;
}

std::string Shape::name() const {
  const auto corners = static_cast<double>(6 * side * side);
  const std::string size = corners < 0.9e6 ? message("{:.0f}k", corners / 1e3) : message("{:.0f}M", corners / 1e6);
  const char* layout = rows == Rows::doubles ? ", doubles" : "";
  if (rows == Rows::normal_and_uv) layout = ", 32 bytes";
  return message("{}, {}{}", std::filesystem::path(points).filename().string(), size, layout);
}

std::vector<std::string> real_shapes() {
  const char* list = std::getenv("MESHWELD_BENCH_MESHES");
  std::istringstream text(list != nullptr ? list : "");
  std::vector<std::string> folders;
  for (std::string folder; std::getline(text, folder, ':');) folders.push_back(std::filesystem::canonical(folder));
  return folders;
}

std::vector<u64> sides_for(std::initializer_list<double> corners) {
  std::vector<u64> sides;
  for (const double count : corners) sides.push_back(static_cast<u64>(std::lround(std::sqrt(count / 6))));
  std::erase_if(sides, [](u64 side) { return side > grid(); });
  return sides;
}

const Workload& workload(const Shape& shape) {
  static std::optional<Shape> latest;
  static Workload load;
  if (latest != shape) {
    load = {};
    load = make_workload(shape);
    latest = shape;
  }
  return load;
}

Workload Workload::stretch(u64 first, u64 length) const {
  const std::byte* start = bytes.data() + first * row_size;
  Workload part{Array<std::byte>(start, start + length * row_size), length, row_size, type, options, {}};
  part.expected = weld(part.vertices(), options);
  return part;
}

Vertices Workload::at(const void* base) const {
  Vertices vertices{{base, count, type, 3, row_size}};
  if (row_size == 32) {
    vertices.attributes = {{view_of(static_cast<const float*>(base) + 3, count, 3, row_size)},
                           {view_of(static_cast<const float*>(base) + 6, count, 2, row_size)}};
  }
  return vertices;
}

bool Workload::same_merges(std::span<const u32> remap, u64 found) const {
  std::vector<bool> used(found, false);
  for (const u32 source : expected.sources) {
    if (remap[source] >= found || used[remap[source]]) return false;
    used[remap[source]] = true;
  }
  return found == expected.sources.size() &&
         parallel_find(count, [&](u64 i) { return remap[i] != remap[expected.sources[expected.remap[i]]]; }) == count;
}

}  // namespace meshweld::bench
