#pragma once

#include <string_view>

#include "blocks/blocks.hpp"
#include "system/output_file.hpp"

namespace meshweld::io {

/// The bytes of a file, made by blocks in any order and on any rank. The file is the sections in order, and each of
/// them is what the pieces have written to it, in the order of their numbers.
class Sections {
 public:
  Sections(const blocks::Blocks& blocks, u64 piece_count) : blocks_(blocks), pieces_(piece_count) {}

  /// One thread at a time works on a piece.
  void add(u64 piece, u64 section, std::string_view bytes);
  /// No `add` may follow.
  void close(u64 piece);

  /// Collective. Only the first rank has the `file`. Returns its size.
  u64 write(OutputFile* file, const std::string& name);

 private:
  struct Segment {
    u64 section;
    blocks::Kept<std::byte> bytes;
  };
  struct Written {
    std::vector<Segment> segments;
    u64 section = 0;
    blocks::RawBytes pending;
  };

  const blocks::Blocks& blocks_;
  std::vector<Written> pieces_;
};

}  // namespace meshweld::io
