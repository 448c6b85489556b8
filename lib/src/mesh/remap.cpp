#include "meshweld/remap.hpp"

#include "core/arguments.hpp"
#include "core/parallel.hpp"

namespace meshweld {
namespace {

/// `size` is a compile-time constant for the common rows, which turns the copy into one or two moves.
template <class Size>
void copy_rows(const View& from, std::span<const u32> rows, std::byte* to, std::size_t to_stride, Size size) {
  parallel_for(rows.size(), [=, data = static_cast<const std::byte*>(from.data), step = from.step()](u64 i) {
    std::memcpy(to + i * to_stride, data + rows[i] * step, size);
  });
}

template <std::size_t size>
using Fixed = std::integral_constant<std::size_t, size>;

template <class Index>
void replace_indices(std::span<Index> indices, std::span<const u32> remap) {
  parallel_for(indices.size(), [=](u64 i) { indices[i] = static_cast<Index>(remap[indices[i]]); });
}

}  // namespace

void gather(const View& from, std::span<const u32> rows, void* to, std::size_t to_stride) {
  check_view(from, "the source");
  check_view({to, rows.size(), from.type, from.components, to_stride}, "the destination");
  check_indices(rows, from.count);
  auto* out = static_cast<std::byte*>(to);
  const std::size_t step = to_stride != 0 ? to_stride : from.row_size();
  switch (from.row_size()) {
    case 4: return copy_rows(from, rows, out, step, Fixed<4>{});
    case 8: return copy_rows(from, rows, out, step, Fixed<8>{});
    case 12: return copy_rows(from, rows, out, step, Fixed<12>{});
    case 24: return copy_rows(from, rows, out, step, Fixed<24>{});
    default: return copy_rows(from, rows, out, step, from.row_size());
  }
}

void reindex(std::span<u32> indices, std::span<const u32> remap) {
  check_indices(indices, remap.size());
  replace_indices(indices, remap);
}

void reindex(std::span<u16> indices, std::span<const u32> remap) {
  check_indices(indices, remap.size());
  const u64 at = parallel_find(indices.size(), [=](u64 i) { return remap[indices[i]] > 0xFFFFU; });
  if (at != indices.size()) {
    throw Error(ErrorCode::index_out_of_range, "index " + std::to_string(at) + " becomes " +
                                                   std::to_string(remap[indices[at]]) + ", which does not fit 16 bits");
  }
  replace_indices(indices, remap);
}

}  // namespace meshweld
