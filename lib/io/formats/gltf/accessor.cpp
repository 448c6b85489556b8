#include "formats/gltf/accessor.hpp"

#include <cstring>
#include <limits>

#include "mesh/columns.hpp"

namespace meshweld::io {
namespace {

constexpr std::array<std::pair<u64, Scalar>, 6> component_types{{{5120, Scalar::int8},
                                                                 {5121, Scalar::uint8},
                                                                 {5122, Scalar::int16},
                                                                 {5123, Scalar::uint16},
                                                                 {5125, Scalar::uint32},
                                                                 {5126, Scalar::float32}}};
constexpr std::array<std::pair<std::string_view, u32>, 7> components_of_type{
    {{"SCALAR", 1}, {"VEC2", 2}, {"VEC3", 3}, {"VEC4", 4}, {"MAT2", 4}, {"MAT3", 9}, {"MAT4", 16}}};

constexpr u64 longest_stride = u64{1} << 16;  // glTF allows 252. This keeps the arithmetic from overflowing.

/// An accessor without data is all zeros. Real ones, such as sparse morph targets, have no more rows than a stored one.
constexpr u64 rows_without_data_in_any_file = 4096;

std::string accessor_name(const Json& index) { return message("accessor {}", index.get<u64>()); }

/// The rows that `owner` (an accessor, or a part of its sparse data) points at.
View stored_rows(const GltfDocument& document, const Json& owner, const std::string& where, AccessorShape shape) {
  const u64 size = shape.components * size_of(shape.type);
  const std::string_view bytes = document.view_bytes(owner.at("bufferView"));
  const u64 offset = document.number(owner, "byteOffset", where, 0);
  const u64 declared = document.number(document.entry("bufferViews", owner.at("bufferView")), "byteStride", where, 0);
  const u64 stride = declared != 0 ? declared : size;
  if (stride < size || stride > longest_stride)
    document.source->fail(message("{} has a stride that does not fit its rows", where));
  if (shape.rows != 0 && offset + (shape.rows - 1) * stride + size > bytes.size())
    document.source->fail(message("{} runs past the end of its buffer view", where));
  return {shape.rows != 0 ? bytes.data() + offset : nullptr, shape.rows, shape.type, shape.components, stride};
}

Scalar read_component_type(const GltfDocument& document, const Json& owner, const std::string& where) {
  const auto type = scalar_for_component_type(document.number(owner, "componentType", where));
  if (!type) document.source->fail(message("{} has an unknown componentType", where));
  return *type;
}

AccessorShape declared_type(const GltfDocument& document, const Json& accessor, const std::string& where) {
  const Scalar type = read_component_type(document, accessor, where);
  const auto* found =
      std::ranges::find(components_of_type, accessor.value("type", ""), &std::pair<std::string_view, u32>::first);
  if (found == components_of_type.end()) document.source->fail(message("{} has an unknown type", where));
  return {type, found->second, 0};
}

AccessorShape declared_shape(const GltfDocument& document, const Json& accessor, const std::string& where) {
  const AccessorShape row = declared_type(document, accessor, where);
  const u64 rows = document.number(accessor, "count", where);
  document.source->check_count(rows, "rows");
  if (!accessor.contains("bufferView") && rows > rows_without_data_in_any_file + document.stored_bytes) {
    document.source->fail(
        message("{} has no data, and more rows than the limit of {} plus one for each byte of the file", where,
                rows_without_data_in_any_file),
        ErrorCode::too_large);
  }
  return {row.type, row.components, rows};
}

void apply_sparse(const GltfDocument& document, const Json& sparse, const std::string& where, Column& column) {
  const u64 count = document.number(sparse, "count", where);
  const u64 all_rows = column.rows();
  if (count > all_rows) document.source->fail(message("{} has more sparse rows than rows", where));
  const Json& indices = sparse.at("indices");
  const Stream rows =
      stream_of(stored_rows(document, indices, where, {read_component_type(document, indices, where), 1, count}));
  const Column values =
      make_column("", stored_rows(document, sparse.at("values"), where, {column.type, column.components, count}));
  const u64 size = column.view().row_size();
  for (u64 k = 0; k < count; ++k) {
    const double row = rows.number(k, 0);
    if (!(row >= 0 && row < static_cast<double>(all_rows)))
      document.source->fail(message("{} has a sparse index out of range", where));
    std::memcpy(&column.data[static_cast<u64>(row) * size], &values.data[k * size], size);
  }
}

}  // namespace

std::optional<Scalar> scalar_for_component_type(u64 code) {
  const auto* found = std::ranges::find(component_types, code, &std::pair<u64, Scalar>::first);
  return found != component_types.end() ? std::optional(found->second) : std::nullopt;
}

u64 component_type_for(Scalar type) {
  return std::ranges::find(component_types, type, &std::pair<u64, Scalar>::second)->first;
}

double largest_of(Scalar type) {
  return with_type(type, [](auto zero) { return static_cast<double>(std::numeric_limits<decltype(zero)>::max()); });
}

AccessorShape accessor_type(const GltfDocument& document, const Json& index) {
  const Json& accessor = document.entry("accessors", index);
  return declared_type(document, accessor, accessor_name(index));
}

AccessorShape accessor_shape(const GltfDocument& document, const Json& index) {
  const Json& accessor = document.entry("accessors", index);
  const std::string where = accessor_name(index);
  const AccessorShape shape = declared_shape(document, accessor, where);
  if (accessor.contains("bufferView")) stored_rows(document, accessor, where, shape);
  return shape;
}

Column read_accessor(const GltfDocument& document, const Json& index) {
  const Json& accessor = document.entry("accessors", index);
  const std::string where = accessor_name(index);
  const AccessorShape shape = declared_shape(document, accessor, where);
  Column column{"", shape.type, shape.components};
  if (accessor.contains("bufferView")) {
    column = make_column("", stored_rows(document, accessor, where, shape));
  } else if (shape.rows != 0) {
    column = new_column("", shape.type, shape.components, shape.rows);
    std::memset(column.data.data(), 0, column.data.size());
  }
  if (accessor.contains("sparse")) apply_sparse(document, accessor.at("sparse"), where, column);
  if (!accessor.value("normalized", false) || size_of(shape.type) > 2) return column;
  column = reshape_items(column, Scalar::float32);
  const auto one = static_cast<float>(largest_of(shape.type));
  for (float& value : column.values<float>()) value = std::max(value / one, -1.0F);
  return column;
}

}  // namespace meshweld::io
