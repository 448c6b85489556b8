// The automatic tolerance on the GPU.
#include "weld/cuda/engine.cuh"
#include "weld/pipeline/cracks.hpp"

namespace meshweld::cuda {

double run_search_cracks(const Queue& queue, const View& positions, const FaceView& faces, const PinchTest& pinches) {
  Engine engine{queue};
  return pipeline::search_cracks(engine, positions, faces, pinches, {}).tolerance;
}

}  // namespace meshweld::cuda
