#include "mesh/attributes.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace meshweld {
namespace {

bool fits(const Column& column, u32 least, u32 most) {
  return !column.is_list() && column.components >= least && column.components <= most;
}

void put_components_in_order(Column& column) {
  std::vector<u32> order(column.component_names.size());
  std::iota(order.begin(), order.end(), 0U);
  std::ranges::stable_sort(order, {}, [&](u32 c) { return meaning_of(column.component_names[c]).place; });
  column.component_names.clear();
  if (std::ranges::is_sorted(order)) return;
  const Column before = column;
  const u64 size = size_of(column.type);
  parallel_for(column.view().count * column.components, [&](u64 i) {
    std::memcpy(&column.data[i * size], &before.data[(i - i % order.size() + order[i % order.size()]) * size], size);
  });
}

template <class Item>
Item remove_from(std::vector<Item>& items, Item* item) {
  Item taken = std::move(*item);
  items.erase(items.begin() + (item - items.data()));
  return taken;
}

}  // namespace

std::optional<Column> take_attribute(std::vector<Column>& columns, const ColumnKey& key, u32 least, u32 most) {
  Column* found = find_column(columns, key);
  if (found == nullptr || !fits(*found, least, most)) return std::nullopt;
  put_components_in_order(*found);
  return remove_from(columns, found);
}

std::optional<CornerColumn> take_corner_attribute(Elements& elements, const ColumnKey& key, u32 least, u32 most) {
  CornerColumn* found = find_column(elements.corner_attributes, key);
  if (found == nullptr || !fits(found->values, least, most)) return std::nullopt;
  return remove_from(elements.corner_attributes, found);
}

Facts colour_facts(const std::vector<Column>& columns) {
  const Column* colours = find_column(columns, Usage::color);
  if (colours == nullptr || !may_hold_bytes(colours->type)) return {true, true};
  const Stream items{colours->data.data(), size_of(colours->type), 1, colours->type};
  const u64 count = colours->data.size() / size_of(colours->type);
  const auto above_one = [&](u64 i) { return items.number(i, 0) > 1; };
  const auto no_byte = [&](u64 i) {
    return items.number(i, 0) != std::clamp(std::floor(items.number(i, 0)), 0.0, 255.0);
  };
  return {parallel_find(count, above_one) == count, parallel_find(count, no_byte) == count};
}

std::optional<Column> take_colours(std::vector<Column>& columns) {
  return take_colours(columns, colour_facts(columns));
}

std::optional<Column> take_colours(std::vector<Column>& columns, const Facts& facts) {
  if (Column* list = find_column(columns, Usage::color); list != nullptr && list->is_list()) {
    const u64 longest = longest_row(*list);
    if (longest == 3 || longest == 4)
      *list = reshape(*list, list->type, static_cast<u32>(longest), full_colour(list->type));
  }
  std::optional<Column> colours = take_attribute(columns, Usage::color, 3, 4);
  if (!colours) return colours;
  if (holds_wide_bytes(*colours, facts)) *colours = reshape_items(*colours, Scalar::uint8);
  if (colours->type >= Scalar::float32) return colours;
  return reshape_items(unit_colours(*colours), Scalar::float32);
}

bool holds_wide_bytes(const Column& colours, const Facts& facts) {
  const bool are_at_most_one = facts[0];
  const bool are_whole_bytes = facts[1];
  return may_hold_bytes(colours.type) && are_whole_bytes && !are_at_most_one;
}

bool is_opaque(const Column& colours) {
  const Stream stream = stream_of(colours.view());
  const auto lets_light_through = [&](u64 v) { return stream.number(v, 3) != 1; };
  return colours.components < 4 || parallel_find(colours.rows(), lets_light_through) == colours.rows();
}

