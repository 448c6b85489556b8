// Operations on one column.
#pragma once

#include <optional>
#include <string_view>

#include "mesh/usage.hpp"
#include "meshweld/mesh.hpp"
#include "platform/parallel.hpp"
#include "rules/key.hpp"

namespace meshweld {

/// A column with its rows unset.
inline Column new_column(std::string name, Scalar type, u32 components, u64 rows) {
  return {std::move(name), type, components, Array<std::byte>(rows * components * size_of(type))};
}

/// The same with the name and usage of `model`, and its component names if they still fit.
inline Column column_like(const Column& model, Scalar type, u32 components, u64 rows) {
  Column column = new_column(model.name, type, components, rows);
  column.usage = model.usage;
  if (components == model.components) column.component_names = model.component_names;
  return column;
}

inline Array<u32> counting(u64 count) {
  Array<u32> numbers(count);
  parallel_for(count, [out = numbers.data()](u64 i) { out[i] = static_cast<u32>(i); });
  return numbers;
}

/// Components `first..first + count` of each row.
inline View components_of(const Column& column, u32 first, u32 count) {
  const View all = column.view();
  return {all.count != 0 ? column.data.data() + first * size_of(all.type) : nullptr, all.count, all.type, count,
          all.step()};
}

/// The offsets of rows of the lengths `length(0..rows)`.
template <class Length>
Array<u64> offsets_from(u64 rows, const Length& length) {
  const std::vector<u64> starts = block_offsets(rows, length);
  Array<u64> offsets(rows + 1);
  parallel_blocks(rows, [&](u64 begin, u64 end) {
    for (u64 r = begin, at = starts[begin / block_size()]; r < end; at += length(r++)) offsets[r] = at;
  });
  offsets[rows] = starts.back();
  return offsets;
}

/// The rows named, which have to exist.
template <class Index>
Column take_rows(const Column& column, const Array<Index>& rows);

/// Cuts or pads each row to `components` numbers of type `type`, which has to be able to hold them.
Column reshape(const Column& column, Scalar type, u32 components, double padding = 0);

/// The same column, list or not, with numbers of another type.
Column reshape_items(const Column& column, Scalar type);

/// Turns fixed-width rows into a list.
void make_list(Column& column);

u64 longest_row(const Column& column);

/// The value of a channel at full strength. Wide integers hold bytes in practice.
inline double full_colour(Scalar type) {
  if (type >= Scalar::float32) return 1;
  return type == Scalar::uint16 ? 65535 : 255;
}

/// Colours as doubles from 0 to 1.
Column unit_colours(const Column& column);

/// For each row of a list, its place among the distinct rows in sorted order.
Column rank_rows(const Column& list);

/// Writes zeros as +0 and every NaN alike.
void make_canonical(Column& column);

/// Merges the equal values of each indexed corner attribute of floats or doubles.
void merge_corner_values(Mesh& mesh);

/// Whether a column of a `Table` holds vertex numbers.
bool names_vertices(const Column& column);

/// Reads positions of either type as doubles.
class Positions {
 public:
  explicit Positions(const View& view)
      : points_(points_of<double>(view)), size_(view.count), wide_(view.type == Scalar::float64) {}
  [[nodiscard]] u64 size() const { return size_; }
  [[nodiscard]] const void* address(u64 row) const { return points_.address(row); }
  MW_INLINE Vec3<double> operator[](u64 row) const {
    if (wide_) return points_[row];
    return vec3_cast<double>(Points<float>{points_.data, points_.stride, points_.dimensions}[row]);
  }

 private:
  Points<double> points_;
  u64 size_;
  bool wide_;
};

/// NumPy's, such as "uint8".
std::string name_of(Scalar type);

}  // namespace meshweld
