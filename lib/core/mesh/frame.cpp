#include "mesh/frame.hpp"

#include <array>
#include <cmath>
#include <memory>
#include <utility>

#include "base/message.hpp"
#include "mesh/columns.hpp"
#include "mesh/parts.hpp"
#include "mesh/splats.hpp"

namespace meshweld {
namespace {

/// Files spell one unit with different numbers of digits, and some hold it in a float.
bool is_same_unit(double a, double b) {
  constexpr double float_precision = 1e-6;
  return std::abs(a - b) <= float_precision * a;
}

/// Not `-x`, which would print each 0 as -0.
template <class T>
T negated(T x) {
  return T{0} - x;
}

/// A direction as its parts to the right, up and to the front, which is how COLLADA defines its three conventions.
template <class T>
Vec3<T> to_y_up(const Vec3<T>& v, UpAxis up) {
  if (up == UpAxis::x) return {negated(v.y), v.x, v.z};
  if (up == UpAxis::z) return {v.x, v.z, negated(v.y)};
  return v;
}

template <class T>
Vec3<T> from_y_up(const Vec3<T>& v, UpAxis up) {
  if (up == UpAxis::x) return {v.y, negated(v.x), v.z};
  if (up == UpAxis::z) return {v.x, negated(v.z), v.y};
  return v;
}

template <class T>
void turn_rows(Column& column, UpAxis from, UpAxis to) {
  parallel_for(column.rows(), [=, all = column.values<T>().data(), width = column.components](u64 row) {
    T* v = all + row * width;
    const Vec3<T> turned = from_y_up(to_y_up(Vec3<T>{v[0], v[1], v[2]}, from), to);
    v[0] = turned.x;
    v[1] = turned.y;
    v[2] = turned.z;
  });
}

void turn_column(Column& column, UpAxis from, UpAxis to) {
  if (column.type == Scalar::float32) return turn_rows<float>(column, from, to);
  if (column.type != Scalar::float64) column = reshape_items(column, Scalar::float64);
  turn_rows<double>(column, from, to);
}

/// It divides by 1000 rather than multiply by 0.001, which no double holds.
void scale_positions(Column& positions, double from_unit, double to_unit) {
  const double factor = from_unit > to_unit ? from_unit / to_unit : 1;
  const double divisor = from_unit > to_unit ? 1 : to_unit / from_unit;
  if (positions.type != Scalar::float64) positions = reshape_items(positions, Scalar::float64);
  const auto values = positions.values<double>();
  parallel_for(values.size(), [=](u64 i) { values[i] = values[i] * factor / divisor; });
}

std::string unit_name(double metres) {
  constexpr std::array<std::pair<double, const char*>, 7> names{{{1e-6, "microns"},
                                                                 {0.001, "millimetres"},
                                                                 {0.01, "centimetres"},
                                                                 {0.0254, "inches"},
                                                                 {0.3048, "feet"},
                                                                 {1, "metres"},
                                                                 {1000, "kilometres"}}};
  for (const auto& [size, name] : names) {
    if (is_same_unit(size, metres)) return name;
  }
  return message("units of {:.6g} m", metres);
}

}  // namespace

void for_each_vector_column(Mesh& mesh, Callback<Column&> use) {
  const auto use_if_vectors = [&](Column& column) {
    const bool holds_vectors = usage_of(column) == Usage::normal || usage_of(column) == Usage::tangent ||
                               morphs(column, "position") || morphs(column, "normal") || morphs(column, "tangent");
    if (holds_vectors && column.components >= 3) use(column);
  };
  for (Column& column : mesh.attributes) use_if_vectors(column);
  for (const ElementKind& kind : element_kinds) {
    for (Column& column : (mesh.*kind.elements).attributes) use_if_vectors(column);
    for (CornerColumn& column : (mesh.*kind.elements).corner_attributes) use_if_vectors(column.values);
  }
}

void turn_mesh(Mesh& mesh, UpAxis from, UpAxis to) {
  if (mesh.positions.components == 2) mesh.positions = reshape(mesh.positions, mesh.positions.type, 3);
  turn_column(mesh.positions, from, to);
  turn_splats(mesh, [=](const Vec3<double>& v) { return from_y_up(to_y_up(v, from), to); });
  for_each_vector_column(mesh, [&](Column& column) { turn_column(column, from, to); });
}

Frame parts_that_differ(const Frame& frame, const Frame& other) {
  Frame differing;
  if (other.metres_per_unit != 0 && !is_same_unit(frame.metres_per_unit, other.metres_per_unit))
    differing.metres_per_unit = frame.metres_per_unit;
  if (other.up != UpAxis::unknown && frame.up != other.up) differing.up = frame.up;
  return differing;
}

Frame completed(Frame frame, const Frame& fallback) {
  if (frame.metres_per_unit == 0) frame.metres_per_unit = fallback.metres_per_unit;
  if (frame.up == UpAxis::unknown) frame.up = fallback.up;
  return frame;
}

Frame frame_when_written(const Origin& origin, const FormatTraits& format) {
  if (format.declares_frame) return format.frame;
  const double unit = format.frame.metres_per_unit;
  return {.metres_per_unit = unit == origin.format.frame.metres_per_unit ? unit : 0};
}

void convert_to_frame(Mesh& mesh, const Frame& frame) {
  Frame own = origin_of(mesh).frame;
  const Frame differing = parts_that_differ(own, frame);
  if (is_unknown(differing)) return;
  if (differing.metres_per_unit != 0) {
    scale_positions(mesh.positions, own.metres_per_unit, frame.metres_per_unit);
    scale_splats(mesh, own.metres_per_unit / frame.metres_per_unit);
    own.metres_per_unit = frame.metres_per_unit;
  }
  if (differing.up != UpAxis::unknown) {
    turn_mesh(mesh, own.up, frame.up);
    own.up = frame.up;
  }
  declare_frame(mesh, own);
}

void declare_frame(Mesh& mesh, const Frame& frame) {
  edit_origin(mesh, [&](Origin& origin) { origin.frame = frame; });
}

std::string frame_text(const Frame& frame) {
  if (frame.up == UpAxis::unknown) return unit_name(frame.metres_per_unit);
  const char axis = letter_of(frame.up);
  if (frame.metres_per_unit == 0) return message("{} up", axis);
  return message("{} with {} up", unit_name(frame.metres_per_unit), axis);
}

}  // namespace meshweld
