// Text is parsed in batches: a few chunks for each thread go into buffers that stay in cache and are used again, and
// are then appended to the mesh in parallel.
#pragma once

#include <span>
#include <vector>

#include "formats/file/source.hpp"
#include "mesh/parts.hpp"
#include "platform/parallel.hpp"

namespace meshweld::io {

class ChunkBatches {
 public:
  /// Whether a chunk may start at `offset` of `text`, which is the start of a line.
  using MayCut = bool (*)(std::string_view text, u64 offset);

  ChunkBatches(const Source& source, u64 begin, MayCut may_cut)
      : source_(source), may_cut_(may_cut), begin_(begin), end_(begin) {}

  /// Moves on to the next batch, and returns whether there is one.
  bool next();
  [[nodiscard]] const std::vector<Range>& chunks() const { return chunks_; }

  /// Appends the array that `pick` names in each chunk's result.
  template <class T, class Result, class Pick>
  void append(Array<T>& all, std::span<Result> results, const Pick& pick) const {
    std::vector<u64> starts{all.size()};
    for (Result& result : results) starts.push_back(starts.back() + std::span(pick(result)).size_bytes() / sizeof(T));
    const u64 added = starts.back() - all.size();
    if (added == 0) return;
    if (starts.back() > all.capacity()) {
      // Room for the rest of the file at this rate. What is never touched costs no memory.
      const u64 batches_left = divide_up(source_.bytes().size() - end_, end_ - begin_);
      all.reserve(batches_left == 0 ? starts.back()
                                    : std::max(2 * starts.back(), starts.back() + added * batches_left * 9 / 8));
    }
    all.resize(starts.back());
    parallel_tasks(results.size(), [&](u64 k) {
      if (starts[k + 1] != starts[k])
        std::memcpy(&all[starts[k]], pick(results[k]).data(), (starts[k + 1] - starts[k]) * sizeof(T));
    });
  }

 private:
  [[nodiscard]] u64 cut_after(u64 offset) const;

  const Source& source_;
  MayCut may_cut_;
  u64 begin_;
  u64 end_;
  std::vector<Range> chunks_;
};

}  // namespace meshweld::io
