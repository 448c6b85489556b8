#pragma once

#include <algorithm>

#include "blocks/blocks.hpp"
#include "meshweld/mesh.hpp"

namespace meshweld::io {

/// Keeps the parts of an outline in step while blocks drop vertices or faces.
class PartStarts {
 public:
  PartStarts(std::vector<Part>& parts, u64 Part::*first, blocks::Starts old_starts)
      : parts_(parts), first_(first), old_starts_(std::move(old_starts)), row_in_block_(parts.size()) {
    for (std::size_t p = 0; p < parts.size(); ++p) {
      if (const u64 row = parts[p].*first; row < old_starts_.total())
        row_in_block_[p] = row - old_starts_[old_starts_.block_of(row)];
    }
  }

  /// Of a block's rows, only these stay. A block that is not noted keeps all.
  template <class Index>
  void note(u32 block, std::span<const Index> kept) {
    for (std::size_t p = first_part_from(old_starts_[block]); p < first_part_from(old_starts_[block + 1]); ++p)
      row_in_block_[p] = std::ranges::lower_bound(kept, row_in_block_[p]) - kept.begin();
  }

  /// Collective.
  void finish(const blocks::Blocks& blocks, const blocks::Starts& new_starts) {
    std::vector<u64> own;
    const std::size_t end = first_part_from(old_starts_[blocks.end_own()]);
    for (std::size_t p = first_part_from(old_starts_[blocks.first_own()]); p < end; ++p)
      own.push_back(new_starts[old_starts_.block_of(parts_[p].*first_)] + row_in_block_[p]);
    std::vector<u64> all = blocks.team().all_gather(std::move(own));
    all.resize(parts_.size(), new_starts.total());
    for (std::size_t p = 0; p < parts_.size(); ++p) parts_[p].*first_ = all[p];
  }

 private:
  [[nodiscard]] std::size_t first_part_from(u64 row) const {
    return std::ranges::lower_bound(parts_, row, {}, first_) - parts_.begin();
  }

  std::vector<Part>& parts_;
  u64 Part::*first_;
  blocks::Starts old_starts_;
  std::vector<u64> row_in_block_;
};

}  // namespace meshweld::io
