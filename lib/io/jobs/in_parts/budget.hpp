// How a limit on memory becomes sizes of blocks.
#pragma once

#include <string>
#include <vector>

#include "blocks/blocks.hpp"

namespace meshweld::io {

struct InputSize {
  u64 stored_bytes = 0;
  u64 unpacked_bytes = 0;  ///< Of gzip, as its trailer says.
  bool is_packed = false;
  bool is_binary = false;        ///< For sure.
  u64 memory_for_each_byte = 0;  ///< At most, while a block of it is worked on.
  u64 memory_as_a_whole = 0;     ///< Of a plain weld in memory, about.

  [[nodiscard]] u64 memory() const { return unpacked_bytes * memory_for_each_byte; }
  /// A job that finds less room on the disk could hardly end well. Most take two or three times as much.
  [[nodiscard]] u64 least_temporary_bytes() const { return is_binary ? unpacked_bytes : unpacked_bytes / 2; }
};

/// Throws for a file that cannot be opened, and `unsupported` for a pipe.
InputSize size_up(const std::string& path);

struct Budget {
  u64 block_memory = 0;                       ///< What the work on one block should take.
  u64 most_block_memory = blocks::unlimited;  ///< What it can take. It is more only under a limit too low to be kept.
  u64 outline_memory = blocks::unlimited;     ///< For names, comments and other things that every block needs.
  unsigned lanes = 1;
  unsigned threads = 0;  ///< As in `Execution`.
};

/// Below this, the process itself takes too much of a limit for it to be kept.
inline constexpr u64 least_kept_limit = u64{48} << 20;

/// What is left of a limit once the process itself has its share.
u64 room_for_work(u64 limit);

/// Collective. `limit` is this rank's, and 0 is none. Throws `too_large` if it is too low for the inputs.
Budget plan_budget(u64 limit, const std::vector<InputSize>& inputs, blocks::Team& team);

}  // namespace meshweld::io
