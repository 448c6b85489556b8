// One suite, run on the GPU and on the CPU with several numbers of threads.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <functional>
#include <future>
#include <optional>
#include <string>

#include "meshweld/weld.hpp"
#include "platform/system/workers.hpp"

namespace meshweld::test {

/// Why no GPU is usable, or nothing.
inline std::string gpu_problem() {
  try {
    start_cuda();
    return {};
  } catch (const Error& error) {
    return error.what();
  }
}

inline void require_gpu() {
  const std::string problem = gpu_problem();
  if (problem.empty()) return;
  const char* required = std::getenv("MESHWELD_REQUIRE_GPU");
  if (required != nullptr && std::string(required) == "1") FAIL() << problem;
  GTEST_SKIP() << problem;
}

class GpuTest : public testing::Test {
 protected:
  void SetUp() override { require_gpu(); }
};

/// Runs `work` on that many threads, even if the machine has fewer cores.
template <class Work>
auto on_threads(int threads, const Work& work) {
  std::packaged_task<decltype(work())()> task(std::cref(work));
  with_workers(static_cast<unsigned>(threads), [&] { task(); });
  return task.get_future().get();
}

/// The parameter is a number of CPU threads, or 0 for the GPU.
class EngineTest : public testing::TestWithParam<int> {
 protected:
  void SetUp() override {
    if (GetParam() == 0) require_gpu();
  }

  static Execution execution() { return {GetParam() == 0 ? Device::cuda : Device::cpu}; }

  template <class Work>
  static auto on_engine(const Work& work) {
    return GetParam() == 0 ? work() : on_threads(GetParam(), work);
  }

  static Weld run(const Vertices& vertices, WeldOptions options = {}) {
    options.execution = execution();
    Weld result = on_engine([&] { return weld(vertices, options); });
    EXPECT_EQ(result.device, execution().device);
    return result;
  }
};

inline std::string engine_name(const testing::TestParamInfo<int>& info) {
  return info.param == 0 ? "gpu" : "cpu" + std::to_string(info.param);
}

#define MESHWELD_ON_ENGINES(suite) \
  INSTANTIATE_TEST_SUITE_P(On, suite, testing::Values(1, 2, 5, 0), ::meshweld::test::engine_name)

inline testing::AssertionResult same_weld(const Weld& got, const Weld& want) {
  for (const auto& [name, table] :
       {std::pair{"remap", &Weld::remap}, std::pair{"sources", &Weld::sources}, std::pair{"anchors", &Weld::anchors}}) {
    const auto& a = got.*table;
    const auto& b = want.*table;
    const auto [x, y] = std::mismatch(a.begin(), a.end(), b.begin(), b.end());
    if (x != a.end() || y != b.end()) {
      return testing::AssertionFailure() << name << " differs at " << x - a.begin() << " of " << a.size() << " and "
                                         << b.size();
    }
  }
  return testing::AssertionSuccess();
}

/// Matches a callable that throws an `Error` with this code and with `text` in its message.
inline auto fails_with(ErrorCode code, const std::string& text) {
  return testing::Throws<Error>(
      testing::AllOf(testing::Property(&Error::code, code), testing::Property(&Error::what, testing::HasSubstr(text))));
}

}  // namespace meshweld::test
