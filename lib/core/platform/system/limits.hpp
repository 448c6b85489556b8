// What Linux lets this process have, as /proc and /sys tell it. On other systems there is no answer. Tests pass another
// `root`.
#pragma once

#include <optional>
#include <string>

#include "platform/portable.hpp"

namespace meshweld {

/// How many more bytes it can take without swapping, being slowed down or being killed: the least that the machine and
/// its control groups leave it.
std::optional<u64> available_memory(const std::string& root = "");

/// How many more bytes it can map under `ulimit -v` and `ulimit -d`. Past that, allocations fail.
std::optional<u64> available_address_space(const std::string& root = "");

/// The cores that the CPU quotas of its control groups pay for, rounded up.
std::optional<u64> cpu_quota(const std::string& root = "");

/// In bytes, mapped files included. 0 if it is unknown.
u64 resident_memory();

}  // namespace meshweld
