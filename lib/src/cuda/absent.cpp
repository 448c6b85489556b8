// Stands in for this folder in a build without CUDA.
#include "cuda/entry.hpp"
#include "meshweld/cuda.hpp"

namespace meshweld {
namespace {

[[noreturn]] void refuse() {
  throw Error(ErrorCode::no_device, "no usable CUDA GPU: this meshweld was built without CUDA");
}

}  // namespace

std::string start_cuda(int /*index*/) { refuse(); }

namespace cuda {

class Workspace::Pool {};
Workspace::Workspace(u64 /*limit*/) { refuse(); }
Workspace::Workspace(Workspace&& other) noexcept = default;
Workspace& Workspace::operator=(Workspace&& other) noexcept = default;
Workspace::~Workspace() = default;
u64 Workspace::bytes() const { refuse(); }  // NOLINT(readability-convert-member-functions-to-static)

// NOLINTBEGIN(readability-named-parameter)
bool started(int) { return false; }
u32 weld_from_host(const Vertices&, const WeldBuffers&, const WeldOptions&) { refuse(); }
void bounds_from_host(const View&, const BoundsPlan&, const Execution&, Bounds*) { refuse(); }
u64 weld_into(const Vertices&, const WeldBuffers&, Workspace&, const WeldOptions&, Stream) { refuse(); }
Bounds bounds(const View&, Workspace&, Stream) { refuse(); }
// NOLINTEND(readability-named-parameter)

}  // namespace cuda
}  // namespace meshweld
