// Sharing a machine: a job's memory, cores and file systems.
#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/file.h>
#include <unistd.h>

#include <thread>

#include "kernels/core/cgroup.h"
#include "kernels/core/shared_cores.h"
#include "sim/engine/checkpoint.h"
#include "tests/support/files.h"
#include "tests/support/scenes.h"

namespace dynascope {
namespace {

std::size_t memory_left_with(const std::map<std::string, std::string>& files) {
  const TemporaryFolder root;
  for (const auto& [name, text] : files) {
    make_folder(Path(root / name).parent_path());
    write_file(root / name, text);
  }
  return memory_left_in_cgroup(root.path());
}

TEST(Cgroups, AJobsLimitInVersionTwoBindsItsTasks) {
  EXPECT_EQ(
      memory_left_with({{"proc/self/mountinfo", "30 23 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw\n"},
                        {"proc/self/cgroup", "0::/slurm/job_7/task_0\n"},
                        {"sys/fs/cgroup/slurm/job_7/task_0/memory.max", "max\n"},
                        {"sys/fs/cgroup/slurm/job_7/memory.max", "8000\n"},
                        {"sys/fs/cgroup/slurm/job_7/memory.current", "7000\n"},
                        {"sys/fs/cgroup/slurm/job_7/memory.stat", "anon 1000\nactive_file 2000\ninactive_file 4000\n"},
                        {"sys/fs/cgroup/slurm/job_8/memory.max", "5\n"},
                        {"sys/fs/cgroup/slurm/memory.max", "90000\n"}}),
      7000);
}

TEST(Cgroups, VersionOneIsFoundInAJobAndInAContainer) {
  const std::string groups = "5:cpu,cpuacct:/other\n4:memory:/box/inner\n0::/\n";
  EXPECT_EQ(memory_left_with({{"proc/self/mountinfo", "40 36 0:36 / /cg/memory rw - cgroup cgroup rw,memory\n"},
                              {"proc/self/cgroup", groups},
                              {"cg/memory/memory.limit_in_bytes", "9223372036854771712\n"},
                              {"cg/memory/box/memory.limit_in_bytes", "3000\n"},
                              {"cg/memory/box/memory.usage_in_bytes", "500\n"}}),
            2500);
  EXPECT_EQ(memory_left_with({{"proc/self/mountinfo", "40 36 0:36 /box /cg/memory rw - cgroup cgroup rw,memory\n"},
                              {"proc/self/cgroup", groups},
                              {"cg/memory/memory.limit_in_bytes", "3000\n"},
                              {"cg/memory/inner/memory.limit_in_bytes", "2000\n"}}),
            2000);
  EXPECT_GT(memory_left_with({}), std::size_t{1} << 60U);
}

TEST(SharedCores, AreNoticed) {
  if (contents("/proc/self/schedstat").empty()) GTEST_SKIP() << "the kernel keeps no such statistics";
  const Executor executor(Backend::Cpu, 2);
  std::vector<std::jthread> rivals(std::size_t{2} * std::thread::hardware_concurrency());
  for (std::jthread& rival : rivals) {
    rival = std::jthread([](const std::stop_token& token) {
      while (!token.stop_requested()) {
      }
    });
  }
  EXPECT_TRUE(eventually(cores_are_shared));
}

// If HDF5 asked for a lock it would be refused here, as it is where the file system has none.
TEST(Checkpoints, NeedNoFileLock) {
  const TemporaryFolder folder;
  Executor executor(Backend::Cpu);
  dynascope::Run run(executor, small("fluid/cavity"));
  const int file = open((folder / (".partial-" + std::to_string(getpid()) + "-a.h5")).c_str(), O_RDWR | O_CREAT, 0600);
  ASSERT_EQ(flock(file, LOCK_EX), 0);
  write_checkpoint(run, run.scene(), folder / "a.h5");
  EXPECT_EQ(resume(executor, folder / "a.h5")->state_hash(), run.state_hash());
  close(file);
}

}  // namespace
}  // namespace dynascope
