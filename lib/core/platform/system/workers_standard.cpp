// Each job starts threads of its own, so none is left when a call returns.
#include <algorithm>
#include <exception>
#include <thread>
#include <vector>

#include "platform/parallel.hpp"
#include "platform/system/limits.hpp"
#include "platform/system/workers.hpp"

namespace meshweld {
namespace {

thread_local unsigned chosen_workers = 0;  // 0 for one a core.

}  // namespace

unsigned available_workers() {
  static const unsigned cores = std::max(std::thread::hardware_concurrency(), 1U);
  static const auto paid_for = static_cast<unsigned>(std::min<u64>(cpu_quota().value_or(cores), cores));
  return chosen_workers != 0 ? chosen_workers : paid_for;
}

void with_workers(unsigned count, Callback<> work) {
  const ScopedValue scope(chosen_workers, count);
  work();
}

void run_on_workers(unsigned count, Callback<> share) {
  std::vector<std::thread> helpers;
  try {
    while (helpers.size() + 1 < count) helpers.emplace_back(share);
  } catch (const std::exception&) {
    // The system has no more threads to give. This one takes the shares that are left.
  }
  for (std::size_t taken = helpers.size(); taken < count; ++taken) share();
  for (std::thread& helper : helpers) helper.join();
}

void run_pipeline(u64 count, unsigned lanes, Callback<u64, unsigned> make, Callback<u64, unsigned> use) {
  for (u64 first = 0; first < count; first += lanes) {
    const u64 pieces = std::min<u64>(lanes, count - first);
    parallel_tasks(pieces, [&](u64 lane) { make(first + lane, static_cast<unsigned>(lane)); });
    for (unsigned lane = 0; lane < pieces; ++lane) use(first + lane, lane);
  }
}

}  // namespace meshweld
