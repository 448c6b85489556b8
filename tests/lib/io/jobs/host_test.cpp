// What a program that links the library can count on: its memory, its life and its right to cancel.
#include "meshweld/weld_file.hpp"
#include "platform/memory_ceiling.hpp"
#include "platform/system/limits.hpp"
#include "support/command.hpp"
#include "support/solids.hpp"

namespace meshweld::test {
namespace {

using testing::IsEmpty;

class Host : public CommandTest {
 protected:
  [[nodiscard]] fs::path put_ring(const std::string& name, u64 grid) const {
    write_mesh(soup_of(ring(grid)), folder / name);
    return folder / name;
  }
};

TEST_F(Host, AFileThatIsShortenedAfterItWasOpenedDoesNoHarm) {
  const fs::path input = put_ring("a.stl", 60);
  weld_file(input, folder / "whole.ply");
  for (const u64 limit : {0, 100'000}) {
    static_cast<void>(put_ring("a.stl", 60));
    FileWeldOptions options{.memory_limit = limit};
    options.on_stage = [&](std::string_view stage) {
      if (stage == "weld") fs::resize_file(input, 0);
    };
    EXPECT_EQ(weld_file(input, folder / "cut.ply", options).in_parts.has_value(), limit != 0);
    EXPECT_TRUE(folder.get("cut.ply") == folder.get("whole.ply"));
  }
}

TEST_F(Host, AFileThatIsShortenedWhileItIsReadIsAnError) {
  const fs::path input = put_ring("a.stl", 300);
  ReadOptions options{.threads = 1};
  // The handler is called again after a silence, between two pieces of the file.
  options.on_progress = [&, calls = 0](double /*done*/) mutable {
    if (++calls == 2) fs::resize_file(input, 1000);
    return true;
  };
  try {
    EXPECT_EQ(read_mesh(input, options).faces.size(), 2 * 300 * 300);
  } catch (const Error& error) {
    EXPECT_THAT(error.what(), HasSubstr("a.stl: another program changed it while it was read"));
  }
  EXPECT_EQ(fs::file_size(input), 1000);
}

TEST_F(Host, AJobThatFitsItsLimitRunsInMemoryWithEveryOption) {
  FileWeldOptions options{.mesh = {.repair = true, .scale = 0.001, .normals = Normals::parse("30")},
                          .memory_limit = u64{1} << 30};
  const FileReport report = weld_file(sample("broken.stl"), folder / "a.glb", options);
  EXPECT_FALSE(report.in_parts);
  EXPECT_THAT(report.warnings, IsEmpty());
  EXPECT_EQ(
      sh("meshweld a.glb --in-place -t auto --memory-limit 1G && cat a.glb | meshweld - -o a.3mf --memory-limit 1G")
          .status,
      0);
}

TEST_F(Host, ACeilingStopsAllocationsOnEveryThread) {
  constexpr u64 room = 64 * mebibyte;
  const MemoryCeiling ceiling(room);
  EXPECT_NO_THROW(Array<char>(room / 8));
  constexpr u64 too_much = 2048 * mebibyte;  // AddressSanitizer takes smaller blocks from `new`, past the ceiling.
  const auto allocate = [](u64 /*task*/) { static_cast<void>(Array<char>(too_much)); };
  EXPECT_THROW(on_threads(4, [&] { parallel_tasks(8, allocate); }), MemoryCeiling::Reached);
}

TEST_F(Host, AJobGoesInPartsAfterAFailedAllocation) {
  const fs::path input = put_ring("a.stl", 120);
  weld_file(input, folder / "whole.ply");
  bool has_failed = false;
  FileWeldOptions options;
  options.on_stage = [&](std::string_view stage) {
    if (stage == "write" && !std::exchange(has_failed, true)) throw std::bad_alloc();
  };
  const FileReport report = weld_file(input, folder / "again.ply", options);
  EXPECT_TRUE(report.in_parts);
  EXPECT_EQ(report.vertices.before, 6 * 120 * 120);
  EXPECT_EQ(report.bytes.before, fs::file_size(input));
  EXPECT_TRUE(folder.get("again.ply") == folder.get("whole.ply"));
}

TEST_F(Host, UnderUlimitAWeldGoesInParts) {
#ifdef MESHWELD_SANITIZED
  GTEST_SKIP() << "a sanitizer cannot start under a memory limit";
#endif
  weld_file(put_ring("a.stl", 550), folder / "whole.ply");
  const Outcome run = sh("ulimit -v 72000; meshweld a.stl -o parts.ply --threads 2");
  EXPECT_THAT(run.err, HasSubstr("in parts"));
  EXPECT_TRUE(folder.get("parts.ply") == folder.get("whole.ply"));
}

TEST_F(Host, AvailableMemoryIsTheLeastOfTheMachineAndItsGroups) {
  const std::string root = folder / ".";
  EXPECT_EQ(available_memory(root), std::nullopt);
  folder.put("proc/meminfo", "MemTotal: 900 kB\nMemAvailable:   500 kB\n");
  EXPECT_EQ(available_memory(root), 512'000);
  folder.put("proc/self/cgroup", "0::/jobs/mine\n");
  folder.put("sys/fs/cgroup/jobs/mine/memory.max", "max\n");
  folder.put("sys/fs/cgroup/jobs/memory.max", "300000\n");
  folder.put("sys/fs/cgroup/jobs/memory.stat", "anon_thp 7\nfile 250000\nanon 1000\n");
  EXPECT_EQ(available_memory(root), 299'000);
  folder.put("sys/fs/cgroup/jobs/mine/memory.high", "90000\n");
  EXPECT_EQ(available_memory(root), 90'000);
  folder.put("proc/self/cgroup", "5:cpu:/other\n4:memory:/not/mounted/here\n");
  folder.put("sys/fs/cgroup/memory/memory.limit_in_bytes", "7000\n");
  EXPECT_EQ(available_memory(root), 7000);
}

TEST_F(Host, LimitsOnAddressesAndQuotasOnCoresAreHeeded) {
  const std::string root = folder / ".";
  folder.put("proc/self/status", "VmSize:\t 10 kB\nVmData:\t 2 kB\n");
  folder.put("proc/self/limits",
             "Max data size   unlimited   unlimited   bytes\nMax address space   unlimited   unlimited   bytes\n");
  EXPECT_EQ(available_address_space(root), std::nullopt);
  folder.put("proc/self/limits",
             "Max data size   unlimited   unlimited   bytes\nMax address space   50240   unlimited   bytes\n");
  EXPECT_EQ(available_address_space(root), 40'000);

  folder.put("proc/self/cgroup", "0::/pod/mine\n");
  folder.put("sys/fs/cgroup/pod/mine/cpu.max", "max 100000\n");
  EXPECT_EQ(cpu_quota(root), std::nullopt);
  folder.put("sys/fs/cgroup/pod/cpu.max", "250000 100000\n");
  EXPECT_EQ(cpu_quota(root), 3);
  folder.put("proc/self/cgroup", "3:cpuset:/\n2:cpu,cpuacct:/\n");
  folder.put("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  folder.put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(cpu_quota(root), std::nullopt);
  folder.put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n");
  EXPECT_EQ(cpu_quota(root), 1);
}

TEST_F(Host, CancellingABatchEndsTheJobsThatRunSideBySide) {
  // Each input is a pipe that never runs dry, so only a cancellation can end its job.
  ASSERT_EQ(sh("mkfifo a.obj b.obj; for pipe in a.obj b.obj; do exec 3<>$pipe;"
               "(while [ -p $pipe ]; do echo 'v 0 0 0'; sleep 0.01; done) >&3 2>&- & done")
                .status,
            0);
  FileWeldOptions options;
  options.mesh.weld.execution.on_progress = [calls = 0](double /*done*/) mutable { return ++calls < 4; };
  const std::array inputs{folder / "a.obj", folder / "b.obj"};
  EXPECT_THAT([&] { on_threads(4, [&] { weld_batch(inputs, folder / "out", options); }); },
              fails_with(ErrorCode::cancelled, "cancelled"));
  EXPECT_TRUE(fs::is_empty(folder / "out"));
}

}  // namespace
}  // namespace meshweld::test
