#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <type_traits>
#include <vector>

#include "meshweld/error.hpp"
#include "meshweld/view.hpp"

// These run on the CPU, in the caller's TBB arena. On an error they have written nothing.
namespace meshweld {

/// Copies row `rows[i]` of `from` to row `i` of `to`, whose rows are `to_stride` bytes apart (0 means packed).
/// Pass a weld's `anchors` for positions and its `sources` for attributes. `to` must not overlap `from`.
MESHWELD_API void gather(const View& from, std::span<const std::uint32_t> rows, void* to, std::size_t to_stride = 0);

/// The elements `rows[i]` of a contiguous range, as a new vector.
template <detail::Contiguous Range>
std::vector<detail::RowOf<Range>> gather(const Range& from, std::span<const std::uint32_t> rows) {
  using Row = detail::RowOf<Range>;
  static_assert(std::is_trivially_copyable_v<Row>, "rows are copied as bytes");
  std::vector<Row> gathered(rows.size());
  gather({std::data(from), std::size(from), Scalar::uint8, sizeof(Row)}, rows, gathered.data());
  return gathered;
}

/// Replaces each index by `remap[index]`. A soup needs no call: its remap is its index buffer.
/// Throws `index_out_of_range` for an index past the remap, or a new index that does not fit 16 bits.
MESHWELD_API void reindex(std::span<std::uint32_t> indices, std::span<const std::uint32_t> remap);
MESHWELD_API void reindex(std::span<std::uint16_t> indices, std::span<const std::uint32_t> remap);

/// The same for rows of any integer type. `to` gets them packed and in that type; it may be `indices.data` if those
/// are.
MESHWELD_API void reindex(const View& indices, std::span<const std::uint32_t> remap, void* to);

/// Runs `work` on this thread. The library's calls inside it use `threads` threads at most; 0 sets no further limit.
MESHWELD_API void limit_threads(unsigned threads, const std::function<void()>& work);

}  // namespace meshweld
