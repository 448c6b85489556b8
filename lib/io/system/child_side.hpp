// The half of `run_in_child` that runs in the child.
#pragma once

#include <sys/types.h>

#include <atomic>

#include "system/child_process.hpp"

namespace meshweld {

struct ChildSetup {
  pid_t parent;
  int reply_descriptor;
  u64 address_space;           ///< Its limit in bytes, or 0 for none.
  std::atomic<ChildEnd>* end;  ///< In memory that the parent shares.
};

/// To be called straight after `fork`, with every signal blocked.
[[noreturn]] void live_as_child(const ChildSetup& setup, Callback<ChildReply&> work);

}  // namespace meshweld
