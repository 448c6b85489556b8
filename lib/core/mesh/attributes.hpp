// Taking normals, UVs and colours out of a mesh in their usual shape.
#pragma once

#include <optional>
#include <vector>

#include "mesh/columns.hpp"

namespace meshweld {

/// Removes the column with that key if it has `least` to `most` components, and returns it in the usual order of its
/// components: nx, ny, nz, or u, v, or red, green, blue, alpha.
std::optional<Column> take_attribute(std::vector<Column>& columns, const ColumnKey& key, u32 least, u32 most);
std::optional<CornerColumn> take_corner_attribute(Elements& elements, const ColumnKey& key, u32 least, u32 most);

/// Things that hold for all rows of some columns, or do not. One holds for a mesh in blocks if it does for each block.
using Facts = std::vector<bool>;

/// Those that tell the scale of the colours.
Facts colour_facts(const std::vector<Column>& columns);

/// Some programs write colours from 0 to 255 into floats, or into the 16 bits that the LAS format has for them.
inline bool may_hold_bytes(Scalar type) { return type == Scalar::uint16 || type >= Scalar::float32; }
/// Whether they have, given the `colour_facts`.
bool holds_wide_bytes(const Column& colours, const Facts& facts);

/// Removes the colours, and returns them as three or four floats or doubles from 0 to 1. Missing ones are white.
std::optional<Column> take_colours(std::vector<Column>& columns);
/// The same for a block, given the `colour_facts` of all.
std::optional<Column> take_colours(std::vector<Column>& columns, const Facts& facts);
bool is_opaque(const Column& colours);
/// Some programs print a colour with only four decimals.
inline constexpr double rounding_of_printed_colours = 5.1e-5;

/// Whether colours from 0 to 1 are all bytes divided by 255, but for that.
bool are_bytes_in_disguise(const Column& colours);
/// As bytes if they are bytes in disguise, and otherwise as they are.
Column colours_as_bytes(const Column& colours);
/// Colours from 0 to 1 as the nearest bytes.
Column round_to_bytes(const Column& colours);

/// Corner values where there are some, and the vertex's elsewhere.
CornerColumn overlay(std::optional<CornerColumn> corners, Column vertices, const Array<u32>& indices);

/// Reads the first three components of an attribute at the faces' corners, whether it is theirs or their vertices'.
class CornerValues {
 public:
  CornerValues(const Mesh& mesh, Usage usage);

  [[nodiscard]] bool empty() const { return of_corners_ == nullptr && of_vertices_ == nullptr; }
  [[nodiscard]] Vec3<double> at(u64 corner, const Vec3<double>& if_missing = {}) const;

 private:
  const Mesh& mesh_;
  const CornerColumn* of_corners_;
  const Column* of_vertices_;
};

/// The first three components of a row.
inline Vec3<double> vector_in(const Column& column, u64 row) {
  const Stream values = stream_of(column.view());
  return {values.number(row, 0), values.number(row, 1), values.number(row, 2)};
}

/// Whether all corners of each vertex have the same row.
bool follows_vertices(const Mesh& mesh, const CornerColumn& column);

}  // namespace meshweld
