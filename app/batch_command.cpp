// Small files are welded side by side, each on one thread. Large ones follow one at a time with every thread, which
// also keeps the memory in use to that of one.
#include <condition_variable>
#include <mutex>

#include "base/text.hpp"
#include "commands.hpp"
#include "console.hpp"
#include "json.hpp"
#include "plan.hpp"
#include "weld_job.hpp"

namespace meshweld::app {
namespace {

namespace fs = std::filesystem;

constexpr u64 large_file = u64{8} << 20;
/// What a file costs however small it is, in bytes' worth of work.
constexpr u64 least_work = u64{1} << 14;

class Batch {
 public:
  explicit Batch(const Options& options)
      : options_(options), tasks_(plan_batch(options)), reports_(tasks_.size()), finished_(tasks_.size(), false) {
    std::vector<fs::path> inputs;
    for (const Task& task : tasks_) {
      inputs.emplace_back(task.input);
      std::error_code error;
      const u64 bytes = fs::file_size(task.input, error);
      work_.push_back(least_work + (error ? 0 : bytes * (lower(task.input).ends_with(".gz") ? 4 : 1)));
      total_work_ += work_.back();
      order_.push_back(order_.size());
    }
    neighbours_ = std::make_shared<io::Neighbours>(std::move(inputs));
    small_ = std::stable_partition(order_.begin(), order_.end(), [&](std::size_t t) { return work_[t] < large_file; }) -
             order_.begin();
  }

  std::vector<Report> run() {
    const Execution& execution = options_.weld.weld.execution;
    if (execution.device == Device::cuda) start_cuda(execution.cuda_index);
    if (!options_.out_dir.empty()) make_folder(options_.out_dir);
    parallel_tasks(small_, [&](u64 turn) { take_turn(turn); });
    for (std::size_t turn = small_; turn < order_.size(); ++turn) take_turn(turn);
    return std::move(reports_);
  }

 private:
  static void make_folder(const fs::path& folder) {
    std::error_code error;
    fs::create_directories(folder, error);
    if (error) throw Error(ErrorCode::io_failure, folder.string() + ": cannot make the folder: " + error.message());
  }

  void show(double more_work) const {
    if (options_.quiet) return;
    show_progress(with_commas(printed_) + " of " + with_commas(tasks_.size()) + " files",
                  (static_cast<double>(work_done_) + more_work) / static_cast<double>(total_work_));
  }

  void weld(std::size_t turn) {
    const Task& task = tasks_[order_[turn]];
    Report& report = reports_[order_[turn]];
    if (!task.problem.empty()) throw Error(ErrorCode::io_failure, task.problem);
    if (!options_.out_dir.empty() && task.name.has_parent_path()) make_folder(fs::path(task.output).parent_path());
    const auto listener = [&](std::string_view /*stage*/, double done) {
      show(done * static_cast<double>(work_[order_[turn]]));
    };
    Runner runner(report.journal, turn >= small_ || small_ == 1 ? listener : Runner::Listener());
    // Files beside an output are named in turn, so that no two jobs take one name and every run names them alike.
    // Turns are handed out in order, so all earlier ones are running or done.
    const auto wait_for_earlier = [&] {
      std::unique_lock lock(mutex_);
      advanced_.wait(lock, [&] { return printed_ == turn; });
    };
    run_weld_job(options_, runner, report, {wait_for_earlier, neighbours_});
  }

  void take_turn(std::size_t turn) {
    Report& report = reports_[order_[turn]];
    report.inputs = {tasks_[order_[turn]].input};
    report.output = tasks_[order_[turn]].output;
    try {
      weld(turn);
    } catch (const Error& error) {
      report.error = error.what();
    } catch (const std::exception& error) {
      report.error = report.inputs[0] + ": " +
                     (dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? "out of memory" : error.what());
    }
    report.weld.remap = Array<u32>();

    const std::scoped_lock lock(mutex_);
    finished_[turn] = true;
    work_done_ += work_[order_[turn]];
    for (; printed_ < finished_.size() && finished_[printed_]; ++printed_)
      print_outcome(reports_[order_[printed_]], options_);
    advanced_.notify_all();
    show(0);
  }

  const Options& options_;
  std::vector<Task> tasks_;
  std::vector<Report> reports_;
  std::vector<u64> work_;
  u64 total_work_ = 0;
  std::vector<std::size_t> order_;  ///< The task of each turn.
  std::size_t small_ = 0;
  std::shared_ptr<io::Neighbours> neighbours_;

  std::mutex mutex_;
  std::condition_variable advanced_;
  std::vector<bool> finished_;
  std::size_t printed_ = 0;  ///< So many turns are finished without a gap.
  u64 work_done_ = 0;
};

}  // namespace

int batch_command(const Options& options) {
  const auto start = std::chrono::steady_clock::now();
  BatchReport all{Batch(options).run()};
  all.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  for (const Report& report : all.files) {
    all.failed += report.error.empty() ? 0 : 1;
    all.changed += report.error.empty() && report.changed.value_or(true) ? 1 : 0;
  }
  if (options.json) {
    print_data(to_json(all));
  } else if (!options.quiet) {
    print_totals(all, options);
  }
  return all.failed != 0 ? status_error : options.check && all.changed != 0 ? status_differs : 0;
}

}  // namespace meshweld::app
