#include "formats/off/colours.hpp"

#include <algorithm>
#include <limits>

#include "formats/off/off.hpp"
#include "formats/text/print_row.hpp"
#include "mesh/attributes.hpp"

namespace meshweld::io {
namespace {

constexpr double full_byte = 255;
constexpr int no_map_place = -1;

bool is_byte(const OffNumber& number) { return number.integer && number.value >= 0 && number.value <= full_byte; }

bool is_map_place(const OffNumber& number) {
  return number.integer && number.value >= 0 && number.value <= std::numeric_limits<int>::max();
}

/// Bytes none of which is above 1 would be read as fractions.
bool passes_for_fractions(const Column& colours) {
  return colours.type == Scalar::uint8 && colours.rows() != 0 && std::ranges::max(colours.values<u8>()) == 1;
}

}  // namespace

bool OffColourReader::add(std::span<const OffNumber> numbers) {
  if (numbers.size() == 3 || numbers.size() == 4) {
    const bool bytes = std::ranges::all_of(numbers, is_byte);
    for (const OffNumber& number : numbers) {
      channels_.push_back(number.value);
      if (bytes && number.value > 1) any_byte_above_one_ = true;
    }
    row_is_bytes_.push_back(bytes);
    sizes_.add(numbers.size());
    return true;
  }
  const bool has_place = numbers.size() == 1 && is_map_place(numbers[0]);
  if (has_place) {
    map_places_.resize(sizes_.rows, no_map_place);
    map_places_.push_back(static_cast<int>(numbers[0].value));
  }
  sizes_.add(0);
  return has_place || numbers.empty();
}

/// Many programs print the fraction 1.0 as "1". So integers are bytes only in a file in which one is above 1.
Column OffColourReader::colour_column() {
  const bool all_bytes = any_byte_above_one_ && std::ranges::find(row_is_bytes_, false) == row_is_bytes_.end();
  if (any_byte_above_one_ && !all_bytes) {
    u64 coloured_rows = 0;
    for (u64 row = 0; row < sizes_.rows; ++row) {
      if (sizes_.size(row) == 0) continue;
      const double scale = row_is_bytes_[coloured_rows] ? full_byte : 1;
      ++coloured_rows;
      for (u64 at = sizes_.start(row); at < sizes_.start(row + 1); ++at) channels_[at] /= scale;
    }
  }
  const u32 width = sizes_.offsets.empty() ? static_cast<u32>(sizes_.common) : 1;
  Column column = make_column("color", view_of(channels_.data(), channels_.size() / width, width));
  column.offsets = sizes_.offsets;
  return all_bytes ? reshape_items(column, Scalar::uint8) : column;
}

void OffColourReader::move_to(std::vector<Column>& columns) {
  if (!channels_.empty()) columns.push_back(colour_column());
  if (map_places_.empty()) return;
  map_places_.resize(sizes_.rows, no_map_place);
  columns.push_back(make_column(off_colour_index_name, view_of(map_places_.data(), map_places_.size(), 1)));
  columns.back().usage = Usage::label;
}

OffColourWriter::OffColourWriter(std::vector<Column>& columns, bool from_off) {
  if (const Column* own = find_column(columns, Usage::color)) {
    const bool keeps_fractions = from_off && own->type == Scalar::float64;
    offsets_ = own->offsets;
    colours_ = take_colours(columns);
    if (colours_ && !keeps_fractions) {
      Column bytes = colours_as_bytes(*colours_);
      if (!passes_for_fractions(bytes)) colours_ = std::move(bytes);
    }
  }
  // A row holds a colour or a place, and only our reader is known to have made no row with both.
  const Column* places = find_column(columns, off_colour_index_name);
  const bool has_room = !colours_ || (from_off && !offsets_.empty());
  if (places != nullptr && places->type == Scalar::int32 && has_room)
    map_places_ = take_attribute(columns, off_colour_index_name, 1, 1);
}

void OffColourWriter::add_alpha() {
  if (!colours_) return;
  offsets_.clear();
  if (colours_->components < most_numbers)
    colours_ = reshape(*colours_, colours_->type, most_numbers, full_colour(colours_->type));
}

char* OffColourWriter::print_colour(char* out, u64 row) const {
  u64 count = colours_ ? colours_->components : 0;
  if (colours_ && !offsets_.empty()) count = offsets_[row + 1] - offsets_[row];
  if (!colours_ || count == 0) {
    const bool has_place = map_places_ && map_places_->values<int>()[row] >= 0;
    return has_place ? print_row(out, stream_of(map_places_->view()), row, 1) : out;
  }
  for (u32 c = 0; c < std::max<u64>(count, 3); ++c) {
    char* start = out + 1;
    out = print_row(out, stream_of(components_of(*colours_, c, 1)), row, 1);
    const bool looks_like_byte = colours_->type != Scalar::uint8 && std::all_of(start, out, is_digit);
    if (looks_like_byte) out = print(out, ".0");
  }
  return out;
}

}  // namespace meshweld::io
