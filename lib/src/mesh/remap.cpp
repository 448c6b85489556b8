#include "meshweld/remap.hpp"

#include "core/arguments.hpp"
#include "mesh/copy_rows.hpp"

namespace meshweld {
namespace {

template <class Index>
void replace_indices(std::span<Index> indices, std::span<const u32> remap) {
  parallel_for(indices.size(), [=](u64 i) { indices[i] = static_cast<Index>(remap[indices[i]]); });
}

}  // namespace

void gather(const View& from, std::span<const u32> rows, void* to, std::size_t to_stride) {
  check_view(from, "the source");
  check_view({to, rows.size(), from.type, from.components, to_stride}, "the destination");
  check_indices(rows, from.count);
  copy_rows(from, rows, static_cast<std::byte*>(to), to_stride != 0 ? to_stride : from.row_size());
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
