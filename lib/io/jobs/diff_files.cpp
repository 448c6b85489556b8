#include "formats/input.hpp"
#include "jobs/job.hpp"
#include "meshweld/diff.hpp"
#include "platform/call.hpp"

namespace meshweld {

FileDiff diff_files(const std::filesystem::path& a, const std::filesystem::path& b, const DiffOptions& options) {
  if (a == "-" && b == "-") fail(ErrorCode::invalid_argument, "only one input can be standard input");
  FileDiff result;
  result.inputs = {a, b};
  io::Job job(options.on_warning, options.on_stage);
  const Execution& execution = options.compare.execution;
  CompareOptions inner = options.compare;
  inner.execution = without_handler(execution);
  const Tolerance tolerance = options.tolerance.is_exact() ? options.compare.tolerance : options.tolerance;

  run_call(execution.threads, execution.on_progress, [&] {
    if (execution.device == Device::cuda) job.stage("gpu_start", 0, "", [&] { start_cuda(execution.cuda_index); });
    std::vector<Mesh> meshes;
    for (const std::string& input : result.inputs) {
      job.stage("read", 0.3, "",
                [&] { meshes.push_back(io::read_whole(job.open(input, options.allow_outside_references))); });
    }
    job.stage("compare", 1, "", [&] {
      static_cast<Comparison&>(result) = compare_meshes(std::move(meshes[0]), std::move(meshes[1]), tolerance, inner);
    });
  });
  static_cast<Journal&>(result) = std::move(job.notes()->journal());
  return result;
}

}  // namespace meshweld
