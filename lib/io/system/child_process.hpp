// Runs code that may crash, hang or fill the memory in a copy of this process.
#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "meshweld/array.hpp"
#include "platform/parallel.hpp"

namespace meshweld {

struct ChildLimits {
  u64 memory;  ///< In bytes, on top of what this process holds. It bounds the reply too.
  std::chrono::milliseconds time;
};

enum class ChildEnd { crashed, finished, out_of_memory, out_of_time };

struct ChildResult {
  ChildEnd end = ChildEnd::crashed;
  Array<char> reply{};  ///< Whole only if the child finished, and even then as wrong as the child may have been.
};

/// The child's way to its parent.
class ChildReply {
 public:
  explicit ChildReply(int descriptor) : descriptor_(descriptor) {}
  void write(std::string_view bytes);
  void flush();

 private:
  void send(std::string_view bytes) const;

  int descriptor_;
  std::string pending_;
};

/// Runs `work` in a forked child and waits for it. `name` is the file that a failure to start is blamed on.
///
/// The child has only the calling thread, so `work` must not run parallel code, report progress or take a lock of ours.
/// It may be run more than once. The child prints nothing, leaves no core file, holds none of this process's
/// descriptors, and runs none of its signal, exit or terminate handlers. It dies with this process, and when the call
/// is cancelled.
ChildResult run_in_child(const std::string& name, const ChildLimits& limits, Callback<ChildReply&> work);

}  // namespace meshweld
