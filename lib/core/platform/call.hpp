#pragma once

#include "platform/parallel.hpp"

namespace meshweld {

/// Runs a public call: within its limit on threads, in the default floating-point mode, and heard by its handler.
inline void run_call(unsigned threads, const ProgressHandler& on_progress, Callback<> work) {
  ProgressScope progress(on_progress);
  with_threads(threads, [&] {
    poll_progress();
    work();
  });
  progress.finish();
}

/// For the public calls that such a call makes: they report to its handler as one of its stages.
inline Execution without_handler(Execution execution) {
  execution.on_progress = nullptr;
  return execution;
}

}  // namespace meshweld
