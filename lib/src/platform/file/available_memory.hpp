#pragma once

#include <filesystem>
#include <optional>

#include "platform/portable.hpp"

namespace meshweld {

/// How many more bytes this process can take without swapping or being killed: what the machine has available, or what
/// its control groups leave it, if that is less. Nothing if the system does not say. Tests pass another `root`.
std::optional<u64> available_memory(const std::filesystem::path& root = "/");

}  // namespace meshweld
