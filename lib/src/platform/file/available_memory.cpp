#include "platform/file/available_memory.hpp"

#include <algorithm>
#include <fstream>
#include <limits>
#include <string>

namespace meshweld {
namespace {

namespace fs = std::filesystem;

/// The number after a key in a file of such lines or, with no key, the first. Nothing for a word such as "max".
std::optional<u64> number_in(const fs::path& file, std::string_view key = {}) {
  std::ifstream in(file);
  for (std::string word; !key.empty() && in >> word && word != key;)
    in.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  u64 number = 0;
  return in >> number ? std::optional(number) : std::nullopt;
}

/// What the two versions of control groups call things. Cached files are not counted as used: they make way.
struct GroupNames {
  const char* mount;
  const char* limit;
  const char* used;
};
constexpr GroupNames version_1{"sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss"};
constexpr GroupNames version_2{"sys/fs/cgroup", "memory.max", "anon"};

}  // namespace

std::optional<u64> available_memory(const fs::path& root) {
  constexpr u64 bytes_in_a_kib = 1024;
  std::optional<u64> least = number_in(root / "proc/meminfo", "MemAvailable:");
  if (least) *least *= bytes_in_a_kib;

  // A line is "NUMBER:CONTROLLERS:PATH". The limit of every group above ours holds too.
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string number, controllers, path;
       std::getline(groups, number, ':') && std::getline(groups, controllers, ':') && std::getline(groups, path);) {
    if (!controllers.empty() && controllers.find("memory") == std::string::npos) continue;
    const GroupNames& names = controllers.empty() ? version_2 : version_1;
    for (fs::path group = fs::path(path).relative_path();; group = group.parent_path()) {
      const fs::path folder = root / names.mount / group;
      if (const std::optional<u64> limit = number_in(folder / names.limit)) {
        const u64 left = *limit - std::min(*limit, number_in(folder / "memory.stat", names.used).value_or(0));
        least = std::min(least.value_or(left), left);
      }
      if (group.empty()) break;
    }
  }
  return least;
}

}  // namespace meshweld
