#pragma once

#include <cstdint>
#include <string>

#include "meshweld/export.hpp"

namespace meshweld {

enum class Device {
  automatic,  ///< Whichever should finish first; the CPU when no GPU is usable or the mesh does not fit it.
  cpu,
  cuda,  ///< Throws `no_device` when the GPU is not usable. A mesh that does not fit it is welded on the CPU.
};

/// Where a call runs. No field changes a result.
struct Execution {
  Device device = Device::automatic;
  int cuda_index = 0;
  unsigned threads = 0;                   ///< The most CPU threads to use; 0 leaves it to the caller's TBB arena.
  std::uint64_t device_memory_limit = 0;  ///< The most GPU memory to take, in bytes; 0 means what is free.
};

/// Starts GPU `index` if it has not been started, which takes some tenths of a second, and returns its name.
/// Calls do this themselves; a program can do it early, on another thread. Throws `no_device` with the reason.
MESHWELD_API std::string start_cuda(int index = 0);

/// The library's version, such as "1.2.3".
MESHWELD_API const char* version() noexcept;

}  // namespace meshweld
