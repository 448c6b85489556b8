#include "cuda/kernels.hpp"
#include "cuda/staging.hpp"
#include "meshweld/cuda.hpp"
#include "support/engines.hpp"
#include "support/shapes.hpp"

namespace meshweld::test {
namespace {

using Gpu = GpuTest;
const WeldOptions on_cpu{.execution = {Device::cpu}};
const WeldOptions on_gpu{.execution = {Device::cuda}};

TEST_F(Gpu, WeldsDeviceMemoryOnAStreamAndReusesItsWorkspace) {
  const auto soup = torus_soup(100);
  cuda::Pool pool(0);
  const cuda::DeviceBuffer<float> positions(pool, 3 * soup.size());
  const cuda::DeviceBuffer<u32> remap(pool, soup.size());
  cuda::upload(view_of_rows(soup), positions.data());
  const View view = view_of(positions.data(), soup.size(), 3);

  cuda::Workspace workspace;
  EXPECT_EQ(cuda::weld_into({view}, {remap.data()}, workspace, {}, cudaStreamPerThread), 100 * 100);
  const u64 held = workspace.bytes();
  EXPECT_EQ(cuda::weld_into({view}, {remap.data()}, workspace), 100 * 100);
  EXPECT_EQ(workspace.bytes(), held);

  Array<u32> fetched(soup.size());
  cuda::download(remap.data(), 4 * soup.size(), fetched.data());
  EXPECT_EQ(fetched, weld({view_of_rows(soup)}, on_cpu).remap);
  EXPECT_EQ(cuda::bounds(view, workspace), bounds(view_of_rows(soup)));
}

TEST_F(Gpu, RefusesHostPointers) {
  const auto soup = torus_soup(3);
  cuda::Workspace workspace;
  EXPECT_THAT([&] { return cuda::bounds(view_of_rows(soup), workspace); },
              fails_with(ErrorCode::invalid_argument, "positions is not device memory"));
}

TEST_F(Gpu, FarDuplicatesOverflowThePositionTableAndStayRight) {
  // Half are far duplicates, which turns the position table on; the other half are more than it can hold.
  auto points = torus_soup(700, true);
  const auto singles = torus_vertices(1601);
  points.insert(points.end(), singles.begin(), singles.end());
  std::shuffle(points.begin(), points.end(), std::mt19937(2));
  EXPECT_TRUE(same_weld(weld({view_of_rows(points)}, on_gpu), weld({view_of_rows(points)}, on_cpu)));
}

TEST_F(Gpu, AMeshThatDoesNotFitIsStillWelded) {
  const auto soup = torus_soup(100, false, 1e-4F);
  for (const double tolerance : {0.0, 5e-4}) {
    const Weld expected = weld({view_of_rows(soup)}, {.tolerance = tolerance, .execution = {Device::cpu}});
    for (const u64 bytes_a_corner : {1, 20, 26, 1000}) {
      const Execution limited{.device = Device::cuda, .device_memory_limit = bytes_a_corner * soup.size()};
      const Weld result = weld({view_of_rows(soup)}, {.tolerance = tolerance, .execution = limited});
      EXPECT_EQ(result.device, bytes_a_corner == 1000 ? Device::cuda : Device::cpu);
      EXPECT_TRUE(same_weld(result, expected));
    }
  }
}

}  // namespace
}  // namespace meshweld::test
