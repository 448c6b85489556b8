#include "formats/text/batches.hpp"

namespace meshweld::io {

bool ChunkBatches::next() {
  source_.release(begin_, end_);
  const u64 size = source_.bytes().size();
  constexpr u64 chunks_for_each_thread = 8;  // Enough to even out chunks that take different times.
  const u64 most = size - end_ > source_.chunk_size ? chunks_for_each_thread * thread_count() : 1;
  begin_ = end_;
  chunks_.clear();
  while (end_ < size && chunks_.size() < most) {
    chunks_.push_back({end_, cut_after(end_ + source_.chunk_size)});
    end_ = chunks_.back().end;
  }
  return !chunks_.empty();
}

u64 ChunkBatches::cut_after(u64 offset) const {
  const std::string_view text = source_.bytes();
  for (; offset < text.size(); ++offset) {
    const bool starts_line = text[offset - 1] == '\n' || (text[offset - 1] == '\r' && text[offset] != '\n');
    if (starts_line && may_cut_(text, offset)) return offset;
  }
  return text.size();
}

}  // namespace meshweld::io
