#include "formats/gltf/pack.hpp"

#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>

#include "formats/gltf/accessor.hpp"
#include "mesh/bulk.hpp"
#include "mesh/columns.hpp"
#include "mesh/floats.hpp"

namespace meshweld::io {
namespace {

constexpr u64 vertex_alignment = 4;

const char* type_with(u32 components) {
  constexpr std::array vector_types{"SCALAR", "VEC2", "VEC3", "VEC4"};
  if (components <= vector_types.size()) return vector_types[components - 1];
  return components == 3 * 3 ? "MAT3" : "MAT4";
}

double lowest_of(Scalar type) {
  return with_type(type, [](auto zero) { return static_cast<double>(std::numeric_limits<decltype(zero)>::lowest()); });
}

Scalar type_like(const Json& like, Scalar otherwise) {
  return like.is_null() ? otherwise
                        : scalar_for_component_type(like.at("componentType").get<u64>()).value_or(otherwise);
}

/// The least and the greatest finite value of a component. If there is none, the first is the greater.
std::pair<double, double> range_of(const Column& column, u32 component) {
  using Limits = std::pair<double, double>;
  constexpr Limits none{std::numeric_limits<double>::infinity(), -std::numeric_limits<double>::infinity()};
  const auto widened = [](Limits a, Limits b) {
    return Limits{std::min(a.first, b.first), std::max(a.second, b.second)};
  };
  const auto in_block = [&](u64 begin, u64 end) {
    return with_type(column.type, [&]<class T>(T /*zero*/) {
      Limits limits = none;
      const T* values = column.values<T>().data() + component;
      for (u64 row = begin, step = column.components; row < end; ++row) {
        const auto value = static_cast<double>(values[row * step]);
        if (is_finite(value)) limits = widened(limits, {value, value});
      }
      return limits;
    });
  };
  const std::vector<Limits> of_blocks = map_blocks(column.rows(), in_block);
  return std::accumulate(of_blocks.begin(), of_blocks.end(), none, widened);
}

void set_bounds(const Column& column, Json& accessor) {
  Json low = Json::array();
  Json high = Json::array();
  for (u32 c = 0; c < column.components; ++c) {
    auto [least, most] = range_of(column, c);
    if (least > most) {
      least = 0;
      most = 0;
    }
    low.push_back(column.type == Scalar::float32 ? Json(least) : Json(static_cast<i64>(least)));
    high.push_back(column.type == Scalar::float32 ? Json(most) : Json(static_cast<i64>(most)));
  }
  accessor["min"] = std::move(low);
  accessor["max"] = std::move(high);
}

/// The accessor for a column that has its final type, without saying where the data is.
Json describe_column(const Column& column, Json accessor, Semantic semantic) {
  if (accessor.is_null()) accessor = Json::object();
  accessor.erase("sparse");
  accessor.erase("byteOffset");
  accessor["componentType"] = component_type_for(column.type);
  accessor["count"] = column.rows();
  if (!accessor.contains("type")) accessor["type"] = type_with(column.components);
  if (semantic == Semantic::position || accessor.contains("min") || accessor.contains("max"))
    set_bounds(column, accessor);
  return accessor;
}

/// Nothing if the rows that are not all zeros take more room with their numbers than all the rows do.
std::optional<PackedAccessor> pack_sparse(const Column& column, Json accessor) {
  const u64 size = column.view().row_size();
  const u64 count = column.rows();
  const std::string zeros(size, '\0');
  Array<u32> rows;
  for (u64 row = 0; row < count; ++row) {
    if (std::memcmp(column.data.data() + row * size, zeros.data(), size) != 0) rows.push_back(static_cast<u32>(row));
  }
  if (rows.empty()) return PackedAccessor{std::move(accessor), {}};
  const Scalar row_type = rows.back() <= largest_of(Scalar::uint16) ? Scalar::uint16 : Scalar::uint32;
  if (rows.size() * (size + size_of(row_type)) > column.data.size()) return std::nullopt;
  accessor["sparse"]["count"] = rows.size();
  accessor["sparse"]["indices"]["componentType"] = component_type_for(row_type);
  Column numbers = reshape_items(make_column("", view_of(rows.data(), rows.size(), 1)), row_type);
  return PackedAccessor{std::move(accessor), take_rows(column, rows).data, 0, std::move(numbers.data)};
}

PackedAccessor pack_vertex_rows(Column column, Json like, Semantic semantic) {
  const bool was_sparse = !like.is_null() && !like.contains("bufferView");
  Json accessor = describe_column(column, std::move(like), semantic);
  if (auto sparse = was_sparse ? pack_sparse(column, accessor) : std::nullopt) return std::move(*sparse);

  const u64 size = column.view().row_size();
  const u64 stride = divide_up(size, vertex_alignment) * vertex_alignment;
  if (stride == size) return {std::move(accessor), std::move(column.data), stride};
  const u64 rows = column.rows();
  Array<std::byte> bytes(rows * stride, std::byte{0});
  for (u64 row = 0; row < rows; ++row) std::memcpy(&bytes[row * stride], &column.data[row * size], size);
  return {std::move(accessor), std::move(bytes), stride};
}

/// The nearest integers to the values times `scale`. Nothing if one is out of range, or if a position would move.
std::optional<Column> quantise(const Column& column, Scalar type, double scale, Semantic semantic) {
  constexpr double float_noise = 0.01;  // Of a step. A normalised short comes back from a float within 0.004.
  const double lowest = lowest_of(type);
  const double largest = largest_of(type);
  Column scaled = reshape_items(column, Scalar::float64);
  for (double& value : scaled.values<double>()) {
    const double nearest = std::nearbyint(value * scale);
    if (!(nearest >= lowest && nearest <= largest)) return std::nullopt;
    if (semantic == Semantic::position && std::abs(nearest - value * scale) > float_noise) return std::nullopt;
    value = nearest;
  }
  return reshape_items(scaled, type);
}

}  // namespace

PackedAccessor pack_attribute(Column column, Json like, Semantic semantic) {
  const Scalar type = type_like(like, size_of(column.type) <= 2 ? column.type : Scalar::float32);
  if (type == column.type) return pack_vertex_rows(std::move(column), std::move(like), semantic);
  if (type != Scalar::float32) {
    const double scale = like.value("normalized", false) && size_of(type) <= 2 ? largest_of(type) : 1;
    if (auto integers = quantise(column, type, scale, semantic))
      return pack_vertex_rows(std::move(*integers), std::move(like), semantic);
    like.erase("normalized");
  }
  return pack_vertex_rows(as_floats(column), std::move(like), semantic);
}

PackedAccessor pack_indices(const Array<u32>& indices, Json like) {
  Scalar type = type_like(like, Scalar::uint16) == Scalar::uint8 ? Scalar::uint8 : Scalar::uint16;
  Column column = new_column("", Scalar::uint32, 1, indices.size());
  copy_bytes(indices.data(), column.data.size(), column.data.data());
  const auto reaches = [&](Scalar narrow_type) {  // The largest value of a type would restart a strip.
    const auto is_too_high = [limit = static_cast<u32>(largest_of(narrow_type))](u32 index) { return index >= limit; };
    return std::ranges::any_of(indices, is_too_high);
  };
  if (reaches(type)) type = reaches(Scalar::uint16) ? Scalar::uint32 : Scalar::uint16;
  if (type != column.type) column = reshape_items(column, type);
  Json accessor = describe_column(column, std::move(like), Semantic::other);
  return {std::move(accessor), std::move(column.data)};
}

Json PackedAccessor::store(GltfDocument& document, u64 buffer, const std::function<u64(Json)>& place_view) const {
  constexpr int array_buffer = 34962;
  constexpr int element_array_buffer = 34963;
  Json accessor = json;
  if (!sparse_rows.empty()) {
    accessor["sparse"]["indices"]["bufferView"] = place_view(document.add_view(buffer, as_text(sparse_rows)));
    accessor["sparse"]["values"]["bufferView"] = place_view(document.add_view(buffer, as_text(bytes)));
  } else if (!bytes.empty()) {
    Json view = document.add_view(buffer, as_text(bytes));
    if (stride != 0) view["byteStride"] = stride;
    view["target"] = stride != 0 ? array_buffer : element_array_buffer;
    accessor["bufferView"] = place_view(std::move(view));
  }
  return accessor;
}

}  // namespace meshweld::io
