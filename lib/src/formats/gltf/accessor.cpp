#include "formats/gltf/accessor.hpp"

#include <cmath>
#include <limits>

#include "mesh/columns.hpp"
#include "mesh/floats.hpp"

namespace meshweld::io {
namespace {

constexpr std::array<std::pair<u64, Scalar>, 6> component_types{{{5120, Scalar::int8},
                                                                 {5121, Scalar::uint8},
                                                                 {5122, Scalar::int16},
                                                                 {5123, Scalar::uint16},
                                                                 {5125, Scalar::uint32},
                                                                 {5126, Scalar::float32}}};
constexpr std::array<std::pair<std::string_view, u32>, 7> shapes{
    {{"SCALAR", 1}, {"VEC2", 2}, {"VEC3", 3}, {"VEC4", 4}, {"MAT2", 4}, {"MAT3", 9}, {"MAT4", 16}}};

std::optional<Scalar> scalar_for(u64 code) {
  const auto* found = std::ranges::find(component_types, code, &std::pair<u64, Scalar>::first);
  return found != component_types.end() ? std::optional(found->second) : std::nullopt;
}

u64 code_for(Scalar type) { return std::ranges::find(component_types, type, &std::pair<u64, Scalar>::second)->first; }

double largest(Scalar type) {
  return with_type(type, [](auto zero) { return static_cast<double>(std::numeric_limits<decltype(zero)>::max()); });
}

double lowest(Scalar type) {
  return with_type(type, [](auto zero) { return static_cast<double>(std::numeric_limits<decltype(zero)>::lowest()); });
}

/// The rows that `owner` (an accessor, or a part of its sparse data) points at.
Column read_rows(const GltfDocument& document, const Json& owner, const std::string& where, Scalar type, u32 components,
                 u64 count) {
  const u64 size = components * size_of(type);
  const std::string_view bytes = document.view_bytes(owner.at("bufferView"));
  const u64 offset = document.number(owner, "byteOffset", where, 0);
  const u64 declared = document.number(document.entry("bufferViews", owner["bufferView"]), "byteStride", where, 0);
  const u64 stride = declared != 0 ? declared : size;
  if (stride < size || stride > 1 << 16) document.source->fail(where + " has a stride that does not fit its rows");
  if (count != 0 && offset + (count - 1) * stride + size > bytes.size())
    document.source->fail(where + " runs past the end of its buffer view");
  return make_column("", {count != 0 ? bytes.data() + offset : nullptr, count, type, components, stride});
}

Scalar read_type(const GltfDocument& document, const Json& owner, const std::string& where) {
  const auto type = scalar_for(document.number(owner, "componentType", where));
  if (!type) document.source->fail(where + " has an unknown componentType");
  return *type;
}

void apply_sparse(const GltfDocument& document, const Json& sparse, const std::string& where, Column& column) {
  const u64 count = document.number(sparse, "count", where);
  if (count > column.rows()) document.source->fail(where + " has more sparse rows than rows");
  const Column rows =
      read_rows(document, sparse.at("indices"), where, read_type(document, sparse["indices"], where), 1, count);
  const Column values = read_rows(document, sparse.at("values"), where, column.type, column.components, count);
  const u64 size = column.view().row_size();
  for (u64 k = 0; k < count; ++k) {
    const double row = stream_of(rows.view()).number(k, 0);
    if (!(row >= 0 && row < static_cast<double>(column.rows())))
      document.source->fail(where + " has a sparse index out of range");
    std::memcpy(&column.data[static_cast<u64>(row) * size], &values.data[k * size], size);
  }
}

void set_bounds(const Column& column, Json& accessor) {
  const Stream stream = stream_of(column.view());
  Json low = Json::array();
  Json high = Json::array();
  for (u32 c = 0; c < column.components; ++c) {
    double least = std::numeric_limits<double>::infinity();
    double most = -least;
    for (u64 row = 0; row < column.rows(); ++row) {
      const double value = stream.number(row, c);
      if (!is_finite(value)) continue;
      least = std::min(least, value);
      most = std::max(most, value);
    }
    if (least > most) least = most = 0;
    low.push_back(column.type == Scalar::float32 ? Json(least) : Json(static_cast<i64>(least)));
    high.push_back(column.type == Scalar::float32 ? Json(most) : Json(static_cast<i64>(most)));
  }
  accessor["min"] = std::move(low);
  accessor["max"] = std::move(high);
}

PackedAccessor pack(const Column& column, Json accessor, bool with_bounds, u64 stride) {
  if (accessor.is_null()) accessor = Json::object();
  accessor.erase("sparse");
  accessor.erase("byteOffset");
  accessor["componentType"] = code_for(column.type);
  accessor["count"] = column.rows();
  if (!accessor.contains("type")) accessor["type"] = shapes[column.components - 1].first;
  if (with_bounds || accessor.contains("min") || accessor.contains("max")) set_bounds(column, accessor);
  const u64 size = column.view().row_size();
  const u64 step = std::max(stride, size);
  std::string bytes(column.rows() * step, '\0');
  for (u64 row = 0; row < column.rows(); ++row) std::memcpy(&bytes[row * step], &column.data[row * size], size);
  return {std::move(accessor), std::move(bytes), stride};
}

}  // namespace

bool is_plain_accessor(const GltfDocument& document, const Json& index) {
  const Json& accessor = document.entry("accessors", index);
  // The columns of small matrices are padded, which nothing here needs to know.
  if (is_one_of(accessor.value("type", ""), {"MAT2", "MAT3"}) &&
      accessor.value("componentType", Json()) != code_for(Scalar::float32))
    return false;
  if (!accessor.contains("bufferView")) return true;
  const Json extensions = document.entry("bufferViews", accessor["bufferView"]).value("extensions", Json::object());
  return !extensions.contains("EXT_meshopt_compression") && !extensions.contains("KHR_meshopt_compression");
}

u32 accessor_components(const GltfDocument& document, const Json& index) {
  const Json& accessor = document.entry("accessors", index);
  const auto* shape = std::ranges::find(shapes, accessor.value("type", ""), &std::pair<std::string_view, u32>::first);
  if (shape == shapes.end()) document.source->fail(message("accessor {} has an unknown type", index.dump()));
  return shape->second;
}

Column read_accessor(const GltfDocument& document, const Json& index) {
  const Json& accessor = document.entry("accessors", index);
  const std::string where = "accessor " + index.dump();
  const Scalar type = read_type(document, accessor, where);
  const u32 components = accessor_components(document, index);
  const u64 count = document.number(accessor, "count", where);
  document.source->check_count(count, "rows");

  Column column{"", type, components};
  if (accessor.contains("bufferView")) {
    column = read_rows(document, accessor, where, type, components, count);
  } else {
    // All zeros. Real ones, such as sparse morph targets, have no more rows than some stored accessor.
    u64 stored = 1 << 12;
    for (const GltfBuffer& buffer : document.buffers) stored += buffer.bytes.size();
    if (count > stored) document.source->fail(where + " has no data, and more rows than the buffers could explain");
    column.data.resize(count * column.view().row_size(), std::byte{0});
  }
  if (accessor.contains("sparse")) apply_sparse(document, accessor["sparse"], where, column);
  if (!accessor.value("normalized", false) || size_of(type) > 2) return column;
  column = reshape_items(column, Scalar::float32);
  for (float& value : column.values<float>()) value = std::max(value / static_cast<float>(largest(type)), -1.0F);
  return column;
}

PackedAccessor pack_attribute(const Column& column, Json like, bool with_bounds) {
  const Scalar own_type = size_of(column.type) <= 2 ? column.type : Scalar::float32;
  const Scalar type = like.is_null() ? own_type : scalar_for(like["componentType"].get<u64>()).value_or(own_type);
  const u64 stride = divide_up(column.components * size_of(type), 4) * 4;
  if (type == column.type) return pack(column, std::move(like), with_bounds, stride);
  if (type == Scalar::float32) return pack(as_floats(column), std::move(like), with_bounds, stride);
  Column scaled = reshape_items(column, Scalar::float64);
  const double scale = like.value("normalized", false) && size_of(type) <= 2 ? largest(type) : 1;
  for (double& value : scaled.values<double>())
    value = std::fmin(std::fmax(std::nearbyint(value * scale), lowest(type)), largest(type));
  return pack(reshape_items(scaled, type), std::move(like), with_bounds, stride);
}

PackedAccessor pack_indices(const Array<u32>& indices, Json like) {
  Scalar type = like.is_null() ? Scalar::uint16 : scalar_for(like["componentType"].get<u64>()).value_or(Scalar::uint32);
  // The largest value of a type would restart a strip.
  const double highest = indices.empty() ? 0 : std::ranges::max(indices);
  if (highest >= largest(type)) type = highest >= largest(Scalar::uint16) ? Scalar::uint32 : Scalar::uint16;
  return pack(reshape_items(make_column("", view_of(indices.data(), indices.size(), 1)), type), std::move(like), false,
              0);
}

Json PackedAccessor::add_view(GltfDocument& document, u64 buffer) const {
  constexpr int array_buffer = 34962;
  constexpr int element_array_buffer = 34963;
  Json view = document.add_view(buffer, bytes);
  if (stride != 0) view["byteStride"] = stride;
  view["target"] = stride != 0 ? array_buffer : element_array_buffer;
  return view;
}

}  // namespace meshweld::io
