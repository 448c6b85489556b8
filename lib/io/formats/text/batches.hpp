// Text is parsed in batches: a few chunks for each thread go into buffers that stay in cache and are used again, and
// are then appended to the mesh in parallel.
#pragma once

#include <span>
#include <vector>

#include "file/source.hpp"
#include "mesh/parts.hpp"
#include "platform/parallel.hpp"

namespace meshweld::io {

/// Whether a chunk may start at `offset` of `text`, which is the start of a line.
using MayCut = bool (*)(std::string_view text, u64 offset);

inline bool cuts_anywhere(std::string_view /*text*/, u64 /*offset*/) { return true; }

/// The text from `begin` on, as at least one range of whole lines, each of a little over `size` bytes.
std::vector<Range> cut_text(const Source& source, u64 begin, u64 size, MayCut may_cut);

class ChunkBatches {
 public:
  ChunkBatches(const Source& source, Range bytes, MayCut may_cut)
      : source_(source),
        may_cut_(may_cut),
        text_(source.bytes().substr(0, bytes.end)),
        begin_(bytes.begin),
        end_(bytes.begin) {}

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
      const u64 batches_left = divide_up(text_.size() - end_, end_ - begin_);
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
  const Source& source_;
  MayCut may_cut_;
  std::string_view text_;  ///< The source, up to the end of what is to be read.
  u64 begin_;
  u64 end_;
  std::vector<Range> chunks_;
};

}  // namespace meshweld::io
