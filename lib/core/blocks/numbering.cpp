// New numbers are a prefix sum over the marks of the rows that lead themselves.
#include "base/marks.hpp"
#include "blocks/leaders.hpp"
#include "blocks/query.hpp"

namespace meshweld::blocks {

Numbering number_leaders(const Blocks& blocks, const Starts& starts, PerBlock<u64> leaders) {
  constexpr u32 marks_in_a_word = 32;
  Numbering numbering{.remap = {}, .sources = PerBlock<u32>(blocks.count()), .starts = {}};
  PerBlock<MarkWord> marks(blocks.count());
  Query query(blocks, sizeof(u32), sizeof(u32));

  numbering.starts = Starts(blocks.map([&](u32 block) {
    const Loaded<u64> own = leaders[block].load();
    ask_owners(query, block, own, starts);
    const u64 start = starts[block];
    Array<MarkWord> words(Marks::words_for(own.size()));
    Array<u32> sources(own.size());
    u32 count = 0;
    for (u64 w = 0; w < words.size(); ++w) {
      MarkWord word{0, count};
      const u64 end = std::min<u64>(own.size(), (w + 1) * marks_in_a_word);
      for (u64 row = w * marks_in_a_word; row < end; ++row) {
        const u32 leads = own[row] == start + row ? 1 : 0;
        word.bits |= leads << row % marks_in_a_word;
        sources[count] = static_cast<u32>(row);
        count += leads;
      }
      words[w] = word;
    }
    sources.resize(count);
    numbering.sources[block] = blocks.keep(std::move(sources));
    marks[block] = blocks.keep(std::move(words));
    return u64{count};
  }));

  const auto rank_in = [](const MarkWord* words, u64 row) {
    return words[row / marks_in_a_word].rank(static_cast<u32>(row));
  };
  query.answer(blocks.resources().largest_mail / 2, [&](u32 block, const Inbox& inbox, std::byte* ranks) {
    const Loaded<MarkWord> words = marks[block].load();
    for (u64 at = 0; at < inbox.bytes.size(); at += sizeof(u32))
      store(ranks + at, rank_in(words.data(), load<u32>(&inbox.bytes[at])));
  });

  numbering.remap = blocks.keep_each([&](u32 block) {
    Array<u64> remap = leaders[block].release();  // Each leader gives way to its new number.
    const Loaded<MarkWord> words = marks[block].take();
    parallel_for(remap.size(), [=, numbers = remap.data(), words = words.data(), start = starts[block],
                                new_start = numbering.starts[block]](u64 row) {
      const u64 leader = numbers[row];
      if (leader >= start) numbers[row] = new_start + rank_in(words, leader - start);  // No leader comes later.
    });
    query.for_each_answer(block, [&](u32 row, const std::byte* rank) {
      remap[row] = numbering.starts[starts.block_of(remap[row])] + load<u32>(rank);
    });
    return remap;
  });
  return numbering;
}

}  // namespace meshweld::blocks
