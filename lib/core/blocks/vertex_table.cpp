#include "blocks/vertex_table.hpp"

#include "weld/copy_rows.hpp"

namespace meshweld::blocks {

RawBytes interleave_rows(std::span<const View> views) {
  u64 row_size = 0;
  for (const View& view : views) row_size += view.row_size();
  RawBytes rows(views.front().count * row_size);
  if (rows.empty()) return rows;
  std::byte* field = rows.data();
  for (const View& view : views) {
    with_known_size(view.row_size(), [&](auto size) {
      parallel_for(view.count, [=, from = static_cast<const std::byte*>(view.data), step = view.step()](u64 row) {
        std::memcpy(field + row * row_size, from + row * step, size);
      });
    });
    field += view.row_size();
  }
  return rows;
}

}  // namespace meshweld::blocks
