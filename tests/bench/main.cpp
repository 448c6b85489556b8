#include <algorithm>

#include "bench/bench.hpp"
#include "platform/parallel.hpp"

namespace meshweld::bench {
namespace {

bool any_wrong = false;

void add_if_there_is_a_gpu() {
  try {
    benchmark::AddCustomContext("gpu", start_cuda());
  } catch (const Error& error) {
    benchmark::AddCustomContext("gpu", error.what());
    return;
  }
#ifdef MESHWELD_HAS_CUDA
  add_gpu_benchmarks();
#endif
  add_scaling_benchmarks(Device::cuda);
}

}  // namespace

void add(const std::string& name, const std::function<void(benchmark::State&)>& body) {
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the registry owns it.
  benchmark::RegisterBenchmark(name.c_str(), body)->Iterations(1)->UseManualTime()->Unit(benchmark::kMillisecond);
}

void measure(benchmark::State& state, int warm_ups, int runs, const std::function<void()>& call,
             const std::function<bool()>& right) {
  for (int run = 0; run < warm_ups; ++run) call();
  std::vector<double> seconds;
  while (state.KeepRunning()) {
    for (int run = 0; run < runs; ++run) {
      const auto start = std::chrono::steady_clock::now();
      call();
      seconds.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    std::ranges::sort(seconds);
    state.SetIterationTime(seconds[seconds.size() / 2]);
  }
  if (!right()) {
    state.SkipWithError("wrong result");
    any_wrong = true;
  }
}

}  // namespace meshweld::bench

int main(int argc, char** argv) {
  namespace bench = meshweld::bench;
  benchmark::Initialize(&argc, argv);
  benchmark::AddCustomContext("threads", std::to_string(meshweld::thread_count()));
  benchmark::AddCustomContext("grid", std::to_string(bench::grid()));
  bench::add_if_there_is_a_gpu();
  bench::add_cpu_benchmarks();
  bench::add_read_benchmarks();
  bench::add_scaling_benchmarks(meshweld::Device::cpu);
  benchmark::RunSpecifiedBenchmarks();
  return bench::any_wrong ? 1 : 0;
}
