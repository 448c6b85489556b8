#include "meshweld/remap.hpp"

#include "base/arguments.hpp"
#include "base/message.hpp"
#include "rules/indices.hpp"
#include "weld/copy_rows.hpp"
#include "weld/index_checks.hpp"

namespace meshweld {
namespace {

template <class Index>
[[noreturn]] void refuse_index(const Reindexer<Index>& from, u64 at) {
  const Index index = from.old_index(at);
  const auto vertex = static_cast<u64>(static_cast<i64>(index));
  if (vertex >= from.vertices) refuse_missing_vertex(at, std::to_string(index), from.vertices);
  fail(ErrorCode::index_out_of_range, "index {} becomes {}, which does not fit {} bits", at, from.remap[vertex],
       8 * sizeof(Index));
}

}  // namespace

void check_new_indices(const View& indices, std::span<const u32> remap) {
  const u64 count = indices.count * indices.components;
  with_reindexer(indices, remap, [&](const auto& from) {
    const u64 bad = parallel_find(count, [from](u64 i) { return !from.is_good(i); });
    if (bad != count) refuse_index(from, bad);
  });
}

void limit_threads(unsigned threads, const std::function<void()>& work) { with_threads(threads, work); }

void detail::gather_rows(const View& from, const u32* first_row, std::size_t row_count, void* to,
                         std::size_t to_stride) {
  const std::span rows(first_row, row_count);
  check_view(from, "the source");
  check_view(view_of(rows.data(), rows.size(), 1), "rows");
  check_view({to, rows.size(), from.type, from.components, to_stride}, "the destination");
  check_indices(rows, from.count);
  copy_rows(from, rows, static_cast<std::byte*>(to), to_stride != 0 ? to_stride : from.row_size());
}

void detail::reindex_rows(const View& indices, const u32* new_indices, std::size_t vertex_count, void* to) {
  const std::span remap(new_indices, vertex_count);
  check_reindex(indices, remap, to);
  check_new_indices(indices, remap);
  const u64 count = indices.count * indices.components;
  with_reindexer(indices, remap, [&]<class Index>(const Reindexer<Index>& from) {
    parallel_for(count, [from, out = static_cast<std::byte*>(to)](u64 i) {
      const Index index = from.new_index(i);
      std::memcpy(out + i * sizeof index, &index, sizeof index);
    });
  });
}

}  // namespace meshweld
