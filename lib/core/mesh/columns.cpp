#include "mesh/columns.hpp"

#include <numeric>

#include "meshweld/remap.hpp"
#include "meshweld/weld.hpp"
#include "weld/copy_rows.hpp"

namespace meshweld {

Column make_column(std::string name, const View& values) {
  Column column = new_column(std::move(name), values.type, values.components, values.count);
  gather(values, counting(values.count), column.data.data());
  return column;
}

template <class Index>
Column take_rows(const Column& column, const Array<Index>& rows) {
  Column out = column_like(column, column.type, column.components, 0);
  const u64 size = column.view().row_size();
  if (!column.is_list()) {
    out.data.resize(rows.size() * size);
    copy_rows(column.view(), std::span(rows), out.data.data(), size);
    return out;
  }
  out.offsets =
      offsets_from(rows.size(), [&](u64 r) { return column.offsets[rows[r] + u64{1}] - column.offsets[rows[r]]; });
  out.data.resize(out.offsets.back() * size);
  parallel_for(rows.size(), [&](u64 r) {
    std::copy_n(column.data.data() + column.offsets[rows[r]] * size, (out.offsets[r + 1] - out.offsets[r]) * size,
                out.data.data() + out.offsets[r] * size);
  });
  return out;
}

template Column take_rows(const Column&, const Array<u32>&);
template Column take_rows(const Column&, const Array<u64>&);

Column reshape(const Column& column, Scalar type, u32 components, double padding) {
  Column out = column_like(column, type, components, column.rows());
  const Stream items{column.data.data(), size_of(column.type), 1, column.type};
  with_type(type, [&]<class T>(T /*zero*/) {
    parallel_for(column.rows(), [&, to = out.values<T>().data()](u64 r) {
      const u64 begin = column.is_list() ? column.offsets[r] : r * column.components;
      const u64 length = column.is_list() ? column.offsets[r + 1] - begin : column.components;
      for (u32 c = 0; c < components; ++c)
        to[r * components + c] = static_cast<T>(c < length ? items.number(begin + c, 0) : padding);
    });
  });
  return out;
}

Column reshape_items(const Column& column, Scalar type) {
  Column out = column;
  if (type == column.type) return out;
  out.offsets.clear();
  out = reshape(out, type, column.components);
  out.offsets = column.offsets;
  return out;
}

void make_list(Column& column) {
  if (column.is_list()) return;
  column.offsets = offsets_from(column.rows(), [&](u64 /*row*/) { return column.components; });
  column.components = 1;
  column.component_names.clear();
}

Column unit_colours(const Column& column) {
  Column out = reshape_items(column, Scalar::float64);
  for (double& channel : out.values<double>()) channel /= full_colour(column.type);
  return out;
}

u64 longest_row(const Column& column) {
  if (!column.is_list()) return column.components;
  u64 longest = 0;
  for (u64 r = 0; r < column.rows(); ++r) longest = std::max(longest, column.offsets[r + 1] - column.offsets[r]);
  return longest;
}

Column rank_rows(const Column& list) {
  const Stream items = stream_of(list.view());
  const auto before = [&](u32 a, u32 b) {
    u64 i = list.offsets[a];
    u64 j = list.offsets[b];
    for (; i < list.offsets[a + 1] && j < list.offsets[b + 1]; ++i, ++j) {
      if (const int order = items.compare(i, j); order != 0) return order < 0;
    }
    return j < list.offsets[b + 1];
  };
  Array<u32> order = counting(list.rows());
  std::sort(order.begin(), order.end(), before);
  Column ranks = new_column(list.name, Scalar::uint32, 1, order.size());
  const auto out = ranks.values<u32>();
  for (u32 k = 0, rank = 0; k < order.size(); ++k) {
    if (k != 0 && before(order[k - 1], order[k])) ++rank;
    out[order[k]] = rank;
  }
  return ranks;
}

void make_canonical(Column& column) {
  with_type(column.type, [&]<class T>(T /*zero*/) {
    if constexpr (std::is_floating_point_v<T>) {
      const auto values = column.values<T>();
      parallel_for(values.size(), [=](u64 i) { values[i] = same_bits<T>(canonical(values[i])); });
    }
  });
}

static void merge_equal_rows(CornerColumn& column) {
  const Column& values = column.values;
  if (column.indices.empty() || values.type < Scalar::float32 || values.components < 2) return;
  const u32 leading = std::min(values.components, 3U);
  Vertices rows{components_of(values, 0, leading)};
  if (values.components > leading) rows.attributes = {{components_of(values, leading, values.components - leading)}};
  const Weld merged = weld(rows, {.execution = on_this_cpu()});
  if (merged.sources.size() == values.rows()) return;
  column.values = take_rows(values, merged.sources);
  parallel_for(column.indices.size(), [&](u64 c) {
    if (column.indices[c] != no_index) column.indices[c] = merged.remap[column.indices[c]];
  });
}

void merge_corner_values(Mesh& mesh) {
  for (Elements* elements : {&mesh.faces, &mesh.lines, &mesh.points}) {
    for (CornerColumn& column : elements->corner_attributes) merge_equal_rows(column);
  }
}

bool names_vertices(const Column& column) {
  return column.type < Scalar::float32 && usage_of(column) == Usage::vertex_index;
}

std::string name_of(Scalar type) {
  constexpr std::array names{"int8",   "uint8", "int16",  "uint16",  "int32",
                             "uint32", "int64", "uint64", "float32", "float64"};
  return names[static_cast<int>(type)];
}

}  // namespace meshweld
