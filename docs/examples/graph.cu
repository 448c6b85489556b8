// Each frame generates a rippling surface as a triangle soup and welds it, all in one captured CUDA graph.
// The last lines check every frame against the CPU, which a real program would leave out.
#include <cstdio>
#include <meshweld/cuda.hpp>

#include "device_array.hpp"

namespace {

constexpr unsigned grid = 256;
constexpr unsigned corners = 6 * grid * grid;

/// The surface folds over at its right edge, further each frame, so the number of vertices changes.
__global__ void generate(float* soup, const unsigned* frame) {
  const unsigned corner = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned column = min(corner / 6 % grid + (0b001110 >> corner % 6 & 1), grid - *frame);
  const unsigned row = corner / 6 / grid + (0b011100 >> corner % 6 & 1);
  soup[3 * corner] = column;
  soup[3 * corner + 1] = row;
  soup[3 * corner + 2] = 4 * sinf(0.1F * (column + row + *frame));
}

}  // namespace

int main() try {
  namespace cuda = meshweld::cuda;
  const auto frame = allocate<unsigned>(1), count = allocate<unsigned>(1);
  const auto soup = allocate<float>(3 * corners), vertices = allocate<float>(3 * corners);
  const auto indices = allocate<unsigned>(corners), sources = allocate<unsigned>(corners);
  const auto box = allocate<meshweld::Bounds>(1);
  const std::size_t bytes = std::max(cuda::weld_scratch_bytes(corners), cuda::bounds_scratch_bytes(corners));
  const auto memory = allocate<char>(bytes);
  const cuda::Scratch scratch{memory.get(), bytes};
  const meshweld::View positions = meshweld::view_of(soup.get(), corners, 3);

  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  check(cudaStreamCreate(&stream));
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  generate<<<corners / 256, 256, 0, stream>>>(soup.get(), frame.get());
  cuda::weld_async({positions}, {indices.get(), sources.get()}, count.get(), scratch, stream);
  cuda::gather_async(positions, {sources.get(), corners}, count.get(), vertices.get(), 0, stream);
  cuda::bounds_async(positions, box.get(), scratch, stream);
  check(cudaStreamEndCapture(stream, &graph));
  check(cudaGraphInstantiate(&runnable, graph));

  for (unsigned number = 0; number < 4; ++number) {
    check(cudaMemcpyAsync(frame.get(), &number, sizeof number, cudaMemcpyHostToDevice, stream));
    check(cudaGraphLaunch(runnable, stream));  // A renderer would now draw `vertices` with `indices`.
    check(cudaStreamSynchronize(stream));

    const auto points = download(soup.get(), 3 * corners);
    const meshweld::Weld want =
        meshweld::weld({meshweld::view_of(points.data(), corners, 3)}, {.execution = {meshweld::Device::cpu}});
    const unsigned found = download(count.get(), 1)[0];
    const auto welded = download(vertices.get(), 3 * found);
    bool same = found == want.sources.size() && std::ranges::equal(download(indices.get(), corners), want.remap);
    for (unsigned i = 0; same && i < 3 * corners; ++i) same = points[i] == welded[3 * want.remap[i / 3] + i % 3];
    if (!same) throw std::runtime_error("the GPU and the CPU differ");
    std::printf("frame %u: %u vertices, %g wide\n", number, found, download(box.get(), 1)[0].max[0]);
  }
  check(cudaGraphExecDestroy(runnable));
  check(cudaGraphDestroy(graph));
  check(cudaStreamDestroy(stream));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
