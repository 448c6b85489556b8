#include <thread>

#include "mesh/columns.hpp"
#include "meshweld/bounds.hpp"
#include "meshweld/weld_mesh.hpp"
#include "support/engines.hpp"
#include "support/shapes.hpp"

namespace meshweld::test {
namespace {

class Progress : public EngineTest {
 protected:
  void weld_with(WeldOptions options, const ProgressHandler& handler) const {
    options.execution = execution();
    options.execution.on_progress = handler;
    on_engine([&] { weld({view_of_rows(soup), {{view_of_rows(soup), Match::ignore}}}, options); });
  }

  const BlockSizeScope small_blocks{1024};
  const Array<Float3> soup = torus_soup(50, false, 1e-5F);
  const std::vector<WeldOptions> kinds{
      {}, {.order = Order::sorted}, {.tolerance = 5e-5}, {.tolerance = 5e-5, .chain = true}};
};

TEST_P(Progress, RisesFromZeroToOneOnTheCallersThread) {
  for (const WeldOptions& options : kinds) {
    std::vector<double> heard;
    weld_with(options, [&, caller = std::this_thread::get_id()](double done) {
      EXPECT_EQ(std::this_thread::get_id(), caller);
      heard.push_back(done);
      return true;
    });
    ASSERT_GT(heard.size(), 2);
    EXPECT_EQ(heard.front(), 0);
    EXPECT_EQ(heard.back(), 1);
    EXPECT_TRUE(std::ranges::is_sorted(heard));
  }
}

TEST_P(Progress, CancellingEndsTheCallAndNoMoreIsHeard) {
  for (const WeldOptions& options : kinds) {
    for (const int allowed : {0, 1}) {
      int calls = 0;
      EXPECT_THAT([&] { weld_with(options, [&](double /*done*/) { return calls++ < allowed; }); },
                  fails_with(ErrorCode::cancelled, "cancelled"));
      EXPECT_EQ(calls, allowed + 1);
    }
  }
  EXPECT_EQ(run({view_of_rows(soup)}, {.tolerance = 5e-5}).sources.size(), 50 * 50);
}

TEST_P(Progress, TheHandlerMayThrowOrCallTheLibrary) {
  const auto handler = [&](double done) {
    EXPECT_EQ(bounds(view_of_rows(soup)).count, soup.size());
    if (done != 0) throw std::logic_error("mine");
    return true;
  };
  EXPECT_THROW(weld_with({}, handler), std::logic_error);
}

MESHWELD_ON_ENGINES(Progress);

TEST(Cancelling, ReachesAWorkerWhileTheCallerWaitsForIt) {
  std::atomic<int> endless_tasks = 0;
  const ProgressHandler handler = [&](double /*done*/) {
    if (endless_tasks != 0) throw std::logic_error("mine");
    return true;
  };
  const auto task = [&, caller = std::this_thread::get_id()](u64 /*number*/) {
    const bool is_endless = std::this_thread::get_id() != caller;
    if (is_endless) ++endless_tasks;
    while (endless_tasks == 0) std::this_thread::yield();
    while (is_endless && endless_tasks != 0) poll_progress();
  };
  const auto run = [&] {
    const ProgressScope scope(handler);
    parallel_tasks(2, task);
  };
  EXPECT_THROW(on_threads(2, run), std::logic_error);
}

TEST(Cancelling, LeavesAMeshAsItWas) {
  const BlockSizeScope small_blocks(1024);
  const auto soup = torus_soup(50);
  Mesh mesh{.positions = make_column("position", view_of_rows(soup))};
  const Execution stop{.on_progress = [](double done) { return done == 0; }};
  EXPECT_THAT([&] { weld_mesh(mesh, {.weld = {.execution = stop}}); }, fails_with(ErrorCode::cancelled, ""));
  EXPECT_EQ(mesh.positions.data, make_column("", view_of_rows(soup)).data);
  const Array<u32> corners = counting(soup.size());
  EXPECT_THAT([&] { crack_tolerance(mesh.positions.view(), {corners}, stop); }, fails_with(ErrorCode::cancelled, ""));
}

}  // namespace
}  // namespace meshweld::test
