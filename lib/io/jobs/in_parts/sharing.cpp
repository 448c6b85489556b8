#include "jobs/in_parts/sharing.hpp"

namespace meshweld::io {

std::vector<std::string> share_texts(blocks::Team& team, std::vector<std::string> own) {
  if (team.size() == 1) return own;
  std::vector<u64> sizes;
  std::vector<char> letters;
  for (const std::string& text : own) {
    sizes.push_back(text.size());
    letters.insert(letters.end(), text.begin(), text.end());
  }
  letters = team.all_gather(std::move(letters));
  std::vector<std::string> all;
  const char* next = letters.data();
  for (const u64 size : team.all_gather(std::move(sizes))) {
    all.emplace_back(next, size);
    next += size;
  }
  return all;
}

void repeat_until_agreed(const blocks::Blocks& blocks, Consensus& consensus, Callback<u32> work) {
  for (bool is_agreed = false; !is_agreed;) {
    blocks.for_each(work);
    const bool stands_here = consensus.close_round(share_texts(blocks.team(), consensus.vetoes()));
    is_agreed = std::ranges::min(blocks.team().all_gather<u8>({static_cast<u8>(stands_here)})) != 0;
  }
  consensus.settle();
}

}  // namespace meshweld::io
