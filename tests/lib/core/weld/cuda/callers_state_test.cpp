// The library shares the CUDA runtime with its caller, who may reset it, leave errors in it and choose its device.
#include <cuda.h>

#include <future>

#include "meshweld/cuda.hpp"
#include "support/device.hpp"
#include "support/engines.hpp"
#include "support/shapes.hpp"

namespace meshweld::test {
namespace {

constexpr u64 torus_side = 30;

class CallersState : public GpuTest {
 protected:
  /// Leaves an error in the runtime, as a caller does who handles the status and goes on.
  static void fail_to_allocate() {
    void* block = nullptr;
    EXPECT_EQ(cudaMalloc(&block, std::size_t{1} << 60), cudaErrorMemoryAllocation);
  }

  void expect_a_weld_of_host_arrays(WeldOptions options = {}, int index = 0) const {
    options.execution.device = Device::cuda;
    options.execution.cuda_index = index;
    const Weld result = weld({view_of(soup)}, options);
    EXPECT_EQ(result.device, Device::cuda);
    EXPECT_EQ(result.sources.size(), torus_side * torus_side);
  }

  void expect_a_weld_of_device_memory(cuda::Workspace& workspace, const WeldOptions& options = {}) const {
    const OnDevice positions(soup);
    const OnDevice<u32> remap(soup.size());
    EXPECT_EQ(cuda::weld_into({view_of(positions.span())}, {remap.data()}, workspace, options),
              torus_side * torus_side);
  }

  const Array<Float3> soup = torus_soup(torus_side);
  const std::array<WeldOptions, 4> every_kernel{{{}, {0, false, Order::sorted}, {1e-4}, {1e-4, true}}};
};

template <class Function>
Function* driver_function(const char* name) {
  void* function = nullptr;
  must(cudaGetDriverEntryPointByVersion(name, &function, 12000, cudaEnableDefault, nullptr));
  return reinterpret_cast<Function*>(function);
}

CUcontext current_context() {
  CUcontext context = nullptr;
  EXPECT_EQ(driver_function<decltype(cuCtxGetCurrent)>("cuCtxGetCurrent")(&context), CUDA_SUCCESS);
  return context;
}

TEST_F(CallersState, HostArraysAreWeldedAfterAReset) {
  for (const WeldOptions& options : every_kernel) {
    expect_a_weld_of_host_arrays(options);
    must(cudaDeviceReset());
  }
}

TEST_F(CallersState, AWorkspaceThatLivesThroughAResetLeavesNewMemoryAlone) {
  cuda::Workspace reused;
  std::optional<cuda::Workspace> ended(std::in_place);
  expect_a_weld_of_device_memory(reused);
  expect_a_weld_of_device_memory(*ended);
  must(cudaDeviceReset());

  // These are likely to get the addresses that the workspaces had.
  const std::vector<u8> pattern(std::size_t{1} << 15, 0x5A);
  std::vector<OnDevice<u8>> newcomers;
  while (newcomers.size() < 32) newcomers.emplace_back(pattern);
  ended.reset();
  expect_a_weld_of_device_memory(reused);
  for (const auto& block : newcomers) EXPECT_EQ(block.get(), pattern);
}

TEST_F(CallersState, AnErrorThatTheCallerLeftIsNotOurs) {
  cuda::Workspace workspace;
  for (WeldOptions options : every_kernel) {
    fail_to_allocate();
    expect_a_weld_of_host_arrays(options);
    fail_to_allocate();
    expect_a_weld_of_device_memory(workspace, options);
    options.execution.on_progress = [](double /*done*/) {
      fail_to_allocate();
      return true;
    };
    expect_a_weld_of_host_arrays(options);
  }

  const OnDevice positions(soup);
  const OnDevice<u32> remap(soup.size());
  const OnDevice<u32> count(1);
  const OnDevice<char> scratch(cuda::weld_scratch_bytes(soup.size()));
  fail_to_allocate();
  cuda::weld_async({view_of(positions.span())}, {remap.data()}, count.data(), {scratch.data(), scratch.span().size()});
  EXPECT_THAT(count.get(), testing::ElementsAre(torus_side * torus_side));
}

TEST_F(CallersState, AnErrorThatTheCallersAllocatorLeftIsNotOurs) {
  std::vector<OnDevice<char>> blocks;
  for (const WeldOptions& options : every_kernel) {
    cuda::Workspace workspace({[&](std::size_t bytes) {
      blocks.emplace_back(bytes);
      fail_to_allocate();
      return blocks.back().data();
    }});
    expect_a_weld_of_device_memory(workspace, options);
  }
}

TEST_F(CallersState, AThreadWithoutAContextIsLeftWithoutOne) {
  int devices = 0;
  must(cudaGetDeviceCount(&devices));
  std::optional<cuda::Workspace> workspace(std::in_place);
  expect_a_weld_of_device_memory(*workspace);
  const auto on_a_new_thread = [&] {
    ASSERT_EQ(current_context(), nullptr);
    expect_a_weld_of_host_arrays({}, devices - 1);
    EXPECT_EQ(current_context(), nullptr);
    workspace.reset();
    EXPECT_EQ(current_context(), nullptr);
    int device = -1;
    must(cudaGetDevice(&device));
    EXPECT_EQ(device, 0);
  };
  std::async(std::launch::async, on_a_new_thread).get();
}

TEST_F(CallersState, TheCallersOwnContextIsCurrentAfterwards) {
  using Create = CUresult(CUcontext*, CUexecAffinityParam*, int, unsigned, CUdevice);
  CUcontext own = nullptr;
  ASSERT_EQ(driver_function<Create>("cuCtxCreate")(&own, nullptr, 0, 0, 0), CUDA_SUCCESS);
  expect_a_weld_of_host_arrays();
  EXPECT_EQ(current_context(), own);
  EXPECT_EQ(driver_function<decltype(cuCtxDestroy)>("cuCtxDestroy")(own), CUDA_SUCCESS);
}

}  // namespace
}  // namespace meshweld::test
