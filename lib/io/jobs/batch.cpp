// Small files are welded side by side, each on one thread. Large ones follow one at a time with every thread, which
// also keeps the memory in use to that of one.
#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>

#include "base/text.hpp"
#include "file/gzip.hpp"
#include "formats/file_users.hpp"
#include "jobs/inputs.hpp"
#include "jobs/weld_job.hpp"
#include "platform/parallel.hpp"

namespace meshweld::io {
namespace {

namespace fs = std::filesystem;

// Work is counted in bytes of input.
constexpr u64 large_file = u64{8} << 20;
constexpr u64 work_of_any_file = u64{1} << 14;

u64 work_for(const std::string& input) {
  std::error_code error;
  const u64 bytes = fs::file_size(input, error);
  if (error) return work_of_any_file;
  return work_of_any_file + bytes * (lower(input).ends_with(".gz") ? usual_gzip_ratio : 1);
}

void make_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) fail(ErrorCode::io_failure, "{}: cannot make the folder: {}", folder.string(), error.message());
}

class Batch {
 public:
  using FileHandler = std::function<void(const FileReport&)>;

  Batch(const Inputs& found, const FileDestination& folder, const FileWeldOptions& options, const FileHandler& on_file)
      : tasks_(found.tasks),
        named_folders_(found.named_folders),
        folder_(folder),
        options_(options),
        on_file_(on_file),
        reports_(tasks_.size()) {
    std::vector<fs::path> inputs;
    for (std::size_t task = 0; task < tasks_.size(); ++task) {
      inputs.emplace_back(tasks_[task].input);
      turns_.push_back({task, work_for(tasks_[task].input)});
      total_work_ += turns_.back().work;
    }
    file_users_ = std::make_shared<FileUsers>(std::move(inputs));
    // A memory limit is for one file at a time.
    const auto is_small = [&](const Turn& turn) { return turn.work < large_file && options.memory_limit == 0; };
    small_turns_ = std::stable_partition(turns_.begin(), turns_.end(), is_small) - turns_.begin();
  }

  std::vector<FileReport> run() {
    const Execution& execution = options_.mesh.weld.execution;
    if (execution.device == Device::cuda) start_cuda(execution.cuda_index);
    if (folder_.kind() == FileDestination::Kind::path) make_folder(folder_.path());
    with_threads(execution.threads, [&] {
      take_small_turns();
      for (std::size_t turn = small_turns_; turn < turns_.size(); ++turn) take_turn(turn);
    });
    if (stop_) std::rethrow_exception(stop_);
    return std::move(reports_);
  }

 private:
  struct Turn {
    std::size_t task;
    u64 work;
    bool finished = false;
  };

  /// The caller's thread keeps in touch with the handler meanwhile, so that a cancellation reaches every job.
  void take_small_turns() {
    ProgressHandler heartbeat;
    if (options_.mesh.weld.execution.on_progress) heartbeat = [this](double /*done*/) { return goes_on_at(0); };
    const ProgressScope progress(heartbeat);
    try {
      parallel_tasks(small_turns_, [&](u64 turn) { take_turn(turn); });
    } catch (const Error&) {
      if (!is_stopped()) throw;
    }
  }

  [[nodiscard]] bool goes_on_at(double work_in_progress) {
    const std::scoped_lock lock(mutex_);
    return tell([&] { tell_progress(work_in_progress); });
  }

  /// Calls the caller's handlers, under the mutex. What they throw stops the batch. Returns whether to go on.
  bool tell(Callback<> call_handlers) {
    try {
      if (!stop_) call_handlers();
    } catch (...) {
      stop_ = std::current_exception();
    }
    return !stop_;
  }

  void tell_progress(double work_in_progress) {
    const double done = (static_cast<double>(work_done_) + work_in_progress) / static_cast<double>(total_work_);
    share_told_ = std::clamp(done, share_told_, 1.0);
    if (options_.on_stage)
      options_.on_stage(message("{} of {} files", with_commas(turns_told_), with_commas(turns_.size())));
    const ProgressHandler& on_progress = options_.mesh.weld.execution.on_progress;
    if (on_progress && !on_progress(share_told_) && share_told_ < 1) fail(ErrorCode::cancelled, "cancelled");
  }

  void tell_of_file(const FileReport& report) const {
    if (options_.on_warning) std::ranges::for_each(report.warnings, options_.on_warning);
    if (on_file_) on_file_(report);
  }

