#include "formats/text/batches.hpp"

namespace meshweld::io {
namespace {

u64 cut_after(std::string_view text, u64 offset, MayCut may_cut) {
  for (; offset < text.size(); ++offset) {
    const bool starts_line = text[offset - 1] == '\n' || (text[offset - 1] == '\r' && text[offset] != '\n');
    if (starts_line && may_cut(text, offset)) return offset;
  }
  return text.size();
}

}  // namespace

std::vector<Range> cut_text(const Source& source, u64 begin, u64 size, MayCut may_cut) {
  std::vector<Range> ranges;
  do {
    const u64 end = cut_after(source.bytes(), begin + size, may_cut);
    source.release(begin, end);
    ranges.push_back({begin, end});
    begin = end;
  } while (begin < source.bytes().size());
  return ranges;
}

bool ChunkBatches::next() {
  source_.release(begin_, end_);
  const u64 size = text_.size();
  constexpr u64 chunks_for_each_thread = 8;  // Enough to even out chunks that take different times.
  const u64 most = size - end_ > source_.chunk_size ? chunks_for_each_thread * thread_count() : 1;
  begin_ = end_;
  chunks_.clear();
  while (end_ < size && chunks_.size() < most) {
    chunks_.push_back({end_, cut_after(text_, end_ + source_.chunk_size, may_cut_)});
    end_ = chunks_.back().end;
  }
  return !chunks_.empty();
}

}  // namespace meshweld::io
