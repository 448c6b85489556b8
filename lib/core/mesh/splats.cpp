// Harmonics turn by a matrix whose entries are integrals of products of two of them over the sphere. The 26-point rule
// of Lebedev, "Quadratures on a sphere" (1976), gives those exactly up to degree 3.
#include "mesh/splats.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "base/message.hpp"
#include "base/text.hpp"
#include "mesh/columns.hpp"
#include "mesh/floats.hpp"
#include "mesh/usage.hpp"

namespace meshweld {
namespace {

using DirectionMap = std::function<Vec3<double>(const Vec3<double>&)>;

constexpr u32 colour_channels = 3;
constexpr u32 most_harmonics = 15;
constexpr const char* harmonic_prefix = "f_rest_";

/// Whether a name is a prefix and a number.
bool is_numbered(std::string_view name, std::string_view prefix) {
  return name.starts_with(prefix) && name.size() > prefix.size() &&
         std::ranges::all_of(name.substr(prefix.size()), is_digit);
}

/// PREFIX0, PREFIX1 and so on, for as long as they hold floats or doubles.
template <class AnyMesh>
auto numbered_columns(AnyMesh& mesh, const char* prefix) {
  std::vector<decltype(mesh.attributes.data())> columns;
  while (true) {
    auto* column = find_column(mesh.attributes, message("{}{}", prefix, columns.size()));
    if (column == nullptr || column->is_list() || column->components != 1 || column->type < Scalar::float32)
      return columns;
    columns.push_back(column);
  }
}

void set_number(Column& column, u64 row, double value) {
  if (column.type == Scalar::float64) return store(&column.data[row * sizeof(double)], value);
  store(&column.data[row * sizeof(float)], narrow(value));
}

using SplatMatrix = std::array<std::array<double, most_harmonics>, most_harmonics>;

/// Takes the columns as a vector for each row, and multiplies it by the top left of a matrix.
void multiply_columns(std::span<Column* const> columns, const SplatMatrix& matrix, u64 rows) {
  std::vector<Stream> streams;
  for (const Column* column : columns) streams.push_back(stream_of(column->view()));
  parallel_for(rows, [&](u64 row) {
    std::array<double, most_harmonics> old{};
    for (std::size_t k = 0; k < columns.size(); ++k) old[k] = streams[k].number(row, 0);
    for (std::size_t k = 0; k < columns.size(); ++k) {
      double sum = 0;
      for (std::size_t term = 0; term < columns.size(); ++term) sum += matrix[k][term] * old[term];
      set_number(*columns[k], row, sum);
    }
  });
}

/// The real harmonics of degrees 1 to 3 in a unit direction, orthonormal, and with the Condon-Shortley phase.
std::array<double, most_harmonics> harmonics_towards(const Vec3<double>& direction) {
  const auto [x, y, z] = direction;
  const auto norm = [](double square) { return std::sqrt(square / (4 * std::numbers::pi)); };
  return {-norm(3) * y,
          norm(3) * z,
          -norm(3) * x,
          norm(15) * x * y,
          -norm(15) * y * z,
          norm(5.0 / 4) * (3 * z * z - 1),
          -norm(15) * x * z,
          norm(15.0 / 4) * (x * x - y * y),
          -norm(35.0 / 8) * y * (3 * x * x - y * y),
          norm(105) * x * y * z,
          -norm(21.0 / 8) * y * (5 * z * z - 1),
          norm(7.0 / 4) * z * (5 * z * z - 3),
          -norm(21.0 / 8) * x * (5 * z * z - 1),
          norm(105.0 / 4) * z * (x * x - y * y),
          -norm(35.0 / 8) * x * (x * x - 3 * y * y)};
}

SplatMatrix matrix_for_harmonics(const DirectionMap& turn) {
  // Lebedev's points lie towards the faces, the edges and the corners of a cube.
  constexpr std::array weight_by_axes_used{0.0, 1.0 / 21, 4.0 / 105, 9.0 / 280};
  constexpr double rounding_noise = 1e-12;
  SplatMatrix matrix{};
  for (int cell = 0; cell < 3 * 3 * 3; ++cell) {
    const Vec3<double> point = vec3_cast<double>(Vec3<int>{cell % 3 - 1, cell / 3 % 3 - 1, cell / 9 - 1});
    if (point == Vec3<double>{}) continue;
    const double weight = 4 * std::numbers::pi * weight_by_axes_used[static_cast<std::size_t>(dot(point, point))];
    const auto before = harmonics_towards(point / length(point));
    const auto after = harmonics_towards(turn(point / length(point)));
    for (u32 row = 0; row < most_harmonics; ++row) {
      for (u32 column = 0; column < most_harmonics; ++column)
        matrix[row][column] += weight * after[row] * before[column];
    }
  }
  for (auto& row : matrix) {
    for (double& entry : row) entry = std::abs(entry - std::round(entry)) < rounding_noise ? std::round(entry) : entry;
  }
  return matrix;
}

void turn_harmonics(Mesh& mesh, const DirectionMap& turn) {
  const u32 count = count_harmonics(mesh);
  const std::vector<Column*> columns = numbered_columns(mesh, harmonic_prefix);
  const SplatMatrix matrix = matrix_for_harmonics(turn);
  for (std::size_t channel = 0; channel < colour_channels; ++channel)
    multiply_columns(std::span(columns).subspan(channel * count, count), matrix, mesh.vertex_count());
}

/// Multiplies a quaternion from the left by that of a turn of less than 180 degrees.
SplatMatrix matrix_for_quaternions(const DirectionMap& turn) {
  const Vec3<double> new_x = turn({1, 0, 0});
  const Vec3<double> new_y = turn({0, 1, 0});
  const Vec3<double> new_z = turn({0, 0, 1});
  const double w = std::sqrt(1 + new_x.x + new_y.y + new_z.z) / 2;
  const auto [x, y, z] = Vec3<double>{new_y.z - new_z.y, new_z.x - new_x.z, new_x.y - new_y.x} / (4 * w);
  return {{{w, -x, -y, -z}, {x, w, -z, y}, {y, z, w, -x}, {z, -y, x, w}}};
}

}  // namespace

bool has_splats(const Mesh& mesh) {
  constexpr std::size_t sizes_of_a_disc = 2;
  return numbered_columns(mesh, "rot_").size() == 4 && numbered_columns(mesh, "scale_").size() >= sizes_of_a_disc;
}

bool shapes_splats(const Column& column) {
  return is_numbered(column.name, "rot_") || is_numbered(column.name, "scale_") ||
         is_one_of(column.name, {"khr_gaussian_splatting:rotation", "khr_gaussian_splatting:scale"});
}

void scale_splats(Mesh& mesh, double scale) {
  if (!has_splats(mesh)) return;
  if (scale < 0) turn_harmonics(mesh, [](const Vec3<double>& direction) { return -direction; });
  const double growth = std::log(std::abs(scale));
  for (Column* sizes : numbered_columns(mesh, "scale_")) {
    const Stream old = stream_of(sizes->view());
    parallel_for(mesh.vertex_count(), [&](u64 row) { set_number(*sizes, row, old.number(row, 0) + growth); });
  }
}

void turn_splats(Mesh& mesh, const DirectionMap& turn) {
  if (!has_splats(mesh)) return;
  turn_harmonics(mesh, turn);
  multiply_columns(numbered_columns(mesh, "rot_"), matrix_for_quaternions(turn), mesh.vertex_count());
}

u32 count_harmonics(const Mesh& mesh) {
  const std::size_t columns = numbered_columns(mesh, harmonic_prefix).size();
  for (const u32 count : {0U, 3U, 8U, most_harmonics}) {
    if (columns == std::size_t{colour_channels} * count) return count;
  }
  fail(ErrorCode::unsupported,
       "its Gaussian splats have {} harmonics; only those up to degree 3 can be turned or joined", columns);
}

void pad_harmonics(Mesh& mesh, u32 count) {
  const u32 own = count_harmonics(mesh);
  if (own == count) return;
  const std::vector<Column*> old = numbered_columns(mesh, harmonic_prefix);
  std::vector<Column> padded;
  for (u32 channel = 0; channel < colour_channels; ++channel) {
    for (u32 k = 0; k < count; ++k) {
      Column column = k < own ? *old[channel * own + k]
                              : Column{.data = Array<std::byte>(mesh.vertex_count() * sizeof(float), std::byte{0})};
      column.name = message("{}{}", harmonic_prefix, padded.size());
      padded.push_back(std::move(column));
    }
  }
  std::erase_if(mesh.attributes, [](const Column& column) { return is_numbered(column.name, harmonic_prefix); });
  std::ranges::move(padded, std::back_inserter(mesh.attributes));
}

}  // namespace meshweld
