// Which GPUs a build is made for, and the check on its layers.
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
  EXPECT_EQ(architectures("", cuda_12, "check"), "75\n");
  EXPECT_EQ(architectures(R"(8.6\n)", cuda_12, "check"), "86\n");
  EXPECT_EQ(architectures(R"(6.1\n)", cuda_12 + R"(sm_120\n)", "all"),
            "75-real;80-real;86-real;89-real;90;100-real;120\n");
}

TEST(Building, RefusesIncludesThatRunBackwards) {
  const Path check = source_folder() / "tools/check-layers";
  if (!std::filesystem::exists(check)) GTEST_SKIP() << "no source tree";
  const auto complaint = [&](const std::string& file, const std::string& included) {
    const TemporaryFolder folder;
    std::ignore = folder.with(file, "#include \"" + included + "\"\n");
    const auto result = Process({check, folder.path()}).wait();
    EXPECT_EQ(result.status != 0, !result.out.empty());
    return result.out;
  };
  EXPECT_EQ(complaint("sim/engine/a.h", "sim/formats/mesh/b.h"), "");
  EXPECT_EQ(complaint("sim/models/toy/a.h", "kernels/toy/b.h"), "");
  EXPECT_EQ(complaint("sim/models/all.cpp", "sim/models/toy/b.h"), "");
  EXPECT_EQ(complaint("sim/scene/a.h", "sim/engine/b.h"), "sim/scene/a.h:1: sim/scene may not include sim/engine\n");
  EXPECT_THAT(complaint("sim/models/toy/a.h", "sim/models/fluid/b.h"), testing::HasSubstr("may not include"));
  EXPECT_THAT(complaint("kernels/mesh/a.h", "kernels/fluid/b.h"), testing::HasSubstr("may not include"));
  EXPECT_THAT(complaint("render/a.h", "sim/models/fluid/b.h"), testing::HasSubstr("may not know"));
  EXPECT_THAT(complaint("sim/io/a.h", "sim/base/b.h"), testing::HasSubstr("in no layer"));
}

}  // namespace
}  // namespace dynascope
