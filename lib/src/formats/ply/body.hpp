// The rows of a PLY file as columns, before they mean anything.
#pragma once

#include <cmath>

#include "formats/file/source.hpp"
#include "formats/ply/header.hpp"
#include "formats/row_sizes.hpp"

namespace meshweld::io {

/// Where a property's numbers go.
struct PlyField {
  const PlyProperty* property;
  std::size_t column;
  u32 component = 0;
  /// For numbers that name vertices: how many there are, and whether -1 may end a strip.
  std::optional<u64> vertices{};
  bool restarts = false;
  RowSizes sizes{};  ///< Of a list.

  [[nodiscard]] bool is_bad_index(double value) const {
    return vertices &&
           !(value >= (restarts ? -1 : 0) && value < static_cast<double>(*vertices) && value == std::floor(value));
  }
};

struct PlyTable {
  const PlyElement* element;
  std::vector<PlyField> fields{};  ///< One for each property.
  std::vector<Column> columns{};   ///< Named and typed, and empty until read.
  /// The field that lists a face's vertices. When they are 32 bits wide they go to `corners`, not to their column.
  const PlyField* corner_field = nullptr;
  Array<u32> corners{};

  [[nodiscard]] bool goes_to_corners(const PlyField& field) const {
    return &field == corner_field &&
           (columns[field.column].type == Scalar::int32 || columns[field.column].type == Scalar::uint32);
  }
};

std::string bad_index_text(const PlyTable& table, u64 row, const PlyField& field, double value);

/// Both fill the columns and the sizes of lists, and check the indices.
void read_binary_body(const Source& source, const PlyHeader& header, std::vector<PlyTable>& tables);
void read_text_body(const Source& source, const PlyHeader& header, std::vector<PlyTable>& tables);

}  // namespace meshweld::io
