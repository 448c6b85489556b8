#include "jobs/within_memory.hpp"

#include "formats/output.hpp"
#include "jobs/in_parts/budget.hpp"
#include "jobs/in_parts/job.hpp"
#include "jobs/in_parts/refusal.hpp"
#include "jobs/side_files.hpp"
#include "platform/memory_ceiling.hpp"
#include "platform/system/limits.hpp"

namespace meshweld::io {
namespace {

using blocks::unlimited;

constexpr u64 memory_of_any_job = mebibyte;

/// What a job may take.
struct Allowance {
  u64 resident = unlimited;       ///< A ceiling holds a job in memory to this.
  u64 address_space = unlimited;  ///< Past this, allocations fail by themselves.
  u64 limit_in_parts = 0;
};

u64 stored_size(const std::vector<std::string>& inputs) {
  u64 total = 0;
  for (const std::string& input : inputs) total += FileStamp::of(input).value_or(FileStamp{}).size;
  return total;
}

Allowance allowance_for(const WeldTask& task, u64 given_limit, u64 input_bytes) {
  Allowance allowed{.address_space = available_address_space().value_or(unlimited)};
  if (inputs_are_mapped()) allowed.address_space -= std::min(allowed.address_space, input_bytes);
  if (given_limit != 0) {
    allowed.resident = room_for_work(given_limit);
    allowed.limit_in_parts = given_limit;
    return allowed;
  }
  // Other programs go on taking memory, and the temporary files go through the page cache.
  const u64 available = task.available_memory ? *task.available_memory : available_memory().value_or(unlimited);
  if (available != unlimited) allowed.resident = available - available / 8;
  allowed.limit_in_parts = std::max<u64>(std::min(available, allowed.address_space) / 2, 1);
  return allowed;
}

u64 estimate_memory(const FileReport& report, const FileWeldOptions& options) {
  u64 total = 0;
  for (const std::string& input : report.inputs) {
    if (input == "-" || !FileStamp::of(input)) continue;
    const InputSize size = size_up(input);
    total += size.memory_as_a_whole + (inputs_are_mapped() ? 0 : size.stored_bytes);
  }
  // A join holds its inputs twice for a moment. What has gone into a pipe cannot be taken back for a second try.
  if (report.inputs.size() > 1) total += total / 2;
  if (writes_to_stream(report, options)) total *= 2;
  return memory_of_any_job + total;
}

bool may_pass_32_bits(u64 input_bytes) {
  constexpr u64 stl_bytes_for_three_corners = 50;
  return input_bytes / stl_bytes_for_three_corners * 3 > max_vertices;
}

/// Tries at one job. One that fails leaves no trace, unless it has read from a pipe or written to one.
class Attempts {
 public:
  Attempts(const WeldTask& task, const FileWeldOptions& options, Job& job, FileReport& report)
      : task_(task), options_(options), job_(job), report_(report), blank_(report) {}

  /// Returns false if memory runs out.
  bool in_memory(u64 ceiling) {
    if (ceiling < memory_of_any_job) return false;
    try {
      std::optional<MemoryCeiling> in_force;
      if (ceiling != unlimited) {
        const Execution& execution = options_.mesh.weld.execution;
        if (execution.device == Device::cuda) start_cuda(execution.cuda_index);  // Its driver's memory comes on top.
        in_force.emplace(ceiling);
      }
      weld_in_memory(task_, options_, job_, start_afresh());
      return true;
    } catch (const MemoryCeiling::Reached&) {
      return false;
    } catch (const std::bad_alloc&) {
      is_exhausted_ = true;
      return false;
    }
  }

  /// Returns false for a job that needs the whole mesh, or more than the limit even in parts.
  bool in_parts(u64 limit) {
    try {
      if (job_.notes()->has_streamed)
        throw NeedsWholeMesh("what has gone into a pipe cannot be written again in parts");
      blocks::Team solo;
      weld_in_parts(solo, limit, task_, within_limit(options_), job_, start_afresh());
      return true;
    } catch (const NeedsWholeMesh& refusal) {
      obstacle_ = refusal.what();
    } catch (const Error& error) {
      if (error.code() != ErrorCode::too_large) throw;
      obstacle_ = error.what();
    }
    return false;
  }

  /// Whether an allocation has really failed, so that a higher ceiling would not help.
  [[nodiscard]] bool is_exhausted() const { return is_exhausted_; }

  [[noreturn]] void give_up() const {
    if (is_exhausted_ || options_.memory_limit == 0) throw std::bad_alloc();
    const std::string& subject = blank_.inputs.size() == 1 ? blank_.inputs[0] : blank_.output;
    std::string_view cause = obstacle_;
    if (cause.starts_with(subject + ": ")) cause.remove_prefix(subject.size() + 2);
    fail(ErrorCode::unsupported, "{}: the job does not fit `memory_limit` as a whole, and {}", subject, cause);
  }

 private:
  FileReport& start_afresh() {
    job_.notes()->input_bytes = 0;
    report_ = blank_;
    return report_;
  }

  const WeldTask& task_;
  const FileWeldOptions& options_;
  Job& job_;
  FileReport& report_;
  const FileReport blank_;
  bool is_exhausted_ = false;
  std::string obstacle_;
};

bool options_work_in_parts(const WeldTask& task, const FileWeldOptions& options) try {
  check_options_work_in_parts(task.kind, options);
  return true;
} catch (const NeedsWholeMesh&) {
  return false;
}

}  // namespace

void weld_within_memory(const WeldTask& task, const FileWeldOptions& options, Job& job, FileReport& report) {
  constexpr u64 smallest_input_to_ask_about = mebibyte;  // The system takes as long to answer as a tiny weld does.
  const bool has_limit = options.memory_limit != 0;
  const u64 input_bytes = stored_size(report.inputs);
  const bool is_small = input_bytes < smallest_input_to_ask_about && !task.available_memory;
  if (!has_limit && (is_small || !options_work_in_parts(task, options)))
    return weld_in_memory(task, options, job, report);

  const Allowance allowed = allowance_for(task, options.memory_limit, input_bytes);
  const bool should_fit = estimate_memory(report, options) <= std::min(allowed.resident, allowed.address_space) &&
                          !may_pass_32_bits(input_bytes);
  Attempts attempts(task, options, job, report);
  if (should_fit && attempts.in_memory(allowed.resident)) return;
  if (attempts.in_parts(allowed.limit_in_parts)) return;

  // The estimate may have been too high. Without a limit there may also be swap.
  const bool has_read_pipe = should_fit && std::ranges::any_of(report.inputs, is_stream);
  const bool can_start_again = !attempts.is_exhausted() && !job.notes()->has_streamed && !has_read_pipe;
  const bool has_tried_that = has_limit && should_fit;
  if (can_start_again && !has_tried_that && attempts.in_memory(has_limit ? allowed.resident : unlimited)) return;
  attempts.give_up();
}

}  // namespace meshweld::io
