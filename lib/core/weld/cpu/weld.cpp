#include "weld/pipeline/weld.hpp"

#include "weld/cpu/engine.hpp"
#include "weld/cpu/entry.hpp"

namespace meshweld::cpu {

u32 count_marks(Marks marks, u64 items) {
  u32 total = 0;
  for (u64 w = 0; w < Marks::words_for(items); ++w) {
    marks.words[w].before = total;
    total += count_bits(marks.words[w].bits);
  }
  return total;
}

u64 Engine::prefix_sums(u64* numbers, u32 count) {
  const std::vector<u64> sum_before_block = block_offsets(count, [=](u64 i) { return numbers[i]; });
  parallel_blocks(count, [&](u64 begin, u64 end) {
    u64 sum = sum_before_block[begin / block_size()];
    for (u64 i = begin; i < end; ++i) {
      const u64 number = numbers[i];
      numbers[i] = sum;
      sum += number;
    }
  });
  numbers[count] = sum_before_block.back();
  return numbers[count];
}

u32 weld(const Vertices& vertices, const WeldBuffers& out, const WeldOptions& options) {
  Engine engine;
  return pipeline::weld(engine, vertices, out, options);
}

}  // namespace meshweld::cpu
