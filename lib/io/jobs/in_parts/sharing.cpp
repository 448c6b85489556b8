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

}  // namespace meshweld::io
