#include "platform/system/limits.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>
#include <vector>

namespace meshweld {
namespace {

constexpr u64 bytes_in_a_kib = 1024;

/// The numbers after the start of a line, up to any other word, such as "max" or "-1".
std::vector<u64> numbers_in(const std::string& file, const std::string& start = "") {
  std::ifstream in(file);
  std::string line;
  while (std::getline(in, line) && !line.starts_with(start)) line.clear();
  std::istringstream words(line.substr(std::min(start.size(), line.size())));
  std::vector<u64> numbers;
  for (i64 number = 0; words >> number && number >= 0;) numbers.push_back(number);
  return numbers;
}

std::optional<u64> number_in(const std::string& file, const std::string& start = "") {
  const std::vector<u64> numbers = numbers_in(file, start);
  return numbers.empty() ? std::nullopt : std::optional(numbers.front());
}

void lower_to(std::optional<u64>& least, u64 value) { least = std::min(least.value_or(value), value); }

/// The folders of the process's control groups and of all above them, whose limits hold too. In version 1, each
/// controller has a tree of its own.
std::vector<std::string> control_groups(const std::string& root, const std::string& controller) {
  std::vector<std::string> folders;
  std::ifstream groups(root + "/proc/self/cgroup");
  // A line is "NUMBER:CONTROLLERS:PATH".
  for (std::string number, names, path;
       std::getline(groups, number, ':') && std::getline(groups, names, ':') && std::getline(groups, path);) {
    const bool is_version_1 = !names.empty();
    if (is_version_1 && ("," + names + ",").find("," + controller + ",") == std::string::npos) continue;
    const std::string mount = root + "/sys/fs/cgroup" + (is_version_1 ? "/" + controller : "");
    folders.push_back(mount + "/");
    for (; path.size() > 1 && path.front() == '/'; path.erase(path.rfind('/'))) folders.push_back(mount + path + "/");
  }
  return folders;
}

}  // namespace

std::optional<u64> available_memory(const std::string& root) {
  std::optional<u64> least = number_in(root + "/proc/meminfo", "MemAvailable:");
  if (least) *least *= bytes_in_a_kib;
  for (const std::string& group : control_groups(root, "memory")) {
    // Cached files are not counted as used: they make way.
    for (const auto& [limit_file, used_key] : {std::pair{"memory.max", "anon "}, std::pair{"memory.high", "anon "},
                                               std::pair{"memory.limit_in_bytes", "total_rss "}}) {
      const std::optional<u64> limit = number_in(group + limit_file);
      if (limit) lower_to(least, *limit - std::min(*limit, number_in(group + "memory.stat", used_key).value_or(0)));
    }
  }
  return least;
}

std::optional<u64> available_address_space(const std::string& root) {
  std::optional<u64> least;
  for (const auto& [limit_key, used_key] :
       {std::pair{"Max address space", "VmSize:"}, std::pair{"Max data size", "VmData:"}}) {
    const std::optional<u64> limit = number_in(root + "/proc/self/limits", limit_key);
    if (!limit) continue;
    const u64 used = bytes_in_a_kib * number_in(root + "/proc/self/status", used_key).value_or(0);
    lower_to(least, *limit - std::min(*limit, used));
  }
  return least;
}

std::optional<u64> cpu_quota(const std::string& root) {
  std::optional<u64> least;
  for (const std::string& group : control_groups(root, "cpu")) {
    std::vector<u64> quota_and_period = numbers_in(group + "cpu.max");
    if (const std::optional<u64> quota = number_in(group + "cpu.cfs_quota_us"))
      quota_and_period = {*quota, number_in(group + "cpu.cfs_period_us").value_or(0)};
    if (quota_and_period.size() == 2 && quota_and_period[1] != 0)
      lower_to(least, std::max<u64>(divide_up(quota_and_period[0], quota_and_period[1]), 1));
  }
  return least;
}

u64 resident_memory() { return bytes_in_a_kib * number_in("/proc/self/status", "VmRSS:").value_or(0); }

}  // namespace meshweld
