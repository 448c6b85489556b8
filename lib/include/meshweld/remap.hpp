#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <type_traits>
#include <vector>

#include "meshweld/error.hpp"
#include "meshweld/span.hpp"
#include "meshweld/view.hpp"

// These run on the CPU, in the caller's TBB arena. On an error they have written nothing.
namespace meshweld {
namespace detail {

MESHWELD_API void gather_rows(const View& from, const std::uint32_t* first_row, std::size_t row_count, void* to,
                              std::size_t to_stride);
MESHWELD_API void reindex_rows(const View& indices, const std::uint32_t* new_indices, std::size_t vertex_count,
                               void* to);

}  // namespace detail

/// Copies row `rows[i]` of `from` to row `i` of `to`, whose rows are `to_stride` bytes apart (0 means packed).
/// Pass a weld's `anchors` for positions and its `sources` for attributes. `to` must not overlap `from`.
inline void gather(const View& from, detail::Span<const std::uint32_t> rows, void* to, std::size_t to_stride = 0) {
  detail::gather_rows(from, rows.data(), rows.size(), to, to_stride);
}

/// The elements `rows[i]` of a contiguous range, as a new vector.
template <class Range>
std::vector<detail::RowOf<Range>> gather(const Range& from, detail::Span<const std::uint32_t> rows) {
  using Row = detail::RowOf<Range>;
  static_assert(std::is_trivially_copyable_v<Row>, "rows are copied as bytes");
  std::vector<Row> gathered(rows.size());
  gather({std::data(from), std::size(from), Scalar::uint8, sizeof(Row)}, rows, gathered.data());
  return gathered;
}

/// Replaces each index by `remap[index]`, in rows of any integer type. `to` gets them packed and in that type; it may
/// be `indices.data` if those are. A soup needs no call: its remap is its index buffer.
/// Throws `index_out_of_range` for an index past the remap, or a new index that does not fit the type.
inline void reindex(const View& indices, detail::Span<const std::uint32_t> remap, void* to) {
  detail::reindex_rows(indices, remap.data(), remap.size(), to);
}

/// The same in place.
inline void reindex(detail::Span<std::uint32_t> indices, detail::Span<const std::uint32_t> remap) {
  reindex(view_of(indices.data(), indices.size(), 1), remap, indices.data());
}
inline void reindex(detail::Span<std::uint16_t> indices, detail::Span<const std::uint32_t> remap) {
  reindex(view_of(indices.data(), indices.size(), 1), remap, indices.data());
}

/// Runs `work` on this thread. The library's calls inside it use `threads` threads at most; 0 sets no further limit.
MESHWELD_API void limit_threads(unsigned threads, const std::function<void()>& work);

}  // namespace meshweld
