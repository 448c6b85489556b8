// Every function here is exported, so no other library of ours links a copy of this file and of its state.
#include <array>
#include <cstdio>

#include "call.hpp"

namespace {

thread_local std::array<char, 2048> last_error{};  // Room for a message that names two long paths.

}  // namespace

meshweld_status meshweld::internal::finish_call(meshweld_status status, const char* text) noexcept {
  std::snprintf(last_error.data(), last_error.size(), "%s", text);
  return status;
}

const char* meshweld_last_error() { return last_error.data(); }
