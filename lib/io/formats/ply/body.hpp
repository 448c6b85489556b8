// The rows of a PLY file as columns, before they mean anything.
#pragma once

#include <cmath>

#include "file/source.hpp"
#include "formats/ply/header.hpp"
#include "formats/row_sizes.hpp"
#include "mesh/origin.hpp"
#include "mesh/parts.hpp"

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
  Range rows;                      ///< Those of the element that are read.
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

// These fill the columns and the sizes of lists, and check the indices.

/// Returns where the rows end.
u64 read_binary_rows(const Source& source, PlyEncoding encoding, u64 begin, std::vector<PlyTable>& tables);
/// A row is a line.
void read_text_rows(const Source& source, Range bytes, std::vector<PlyTable>& tables);
/// All rows of the file, however they lie in lines.
void read_text_body(const Source& source, const PlyHeader& header, std::vector<PlyTable>& tables);

/// Nothing for a row that is cut short or has a list of negative length.
std::optional<u64> end_of_binary_row(std::string_view bytes, PlyEncoding encoding, const PlyElement& element, u64 at);
void report_bytes_after_rows(const Source& source, u64 end);

/// Those that are not blank.
u64 count_lines(const Source& source, Range bytes);
/// Refuses too few for the header's rows, and tells of too many.
void check_line_count(const Source& source, const PlyHeader& header, u64 lines);

struct PlyStretch {
  Range bytes;
  Range rows;  ///< Counted through all elements that have properties.
};

Mesh read_ply_stretch(const Source& source, const PlyHeader& header, const PlyStretch& stretch, Origin& origin);

}  // namespace meshweld::io
