#pragma once

#include <stdexcept>
#include <string>

#include "meshweld/visibility.h"

namespace meshweld {

/// Why a call failed. Later releases may add codes.
enum class ErrorCode {
  invalid_argument = 1,  ///< A null pointer, a wrong type, a negative tolerance, an unknown name.
  index_out_of_range,    ///< An index names a vertex that does not exist, or does not fit its type.
  too_large,             ///< Past a documented limit.
  no_device,             ///< A GPU was asked for and none is usable.
  device_failure,        ///< The CUDA runtime reported a fault.
  out_of_device_memory,  ///< The GPU, or the limit set for it, is too small.
  io_failure,            ///< The system could not read or write a file.
  bad_file,              ///< A file's content is damaged or is not a mesh.
  unsupported,           ///< A format or feature that this build cannot handle.
  cancelled,             ///< The progress handler said to stop.
};

/// What the library throws, besides `std::bad_alloc`. It never prints, exits or aborts.
class MESHWELD_API Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}
  [[nodiscard]] ErrorCode code() const noexcept { return code_; }

 private:
  ErrorCode code_;
};

}  // namespace meshweld
