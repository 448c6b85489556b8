// The threads behind parallel.hpp. A build has workers_tbb.cpp or, without oneTBB, workers_standard.cpp.
#pragma once

#include "platform/callback.hpp"
#include "platform/portable.hpp"

namespace meshweld {

/// How many threads could work for this one, which counts among them. More than a CPU quota pays for would only wait.
unsigned available_workers();

/// Runs `work` with so many available workers, even if the machine has fewer cores. It is for tests.
void with_workers(unsigned count, Callback<> work);

/// Calls `share` `count` times, side by side as far as there are threads to be had. It must not throw.
void run_on_workers(unsigned count, Callback<> share);

/// `parallel_in_order`, with `k % lanes` as the lane.
void run_pipeline(u64 count, unsigned lanes, Callback<u64, unsigned> make, Callback<u64, unsigned> use);

}  // namespace meshweld