bool are_bytes_in_disguise(const Column& colours) {
  const Stream items{colours.data.data(), size_of(colours.type), 1, colours.type};
  const u64 count = colours.data.size() / size_of(colours.type);
  const auto is_other = [&](u64 i) {
    const double scaled = items.number(i, 0) * 255;
    const double byte = std::nearbyint(scaled);
    return !(std::abs(scaled - byte) < 255 * rounding_of_printed_colours && byte >= 0 && byte <= 255);
  };
  return parallel_find(count, is_other) == count;
}

Column colours_as_bytes(const Column& colours) {
  return are_bytes_in_disguise(colours) ? round_to_bytes(colours) : colours;
}

Column round_to_bytes(const Column& colours) {
  Column scaled = reshape_items(colours, Scalar::float64);
  for (double& channel : scaled.values<double>()) channel = std::round(255 * std::fmin(std::fmax(channel, 0.0), 1.0));
  return reshape_items(scaled, Scalar::uint8);
}

CornerColumn overlay(std::optional<CornerColumn> corners, Column vertices, const Array<u32>& indices) {
  if (!corners) return {std::move(vertices), indices};
  if (std::ranges::find(corners->indices, no_index) == corners->indices.end()) return std::move(*corners);
  const Column all = reshape(vertices, Scalar::float64, corners->values.components);

  // A row of zeros that no corner takes only stood for a missing value.
  std::vector<bool> is_kept(all.rows());
  const std::span<const double> numbers = all.values<double>();
  for (u64 k = 0; k < numbers.size(); ++k) {
    if (numbers[k] != 0) is_kept[k / all.components] = true;
  }
  for (u64 c = 0; c < indices.size(); ++c) {
    if (corners->indices[c] == no_index) is_kept[indices[c]] = true;
  }
  Array<u32> kept;
  Array<u32> row_of_vertex(all.rows());
  const u64 base = corners->values.rows();
  for (u32 vertex = 0; vertex < is_kept.size(); ++vertex) {
    row_of_vertex[vertex] = static_cast<u32>(base + kept.size());
    if (is_kept[vertex]) kept.push_back(vertex);
  }

  const Scalar type = corners->values.type == vertices.type ? vertices.type : Scalar::float64;
  const Column more = reshape_items(take_rows(all, kept), type);
  corners->values = reshape_items(corners->values, type);
  corners->values.data.insert(corners->values.data.end(), more.data.begin(), more.data.end());
  for (u64 c = 0; c < indices.size(); ++c) {
    if (corners->indices[c] == no_index) corners->indices[c] = row_of_vertex[indices[c]];
  }
  return std::move(*corners);
}

CornerValues::CornerValues(const Mesh& mesh, Usage usage)
    : mesh_(mesh),
      of_corners_(find_column(mesh.faces.corner_attributes, usage)),
      of_vertices_(find_column(mesh.attributes, usage)) {
  if (of_corners_ != nullptr && !fits(of_corners_->values, 3, 4)) of_corners_ = nullptr;
  if (of_vertices_ != nullptr && !fits(*of_vertices_, 3, 4)) of_vertices_ = nullptr;
}

Vec3<double> CornerValues::at(u64 corner, const Vec3<double>& if_missing) const {
  if (of_corners_ != nullptr && of_corners_->row(corner) != no_index)
    return vector_in(of_corners_->values, of_corners_->row(corner));
  return of_vertices_ != nullptr ? vector_in(*of_vertices_, mesh_.faces.indices[corner]) : if_missing;
}

bool follows_vertices(const Mesh& mesh, const CornerColumn& column) {
  if (column.indices.empty()) return false;
  const Array<u32>& vertices = mesh.faces.indices;
  Array<u32> rows(mesh.vertex_count());
  parallel_for(vertices.size(), [&](u64 c) { atomic_store(rows[vertices[c]], column.indices[c]); });
  return parallel_find(vertices.size(), [&](u64 c) { return rows[vertices[c]] != column.indices[c]; }) ==
         vertices.size();
}

}  // namespace meshweld
