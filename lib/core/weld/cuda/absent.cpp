// Stands in for this folder in a build without CUDA.
#include "weld/cuda/entry.hpp"

namespace meshweld {
namespace {

[[noreturn]] void refuse() {
  throw Error(ErrorCode::no_device, "no usable CUDA GPU: this meshweld was built without CUDA");
}

}  // namespace

std::string start_cuda(int /*index*/) { refuse(); }

class detail::DevicePool {};

namespace cuda {

Workspace::Workspace(u64 /*limit*/) {}
Workspace::Workspace(Allocator /*allocator*/, u64 /*limit*/) {}  // NOLINT(performance-unnecessary-value-param)
Workspace::Workspace(Workspace&& other) noexcept = default;
Workspace& Workspace::operator=(Workspace&& other) noexcept = default;
Workspace::~Workspace() = default;
u64 Workspace::bytes() const { return 0; }

bool started(int) { return false; }
u32 weld_from_host(const Vertices&, const WeldBuffers&, const WeldOptions&) { refuse(); }
u32 normals_from_host(const View&, const FaceView&, const NormalBuffers&, const NormalOptions&) { refuse(); }
double cracks_from_host(const View&, const FaceView&, const PinchTest&, const Execution&) { refuse(); }
void bounds_from_host(const View&, const BoundsPlan&, const Execution&, Bounds*) { refuse(); }
void count_from_one(u32*, u64, Stream) { refuse(); }

u64 weld_into(const Vertices&, const WeldBuffers&, Workspace&, const WeldOptions&, Stream) { refuse(); }
void gather(const View&, std::span<const u32>, void*, std::size_t, Workspace&, Stream) { refuse(); }
void reindex(const View&, std::span<const u32>, void*, Workspace&, Stream) { refuse(); }
void apply_weld(const Vertices&, const WeldView&, const VertexBuffers&, const WeldOptions&, Workspace&, Stream) {
  refuse();
}
WeldEffects weld_effects(const Vertices&, const WeldView&, const WeldOptions&, Workspace&, Stream) { refuse(); }
u64 find_used_vertices(std::span<const View>, u64, u32*, u32*, Workspace&, Stream) { refuse(); }
FaceCounts clean_faces_into(const FaceRows&, const FaceBuffers&, Workspace&, const CleanOptions&, Stream) { refuse(); }
double apply_means(const Vertices&, const WeldView&, std::span<const Mean>, const VertexBuffers&, const WeldOptions&,
                   Workspace&, Stream) {
  refuse();
}
u64 find_normals_into(const View&, const FaceView&, const NormalBuffers&, Workspace&, const NormalOptions&, Stream) {
  refuse();
}
double search_cracks(const View&, const FaceView&, const PinchTest&, Workspace&, Stream) { refuse(); }
Topology topology(const FaceView&, u64, Workspace&, Stream) { refuse(); }
Bounds bounds(const View&, Workspace&, Stream) { refuse(); }

std::size_t weld_scratch_bytes(u64, std::size_t) { refuse(); }
std::size_t bounds_scratch_bytes(u64) { refuse(); }
void weld_async(const Vertices&, const WeldBuffers&, u32*, const Scratch&, Stream) { refuse(); }
void gather_async(const View&, std::span<const u32>, const u32*, void*, std::size_t, Stream) { refuse(); }
void reindex_async(const View&, std::span<const u32>, void*, u64*, Stream) { refuse(); }
void bounds_async(const View&, Bounds*, const Scratch&, Stream) { refuse(); }

}  // namespace cuda
}  // namespace meshweld
