#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "meshweld/visibility.h"

namespace meshweld {

enum class Device {
  automatic,  ///< Whichever should finish first; the CPU when no GPU is usable.
  cpu,
  /// Throws `no_device` when the GPU is not usable. A mesh that does not fit it goes through in parts or, where that
  /// would be slower, is welded on the CPU.
  cuda,
};

/// Hears what share of a call is done, from 0 to 1 and never falling, on the caller's thread. If it returns false, the
/// call throws `cancelled`; what it throws itself passes through. Either way output buffers hold nothing of use.
struct MESHWELD_API ProgressHandler : std::function<bool(double done)> {
  using function::function;
  ProgressHandler() = default;
  ProgressHandler(const ProgressHandler&) = default;
  ProgressHandler& operator=(const ProgressHandler&) = default;
  ~ProgressHandler();  // Not inline, or GCC 12 warns falsely about callers' nested option lists.
};

/// Where a call runs. No field changes a result.
struct Execution {
  Device device = Device::automatic;
  int cuda_index = 0;
  unsigned threads = 0;                   ///< The most CPU threads to use; 0 leaves it to the caller's TBB arena.
  std::uint64_t device_memory_limit = 0;  ///< The most GPU memory to take, in bytes; 0 means what is free.
  ProgressHandler on_progress{};
};

/// Starts GPU `index` if it has not been started, which takes some tenths of a second, and returns its name.
/// Calls do this themselves; a program can do it early, on another thread. Throws `no_device` with the reason.
MESHWELD_API std::string start_cuda(int index = 0);

/// The library's version, such as "1.2.3".
MESHWELD_API const char* version() noexcept;

}  // namespace meshweld
