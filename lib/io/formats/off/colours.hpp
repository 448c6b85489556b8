// OFF gives each vertex or face its own kind of colour: none, a place in a colour map, three or four integers up to
// 255, or three or four fractions.
#pragma once

#include <span>
#include <vector>

#include "file/target.hpp"
#include "formats/row_sizes.hpp"

namespace meshweld::io {

/// A number on a line, which counts as an integer only if it is spelled as one.
struct OffNumber {
  double value;
  bool integer;
};

/// Gathers the colours of a file's vertices, or of one kind of its elements.
class OffColourReader {
 public:
  /// Adds a row, and returns whether the numbers are a colour or nothing. If not, the row has no colour.
  bool add(std::span<const OffNumber> numbers);

  /// Adds the columns that some row needs. Colours become a list if their lengths differ.
  void move_to(std::vector<Column>& columns);

 private:
  Column colour_column();

  RowSizes sizes_;
  Array<double> channels_;
  std::vector<bool> row_is_bytes_;  ///< For each row that has a colour.
  bool any_byte_above_one_ = false;
  Array<int> map_places_;  ///< Ends with the last row that has one.
};

/// Takes the colours out of some columns, and prints them.
class OffColourWriter {
 public:
  /// Numbers that were read from OFF keep their form. Others become bytes where that loses nothing.
  OffColourWriter(std::vector<Column>& columns, bool from_off);

  [[nodiscard]] bool empty() const { return !colours_ && !map_places_; }

  /// Gives every colour an alpha, which most readers demand of a vertex.
  void add_alpha();

  /// At most `most_numbers` numbers, each after a space.
  char* print_colour(char* out, u64 row) const;

  static constexpr u32 most_numbers = 4;

 private:
  std::optional<Column> colours_;
  Array<u64> offsets_;  ///< Of the list that they were, if rows differ in length.
  std::optional<Column> map_places_;
};

}  // namespace meshweld::io