  /// A job tells of nothing by itself, but for the progress of one that runs alone.
  [[nodiscard]] FileWeldOptions options_for(std::size_t turn) {
    FileWeldOptions options = options_;
    options.on_warning = nullptr;
    options.on_stage = nullptr;
    ProgressHandler& on_progress = options.mesh.weld.execution.on_progress;
    const bool runs_alone = turn >= small_turns_ || small_turns_ == 1;
    const bool is_heard = static_cast<bool>(on_progress);
    on_progress = nullptr;
    if (!runs_alone || !is_heard) return options;
    on_progress = [this, work = static_cast<double>(turns_[turn].work)](double done) {
      return goes_on_at(done * work);
    };
    return options;
  }

  void weld(std::size_t turn, const Task& task, FileReport& report) {
    if (!task.problem.empty()) throw Error(ErrorCode::io_failure, task.problem);
    if (folder_.kind() == FileDestination::Kind::path && task.name.has_parent_path())
      make_folder(fs::path(task.output).parent_path());

    // Files beside an output are named in turn, so that no two jobs take one name and every run names them alike.
    // Turns are handed out in order, so all earlier ones are running or done.
    const auto wait_for_earlier_turns = [&] {
      while (!comes_soon(turn)) poll_progress();
    };
    const WeldTask job{.kind = folder_.kind(),
                       .format_from = FormatFrom::input,
                       .batch = {wait_for_earlier_turns, file_users_},
                       .named_folders = named_folders_};
    run_weld_job(job, options_for(turn), report);
  }

  [[nodiscard]] bool comes_soon(std::size_t turn) {
    constexpr std::chrono::milliseconds patience{10};
    std::unique_lock lock(mutex_);
    return turn_told_.wait_for(lock, patience, [&] { return turns_told_ == turn; });
  }

  [[nodiscard]] bool is_stopped() {
    const std::scoped_lock lock(mutex_);
    return static_cast<bool>(stop_);
  }

  void take_turn(std::size_t turn) {
    const Task& task = tasks_[turns_[turn].task];
    FileReport& report = reports_[turns_[turn].task];
    report.inputs = {task.input};
    report.output = task.output;
    try {
      if (!is_stopped()) weld(turn, task, report);
    } catch (const Error& error) {
      report.error = error.what();
    } catch (const std::bad_alloc&) {
      report.error = message("{}: out of memory", task.input);
    } catch (const std::exception& error) {
      report.error = message("{}: {}", task.input, error.what());
    }
    report.weld.remap = Array<u32>();
    report.weld.face_sources = Array<u64>();
    finish(turn);
  }

  void finish(std::size_t turn) {
    const std::scoped_lock lock(mutex_);
    turns_[turn].finished = true;
    work_done_ += turns_[turn].work;
    while (turns_told_ < turns_.size() && turns_[turns_told_].finished) {
      tell([&] { tell_of_file(reports_[turns_[turns_told_].task]); });
      ++turns_told_;
    }
    turn_told_.notify_all();
    tell([&] { tell_progress(0); });
  }

  const std::vector<Task>& tasks_;
  const std::set<fs::path>& named_folders_;
  const FileDestination& folder_;
  const FileWeldOptions& options_;
  const FileHandler& on_file_;
  std::vector<FileReport> reports_;  ///< One for each task.
  std::vector<Turn> turns_;          ///< The small files first.
  std::size_t small_turns_ = 0;
  u64 total_work_ = 0;
  std::shared_ptr<FileUsers> file_users_;

  std::mutex mutex_;  ///< Guards what follows, and `Turn::finished`.
  std::condition_variable turn_told_;
  std::size_t turns_told_ = 0;  ///< So many turns are finished without a gap.
  u64 work_done_ = 0;
  double share_told_ = 0;
  std::exception_ptr stop_;
};

}  // namespace
}  // namespace meshweld::io

namespace meshweld {

BatchReport weld_batch(std::span<const std::filesystem::path> inputs, const FileDestination& folder,
                       const FileWeldOptions& options, const std::function<void(const FileReport&)>& on_file) {
  const auto start = std::chrono::steady_clock::now();
  io::refuse_side_files(options);
  io::check_destination(folder, options);
  io::Inputs found = io::plan_batch(inputs, folder, options.format);
  io::warn_of_skipped(found.skipped, options.on_warning);
  BatchReport batch{io::Batch(found, folder, options, on_file).run()};
  batch.skipped = std::move(found.skipped);
  for (const FileReport& report : batch.files) {
    if (!report.error.empty()) {
      ++batch.failed;
    } else if (report.changed.value_or(true)) {
      ++batch.changed;
    }
    if (report.error.empty() && report.requirement_met == false) ++batch.unmet;
    if (report.error.empty() && report.diagnosis)
      batch.solid = batch.solid.value_or(0) + (report.diagnosis->topology.solid() ? 1 : 0);
  }
  batch.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return batch;
}

}  // namespace meshweld
