// Which GPUs a build is made for.
#include <gmock/gmock.h>

#include "tests/support/files.h"

namespace dynascope {
namespace {

// With stand-ins for nvidia-smi and nvcc. An empty `gpus` is a machine whose nvidia-smi fails.
std::string architectures(const std::string& gpus, const std::string& known, const std::string& wanted = "local") {
  const TemporaryFolder folder;
  const auto script = [&](const std::string& name, const std::string& output) {
    std::string path =
        folder.with(name, "#!/bin/sh\nprintf '" + output + "'\nexit " + (output.empty() ? "9" : "0") + "\n");
    std::filesystem::permissions(path, std::filesystem::perms::owner_all);
    return path;
  };
  script("nvidia-smi", gpus);
  const std::string path = "PATH=" + folder.path().string() + ":" + std::getenv("PATH");
  return Process({"env", path, "cmake", "-DDYNASCOPE_GPUS=" + wanted, "-DCMAKE_CUDA_COMPILER=" + script("nvcc", known),
                  "-P", source_folder() / "cmake/CudaArchitectures.cmake"})
      .wait()
      .err;
}

TEST(Building, ServesTheGpusAtHandOrAllOfThem) {
  if (!has_program("cmake") || !std::filesystem::exists(source_folder() / "cmake")) GTEST_SKIP() << "no cmake";
  const std::string cuda_12 = R"(sm_61\nsm_75\nsm_80\nsm_86\nsm_89\nsm_90\n)";
  EXPECT_EQ(architectures(R"(8.6\n)", cuda_12), "86\n");
  EXPECT_EQ(architectures(R"(6.1\n8.9\n7.5\n8.9\n)", cuda_12), "89;75\n");
  EXPECT_EQ(architectures(R"(12.0\n)", cuda_12), "90\n");
  EXPECT_EQ(architectures(R"(6.1\n)", cuda_12), "\n");
  EXPECT_EQ(architectures("", cuda_12), "75-real;80-real;86-real;89-real;90\n");
  EXPECT_EQ(architectures(R"(6.1\n)", cuda_12 + R"(sm_120\n)", "all"),
            "75-real;80-real;86-real;89-real;90;100-real;120\n");
}

}  // namespace
}  // namespace dynascope
