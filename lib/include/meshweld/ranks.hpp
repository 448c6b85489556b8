#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "meshweld/bounds.hpp"
#include "meshweld/weld.hpp"

// The results of a weld across the ranks of a parallel program. mpi.hpp has the calls.
namespace meshweld {

/// The numbering that one weld of all ranks' vertices, in rank order, would give.
struct GlobalWeld {
  Array<std::uint64_t> ids;  ///< For each of this rank's vertices, the new vertex.
  /// For each of them, 1 if it is the first of all that have its id. Those have rising ids without a gap.
  Array<std::uint8_t> owned;
  std::uint64_t count = 0;  ///< Of the new vertices of all ranks.
  /// Rank `r` owns the ids from `first_ids[r]` up to `first_ids[r + 1]`.
  std::vector<std::uint64_t> first_ids{};
  double largest_move = 0;       ///< On any rank.
  std::uint64_t bytes_sent = 0;  ///< By this rank.
};

// What the bindings for MPI and mpi4py share. It may change in any release.
namespace detail {

/// How the ranks talk. All make the same calls in the same order, and each call returns when this rank's part is done.
struct Transport {
  std::uint32_t rank = 0;
  std::uint32_t size = 1;
  /// Word `r` goes to rank `r`, and is replaced by the one that comes from it.
  std::function<void(std::span<std::uint64_t> words)> swap_words{};
  /// The same for messages, whose sizes both sides know. Those of a rank to itself are empty.
  std::function<void(const std::vector<std::span<const std::byte>>& sent,
                     const std::vector<std::span<std::byte>>& received)>
      swap_messages{};
};

/// Runs work that involves no other rank. If it throws on any, it throws on all.
MESHWELD_API void together(const Transport& transport, const std::function<void()>& work);

MESHWELD_API GlobalWeld weld_across(const Transport& transport, const Vertices& vertices, const WeldOptions& options);
MESHWELD_API Bounds bounds_across(const Transport& transport, const View& positions, const Execution& execution);

}  // namespace detail
}  // namespace meshweld
