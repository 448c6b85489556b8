#pragma once

#include "blocks/blocks.hpp"
#include "meshweld/weld.hpp"
#include "rules/key.hpp"

namespace meshweld::blocks {

/// What a row of bytes holds: a position, and then perhaps attributes.
struct VertexLayout {
  struct Field {
    u64 offset;
    Attribute attribute;  ///< Its view gives only the type and the components.
  };

  Scalar type = Scalar::float32;
  u32 dimensions = 3;
  std::vector<Field> fields{};

  [[nodiscard]] u64 position_size() const { return dimensions * size_of(type); }

  [[nodiscard]] View positions_in(ByteSpan rows, u64 row_size) const {
    return {rows.data(), rows.size() / row_size, type, dimensions, row_size};
  }

  [[nodiscard]] Vertices vertices_in(ByteSpan rows, u64 row_size) const {
    Vertices vertices{positions_in(rows, row_size)};
    for (auto [offset, attribute] : fields) {
      const std::byte* first = rows.empty() ? nullptr : rows.data() + offset;
      attribute.values = {first, vertices.positions.count, attribute.values.type, attribute.values.components,
                          row_size};
      vertices.attributes.push_back(attribute);
    }
    return vertices;
  }
};

struct VertexTable : RowTable {
  VertexLayout layout;

  [[nodiscard]] View positions_in(ByteSpan loaded) const { return layout.positions_in(loaded, row_size); }
};

/// Lays views of as many rows each side by side.
RawBytes interleave_rows(std::span<const View> views);

/// Calls `use` with the positions as `Points` of their type.
template <class Use>
void with_points(const View& positions, const Use& use) {
  if (positions.type == Scalar::float32) return use(points_of<float>(positions));
  use(points_of<double>(positions));
}

}  // namespace meshweld::blocks
